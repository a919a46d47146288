"""Optimisers on their own: ask and tell, and `minimize`."""

import pickle
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _muir
from ._host import as_executor, dumps

Floats: TypeAlias = NDArray[np.float64]
PICKLE_VERSION = 1
# A search that gets this many times its scale away is following a slope with no end.
RUNAWAY = 1e8


class AskTell(Protocol):
    """An optimiser that `compare` can run. It must pickle, so that long runs can be saved."""

    def ask(self) -> ArrayLike:
        """Candidates, one in each row."""

    def tell(self, fitness: Floats, /) -> object:
        """Take their fitness, which is to be maximised. What was not finite is -inf."""


class Optimizer:
    """One of Muir's optimisers, by ask and tell. It maximises, works in 32-bit floats, and pickles.

    Args:
        kind: Such as "cma-es"; see `muir list`.
        x0: The point to search around, or just the number of dimensions to search around 0.
        seed: The source of all its randomness.
        noisy: Whether one point's fitness varies. If so, no lucky score is kept.
        descriptor: For "map-elites" and "plateau": the (low, high) of each number that describes
            a behaviour.
        network: For "structure" and "gnarl": the (inputs, most hidden nodes, outputs) of a
            recurrent "topology" network, whose genes the candidates are.
        settings: The kind's own, such as `population` and `step_size`.
    """

    def __init__(
        self,
        kind: str,
        x0: ArrayLike,
        *,
        seed: int = 1,
        noisy: bool = False,
        descriptor: Sequence[Sequence[float]] = (),
        network: Sequence[int] | None = None,
        **settings: Any,
    ) -> None:
        start = (int(x0), []) if isinstance(x0, int | np.integer) else (np.size(x0), _point(x0))
        self._arguments: Any = ({"kind": kind, **settings}, start, seed, noisy, descriptor, network)
        self._native = _muir.Optimizer(*self._arguments)

    def ask(self) -> Floats:
        """The next candidates, one in each row. They stay the same until `tell`."""
        return self._native.ask()

    def tell(self, fitness: ArrayLike, descriptors: ArrayLike = ()) -> None:
        """Take each candidate's fitness, and its row of descriptors. Not finite ranks last."""
        fitness = np.ascontiguousarray(fitness, np.float64)
        if fitness.squeeze().ndim > 1:
            raise ValueError(f"expected a fitness for each candidate, got shape {fitness.shape}")
        self._native.tell(fitness.ravel(), np.ascontiguousarray(descriptors, np.float32).ravel())

    @property
    def best(self) -> tuple[Floats, float] | None:
        """The fittest candidate so far, and its fitness."""
        best = self._native.best
        return None if best is None else (np.array(best[0]), best[1])

    @property
    def centre(self) -> Floats | None:
        """The mean of the search distribution, if it has one. With noise, it beats `best`."""
        centre = self._native.centre
        return None if centre is None else np.array(centre)

    @property
    def evaluations(self) -> int:
        """Candidates told so far."""
        return self._native.evaluations

    @property
    def generations(self) -> int:
        """Generations completed. One may take several rounds of ask and tell."""
        return self._native.generations

    @property
    def restarts(self) -> int:
        """Times that it converged and began afresh."""
        return self._native.restarts

    def __getstate__(self) -> tuple[int, Any, bytes]:
        return PICKLE_VERSION, self._arguments, self._native.save()

    def __setstate__(self, state: tuple[int, Any, bytes]) -> None:
        if state[0] != PICKLE_VERSION:
            raise ValueError(f"this optimiser has pickle version {state[0]}; upgrade Muir")
        self._arguments = state[1]
        self._native = _muir.Optimizer(*self._arguments)
        self._native.restore(state[2])


def _point(x0: ArrayLike) -> list[float]:
    point = np.atleast_1d(np.asarray(x0, np.float64))
    if point.ndim != 1 or not (np.abs(point) < 1e30).all():
        raise ValueError("x0 must be one row of finite numbers")
    return list(point.tolist())


class Adapter:
    """A user's `AskTell` in the form that `foreign.rs` drives: it has always been asked."""

    def __init__(self, make: Callable[..., AskTell], x0: list[float], seed: int) -> None:
        self._optimizer, self._dimensions = make(np.array(x0), seed), len(x0)
        self._ask()

    def _ask(self) -> None:
        rows = np.array(self._optimizer.ask(), np.float32)
        if rows.ndim != 2 or rows.shape[1] != self._dimensions or not len(rows):
            raise ValueError(f"ask() must give rows of {self._dimensions}, not shape {rows.shape}")
        self.genes = rows.ravel()

    def advance(self, fitness: list[float]) -> Self:
        self._optimizer.tell(np.array(fitness))
        self._ask()
        return self

    def save(self) -> bytes:
        return dumps(self)

    load = staticmethod(pickle.loads)


@dataclass(frozen=True)
class Minimum:
    """The result of `minimize`, with SciPy's names. `success` means that the search converged."""

    x: Floats
    fun: float
    nfev: int
    nit: int
    success: bool
    message: str

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def _call(fun: Callable[..., Any], args: tuple[Any, ...], x: Floats) -> Any:
    return fun(x, *args)


