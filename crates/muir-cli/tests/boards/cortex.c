/* Runs the self-test on QEMU's mps2-an386, and prints through semihosting whether it was exact. */
#include "controller.h"

static void host(int request, const void *argument) {
    register int r0 __asm__("r0") = request;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static __attribute__((noinline)) void test(void) {
    host(4, controller_selftest() == 0.0f ? "exact\n" : "different\n");
}

void start(void) {
    *(volatile unsigned *)0xe000ed88 |= 0xf << 20; /* turns the FPU on */
    __asm__ volatile("dsb; isb");
    test();
    host(0x18, (const void *)0x20026); /* exits */
}

__attribute__((section(".vectors"), used)) static const void *const vectors[] = {(void *)0x20010000, start};
