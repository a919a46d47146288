"""What the native code needs to know of a Gymnasium environment."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

try:
    from gymnasium import spaces, vector
except ImportError as missing:
    raise ImportError("Python environments need Gymnasium: pip install gymnasium") from missing

if TYPE_CHECKING:
    from ._host import Host
    from ._workers import Round


RUNNING = ("NormalizeObservation", "NormalizeReward")
LIMITS = ("_max_episode_steps", "max_episode_steps")


def describe(space: Any, is_action: bool) -> dict[str, Any]:
    """A space in the form that `spaces.rs` reads, and that a champion stores."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.spaces.values() if isinstance(space, spaces.Dict) else space.spaces
        described = [describe(part, is_action) for part in parts]
        if isinstance(space, spaces.Tuple):
            return {"kind": "tuple", "spaces": described}
        if all(isinstance(key, str) for key in space.spaces):
            return {"kind": "dict", "keys": list(space.spaces), "spaces": described}
    elif isinstance(space, spaces.Discrete):
        return _choices(space, None, space.start, space.n)
    elif isinstance(space, spaces.MultiDiscrete):
        return _choices(space, space.shape, space.start, space.nvec)
    elif isinstance(space, spaces.MultiBinary) and is_action:
        return _choices(space, space.shape, np.zeros(space.shape), np.full(space.shape, 2))
    elif isinstance(space, spaces.Box) and is_action:
        bounds = np.stack([space.low.ravel(), space.high.ravel()], axis=1).astype(float)
        if not (np.abs(bounds) < 1e30).all():
            raise ValueError(f"the action space {space} has no bounds; give it finite ones")
        return _box(space, bounds.tolist())
    elif isinstance(space, spaces.Box | spaces.MultiBinary):
        return _box(space, [])
    raise ValueError(
        f"unsupported {'action' if is_action else 'observation'} space {space!r}; Muir takes Box, "
        "Discrete, MultiDiscrete, MultiBinary, and a Tuple or a Dict of those with keys of text"
    )


def _box(space: Any, bounds: list[list[float]]) -> dict[str, Any]:
    return {"kind": "box", "shape": space.shape, "dtype": str(space.dtype), "bounds": bounds}


def _choices(space: Any, shape: tuple[int, ...] | None, first: Any, count: Any) -> dict[str, Any]:
    choices = np.stack([np.ravel(first), np.ravel(count)], axis=1).astype(int).tolist()
    return {"kind": "choices", "shape": shape, "dtype": str(space.dtype), "choices": choices}


def _layers(env: Any) -> Iterator[Any]:
    """An environment and all that it wraps, down to the first part of a vectoriser."""
    while env is not None:
        yield env
        if isinstance(env, vector.AsyncVectorEnv):
            env = env.env_fns[0]()
            env.close()
        else:
            env = vars(env).get("env") or next(iter(vars(env).get("envs", [])), None)


def _limits(env: Any) -> tuple[int | None, float | None]:
    """The step limit and the reward threshold. A wrapper's limit is truer than a spec's."""
    layers = list(_layers(env))
    for layer in layers:
        if type(layer).__name__ in RUNNING and getattr(layer, "update_running_mean", True):
            raise ValueError(
                f"{type(layer).__name__} changes from episode to episode, and a champion could not "
                "carry it; remove it, as Muir normalises observations itself and ranks returns"
            )
    specs = [spec for layer in layers if (spec := getattr(layer, "spec", None))]
    own = (vars(layer).get(name) for layer in layers for name in LIMITS)
    limits = [limit for limit in own if limit] or [spec.max_episode_steps for spec in specs]
    thresholds = (spec.reward_threshold for spec in specs if spec.reward_threshold is not None)
    steps = [int(one) for one in limits if isinstance(one, int | np.integer) and 0 < one < 2**32]
    return min(steps, default=None), next(thresholds, None)


class Vector:
    """A vector environment that can always be stepped, whatever its auto-reset mode."""

    def __init__(self, env: Any) -> None:
        self._env = env
        self.close = env.close
        mode = vector.AutoresetMode(env.metadata.get("autoreset_mode", "NextStep"))
        self.step = self._step_and_reset if mode is vector.AutoresetMode.DISABLED else env.step

    def reset(self, seeds: list[int]) -> Any:
        """Gymnasium's own vectorisers take a seed for each part, and the others one for all."""
        seed: Any = seeds[0]
        if isinstance(self._env.unwrapped, vector.SyncVectorEnv | vector.AsyncVectorEnv):
            seed = seeds + seeds[-1:] * (self._env.num_envs - len(seeds))
        return self._env.reset(seed=seed)[0]

    def _step_and_reset(self, actions: Any) -> Any:
        returned = self._env.step(actions)
        ended = np.logical_or(returned[2], returned[3])
        if ended.any():
            return self._env.reset(options={"reset_mask": ended})[0], *returned[1:]
        return returned


class Source:
    """Environments of one kind. Each is made once, and lent out for one episode at a time."""

    def __init__(self, host: "Host", make: Callable[[], Any], workers: int) -> None:
        self._host, self._make = host, make
        self._made: list[Any] = []
        env = make()
        is_vector = isinstance(env, vector.VectorEnv)
        prefix = "single_" if is_vector else ""
        if not hasattr(env, f"{prefix}action_space"):
            raise TypeError(f"expected a Gymnasium environment from {make!r}, got {env!r}")
        self._idle = [self._adopt(env)]
        described = {
            name: describe(getattr(env, f"{prefix}{name}_space", None), name == "action")
            for name in ("observation", "action")
        }
        self._facts = (
            json.dumps(described),
            *_limits(env),
            env.num_envs if is_vector else 0,
            workers,
        )

    def _adopt(self, env: Any) -> Any:
        if any(env is made for made in self._made):
            raise ValueError("the function must make a new environment each time it is called")
        self._made.append(env)
        return Vector(env) if isinstance(env, vector.VectorEnv) else env

    def facts(self) -> tuple[str, int | None, float | None, int, int]:
        """The spaces, the step limit, the reward threshold, a vector's size, and the workers."""
        return self._facts

    def has_independent_copies(self) -> bool:
        """A user's own copies may share a simulator or a robot. Gymnasium's are known not to."""
        first = self._made[0]
        home = type(getattr(first, "unwrapped", None)).__module__
        if len(self._made) == 1 and not self._facts[3] and home.startswith("gymnasium.envs."):
            second = self._make()
            if second.unwrapped is not first.unwrapped:
                self._idle.append(self._adopt(second))
        return len(self._made) > 1 and home.startswith("gymnasium.envs.")

    def take(self, count: int) -> list[Any]:
        return [self._take_one() for _ in range(count)]

    def _take_one(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            pass
        return self._adopt(self._make())

    def give_back(self, copies: list[Any]) -> None:
        self._idle.extend(copies)

    def hand_out(self, errands: list[bytes]) -> "Round":
        return self._host.hand_out(errands)

    def close(self) -> None:
        for env in self._made:
            # A failure here must not take the place of the result.
            with suppress(Exception):
                env.close()
