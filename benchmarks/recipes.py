"""Trains each scenario's recipe on several seeds, and prints the seconds that each run takes.

It needs the real traces' stores. The folder is then ready for `leaderboard overview --runs`.
"""

import argparse
import subprocess
import time
from pathlib import Path

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
# The name of a run's folder, and the arguments of `train`.
RECIPES = {
    "repack": "borg-repack",
    "online": "borg-online",
    "cell-v0": "borg-cell --set=scenario=BorgCell-v0 --set=train.vary= --set=train.iterations=120",
    "cell-v1": "borg-cell",
    "gpu": "gpu-pack",
    "llm": "llm-route",
    "tpch": "spark-dag --set=workload.trace=tpch",
    "logs": "batch-logs",
    "rlscheduler": "rlscheduler",
    "dag": "spark-dag",
    "synth-v0": "borg-synth",
    "synth-v1": "demo",
    "gpu-synth": "gpu-synth",
    "yarn": "yarn-queues",
    "staging": "staging",
}


def train_s(arguments: str, seed: int, out: Path) -> float:
    if out.exists():
        raise SystemExit(f"{out} exists, and a resumed run cannot be timed. Choose another folder.")
    began = time.perf_counter()
    command = [str(LAUNCHER), "train", *arguments.split(), f"--seed={seed}", f"--out={out}"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args = parser.parse_args()
    print("| Recipe |", *(f"Seed {seed}, s |" for seed in args.seeds))
    print("|---|" + "--:|" * len(args.seeds))
    for name, arguments in RECIPES.items():
        times = [train_s(arguments, seed, args.folder / name / str(seed)) for seed in args.seeds]
        print(f"| `{arguments}` |", *(f"{seconds:.0f} |" for seconds in times), flush=True)


if __name__ == "__main__":
    main()
