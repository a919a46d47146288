"""Whole ant-fcea runs beside the same rollouts alone in JAX and numba, and Muir on two threads."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from common import instruction_sets, interleaved, muir, prepare

prepare()

import numpy as np  # noqa: E402
from ant_peers import jax_lane_rollouts, jax_vmap_rollouts, numba_rollouts  # noqa: E402

NO_EARLY_STOP = {"stop.target": "inf"}


def muir_rate(settings: dict[str, Any], **options: Any) -> float:
    result = muir("run", "ant-fcea", settings=settings, **options)
    return float(result["evaluations"] / result["seconds"])


def peer_rate(rollouts: Callable[[Any], Any], genomes: Any) -> float:
    np.asarray(rollouts(genomes))
    count, started = 0, time.perf_counter()
    while (seconds := time.perf_counter() - started) < 0.5:
        count += len(np.asarray(rollouts(genomes)))
    return count / seconds


def main() -> None:
    champions = [muir("run", "ant-fcea", f"--seed={seed}")["champion"] for seed in range(10)]
    genomes = np.array([champion["parameters"] for champion in champions], np.float32)
    food = [champion["fitness"] for champion in champions]
    peers: dict[str, Callable[[Any], Any]] = {
        "JAX by hand": jax_lane_rollouts,
        "JAX vmap": jax_vmap_rollouts,
        "numba": numba_rollouts,
    }
    for name, rollouts in peers.items():
        agreed = int((np.asarray(rollouts(genomes)) == food).sum())
        print(f"{name} gives {agreed} of {len(food)} champions the score that Muir gave")
        assert agreed >= len(food) - 1, "the peer does not run the same task"

    # 450 is FCEA's largest round. The peers also get other batch sizes, in case those suit them.
    contenders: dict[str, Callable[[], float]] = {
        f"{name}, {size} at once": partial(peer_rate, rollouts, np.resize(genomes, (size, 72)))
        for name, rollouts in peers.items()
        for size in (128, 450, 4096)
    }
    peer_names = list(contenders)
    for simd in instruction_sets():
        contenders[f"Muir, {simd}"] = partial(muir_rate, NO_EARLY_STOP, simd=simd)
    rates = interleaved(contenders)
    fastest = max(rates[name] for name in peer_names)
    for name, rate in rates.items():
        print(f"{name:26} {rate:12,.0f} evaluations/s {rate / fastest:6.2f} x the fastest peer")

    large = {**NO_EARLY_STOP, "optimizer.population": 500, "stop.evaluations": 2_000_000}
    rates = interleaved({str(n): partial(muir_rate, large, threads=n) for n in (1, 2)})
    print(f"Population 500: two threads are {rates['2'] / rates['1']:.2f} x one")


if __name__ == "__main__":
    main()
