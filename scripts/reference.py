"""Writes the manual's generated files from the code. With --check, fails if one is out of date."""

import argparse
import json
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTE = "`python scripts/reference.py` writes this page from the code."
# The layouts of these depend on the data, so each is shown on the smallest possible input.
SAMPLES = {
    "machines.csv": "id,cpu,memory\na,8,8\nb,8,8\n",
    "tasks.csv": "id,submit,duration,cpu,memory\nt,0,1,1,1\n",
    "machine_events/part-00000-of-00001.csv": "".join(f"0,{i},0,p,1,1\n" for i in range(1, 99)),
    "task_events/part-00000-of-00001.csv": "".join(
        f"{at},,1,0,{machine},{kind},u,1,2,0.1,0.1,0,0\n"
        for at, machine, kind in [(0, "", 0), (0, 1, 1), (10**11, 1, 4)]
    ),
}
LAYOUTS = {
    "BorgSynth-v1": "`BorgRepack-v0`, `BorgOnline-v0` and `BorgSynth-v0` have the same.",
    "BorgCell-v1": "`BorgCell-v0` has the same.",
    "GpuSynth-v0": "`GpuPack-v0` has a row for each of its nodes, and for each type of its pods.",
    "YarnQueues-v0": "",
    "Staging-v0": "",
    "Custom-v0": "This is for a log of two machines with `cpu` and `memory`.",
    "Batch-v0": "",
    "RlScheduler-v0": "",
    "SparkDag-v0": "",
    "LlmRoute-v0": "",
}


def run(*words: str) -> str:
    return subprocess.check_output([ROOT / "clustergym", *words], text=True)


def bounds(column: dict[str, Any]) -> str:
    low, high = column["low"], column["high"]
    if high < 1e38:
        return f"{low:g} to {high:g}"
    return f"from {low:g}" if low > -1e38 else "any"


def described(column: dict[str, Any]) -> str:
    return f"{column['unit']} | {bounds(column)} | {column['meaning']}"


def layout(scenario: str) -> str:
    about = json.loads(run("describe", scenario, "--json", "--set=observation.features=agent"))
    spec = about["spec"]
    lines = [
        f"## `{scenario}`",
        "",
        f"There are {spec['actions']} actions. {LAYOUTS[scenario]}".strip(),
    ]
    lines += ["", "| Part and shape | Column | Unit | Bounds | Meaning |", "|---|---|---|---|---|"]
    for part in spec["parts"]:
        title = f"`{part['name']}`, {' by '.join(map(str, part['shape']))}"
        for position, (rest, alike) in enumerate(groupby(part["columns"], described)):
            names = ", ".join(f"`{column['name']}`" for column in alike)
            lines.append(f"| {'' if position else title} | {names} | {rest} |")
    return "\n".join(lines)


def usage(command: str) -> str:
    return f"## `{command}`\n\n```text\n{run(command, '--help').strip()}\n```"


def settings(file: Path) -> str:
    return f"## `{file.parent.name}/{file.name}`\n\n```js\n{file.read_text().strip()}\n```"


def page(title: str, about: str, sections: list[str]) -> str:
    return "\n\n".join([f"# {title}", f"{about}\n{NOTE}", *sections]) + "\n"


def notebook(markdown: str) -> str:
    cells: list[dict[str, Any]] = []
    pieces = re.split(r"```(sh|python)\n(.*?)\n```", markdown, flags=re.DOTALL)
    for at in range(0, len(pieces), 3):
        cells.append({"cell_type": "markdown", "source": pieces[at].strip()})
        if at + 1 < len(pieces):
            source = ("%%bash\n" if pieces[at + 1] == "sh" else "") + pieces[at + 2]
            cells.append(
                {"cell_type": "code", "source": source, "outputs": [], "execution_count": None}
            )
    kernel = {"name": "python3", "display_name": "Python 3"}
    document = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": kernel},
        "cells": [cell | {"metadata": {}} for cell in cells],
    }
    return json.dumps(document, indent=1) + "\n"


def generate(scratch: Path) -> dict[str, str]:
    os.environ["CLUSTERGYM_HOME"] = str(scratch / "home")
    for name, text in SAMPLES.items():
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).write_text(text)
    for kind in "csv", "google-2011":
        run("import", kind, str(scratch))
    commands = re.findall(r"^  (\w+) ", run("--help"), re.MULTILINE)
    commands += ["record", "serve", "manifests"]
    files = [
        f for kind in ("scenarios", "learners") for f in sorted(ROOT.glob(f"configs/{kind}/*"))
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return {
            "reference/observations.md": page(
                "Observations",
                "Each scenario's observation under its default settings. Values are `float32`."
                "\nThe part `features` is there only on request, and `action_mask` always is.",
                list(pool.map(layout, LAYOUTS)),
            ),
            "reference/commands.md": page(
                "Commands", "What each command prints for `--help`.", list(map(usage, commands))
            ),
            "reference/settings.md": page(
                "Settings",
                "Every default, with its meaning. A file also has the settings of those that it"
                " `extends`.\nJoin nested keys with dots, as in `--set cluster.machines=100`.",
                list(map(settings, files)),
            ),
            "tutorial.ipynb": notebook((ROOT / "docs/tutorial.md").read_text()),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in generate(Path(scratch)).items():
            file = ROOT / "docs" / name
            if not args.check:
                file.write_text(text)
            elif file.read_text() != text:
                raise SystemExit(f"docs/{name} is out of date. Run: python scripts/reference.py")


if __name__ == "__main__":
    main()
