// Stands in for the Arduino core: echoes from 0.5 m, nothing and 1 m, and prints what reaches the motors.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

enum { LOW, HIGH, INPUT = 0, OUTPUT, A0 = 14, A1, A2, A3, A4, A5 };
#define F(text) text
static int levels[20];
static struct {
    void begin(long) {}
    void println(const char *line) { std::puts(line); }
} Serial;
static void pinMode(int, int) {}
static void digitalWrite(int pin, int level) { levels[pin] = level; }
static void analogWrite(int pin, int duty) { std::printf("%d ", duty * (pin == 5 ? levels[7] - levels[8] : levels[9] - levels[10])); }
static unsigned long pulseIn(int pin, int, unsigned long) { return pin == A1 ? 2915 : pin == A3 ? 0 : 5831; }
static unsigned long micros() { return 1000000; }
static void delay(int milliseconds) { if (milliseconds == 1000) std::exit(1); }
static void delayMicroseconds(int) {}

void setup();
void loop();
int main() {
    setup();
    loop();
    loop();  // too soon for a second step
}
