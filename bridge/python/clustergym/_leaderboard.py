"""The leaderboard, with policies that live in Python."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustergym import _command
from clustergym._errors import InputError
from clustergym._evaluate import Policy, evaluate

if TYPE_CHECKING:
    import pandas

_TEXT = ("policy", "reason", "baseline", "trace_fingerprint", "command", "settings", "log")
_Path = str | os.PathLike[str]


def leaderboard(
    suite: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    add: Mapping[str, Policy | Sequence[Policy]] | None = None,
    unseen: Mapping[str, _Path | Sequence[_Path]] | None = None,
    merge: Sequence[str | os.PathLike[str]] = (),
    episodes: int | None = None,
    rank_by: str | None = None,
    limits: Sequence[str] = (),
    columns: Sequence[str] = (),
    pooled: bool = False,
    features: bool = False,
    threads: int | None = None,
    **settings: Any,
) -> "pandas.DataFrame":
    """Runs `clustergym leaderboard`, and returns its `results.csv`: a row per table and policy.

    `add` gives each name a policy as `evaluate` takes it, or a list of them for its training
    seeds. A function plays each table's own episodes, and sees the part `features` if `features`
    is true. What it raises ends the call. The report is kept only if `out` names a folder.
    `rank_by` names a measure, and `limits` those in which a ranked entry is no worse than the
    baseline. `unseen` gives each name runs, which play only the logs that they never saw. With
    `pooled`, the tables are ranked together, and the rows are those of `pooled.csv`.
    `columns` chooses those of the report's tables.
    Other keyword arguments change the settings of the scenarios that have them.
    """
    if not find_spec("pandas"):
        raise InputError("leaderboard returns a pandas table. Run: pip install pandas")
    entries = _each(add)
    in_python = [(name, policy) for name, policy in entries if callable(policy)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "board") if out is None else Path(out)
        flags = [
            f"--out={folder}",
            *(
                f"--in-python={name}" if callable(each) else f"--add={name}={_command.policy(each)}"
                for name, each in entries
            ),
            *(f"--unseen={name}={os.fspath(run)}" for name, run in _each(unseen)),
            *(f"--columns={key}" for key in ([columns] if isinstance(columns, str) else columns)),
            *(["--pool"] if pooled else []),
            *(f"--merge={os.fspath(file)}" for file in merge),
            *([] if episodes is None else [f"--episodes={episodes}"]),
            *([] if rank_by is None else [f"--rank-by={rank_by}"]),
            *(f"--limit={limit}" for limit in ([limits] if isinstance(limits, str) else limits)),
            *([] if threads is None else [f"--threads={threads}"]),
            *_command.settings(settings),
        ]
        last = "--", os.fspath(suite)
        if in_python:
            # This call also checks every other argument, before any long work.
            tables = json.loads(_command.run("leaderboard", "--json", *flags, *last))
            for position, table in enumerate(tables):
                arguments = table.pop("settings") | table | ({"features": True} if features else {})
                for entry, (name, policy) in enumerate(in_python):
                    result = Path(scratch, f"{entry}-{position}.json")
                    evaluate(policy, name=name, out=result, **arguments)
            flags.append(f"--played={scratch}")
        _command.run("leaderboard", *flags, *last)
        return _read(folder / ("pooled.csv" if pooled else "results.csv"))


def _each(named: Mapping[str, Any] | None) -> list[tuple[str, Any]]:
    return [
        (name, policy)
        for name, given in (named or {}).items()
        for policy in (given if isinstance(given, list | tuple) else [given])
    ]


def _read(file: Path) -> "pandas.DataFrame":
    import pandas

    table = pandas.read_csv(
        file,
        dtype=dict.fromkeys(_TEXT, "string") | {"rank": "Int64"},
        keep_default_na=False,  # A policy may be named "None" or "NA".
        na_values=["", "NaN"],
        float_precision="round_trip",
    )
    # The file guards a name such as "-x" from spreadsheets, with an apostrophe.
    for column in table.columns.intersection(list(_TEXT)):
        table[column] = table[column].str.replace(r"^'(\s*[=+@-])", r"\1", regex=True)
    return table
