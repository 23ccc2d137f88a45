"""How near `whatif` comes to runs of a real Slurm: their mean waits, and what a change did.

Each FOLDER holds the exports of one workload, in subfolders named as slurm_record.py's variants.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
LIMIT = ["--change", "qos.normal.MaxTRESPU=cpu=32"]
ACCOUNT_LIMITS = "account.physics.GrpTRES=cpu=40,account.biology.MaxJobs=3"
# From the log of one variant, the question whose true answer is the run of another.
QUESTIONS = {
    "plain": {
        "plain-5-nodes": ["--nodes", "{partition}=+1"],
        "limit-32": LIMIT,
        "fcfs": ["--change", "PriorityType=priority/basic"],
        "size-weight": ["--change", "PriorityWeightJobSize=10000,PriorityWeightFairshare=1000"],
        "account-limits": ["--change", ACCOUNT_LIMITS],
        "default-backfill": ["--change", "SchedulerParameters=bf_interval=30,bf_resolution=60"],
    },
    "limit-32": {"limit-32-5-nodes": ["--nodes", "{partition}=+1"]},
}


def clustergym(*arguments: object) -> Any:
    command = [str(word) for word in [LAUNCHER, *arguments, "--json"]]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def ask(run: Path, flags: list[str], scratch: str) -> Any:
    first_node = (run / "nodes.txt").read_text().split("Partitions=")[1]
    flags = [flag.format(partition=first_node.split()[0]) for flag in flags]
    return clustergym("whatif", run.name, "--out", Path(scratch, "answer"), *flags)


def measure(folder: Path, scratch: str) -> tuple[list[float], list[float]]:
    """Prints a workload's tables. Returns each run's error, and each pair's in points."""
    runs = sorted(path.parent for path in folder.glob("*/qos.txt"))
    real, errors, misses = {}, [], []
    print(f"\n| {folder.name} | Slurm, s | Replay, s | Error | Trusted |\n|---|--:|--:|--:|---|")
    for run in runs:
        clustergym("import", "sacct", run / "jobs.txt", "--name", run.name, "--replace")
        answer = ask(run, [], scratch)
        recorded = answer["recorded"]["mean_wait_s"]
        replayed = answer["recorded"]["replayed_mean_wait_s"]
        real[run.name] = recorded
        errors.append(replayed / recorded - 1)
        trusted = "yes" if answer["trusted"] else "no"
        print(f"| {run.name} | {recorded:.1f} | {replayed:.1f} | {errors[-1]:+.0%} | {trusted} |")
    print("\n| From | To | Slurm | Predicted | Points |\n|---|---|--:|--:|--:|")
    for run in runs:
        for variant, flags in QUESTIONS.get(run.name.removesuffix("-again"), {}).items():
            if variant in real:
                before, after = (case["mean_wait_s"] for case in ask(run, flags, scratch)["cases"])
                true, predicted = real[variant] / real[run.name] - 1, after / before - 1
                misses.append(100 * abs(predicted - true))
                print(f"| {run.name} | {variant} | {true:+.0%} | {predicted:+.0%} ", end="")
                print(f"| {misses[-1]:.0f} |", flush=True)
    return errors, misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    errors: list[float] = []
    misses: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CLUSTERGYM_HOME"] = str(Path(scratch, "home"))
        for folder in parser.parse_args().folders:
            of_runs, of_pairs = measure(folder, scratch)
            errors += of_runs
            misses += of_pairs
    print(f"\nMean error of {len(errors)} runs: {statistics.mean(map(abs, errors)):.1%}")
    within = sum(miss <= 20 for miss in misses)
    print(f"Pairs within 20 points: {within} of {len(misses)}, the worst {max(misses):.0f} off")


if __name__ == "__main__":
    main()
