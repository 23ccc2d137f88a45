"""Iterations per CPU second of training recipes, as ratios to a release's in the same run.

With --release, both versions train that release's recipes, so that their iterations are alike.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
RECIPES = ROOT / "configs" / "train"


class Mark(NamedTuple):
    iterations: int
    cpu_s: float
    wall_s: float


def next_iteration(process: subprocess.Popen[bytes], metrics: Path) -> Mark:
    """Waits until one more iteration has ended."""

    def rows() -> int:
        return max(0, metrics.read_bytes().count(b"\n") - 1) if metrics.exists() else 0

    before = rows()
    while (now := rows()) == before:
        if process.poll() is not None:
            raise SystemExit(f"training ended early: {process.args!r}")
        time.sleep(0.01)
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]
    return Mark(now, (int(user) + int(system)) / os.sysconf("SC_CLK_TCK"), time.perf_counter())


def recipe_text(name: str, release: Path | None) -> str:
    if release is None:
        return (RECIPES / f"{name}.json").read_text()
    jar = release.parent / "lib" / "clustergym-env.jar"
    return zipfile.Path(jar, f"org/clustergym/configs/train/{name}.json").read_text()


def rates(start: list[str], recipe: str, threads: int, seconds: float) -> tuple[float, float]:
    """Iterations per CPU second and per second, after as long a warm-up and with no validation."""
    with tempfile.TemporaryDirectory() as folder:
        file, run = Path(folder, "recipe.json"), Path(folder, "run")
        file.write_text(recipe)
        endless = ["train.iterations=1000000", "train.validate_every=1000000", "train.starts=1"]
        command = [*start, "train", str(file), f"--out={run}"]
        command += [f"--threads={threads}", *(f"--set={setting}" for setting in endless)]
        command += ["--set=train.validation_episodes=4"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                marks = []
                for wait in 0, seconds, seconds:
                    time.sleep(wait)
                    marks.append(next_iteration(process, run / "metrics.csv"))
            finally:
                process.kill()
    _, first, last = marks
    done = last.iterations - first.iterations
    return done / (last.cpu_s - first.cpu_s), done / (last.wall_s - first.wall_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help="its clustergym.jar")
    parser.add_argument("--scaling", action="store_true", help="also time two threads against one")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("recipes", nargs="+", help="names from configs/train")
    args = parser.parse_args()
    ours = [str(ROOT / "clustergym")]
    print("| Recipe | Iterations per CPU second | Ratio to the release | Two threads to one |")
    print("|---|--:|--:|--:|")
    for name in args.recipes:
        recipe = recipe_text(name, args.release)
        own, to_release, to_one = [], [], []
        for _ in range(args.rounds):
            per_cpu_s, per_s = rates(ours, recipe, 1, args.seconds)
            own.append(per_cpu_s)
            if args.release:
                release = ["java", "-jar", str(args.release)]
                to_release.append(per_cpu_s / rates(release, recipe, 1, args.seconds)[0])
            if args.scaling:
                to_one.append(rates(ours, recipe, 2, args.seconds)[1] / per_s)
        cells = [
            f"{statistics.median(each):.2f}" if each else "" for each in (own, to_release, to_one)
        ]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
