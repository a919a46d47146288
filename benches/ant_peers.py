"""The ant's rollouts in JAX and in numba: 72 weights in Muir's order, 200 steps, food eaten."""

from typing import Any

import jax
import jax.numpy as jnp
import numba
import numpy as np
from common import ROOT

ROWS = (ROOT / "crates" / "muir" / "trails" / "john-muir.txt").read_text().split()
FOOD = np.array([[cell == "#" for cell in row] for row in ROWS], dtype=np.uint8)
SIDE, STEPS, HIDDEN, NODES, SOURCES = 32, 200, 5, 9, 8
FORWARD, RIGHT, LEFT = 0, 1, 2


@numba.njit(fastmath=True, boundscheck=False)
def numba_rollouts(genomes: Any) -> Any:
    eaten = np.zeros(len(genomes), np.int32)
    sources, sums = np.empty(SOURCES, np.float32), np.empty(NODES, np.float32)
    for ant in range(len(genomes)):
        weights, food = genomes[ant], FOOD.copy()
        sources[:] = 0
        sources[0] = 1
        x, y, dx, dy = 0, 0, 1, 0
        for _ in range(STEPS):
            ahead_x, ahead_y = (x + dx) & (SIDE - 1), (y + dy) & (SIDE - 1)
            sources[1] = food[ahead_y, ahead_x]
            sources[2] = 1 - sources[1]
            for node in range(NODES):
                if node == HIDDEN:
                    for i in range(HIDDEN):
                        sources[3 + i] = np.float32(1) / (np.float32(1) + np.exp(-sums[i]))
                total = np.float32(0)
                for i in range(SOURCES):
                    total += weights[node * SOURCES + i] * sources[i]
                sums[node] = total
            action = 0
            for option in range(1, NODES - HIDDEN):
                if sums[HIDDEN + option] > sums[HIDDEN + action]:
                    action = option
            if action == FORWARD:
                x, y = ahead_x, ahead_y
                eaten[ant] += food[y, x]
                food[y, x] = 0
            elif action == RIGHT:
                dx, dy = -dy, dx
            elif action == LEFT:
                dx, dy = dy, -dx
    return eaten


@jax.jit
def jax_lane_rollouts(genomes: Any) -> Any:
    """The population is the last axis, so XLA vectorises across it, and a trail is 32 bit rows."""
    count = len(genomes)
    weights = genomes.T.reshape(NODES, SOURCES, count)
    rows = (FOOD.astype(np.uint32) << np.arange(SIDE, dtype=np.uint32)).sum(1, dtype=np.uint32)
    ants, zero = jnp.arange(count), jnp.zeros(count, jnp.int32)

    def layer(weights: Any, seen: Any, hidden: Any) -> Any:
        total = weights[:, 0] + jnp.where(seen, weights[:, 1], weights[:, 2])
        for i in range(HIDDEN):
            total += weights[:, 3 + i] * hidden[i]
        return total

    def step(state: Any, _: None) -> Any:
        food, hidden, x, y, dx, dy, eaten = state
        ahead_x, ahead_y = (x + dx) & (SIDE - 1), (y + dy) & (SIDE - 1)
        row, bit = food[ahead_y, ants], jnp.uint32(1) << ahead_x.astype(jnp.uint32)
        seen = (row & bit) > 0
        hidden = jax.nn.sigmoid(layer(weights[:HIDDEN], seen, hidden))
        action = jnp.argmax(layer(weights[HIDDEN:], seen, hidden), axis=0)
        moves, right, left = action == FORWARD, action == RIGHT, action == LEFT
        food = food.at[ahead_y, ants].set(jnp.where(moves, row & ~bit, row), unique_indices=True)
        x, y = jnp.where(moves, ahead_x, x), jnp.where(moves, ahead_y, y)
        dx, dy = (
            jnp.where(right, -dy, jnp.where(left, dy, dx)),
            jnp.where(right, dx, jnp.where(left, -dx, dy)),
        )
        return (food, hidden, x, y, dx, dy, eaten + (moves & seen)), None

    food = jnp.broadcast_to(rows[:, None], (SIDE, count))
    start = (food, jnp.zeros((HIDDEN, count)), zero, zero, zero + 1, zero, zero)
    return jax.lax.scan(step, start, length=STEPS)[0][-1]


@jax.jit
@jax.vmap
def jax_vmap_rollouts(genome: Any) -> Any:
    """One ant's episode as `scan`, batched by `vmap`: the way that gymnax and evosax do it."""
    weights = genome.reshape(NODES, SOURCES)

    def step(state: Any, _: None) -> Any:
        food, hidden, position, direction, eaten = state
        ahead = (position + direction) & (SIDE - 1)
        seen = food[ahead[1], ahead[0]]
        inputs = jnp.array([1, seen, ~seen], jnp.float32)
        hidden = jax.nn.sigmoid(weights[:HIDDEN] @ jnp.concatenate([inputs, hidden]))
        action = jnp.argmax(weights[HIDDEN:] @ jnp.concatenate([inputs, hidden]))
        moves, right = action == FORWARD, jnp.array([-direction[1], direction[0]])
        food = food.at[ahead[1], ahead[0]].set(seen & ~moves)
        direction = jnp.where(action == RIGHT, right, jnp.where(action == LEFT, -right, direction))
        position = jnp.where(moves, ahead, position)
        return (food, hidden, position, direction, eaten + (moves & seen)), None

    start = (jnp.asarray(FOOD, bool), jnp.zeros(HIDDEN), jnp.array([0, 0]), jnp.array([1, 0]), 0)
    return jax.lax.scan(step, start, length=STEPS)[0][-1]
