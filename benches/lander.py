"""Wall time until LunarLander-v3 has a mean of 200 on 100 fresh episodes. Needs `pip install .`

Muir runs with its defaults, and its time includes its own validation, test and report. The peers
get Muir's population and a linear policy, which is the quickest to train. They are checked for
free every few generations, and stop at once.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from statistics import median
from typing import Any

import gymnasium
import muir
import numpy as np

NAME, GOAL, SEEDS = "LunarLander-v3", 200, range(5)
POPULATION, CHECK_INTERVAL, MOST_SECONDS = 32, 4, 60


@cache
def lander() -> Any:
    return gymnasium.make(NAME)


def play(policy: Callable[[Any], Any], seed: int) -> float:
    (observation, _), total, over = lander().reset(seed=seed), 0.0, False
    while not over:
        observation, reward, *ends, _ = lander().step(policy(observation))
        total, over = total + reward, any(ends)
    return total


def is_solved(policy: Callable[[Any], Any]) -> bool:
    """Ten episodes rule most policies out."""
    returns = [play(policy, 10**6 + seed) for seed in range(10)]
    if np.mean(returns) > GOAL - 60:
        returns += [play(policy, 10**6 + seed) for seed in range(10, 100)]
    return len(returns) == 100 and bool(np.mean(returns) >= GOAL)


def until_solved(generation: Callable[[], object], policy: Callable[[], Any]) -> float:
    spent = 0.0
    while spent < MOST_SECONDS:
        started = time.perf_counter()
        for _ in range(CHECK_INTERVAL):
            generation()
        spent += time.perf_counter() - started
        if is_solved(policy()):
            return spent
    return np.inf


def with_muir(seed: int) -> float:
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        result = muir.evolve(NAME, seed=seed, out=out, progress=False)
        spent = time.perf_counter() - started
    return spent if is_solved(result.policy) else np.inf


def linear(genes: Any, observation: Any) -> int:
    return int((genes[:32].reshape(4, 8) @ observation + genes[32:]).argmax())


def with_pycma(seed: int) -> float:
    """A process for each core. All candidates of a generation meet one episode, as in Muir."""
    import cma

    options = {"popsize": POPULATION, "seed": seed + 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy(np.zeros(36), 0.5, options)
    with ProcessPoolExecutor() as pool:

        def generation() -> None:
            asked, episode = search.ask(), 10_000 * seed + search.countiter
            returns = pool.map(partial(play, seed=episode), [partial(linear, x) for x in asked])
            search.tell(asked, [-value for value in returns])

        return until_solved(generation, lambda: partial(linear, search.mean))


def with_evotorch(seed: int) -> float:
    """With no actors, so that Ray never starts."""
    import torch
    from evotorch.algorithms import CMAES
    from evotorch.neuroevolution import GymNE

    torch.manual_seed(seed)
    problem = GymNE(NAME, "Linear(obs_length, act_length)", observation_normalization=True)
    search = CMAES(problem, stdev_init=0.5, popsize=POPULATION, center_init=torch.zeros(36))

    def policy() -> Callable[[Any], int]:
        network = problem.to_policy(search.status["center"]).requires_grad_(False)
        return lambda observation: int(network(torch.as_tensor(observation)).argmax())

    return until_solved(search.step, policy)


if __name__ == "__main__":
    contenders = {"muir": with_muir, "pycma": with_pycma, "evotorch": with_evotorch}
    times: dict[str, list[float]] = {name: [] for name in sys.argv[1:] or contenders}
    for seed in SEEDS:
        for name, own in times.items():
            own.append(contenders[name](seed))
    for name, own in times.items():
        print(f"{name}: median {median(own):.1f} s of", *(f"{spent:.1f}" for spent in own))
