"""Comparing experiments over many seeds, here or on a cluster."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

from . import _muir
from ._host import Host, Maker, PathLike, Task, as_executor, name_of, unpack
from ._progress import Callback, Progress, meter
from ._results import Comparison, Report
from ._runs import Section, dotted, section, stops

Methods: TypeAlias = Mapping[str, Section | Maker] | Sequence[str | Maker]


def compare(
    *experiments: Task | Sequence[Task],
    optimizers: Methods | None = None,
    controller: Section | None = None,
    seeds: range | int | None = None,
    evaluations: float | None = None,
    generations: float | None = None,
    steps: float | None = None,
    target: float | None = None,
    settings: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = None,
) -> Comparison:
    """Run experiments over many seeds and say which is better, as `muir compare` does.

    Args:
        experiments: Tasks as `evolve` takes them, or one study's name or file.
        optimizers: Each experiment runs with each of these: a list, or a dict by their labels.
            Each is a kind, a dict of settings, or your own: a function of `(x0, seed)` that makes
            an `AskTell`.
        seeds: A range, or a count from 0. The default is the study's, or 20.
        executor: A `concurrent.futures` executor or a Dask client. Each run is then one job, and
            the results are the same bits as without it.
        out: The study's folder. Runs of the same study are kept, unless it has code of yours.

    The other arguments are those of `evolve`, and hold for every experiment.
    """
    tasks = [task for one in experiments for task in _listed(one)]
    shared = section("controller", controller) | dotted(settings)
    shared |= stops(evaluations, generations, steps, None, target)
    with Host(workers) as host, meter(progress) as show:
        added, methods = [host.add(task) for task in tasks], _methods(host, optimizers)
        has_runs = out is not None and not overwrite and Path(out, "runs.jsonl").exists()
        if has_runs and (host.functions or host.optimizers):
            raise ValueError(
                f"{out} holds runs of code that may have changed since; pass overwrite=True, or "
                "keep them with muir.resume_study"
            )
        names = [source for source, _ in added if source is not None]
        entries = []
        for source, own in added:
            name = own.get("name") or Path(source or "").stem
            for label, method in methods.items():
                parts = [name] * (len(added) > 1 or not label) + [label] * bool(label)
                entries.append((", ".join(parts), source, own | method))
        # Plain names go as on the command line, where one may be a study.
        names = names if len(names) == len(added) and optimizers is None else []
        study = _muir.Study(host, names, entries, shared, _seeds(seeds), (out, overwrite))
        return _finish(study, host, threads, executor, show)


def resume_study(
    folder: Comparison | PathLike,
    *,
    seeds: range | int | None = None,
    env: Maker | Mapping[str, Maker] | None = None,
    optimizers: Methods | None = None,
    threads: int | None = None,
    workers: int | None = None,
    executor: Any = None,
    progress: Progress = None,
) -> Comparison:
    """Finish a study, or give it more seeds.

    A study stores no code, so pass your own `optimizers` again, and as `env` the function that
    made its environment, or a dict of several by their names. The rest is as for `compare`.
    """
    path = folder.folder if isinstance(folder, Comparison) else folder
    with Host(workers) as host, meter(progress) as show:
        host.lend(env)
        _methods(host, optimizers)
        study = _muir.Study.resume(host, path, _seeds(seeds))
        if study is None:
            raise ValueError(f"{os.fspath(path)} holds no study")
        return _finish(study, host, threads, executor, show)


def _listed(one: Task | Sequence[Task]) -> Sequence[Task]:
    return one if isinstance(one, Sequence) and not isinstance(one, str) else [one]


def _seeds(seeds: range | int | None) -> str | None:
    seeds = range(seeds) if isinstance(seeds, int) else seeds
    if seeds is not None and (not isinstance(seeds, range) or seeds.step != 1):
        raise ValueError(f"seeds is a count, or a range with no step; got {seeds!r}")
    return None if seeds is None else f"{seeds.start}..{seeds.stop}"


def _methods(host: Host, optimizers: Methods | None) -> dict[str, dict[str, Any]]:
    """Each optimiser's settings by its label. Users' own become kinds of the host."""
    if optimizers is None:
        return {"": {}}
    if not isinstance(optimizers, Mapping):
        labelled = {one if isinstance(one, str) else name_of(one): one for one in optimizers}
        if len(labelled) < len(optimizers):
            raise ValueError("two optimisers have one name; give them labels in a dict")
        optimizers = labelled
    methods = {}
    for label, one in optimizers.items():
        if callable(one):
            host.optimizers[f"python:{label}"] = one
        methods[label] = section("optimizer", f"python:{label}" if callable(one) else one)
    return methods


def _finish(
    study: _muir.Study, host: Host, threads: int | None, executor: Any, show: Callback | None
) -> Comparison:
    with closing(study):
        folder = study.folder.absolute()
        try:
            if executor is not None:
                _hand_out(study, host.pack(), as_executor(executor), show)
            # Threads would only take turns at a Python environment, whose copies may share state.
            is_serial = threads is None and host.functions and host.is_local()
            results, tables = study.execute(1 if is_serial else threads, show)
        except BaseException as error:
            error.add_note(f"Finished runs are kept. Go on with muir.resume_study({str(folder)!r})")
            raise
    return Comparison(**json.loads(results), report=Report(folder / "report.html"), tables=tables)


def _hand_out(study: _muir.Study, packed: bytes, executor: Any, show: Callback | None) -> None:
    from concurrent.futures import as_completed

    futures = [executor.submit(_run, packed, errand) for errand in study.errands()]
    try:
        for done, future in enumerate(as_completed(futures), 1):
            study.accept(future.result())
            if show is not None:
                show(done / len(futures), f"{done} of {len(futures)} runs")
    finally:
        for future in futures:
            future.cancel()


def _run(packed: bytes, errand: str) -> str:
    with closing(unpack(packed)) as host:
        return _muir.serve_run(host, errand)
