"""Distils `pretrained` on three seeds, and plays each formula on the test split."""

import argparse
import json
import resource
import subprocess
from pathlib import Path
from typing import Any

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
# A scenario's flags, its best heuristic, the flags of distil, and the episodes of the test.
CASES = {
    "BorgRepack-v0": ("", "tuned-cosine", "--iterations=250", 1000),
    "LlmRoute-v0": ("--set=workload.trace=mooncake", "lmetric", "--iterations=100 --episodes=20", 100),
    "SparkDag-v0": ("", "sjf-cp", "", 1000),
}


def run(line: str, *more: str) -> Any:
    return json.loads(subprocess.check_output([str(LAUNCHER), *line.split(), *more, "--json"]))


def cpu_s() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("scenarios", nargs="*", default=list(CASES))
    args = parser.parse_args()
    for scenario in args.scenarios:
        flags, heuristic, effort, episodes = CASES[scenario]
        test = f"evaluate {scenario} {flags} --episodes={episodes} --against={heuristic} --policy"
        print(json.dumps({"agent": run(test, "pretrained") | {"episodes": None}}), flush=True)
        for seed in range(args.seeds):
            began = cpu_s()
            # The time is not limited, so that a busy machine finds the same formula.
            found = run(f"distil {scenario} {flags} {effort} --seed={seed} --minutes=1000", "--policy=pretrained")
            row = {"seed": seed, "cpu_s": cpu_s() - began, "found": found}
            print(json.dumps(row | {"test": run(test, found["formula"]) | {"episodes": None}}), flush=True)


if __name__ == "__main__":
    main()
