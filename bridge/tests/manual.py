"""Reads the code blocks of the manual's pages, and runs them as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import stand_ins

ROOT = Path(__file__).resolve().parents[2]
GENERATED = {f"docs/reference/{name}.md" for name in ("commands", "observations", "settings")}
PAGES = sorted(
    {"README.md", *(page.relative_to(ROOT).as_posix() for page in ROOT.glob("docs/**/*.md"))}
    - GENERATED
)

# These pages run in the core tests, and all others with the clients. Each must print its texts.
QUICK = {
    "README.md": [
        "./clustergym leaderboard",
        "runs/first ",
        "runs/sdsc on Batch-v0",
        "kind: KubeSchedulerConfiguration",
    ],
    "docs/tutorial.md": ["First fit: ", "\\toprule", ".svg"],
    "docs/guides/whatif.md": [
        "cuts the mean wait from 25 min to 0 s",
        "every wait within 5 min are 3 of main",
    ],
    "docs/guides/formulas.md": [
        "Best: --policy 'formula:a = ",
        "Nearest: estimate_s",
        "Over the whole episode",
    ],
    "docs/scenarios/llm.md": ["The fewest replicas within", "Fitted 12 steps"],
}

# Commands that are left out of every block, each with its reason.
LEFT_OUT = {
    r"\./check\b": "It runs these tests.",
    r"python -m pip install": "It needs the network. test_install.py installs the wheel.",
    r"\./mvnw ": "./check builds the same before these tests start.",
    r"python benchmarks/": "A benchmark needs real traces, or minutes on a quiet machine.",
    r"python -m venv runs/peers|runs/peers/bin/": "They install and time other simulators.",
}

_ONE_ITERATION = {
    "train.iterations": 1,
    "train.validation_episodes": 2,
    "bc.warm_start_iterations": 1,
}
_AS_FLAGS = "".join(f" --set {key}={value}" for key, value in _ONE_ITERATION.items())

# Each pattern is replaced, in this order, to make the commands quick.
_SHORTER = {
    r"clustergym (demo|train)\b.*": r"\g<0>" + _AS_FLAGS,
    r"clustergym demo\b.*": r"\g<0> --set cluster.machines=8 --set train.machines=4",
    r"clustergym leaderboard\b(?!.*--episodes)": r"\g<0> --episodes 4",
    r"--episodes \d+": "--episodes 4",
    r"--iterations \d+": "--iterations 2",
    r"clustergym distil\b.*": r"\g<0> --symbols 10 --set cluster.machines=16",
    r"(examples/\w+\.py .*--minutes) [\d.]+": r"\1 0.1",
    r"examples/batch_ppo\.py": r"\g<0> --iterations 1 --num-groups 2",
    r'clustergym\.train\(\s*"[^"]+",': rf"\g<0> **{_ONE_ITERATION},",
    r"episodes=400": "episodes=2",
    r"seconds=60": "seconds=2",
}


class Block(NamedTuple):
    excuse: str
    """Why the block is not run, from the comment above it. Empty if it is run."""
    language: str
    code: str

    def lines(self):
        """Its lines, with continued ones joined and the comments after commands dropped."""
        return re.sub(r"\\\n| +# .*", "", self.code).splitlines()

    def java_class(self):
        """The name of the class, if the block is a whole file that the reader is told to save."""
        found = re.match(r"import .*?^public class (\w+)", self.code, re.S | re.M)
        return found and found[1]


def blocks(page):
    pattern = r"^(?:<!-- Not run: ([^\n]+) -->\n)?```(\w*)\n(.*?)^```"
    return [Block(*found) for found in re.findall(pattern, (ROOT / page).read_text(), re.S | re.M)]


def is_left_out(line):
    return any(re.match(pattern, line) for pattern in LEFT_OUT)


def follow(page, folder):
    """Runs a page's blocks in order, in an empty folder. Returns what they printed."""
    for name in "benchmarks", "bridge", "clustergym", "configs", "examples":
        (folder / name).symlink_to(ROOT / name)
    # The script finds the checkout from its own path, so a link to it would not do.
    (folder / "scripts").mkdir()
    (folder / "scripts/build").write_text(f'#!/bin/sh\nexec "{ROOT}/scripts/build" "$@"\n')
    (folder / "scripts/build").chmod(0o755)
    printed = ""
    for block in blocks(page):
        if block.excuse:
            continue
        if block.language == "sh":
            script = "\n".join(line for line in block.lines() if not is_left_out(line))
            # Tests have no network, so a download becomes the import of a synthetic trace.
            script = re.sub(
                r"clustergym download (\S+)",
                lambda found: f"clustergym {' '.join(stand_ins.importing(found[1], folder))}",
                script,
            )
            printed += _run(["bash", "-e", "-o", "pipefail", "-c"], script, folder)
        elif block.language == "python":
            printed += _run([sys.executable, "-c"], block.code, folder)
        elif block.language == "java" and block.java_class():
            (folder / f"{block.java_class()}.java").write_text(block.code)
    return printed


def _run(interpreter, code, folder):
    for long, short in _SHORTER.items():
        code = re.sub(long, short, code)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.check_output(
        [*interpreter, code], cwd=folder, text=True, env=os.environ | {"PATH": path}
    )
