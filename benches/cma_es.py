"""Muir's CMA-ES beside pycma in evaluations, and beside pycma, evosax and fcmaes in time."""

import subprocess
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from common import MUIR, ROOT, interleaved, prepare, seconds

prepare()

import cma  # noqa: E402
import jax  # noqa: E402
import numpy as np  # noqa: E402
from evosax.algorithms import CMA_ES  # noqa: E402
from fcmaes import cmaescpp  # noqa: E402

STEP_SIZE, GOAL, SEEDS, GENERATIONS = 0.5, 1e-8, range(1, 16), 100
FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "sphere": lambda x: ((x - 1) ** 2).sum(-1),
    "ellipsoid": lambda x: (np.logspace(0, 6, x.shape[-1]) * (x - 1) ** 2).sum(-1),
    "rosenbrock": lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(-1),
}


def muir(name: str, size: int, seed: int, budget: int = 10**6) -> list[float]:
    command = [
        str(word) for word in (MUIR.parent / "examples" / "minimize", name, size, seed, budget)
    ]
    return [float(word) for word in subprocess.check_output(command).split()]


def pycma(name: str, size: int, seed: int, budget: int = 10**6) -> float:
    """Evaluations to the goal; infinite if it ends in a local minimum."""
    options = {"seed": seed, "verbose": -9, "ftarget": GOAL, "maxfevals": budget}
    es = cma.CMAEvolutionStrategy(np.zeros(size), STEP_SIZE, options)
    while not es.stop():
        candidates = es.ask()
        es.tell(candidates, FUNCTIONS[name](np.array(candidates)).tolist())
    return float(es.countevals if es.best.f <= GOAL else np.inf)


def fcmaes(size: int, population: int) -> None:
    es = cmaescpp.ACMA_C(size, x0=np.zeros(size), input_sigma=STEP_SIZE, popsize=population)
    for _ in range(GENERATIONS):
        es.tell(FUNCTIONS["sphere"](es.ask()))


def evosax(size: int, population: int) -> Callable[[], Any]:
    es = CMA_ES(population, np.zeros(size, np.float32))
    params = es.default_params.replace(std_init=STEP_SIZE)

    def generation(state: Any, key: Any) -> Any:
        candidates, state = es.ask(key, state, params)
        return es.tell(key, candidates, FUNCTIONS["sphere"](candidates), state, params)[0], None

    start = es.init(jax.random.key(0), np.zeros(size, np.float32), params)
    keys = jax.random.split(jax.random.key(1), GENERATIONS)
    compiled = jax.jit(lambda: jax.lax.scan(generation, start, keys)[0]).lower().compile()
    return lambda: jax.block_until_ready(compiled())


def muir_seconds(size: int, budget: int) -> float:
    return muir("sphere", size, 1, budget)[2]


def main() -> None:
    subprocess.run(
        ["cargo", "build", "-q", "--release", "--example=minimize"], cwd=ROOT, check=True
    )
    for name in FUNCTIONS:
        for size in (10, 30):
            ours = median(muir(name, size, seed)[0] for seed in SEEDS)
            theirs = median(pycma(name, size, seed) for seed in SEEDS)
            ratio = ours / theirs
            print(f"{name:10} n={size}: {ours:6.0f} evaluations, pycma {theirs:6.0f}: {ratio:.2f}")

    for size, population in ((72, 16), (500, 22)):
        budget = GENERATIONS * population
        peers: dict[str, Callable[[], Any]] = {
            "pycma": partial(pycma, "sphere", size, 1, budget - 1),
            "evosax": evosax(size, population),
            "fcmaes": partial(fcmaes, size, population),
        }
        timed: dict[str, Callable[[], float]] = {
            name: partial(seconds, run) for name, run in peers.items()
        }
        times = interleaved({**timed, "Muir": partial(muir_seconds, size, budget)}, rounds=3)
        each = ", ".join(f"{name} {1e6 * time / budget:.1f}" for name, time in times.items())
        share = times["Muir"] / min(times[name] for name in peers)
        print(
            f"n={size}, µs a candidate: {each}; Muir takes {share:.2f} of the fastest peer's time"
        )


if __name__ == "__main__":
    main()
