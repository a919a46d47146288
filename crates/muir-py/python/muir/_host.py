"""The Python code that one call of Muir needs: environments, optimisers and workers."""

import json
import os
import pickle
import re
import signal
import threading
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from . import _muir

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from ._environments import Source
    from ._workers import Round

PathLike: TypeAlias = str | os.PathLike[str]
Maker: TypeAlias = Callable[..., Any]
Task: TypeAlias = PathLike | Maker


def name_of(function: Any) -> str:
    """A name that is the same in every process."""
    function = getattr(function, "func", function)
    return str(getattr(function, "__name__", type(function).__name__)).strip("<>")


def dumps(value: object) -> bytes:
    """Pickles lambdas and a script's classes too, where Gymnasium or Dask brought cloudpickle."""
    pickler = import_module("cloudpickle" if find_spec("cloudpickle") else "pickle")
    return bytes(pickler.dumps(value))


def as_executor(executor: Any) -> "Executor | None":
    """An executor, also from a Dask client."""
    return executor.get_executor() if hasattr(executor, "get_executor") else executor  # type: ignore[no-any-return]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Host:
    """The native code asks it for environments, and finds users' optimisers in it."""

    def __init__(self, workers: int | None = None, executor: Any = None) -> None:
        if workers is not None and workers < 1:
            raise ValueError("workers must be 1 or more")
        self.functions: dict[str, Maker] = {}
        self.optimizers: dict[str, Maker] = {}
        self.folder: Path | None = None
        self._workers, self._executor = workers, as_executor(executor)
        self._own: Executor | None = None
        self._sources: dict[tuple[str, str, str], Source] = {}
        self._specs: dict[str, Any] = {}
        self._packed: bytes | None = None
        self._lock = threading.Lock()
        self._caught: set[int] = set()
        self._signal = 0

    def __enter__(self) -> Self:
        """Meanwhile, a signal that would end the process first saves the work, as Ctrl-C does."""
        if threading.current_thread() is threading.main_thread():
            ending = [getattr(signal, name, signal.SIGTERM) for name in ("SIGTERM", "SIGHUP")]
            self._caught = {one for one in ending if signal.getsignal(one) is signal.SIG_DFL}
            for number in self._caught:
                signal.signal(number, self._interrupt)
        return self

    def _interrupt(self, number: int, _frame: object) -> None:
        self._signal = number
        raise KeyboardInterrupt

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        for number in self._caught:
            signal.signal(number, signal.SIG_DFL)
        if error is not None and self.folder is not None:
            error.add_note(f"The run is saved. Go on with muir.resume({str(self.folder)!r}, ...)")
        self.close()
        if self._signal:
            signal.raise_signal(self._signal)

    def close(self) -> None:
        if self._own is not None:
            self._own.shutdown()
        for source in self._sources.values():
            source.close()

    def is_local(self) -> bool:
        """Whether a function's environment is stepped in this process, as its effects may need."""
        return self._executor is None and self._workers in (None, 1)

    def add(self, task: Task) -> tuple[PathLike | None, dict[str, Any]]:
        """The preset or file behind a task, if any, and the settings that name the rest."""
        if callable(task):
            name = base = name_of(task)
            while self.functions.setdefault(name, task) is not task:
                name = f"{base}-{len(self.functions) + 1}"
            return None, {"name": name, "task.kind": "gymnasium", "task.function": name}
        if not isinstance(task, str | os.PathLike):
            raise TypeError(
                "a task is a preset, a file, a Gymnasium id, or a function that makes an "
                f"environment such as `lambda: MyEnv()`; got {task!r}"
            )
        if isinstance(task, str) and re.search(r"-v\d+$", task) and not os.path.isfile(task):
            return None, {"name": task, "task.kind": "gymnasium", "task.id": task}
        return task, {}

    def lend(self, env: Maker | Mapping[str, Maker] | None) -> None:
        """Functions for stored runs: by their names, or one for any name."""
        self.functions |= env if isinstance(env, Mapping) else {"": env} if env else {}

    def open(self, id: str, function: str, arguments: str) -> "Source":
        from ._environments import Source

        key = (id, function, arguments)
        with self._lock:
            if key not in self._sources:
                make = partial(self._maker(id, function), **json.loads(arguments))
                workers = self._workers or (_cores() if id or self._executor else 1)
                is_local = workers == 1 and self._executor is None
                self._sources[key] = Source(self, make, 0 if is_local else workers)
                self._packed = None
            return self._sources[key]

    def _maker(self, id: str, function: str) -> Maker:
        if id:
            import gymnasium

            # A worker has not run the code that registered it.
            spec = self._specs.setdefault(id, gymnasium.registry.get(id))
            return partial(gymnasium.make, spec or id)
        maker = self.functions.get(function, self.functions.get(""))
        if maker is None:
            raise ValueError(
                f"this run's environment came from the function {function!r}, whose code is not "
                "stored; in Python, pass it again as env=..."
            )
        return maker

    def pack(self) -> bytes:
        """What `unpack` needs to make a host for the same work in another process."""
        self._packed = self._packed or dumps((self.functions, self.optimizers, self._specs))
        return self._packed

    def hand_out(self, errands: list[bytes]) -> "Round":
        from ._workers import Round, Workers

        with self._lock:
            if self._executor is None:
                self._executor = self._own = Workers(self._workers or _cores())
        return Round([self._executor.submit(_serve, self.pack(), errand) for errand in errands])


def unpack(packed: bytes) -> Host:
    host = Host(workers=1)
    host.functions, host.optimizers, host._specs = pickle.loads(packed)
    return host


@lru_cache(maxsize=4)
def _server(packed: bytes) -> _muir.Server:
    return _muir.Server(unpack(packed))


def _serve(packed: bytes, errand: bytes) -> bytes:
    return _server(packed).serve(errand)
