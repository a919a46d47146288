#ifdef __AVR__
#include <avr/pgmspace.h>
#define STORED PROGMEM
#define LOAD(address) pgm_read_float(address)
#else
#define STORED
#define LOAD(address) (*(address))
#endif
