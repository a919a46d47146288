"""OpenAI-ES on the four Gymnasium tasks beside evosax and gymnax, and a study on two cores."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from common import interleaved, muir, prepare, seconds

prepare()

from control_peers import HIDDEN, POPULATION, Peer  # noqa: E402

GENERATIONS = 300
TASKS = {
    "cartpole": "CartPole-v1",
    "acrobot": "Acrobot-v1",
    "pendulum": "Pendulum-v1",
    "mountain-car": "MountainCarContinuous-v0",
}
SETTINGS = {
    "controller.kind": "mlp",
    "controller.hidden": [HIDDEN],
    "optimizer.kind": "openai-es",
    "optimizer.population": POPULATION,
    "episodes.training": 1,
    "stop.generations": GENERATIONS,
    "stop.target": "inf",
}


def muir_rate(task: str) -> float:
    """Live steps of training alone, over a time that includes validation."""
    result = muir("run", task, settings=SETTINGS)
    return float(result["steps"] / result["seconds"])


def peer_rate(peer: Peer, train: Callable[[], Any]) -> float:
    """Every step that the peer computes, those after an episode's end included."""
    return GENERATIONS * POPULATION * peer.steps / seconds(train)


def solve_cartpole() -> None:
    assert muir("run", "cartpole")["test_fitness"] >= 475


def main() -> None:
    for task, name in TASKS.items():
        peer = Peer(name, 0.5, 0.2)
        contenders = {"peer": partial(peer_rate, peer, peer.trainer(GENERATIONS))}
        rates = interleaved({**contenders, "muir": partial(muir_rate, task)}, rounds=3)
        ours, theirs = rates["muir"] / 1e6, rates["peer"] / 1e6
        print(f"{task:13} {ours:6.1f} M steps/s, peer {theirs:5.1f} M: {ours / theirs:5.1f} x")

    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, str(Path(__file__).with_name("control_peers.py"))]
        solve = partial(
            subprocess.run, command, env={**os.environ, "PEER_CACHE": cache}, check=True
        )
        solve()
        times = interleaved(
            {"peer": partial(seconds, solve), "muir": partial(seconds, solve_cartpole)}, rounds=3
        )
    ours, theirs = times["muir"], times["peer"]
    print(
        f"CartPole solved, whole process: {ours:.3f} s, peer {theirs:.2f} s: {theirs / ours:.0f} x"
    )

    study = partial(muir, "compare", "ant", "--seeds=0..100")
    times = interleaved({str(n): partial(seconds, partial(study, threads=n)) for n in (1, 2)}, 3)
    print(f"A study of 100 seeds: two cores are {times['1'] / times['2']:.2f} x one")


if __name__ == "__main__":
    main()
