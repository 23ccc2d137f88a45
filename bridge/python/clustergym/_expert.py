"""Java's policies, for use from Python."""

import json
import os
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from clustergym import _jvm
from clustergym._batch import Observation
from clustergym._env import ClusterEnv
from clustergym._errors import InputError
from clustergym._request import policy_name
from clustergym._vector import ClusterVectorEnv


def policies() -> list[str]:
    """The names of the heuristics, and of Java policies on `CLUSTERGYM_CLASSPATH`."""
    return list(json.loads(_jvm.bridge().call("policies")))


def expert(policy: str | os.PathLike[str], env: Any) -> Callable[..., Any]:
    """A heuristic or a training run's folder, as a function that advises on `env`.

    The function returns the action for the present state, or an array of them for a vector
    environment. It reads exact amounts in Java, so passing it the observation is optional, and
    passing an older or changed one is an error.
    """
    inner = env.unwrapped
    if not isinstance(inner, ClusterEnv | ClusterVectorEnv):
        raise InputError("an expert needs a ClusterGym environment, single or natively vectorised")
    batch = inner._handle.own_batch()
    advise = batch.remote.call("addExpert", policy_name(policy, policies()))
    rows = 0 if isinstance(inner, ClusterEnv) else slice(None)
    parts = list(batch.observation())

    def act(observation: Any = None) -> Any:
        batch.require_started()
        if observation is not None:
            _require_same(observation, {part: batch.arrays[part][rows] for part in parts})
        batch.run(advise)
        advice = batch.arrays["advice"]
        return advice.item() if rows == 0 else advice.copy()

    return act


def _require_same(observation: Any, present: Observation) -> None:
    given = observation if isinstance(observation, Mapping) else {}
    for part, values in present.items():
        if part not in given or not np.array_equal(given[part], values):
            raise InputError(
                f"an expert advises on the present state, and the part '{part}' of this "
                "observation differs from it. If a wrapper changes observations, call the expert "
                "with none"
            )
