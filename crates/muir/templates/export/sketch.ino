// Made by Muir, for you to edit. It runs {{ it.name }}.c.
// It needs three HC-SR04 sensors, and two motors on an H-bridge such as the L298N or the TB6612.
// Lift the wheels off the floor for the first try. A later export keeps this file.

#include <Arduino.h>

#include "{{ it.name }}.h"
#include "{{ it.name }}_robot.h"

// The sensors, in the order that {{ it.name }}_robot.h gives.
const uint8_t TRIGGER_PINS[] = {A0, A2, A4};
const uint8_t ECHO_PINS[] = {A1, A3, A5};
// The motors, left then right. Swap a motor's forward and backward pins if it runs the wrong way.
const uint8_t PWM_PINS[] = {5, 6};
const uint8_t FORWARD_PINS[] = {7, 9};
const uint8_t BACKWARD_PINS[] = {8, 10};

// Sound goes there and back at 343 m/s.
const float MICROSECONDS_PER_METRE = 5831;
const unsigned long PERIOD = {{ it.upper }}_PERIOD * 1e6f;

{{ it.name }}_state state;
unsigned long lastStep;

// In metres.
float measure(uint8_t sensor) {
  digitalWrite(TRIGGER_PINS[sensor], HIGH);
  delayMicroseconds(10);
  digitalWrite(TRIGGER_PINS[sensor], LOW);
  const unsigned long echo = pulseIn(ECHO_PINS[sensor], HIGH, RANGES[sensor] * MICROSECONDS_PER_METRE + 3000);
  const float metres = echo / MICROSECONDS_PER_METRE;
  return echo == 0 || metres > RANGES[sensor] ? NO_ECHO[sensor] : metres;
}

void drive(uint8_t motor, float speed) {
  digitalWrite(FORWARD_PINS[motor], speed > 0);
  digitalWrite(BACKWARD_PINS[motor], speed < 0);
  analogWrite(PWM_PINS[motor], fmin(fabs(speed) / TOP_SPEED, 1) * 255 + 0.5f);
}

void setup() {
  for (uint8_t sensor = 0; sensor < 3; sensor++) {
    pinMode(TRIGGER_PINS[sensor], OUTPUT);
    pinMode(ECHO_PINS[sensor], INPUT);
  }
  for (uint8_t motor = 0; motor < 2; motor++) {
    pinMode(PWM_PINS[motor], OUTPUT);
    pinMode(FORWARD_PINS[motor], OUTPUT);
    pinMode(BACKWARD_PINS[motor], OUTPUT);
  }
  Serial.begin(115200);
  const bool passed = {{ it.name }}_selftest() < 1e-3f;
  Serial.println(passed ? F("self-test passed") : F("self-test FAILED; not driving"));
  while (!passed) {
    delay(1000);
  }
  delay(5000);  // time to let go of the robot
  {{ it.name }}_reset(&state);
}

void loop() {
  if (micros() - lastStep < PERIOD) {
    return;
  }
  lastStep = micros();
  float observation[3], action[2];
  for (uint8_t sensor = 0; sensor < 3; sensor++) {
    observation[sensor] = measure(sensor);
    delay(10);  // lets stray echoes die away
  }
  {{ it.name }}_step(&state, observation, action);
  drive(0, action[0]);
  drive(1, action[1]);
}
