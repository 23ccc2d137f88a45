"""Finds Java and the jars: those of the wheel, or else of the checkout."""

import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

from clustergym._errors import JavaError

_PACKAGED = Path(__file__).parent / "jars"
_CHECKOUT = Path(__file__).parent.parent.parent.parent
_SCENARIO_FILE = re.compile(r"(?:.*/)?configs/scenarios/(\w+-v\d+)\.json")
_FIX = "Install a JDK, 17 or newer (such as: apt install default-jdk), or point JAVA_HOME at one"


def folder() -> Path:
    if _PACKAGED.is_dir():
        return _PACKAGED
    build = subprocess.run([_CHECKOUT / "scripts" / "build"], stdout=subprocess.PIPE, text=True)
    if build.returncode:
        require_java()
        raise JavaError(f"the checkout in {_CHECKOUT} did not build; the cause is printed above")
    return Path(build.stdout.strip())


def scenarios() -> list[str]:
    """The ids that Java knows. It is asked only if a jar of the user's own offers scenarios."""
    entries = os.environ.get("CLUSTERGYM_CLASSPATH", "").split(os.pathsep)
    if any(_offers_scenarios(Path(entry)) for entry in entries if entry.strip()):
        from clustergym import _command

        return sorted(json.loads(_command.run("list", "--json"))["scenarios"])
    if _PACKAGED.is_dir():
        with zipfile.ZipFile(_PACKAGED / "lib" / "clustergym-env.jar") as jar:
            files = jar.namelist()
    else:
        files = [file.as_posix() for file in (_CHECKOUT / "configs" / "scenarios").iterdir()]
    return sorted(found[1] for found in map(_SCENARIO_FILE.fullmatch, files) if found)


def _offers_scenarios(entry: Path) -> bool:
    root = zipfile.Path(entry) if zipfile.is_zipfile(entry) else entry
    return (root / "META-INF/services/org.clustergym.scenario.ScenarioProvider").exists()


def start(jar: str, *arguments: str) -> list[str]:
    """The command line that runs one of the jars, with the same flags as the launcher."""
    return ["/bin/sh", str(Path(__file__).with_name("java.sh")), str(folder() / jar), *arguments]


def java() -> str:
    home = os.environ.get("JAVA_HOME")
    return str(Path(home, "bin", "java")) if home else "java"


def require_java() -> None:
    program = java()
    try:
        output = subprocess.run([program, "-version"], capture_output=True, text=True).stderr
    except OSError:
        output = ""
    version = re.search(r'version "(?:1\.)?(\d+)', output)
    if not version:
        raise JavaError(f"ClusterGym needs Java, and '{program}' does not run. {_FIX}") from None
    if int(version[1]) < 17:
        raise JavaError(f"'{program}' is Java {version[1]}, too old for ClusterGym. {_FIX}")
