"""Python's arguments in the form that Java takes."""

import json
import operator
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from clustergym._errors import InputError

FORMULA = "formula:"
MAX_SEED = 2**64 - 1
MAX_EPISODE = 2**62


def home() -> str:
    """The folder of stores as the environment names it now; empty for the default."""
    chosen = os.environ.get("CLUSTERGYM_HOME", "").strip()
    return chosen and os.path.abspath(chosen)


def request(scenario: str, split: str, settings: Mapping[str, Any]) -> str:
    flat = flatten(settings)
    features = flat.pop("features", "False")
    if features not in ("True", "False"):
        raise InputError(f"features must be True or False, not {features!r}")
    return json.dumps(
        {
            "scenario": os.fspath(scenario).removeprefix("clustergym/"),
            "split": split,
            "settings": flat,
            "features": features == "True",
            "home": home(),
            "directory": os.getcwd(),
        }
    )


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple):
            flat[f"{prefix}{key}"] = ", ".join(map(str, value))
        else:
            flat[f"{prefix}{key}"] = str(value)
    return flat


def whole_number(name: str, value: SupportsIndex, low: int, high: int) -> int:
    try:
        if low <= (number := operator.index(value)) <= high:
            return number
    except TypeError:
        pass
    raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}")


def whole_numbers(actions: Any, count: int) -> NDArray[np.integer[Any]]:
    given = np.asarray(actions)
    if given.shape != (count,) or given.dtype.kind not in "iu":
        raise InputError(
            f"expected {count} whole numbers as actions, not {given.dtype} {given.shape}"
        )
    return given


def known_options(options: Mapping[str, Any] | None, *known: str) -> Mapping[str, Any]:
    for key in options or {}:
        if key not in known:
            raise InputError(
                f"reset has no option {key!r}; it takes {', '.join(known)}. "
                "Pass the split and settings when you make the environment"
            )
    return options or {}


def is_formula(policy: str) -> bool:
    return policy.lstrip().lower().startswith(FORMULA)


def policy_name(policy: str | os.PathLike[str], names: list[str]) -> str:
    """A name stays a name. A folder becomes absolute, as the JVM has its own working directory."""
    is_name = isinstance(policy, str) and (
        is_formula(policy)
        or policy in (*names, "pooled", "recorded", "energy-bound", "bound", "optimum")
        or not ("/" in policy or Path(policy).exists())
    )
    return str(policy) if is_name else os.path.abspath(policy)
