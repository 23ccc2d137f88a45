"""Java's learners, run from Python."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from clustergym import _command

_ROW = "iteration "


def train(
    recipe: str | os.PathLike[str] | Mapping[str, Any],
    /,
    *,
    out: str | os.PathLike[str],
    minutes: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    callback: Callable[[dict[str, float]], bool | None] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Runs `clustergym train`, and returns its summary. The folder `out` then works as a policy.

    `recipe` is the name of a shipped one, such as "demo", or a training config as a file or a dict.
    Other keyword arguments change its settings, as in `es={"sigma": 0.05}`. After each iteration,
    `callback` is given that row of `metrics.csv`, which has `validation_score` only where there was
    a validation. If it returns False or raises, the run stops and is saved. The same call resumes
    it.
    """
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as errors:
        flags = {"out": os.fspath(out), "minutes": minutes, "seed": seed, "threads": threads}
        if isinstance(recipe, Mapping):
            # As flags, so that the files which it names are found from the working directory.
            file = Path(scratch, "recipe.json")
            file.write_text('{"scenario": "BorgSynth-v0", "train": {"learner": "es"}}')
            changes = _command.settings(recipe) + _command.settings(settings)
        else:
            file, changes = Path(recipe), _command.settings(settings)
        command = _command.line(
            "train",
            "--json",
            "--ask",
            *(f"--{name}={value}" for name, value in flags.items() if value is not None),
            *changes,
            "--",
            str(file),
        )
        # Leaving this closes Java's input, which it takes as the word to stop and save.
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
            bufsize=1,
        ) as java:
            summary = _follow(java, callback)
        errors.seek(0)
        _command.require_success(java.returncode, errors.read())
        return dict(json.loads(summary))


def _follow(
    java: "subprocess.Popen[str]", callback: Callable[[dict[str, float]], bool | None] | None
) -> str:
    assert java.stdin and java.stdout
    rest = ""
    for line in java.stdout:
        if line.startswith(_ROW):
            row = {key: float(text) for key, text in json.loads(line[len(_ROW) :]).items() if text}
            answer = None if callback is None else callback(row)
            java.stdin.write("go\n" if answer is None or answer else "stop\n")
        else:
            rest += line
    return rest
