"""OpenAI-ES on the Gymnasium tasks in evosax and gymnax, as one lean jitted loop.

As a program it solves CartPole, for the time of a whole process.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

import gymnax
import jax
import jax.numpy as jnp
import optax
from evosax.algorithms import Open_ES

POPULATION, HIDDEN = 256, 16


class Peer:
    """A 16-unit tanh network, scored on one episode that the whole population shares."""

    def __init__(self, name: str, step_size: float, learning_rate: float) -> None:
        self.env, self.params = gymnax.make(name)
        self.steps = int(self.params.max_steps_in_episode)
        self.space = self.env.action_space(self.params)
        inputs = self.env.observation_space(self.params).shape[0]
        outputs = getattr(self.space, "n", 1)
        shapes = [(HIDDEN, inputs), (HIDDEN,), (outputs, HIDDEN), (outputs,)]
        self.solution = [jnp.zeros(shape) for shape in shapes]
        self.es = Open_ES(
            POPULATION,
            self.solution,
            optimizer=optax.adam(learning_rate),
            std_schedule=optax.constant_schedule(step_size),
        )

    def episode(self, weights: Any, key: Any) -> Any:
        def step(carry: Any, _: None) -> Any:
            observation, state, total, live = carry
            out = weights[2] @ jnp.tanh(weights[0] @ observation + weights[1]) + weights[3]
            action = (
                jnp.argmax(out) if hasattr(self.space, "n") else jnp.tanh(out) * self.space.high
            )
            # step_env skips the automatic reset that step would compute every time.
            observation, state, reward, done, *_ = self.env.step_env(
                key, state, action, self.params
            )
            total += jnp.where(live, jnp.squeeze(reward), 0)
            return (observation.reshape(-1), state, total, live & ~jnp.squeeze(done)), None

        observation, state = self.env.reset_env(key, self.params)
        start = (observation, state, jnp.float32(0), jnp.bool_(True))
        return jax.lax.scan(step, start, length=self.steps)[0][2]

    def generation(self, state: Any, key: Any) -> Any:
        ask, play, tell = jax.random.split(key, 3)
        population, state = self.es.ask(ask, state, self.es.default_params)
        fitness = jax.vmap(self.episode, (0, None))(population, play)
        return self.es.tell(tell, population, -fitness, state, self.es.default_params)[0], None

    def start(self) -> Any:
        return self.es.init(jax.random.key(0), self.solution, self.es.default_params)

    def trainer(self, generations: int) -> Callable[[], Any]:
        """All the generations as one compiled call."""
        keys, start = jax.random.split(jax.random.key(1), generations), self.start()
        compiled = jax.jit(lambda: jax.lax.scan(self.generation, start, keys)[0]).lower().compile()
        return lambda: jax.block_until_ready(compiled())


def solve_cartpole() -> None:
    jax.config.update("jax_compilation_cache_dir", os.environ["PEER_CACHE"])
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    peer = Peer("CartPole-v1", 0.5, 0.2)

    @jax.jit
    def advance(state: Any, index: Any) -> Any:
        key = jax.random.fold_in(jax.random.key(1), index)
        state = peer.generation(state, key)[0]
        fresh = jax.random.split(jax.random.fold_in(key, 9), 100)
        return state, jax.vmap(peer.episode, (None, 0))(peer.es.get_mean(state), fresh).mean()

    state = peer.start()
    for index in range(1000):
        state, score = advance(state, index)
        if score >= 475:
            return
    sys.exit("the peer did not solve CartPole")


if __name__ == "__main__":
    solve_cartpole()