def _limits(bounds: Any, size: int) -> tuple[Floats, Floats]:
    pairs = np.stack([bounds.lb, bounds.ub], axis=-1) if hasattr(bounds, "lb") else bounds
    ends = np.array((None, None) if pairs is None else pairs, np.float64).reshape(-1, 2)
    ends = np.where(np.isnan(ends), [-np.inf, np.inf], ends)
    if len(ends) not in (1, size) or (ends[:, 0] > ends[:, 1]).any():
        raise ValueError(f"bounds must be a (low, high) for each of the {size} dimensions")
    return np.resize(ends[:, 0], size), np.resize(ends[:, 1], size)


def _reflect(x: Floats, low: Floats, high: Floats) -> Floats:
    """Mirrored back at the bounds. Clipping would leave plateaus outside them."""
    with np.errstate(invalid="ignore"):
        width = high - low
        folded = high - np.abs(np.mod(x - low, 2 * width) - width)
        once = np.where(x < low, 2 * low - x, 2 * high - x)
    inside = np.where(np.isfinite(folded), folded, once)
    return np.clip(np.where((x < low) | (x > high), inside, x), low, high)


def minimize(
    fun: Callable[..., Any],
    x0: ArrayLike,
    args: tuple[Any, ...] = (),
    method: str | None = None,
    *,
    bounds: Any = None,
    scale: ArrayLike | None = None,
    evaluations: float | None = None,
    target: float = -np.inf,
    tol: float = 0,
    restarts: int = 0,
    seed: int = 1,
    noisy: bool = False,
    vectorized: bool = False,
    executor: Any = None,
    callback: Callable[[Floats], object] | None = None,
    options: Mapping[str, Any] | None = None,
) -> Minimum:
    """Minimise `fun(x, *args)` without gradients, in the manner of SciPy.

    Args:
        method: An optimiser's kind, "cma-es" by default.
        options: Its settings, and SciPy's `maxiter` and `maxfev`.
        tol: It has converged when a round's values lie this close together.
        bounds: A (low, high) for each dimension, with None for no limit, or SciPy's `Bounds`.
        scale: About how far from `x0` the minimum may lie, for all dimensions or for each. The
            default is the size of `x0` but at least 1. Between bounds it is half their width, up
            to ten times that.
        evaluations: The most calls of `fun`; 10,000 for each dimension by default.
        target: Stop at a value this low.
        restarts: Times to begin afresh after converging, which helps with many minima.
        seed: The source of all its randomness.
        noisy: Whether `fun` varies at one point. The result is then the search's centre.
        vectorized: Whether `fun` takes all candidates at once, one in each row.
        executor: A `concurrent.futures` executor or a Dask client, for a slow `fun`.
        callback: Gets the best `x` after each round, and may raise StopIteration.
    """
    start = np.array(_point(x0))
    low, high = _limits(bounds, len(start))
    start = np.clip(start, low, high)
    size, reach = np.maximum(1, np.abs(start)), (high - low) / 2
    spread = np.where(np.isfinite(reach), np.minimum(reach, 10 * size), size)
    if scale is not None:
        spread = np.broadcast_to(np.asarray(scale, np.float64), low.shape)
        if not (spread > 0).all():
            raise ValueError("scale must be above 0")
    settings = {key: value for key, value in (options or {}).items() if key != "disp"}
    budget = settings.pop("maxfev", 10_000 * len(start) if evaluations is None else evaluations)
    generations, kind = settings.pop("maxiter", np.inf), (method or "cma-es").lower()
    optimizer = Optimizer(kind, len(start), seed=seed, noisy=noisy, **settings)
    call, pool = (
        partial(_call, fun, args if isinstance(args, tuple) else (args,)),
        as_executor(executor),
    )

    def place(genes: Floats) -> Floats:
        x = start + spread * genes
        return x if bounds is None else _reflect(x, low, high)

    def score(points: Floats) -> Floats:
        given = points.copy()
        values = call(given) if vectorized else list((pool.map if pool else map)(call, list(given)))
        values = np.array(values, np.float64)
        if values.size != len(points):
            raise ValueError(f"fun must give one number for each point, not shape {values.shape}")
        return np.where(np.isfinite(values), values, np.inf).ravel()

    x = place(np.zeros_like(start))
    lowest, spent, centre = score(x[None])[0], 1, None
    success, message = False, "The budget ran out."
    while (
        (left := budget - spent - noisy) >= 1
        and optimizer.generations < generations
        and not success
    ):
        centre, genes = optimizer.centre, optimizer.ask()
        points = place(genes[: int(min(left, len(genes)))])
        values = score(points)
        spent += len(values)
        if values.min() < lowest:
            x, lowest = points[values.argmin()], values.min()
        if len(values) == len(genes):
            optimizer.tell(-values)
        is_level = tol > 0 and len(values) > 1 and values.max() - tol <= values.min() < np.inf
        if np.abs(genes).max() > RUNAWAY:
            message = "It ran away; the function may have no minimum."
            break
        if lowest <= target:
            success, message = True, "It reached the target."
        elif is_level or optimizer.restarts > restarts:
            success, message = True, "It converged."
        try:
            if callback is not None:
                callback(x.copy())
        except StopIteration:
            message = "The callback stopped it."
            break
    if noisy and centre is not None:
        x = place(centre)
        lowest, spent = score(x[None])[0], spent + 1
    if lowest == np.inf:
        success, message = False, "No value was finite."
    return Minimum(x, float(lowest), spent, optimizer.generations, success, message)
