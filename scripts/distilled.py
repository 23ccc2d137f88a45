"""Distils each pretrained agent into the formula that ships as the policy `distilled`.

The search ends by the clock, so run it on an idle machine. It needs the real traces' stores.
"""

import argparse
import json
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Each scenario's data and validation episodes. Custom-v0 has no data of its own.
FLAGS = {
    "Batch-v0": "--set=workload.trace=sdsc-sp2 --episodes=30",
    "BorgCell-v0": "--set=cluster.machines=128 --episodes=10",
    "BorgCell-v1": "--set=cluster.machines=128 --episodes=10",
    "BorgOnline-v0": "--episodes=100",
    "BorgRepack-v0": "--episodes=100",
    "BorgSynth-v0": "--episodes=100",
    "BorgSynth-v1": "--episodes=100",
    "GpuPack-v0": "--set=cluster.machines=128 --episodes=10",
    "GpuSynth-v0": "--episodes=20",
    "LlmRoute-v0": "--set=workload.trace=mooncake --episodes=20",
    "RlScheduler-v0": "--episodes=10",
    "SparkDag-v0": "--episodes=50",
    "Staging-v0": "--episodes=30",
    "YarnQueues-v0": "--episodes=30",
}
# These get longer formulas and more time than the rest.
HEADLINE = {"Batch-v0", "BorgRepack-v0", "GpuPack-v0", "LlmRoute-v0", "SparkDag-v0"}
# YARN has so many steps that a short search ends after a few iterations.
SLOWER = {"YarnQueues-v0": 15}


def distil(scenario: str, effort: float) -> str:
    """Returns the text of the scenario's file."""
    symbols, minutes = (40, 0.4) if scenario in HEADLINE else (24, 0.16)
    words = ["distil", scenario, "--policy=pretrained", *FLAGS[scenario].split()]
    words += [f"--symbols={symbols}", f"--minutes={effort * minutes * SLOWER.get(scenario, 1):g}"]
    found = json.loads(subprocess.check_output([ROOT / "clustergym", *words, "--json"]))
    scores = f"{found['validation_score']:.2f}, agent {found['teacher']['validation_score']:.2f}"
    print(f"{scenario}: validation score {scores}\n  {found['formula']}", flush=True)
    shipped = json.dumps({"formula": found["formula"]}, indent=2)
    return f"// Made by scripts/distilled.py: clustergym {shlex.join(words)}\n{shipped}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--effort", type=float, default=1, help="multiplies the time of each search"
    )
    parser.add_argument("scenarios", nargs="*", default=list(FLAGS), help="default: all")
    args = parser.parse_args()
    if unknown := set(args.scenarios) - set(FLAGS):
        parser.error(f"{', '.join(sorted(unknown))}: choose from {', '.join(FLAGS)}")
    texts, failed = {}, []
    try:
        for scenario in args.scenarios:
            try:
                texts[scenario] = distil(scenario, args.effort)
            except subprocess.CalledProcessError:
                failed.append(scenario)
    finally:
        # Only now, because each new file would make the next command build ClusterGym again.
        for scenario, text in texts.items():
            (ROOT / "configs/distilled" / f"{scenario}.json").write_text(text)
    if failed:
        raise SystemExit(f"These have no new formula: {', '.join(failed)}")


if __name__ == "__main__":
    main()
