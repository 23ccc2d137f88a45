"""Scores many formulas on the same episodes."""

import json
import os
from collections.abc import Iterable
from typing import Any

from clustergym import _jvm
from clustergym._errors import InputError
from clustergym._evaluate import MAX_EPISODES, Episodes, gather, open_share, play
from clustergym._request import FORMULA, is_formula, whole_number


def evaluate_formulas(
    formulas: Iterable[str],
    scenario: str | os.PathLike[str],
    *,
    split: str = "validation",
    episodes: int = 20,
    seed: int = 0,
    ray_workers: int | None = None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """Plays each formula on the same episodes, and returns their results in order.

    A result is what `evaluate` gives. That of a formula which cannot be read or played has only
    `policy` and `error`, a sentence that says why. The prefix `formula:` may be left out.

    The split is `validation` by default, since a search must not see the test split. All cores
    play, or `ray_workers` Ray tasks. Other keyword arguments change the scenario's settings.
    """
    listed = None if isinstance(formulas, str) else list(formulas)
    if listed is None or not all(isinstance(each, str) for each in listed):
        raise InputError("formulas must be a list of strings. For one, call evaluate")
    named = [each if is_formula(each) else FORMULA + each for each in listed]
    asked = Episodes(os.fspath(scenario), split, settings, seed, episodes, "")
    remote = asked.open()
    if ray_workers is None:
        return [_result(remote, each, os.cpu_count() or 1) for each in named]
    workers = min(len(named), whole_number("ray_workers", ray_workers, 1, MAX_EPISODES))
    fingerprint = remote.call("fingerprint")
    shares = gather(_share, [(asked, fingerprint, named[i::workers]) for i in range(workers)])
    return [shares[i % workers][i // workers] for i in range(len(named))]


def _share(asked: Episodes, fingerprint: str, formulas: list[str]) -> list[dict[str, Any]]:
    remote = open_share(asked, fingerprint)
    return [_result(remote, each, 1) for each in formulas]


def _result(remote: _jvm.Remote, formula: str, threads: int) -> dict[str, Any]:
    count = remote.call("count")
    try:
        played = play(remote, formula, range(count), threads, None)
    except InputError as error:
        return {"policy": formula, "error": str(error)}
    command = remote.call("command", formula, count)
    return dict(
        json.loads(remote.call("result", formula, formula, command, json.dumps(played), ""))
    )
