"""Runs the `clustergym` command, for the work that Python's own JVM does not do."""

import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from clustergym import _jars
from clustergym._errors import InputError, JavaError
from clustergym._request import request


def line(*arguments: str) -> list[str]:
    _jars.require_java()
    return _jars.start("clustergym.jar", *arguments)


def run(*arguments: str) -> str:
    """Returns what the command prints. Ctrl-C ends it."""
    done = subprocess.run(line(*arguments), capture_output=True, encoding="utf-8", errors="replace")
    require_success(done.returncode, done.stderr)
    return done.stdout


def require_success(status: int, errors: str) -> None:
    _, refused, message = f"\n{errors}".partition("\nerror: ")
    if status and refused:
        raise InputError(message.strip())
    if status:
        raise JavaError(errors.strip() or f"Java stopped with the status {status}")


def settings(given: Mapping[str, Any]) -> list[str]:
    """The flags for keyword arguments, read as an environment reads them."""
    flat = json.loads(request("", "", given))["settings"]
    return [f"--set={key}={value}" for key, value in flat.items()]


def scenario(name: str | os.PathLike[str]) -> str:
    return os.fspath(name).removeprefix("clustergym/")


def policy(name: str | os.PathLike[str]) -> str:
    """A path object is a file, even if a built-in policy has its name."""
    return name if isinstance(name, str) else os.path.abspath(name)
