"""Evolving, resuming, evaluating and exporting one controller."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from . import _muir
from ._host import Host, Maker, PathLike, Task
from ._muir import Policy
from ._progress import Progress, meter
from ._results import Evaluation, Report, Result

Section: TypeAlias = str | Mapping[str, Any]
STOPS = ("evaluations", "generations", "steps", "seconds", "target")


def dotted(settings: Mapping[str, Any] | None, prefix: str = "") -> dict[str, Any]:
    """Nested settings by their dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in (settings or {}).items():
        if isinstance(value, Mapping):
            flat |= dotted(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def given(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


def section(name: str, value: Section | None) -> dict[str, Any]:
    """A section's settings, from its kind or its keys."""
    return dotted({"kind": value} if isinstance(value, str) else value, f"{name}.")


def stops(*values: float | None) -> dict[str, Any]:
    return given({f"stop.{key}": value for key, value in zip(STOPS, values, strict=True)})


def _result(host: Host, summary: str) -> Result:
    fields, folder = json.loads(summary), Path(host.folder or "").absolute()
    if fields["stop"] == "interrupted":
        raise KeyboardInterrupt
    champion, report = folder / "champion.json", Report(folder / "report.html")
    return Result(**fields, champion=champion, report=report, policy=load(champion))


def _champion(champion: Result | PathLike) -> PathLike:
    return champion.champion if isinstance(champion, Result) else champion


def evolve(
    task: Task,
    *,
    seed: int | None = None,
    evaluations: float | None = None,
    generations: float | None = None,
    steps: float | None = None,
    seconds: float | None = None,
    target: float | None = None,
    controller: Section | None = None,
    optimizer: Section | None = None,
    settings: Mapping[str, Any] | None = None,
    start: Result | PathLike | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = None,
) -> Result:
    """Evolve a controller, as `muir run` does.

    Args:
        task: A preset, an experiment file, a Gymnasium id, or a function that makes an
            environment or a vector environment.
        seed: The source of all randomness; 1 unless the experiment says otherwise.
        evaluations, generations, steps, seconds: Limits. Giving any drops the task's own.
        target: The fitness to stop at. By default the run stops when the task is solved.
        controller, optimizer: A kind, or a dict of that section's keys.
        settings: Any others, nested or by dotted keys: `{"task.steps": 500}`.
        start: A champion to search around.
        out: The run's folder; by default a new one in `runs/`.
        overwrite: Replace the run that `out` holds.
        threads: For Muir's own tasks; one for each core by default.
        workers: Processes that step a Python environment. The default is one for each core for
            an id, and 1 for a function, which steps it in this process.
        executor: A `concurrent.futures` executor or a Dask client to use instead, with about
            `workers` workers. The result depends on none of these three.
        progress: Whether to show a bar, or a function of the share done and a message.
    """
    with Host(workers, executor) as host, meter(progress) as show:
        source, own = host.add(task)
        own |= section("controller", controller) | section("optimizer", optimizer)
        own |= dotted(settings) | stops(evaluations, generations, steps, seconds, target)
        own |= given({"seed": seed, "start": start and _champion(start)})
        return _result(host, _muir.evolve(host, source, own, (out, overwrite), threads, show))


def resume(
    folder: Result | PathLike,
    *,
    env: Maker | None = None,
    evaluations: float | None = None,
    generations: float | None = None,
    steps: float | None = None,
    seconds: float | None = None,
    target: float | None = None,
    threads: int | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = None,
) -> Result:
    """Go on with a run after a stop, a crash or an exception, or with a larger budget.

    A run stores no code, so pass the function that made its environment again as `env`. Limits
    that you do not give stay in force. The other arguments are those of `evolve`.
    """
    path = folder.folder if isinstance(folder, Result) else folder
    with Host(workers, executor) as host, meter(progress) as show:
        host.lend(env)
        limits = stops(evaluations, generations, steps, seconds, target)
        return _result(host, _muir.resume(host, path, limits, threads, show))


def load(champion: Result | PathLike) -> Policy:
    """The policy of a champion file or a run's folder. It needs neither the task nor Gymnasium."""
    return Policy.load(_champion(champion))


def evaluate(
    champion: Result | PathLike,
    *,
    env: str | Maker | None = None,
    episodes: int | None = None,
    seed: int | None = None,
    frozen: bool = False,
    settings: Mapping[str, Any] | None = None,
    trace: PathLike | None = None,
    report: PathLike | None = None,
    threads: int | None = None,
    workers: int | None = None,
    executor: Any = None,
) -> Evaluation:
    """Score a champion, as `muir eval` does.

    Args:
        champion: A result, a champion file or a run's folder.
        env: For the champion of a Python environment: the function that makes it, or another
            function or id with the same spaces.
        episodes: 100 by default, or 1 where they are all alike.
        seed: Picks the episodes. By default they are those of the run's own test.
        frozen: Turn learning and exploration off.
        settings: Changes to the task, such as `{"task.steps": 500}`.
        trace, report: A CSV file of every step, and a page, to write.
        threads, workers, executor: As for `evolve`.
    """
    with Host(workers, executor) as host:
        own: dict[str, Any] = {}
        if env is not None:
            named = host.add(env)[1]
            own = {"task.kind": "gymnasium", "task.function": named.get("task.function", "")}
            own["task.id"] = "" if callable(env) else env
        choice, own = (episodes, seed, frozen), own | dotted(settings)
        results = _muir.evaluate(host, _champion(champion), own, choice, (trace, report), threads)
        return Evaluation(**json.loads(results))


def export(
    champion: Result | PathLike,
    to: str,
    out: PathLike,
    *,
    name: str = "controller",
    overwrite: bool = False,
) -> list[Path]:
    """Write a champion as "c", "rust", "onnx", "arduino" or "webots", and give the files' paths."""
    return _muir.export(_champion(champion), to, out, name, overwrite)
