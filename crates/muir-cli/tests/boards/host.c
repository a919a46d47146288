/* Reads rows of (episode, observations, actions) as floats, and fails on the first action that differs in any bit. */
#include <stdio.h>
#include <string.h>

#include "controller.h"

int main(void) {
    float row[1 + CONTROLLER_OBSERVATIONS + CONTROLLER_ACTIONS], action[CONTROLLER_ACTIONS], episode = -1.0f;
    controller_state state;
    long steps = 0;
    for (; fread(row, sizeof row, 1, stdin) == 1; steps++) {
        if (row[0] != episode) {
            episode = row[0];
            controller_reset(&state);
        }
        controller_step(&state, row + 1, action);
        if (memcmp(action, row + 1 + CONTROLLER_OBSERVATIONS, sizeof action) != 0) {
            break;
        }
    }
    printf("%ld %g\n", steps, (double)controller_selftest());
    return 0;
}
