"""Runs the `clustergym` command, for the work that Python's own JVM does not do."""

import json
import os
import subprocess
from collections.abc import Mapping
from typing import Any

from clustergym import _jars
from clustergym._errors import InputError, JavaError
from clustergym._request import request

# DJL would take these as a request for another PyTorch than the one in the jars, or to go online.
_MISLEAD_DJL = ("PYTORCH_", "DJL_DEFAULT_ENGINE", "DJL_OFFLINE", "OPT_OUT_TRACKING")
# These keep little, and the default collector would still take gigabytes for them.
_KEEP_LITTLE = (("import",), ("whatif",))
_FRUGAL = ("-XX:+UseSerialGC", "-Xms128m", "-Xmn64m")
# These may name another collector, which Java refuses beside that one.
_USERS_FLAGS = ("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")


def line(*arguments: str) -> list[str]:
    _jars.require_java()
    frugal = arguments[:1] in _KEEP_LITTLE and not any(map(os.environ.get, _USERS_FLAGS))
    java = _jars.java(*(_FRUGAL if frugal else ()))
    return [*java, "-jar", str(_jars.folder() / "clustergym.jar"), *arguments]


def environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not k.startswith(_MISLEAD_DJL)}


def run(*arguments: str) -> str:
    """Returns what the command prints. Ctrl-C ends it."""
    done = subprocess.run(
        line(*arguments), env=environment(), capture_output=True, encoding="utf-8", errors="replace"
    )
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
