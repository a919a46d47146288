/* Made by Muir; do not edit. What the sketch needs from the robot file. */

/* The sensors, in this order: {{ names }}. */
/* How far each senses, in metres, and what it reads with no echo. */
static const float RANGES[] = { {{- ranges -}} };
static const float NO_ECHO[] = { {{- no_echo -}} };
/* A wheel's speed at full PWM, in rad/s. */
static const float TOP_SPEED = {{ top_speed }};
