"""Recovery from a change in mid-life, and what learning and evolved structure cost a step."""

import json
import subprocess
import tempfile
from functools import partial
from statistics import mean
from typing import Any

from common import MUIR, interleaved, muir, prepare

SEEDS = range(10)
CHANGES = {
    "none": "{}",
    "the two left sensors die": "{dead_sensors=[0,1]}",
    "the two diagonal sensors die": "{dead_sensors=[1,4]}",
    "the two front sensors die": "{dead_sensors=[2,3]}",
    "the left motor drops to 70%": "{motors=[0.7,1]}",
    "both motors reverse": "{motors=[-1,-1]}",
}
LEARNER = {"controller.kind": "q-network", "controller.hidden": 16, "episodes.frozen": 0}
PAIRS: dict[str, list[dict[str, Any]]] = {
    "learning": [LEARNER, LEARNER | {"episodes.frozen": 1}],
    "structure": [
        {"controller.kind": "topology", "controller.hidden": 8},
        {"controller.kind": "rnn", "controller.hidden": 8, "controller.activation": "tanh"},
    ],
}


def rewards(folder: str, change: str, *options: str) -> list[float]:
    """The reward in each of 40 epochs, with the change after 20."""
    sets = ["task.steps=4000", f"task.change={change}"]
    words = [str(MUIR), "eval", folder, "--json", *options, *(f"--set={one}" for one in sets)]
    printed = subprocess.run(words, capture_output=True, check=True).stdout
    return list(json.loads(printed)["life"]["series"]["reward"])


def recovery() -> None:
    print("Reward in epochs 36 to 40, as a share of that in epochs 16 to 20: learning, frozen")
    with tempfile.TemporaryDirectory() as home:
        folders = [f"{home}/{seed}" for seed in SEEDS]
        for seed, folder in zip(SEEDS, folders, strict=True):
            words = [str(MUIR), "run", "avoid-rl", f"--seed={seed}", f"--out={folder}"]
            subprocess.run(words, capture_output=True, check=True)
        for name, change in CHANGES.items():
            cells = []
            for options in ([], ["--frozen"]):
                lives = [rewards(folder, change, *options) for folder in folders]
                before, after = (mean(mean(life[at : at + 5]) for life in lives) for at in (15, 35))
                cells.append(f"{before:6.2f} to {after:6.2f} ({after / before:5.0%})")
            print(f"  {name:30}", *cells)


def step_time(preset: str, settings: dict[str, Any]) -> float:
    budget = {"episodes.training": 1, "stop.steps": 3e7, "stop.target": "inf"}
    search = {"optimizer.kind": "random", "optimizer.range": 0.5, "episodes.validation": 1}
    whole = {"task.collision_ends": "false"} if preset == "avoid-4" else {}
    result = muir("run", preset, settings=settings | budget | search | whole)
    return float(result["seconds"] / result["steps"])


def costs() -> None:
    for name, (costly, plain) in PAIRS.items():
        for preset in ("avoid-4", "ant"):
            times = interleaved(
                {
                    "costly": partial(step_time, preset, costly),
                    "plain": partial(step_time, preset, plain),
                }
            )
            print(f"{name} on {preset}: {times['costly'] / times['plain']:.2f} times a plain step")


if __name__ == "__main__":
    prepare()
    recovery()
    costs()
