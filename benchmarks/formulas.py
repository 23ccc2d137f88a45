"""CPU seconds for 200 formulas on 20 episodes of SDSC-SP2, and formulas' time against rules."""

import argparse
import itertools
import json
import resource
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
PAIRS = [
    ("Batch-v0 --set workload.trace=sdsc-sp2", "saf", "estimate_s * processors"),
    (
        "BorgRepack-v0",
        "best-fit",
        "-(allocated_cpu + request_cpu) / capacity_cpu"
        " - (allocated_memory + request_memory) / capacity_memory",
    ),
    ("LlmRoute-v0", "lmetric", "(prefill_tokens + prompt_tokens - hit_tokens) * (in_flight + 1)"),
]


def many() -> None:
    import clustergym

    formulas = [
        f"estimate_s^{a / 10} * processors^{b / 4} / (1 + waited_s / {c})"
        for a, b, c in itertools.product(range(4, 14), range(1, 6), (1e3, 1e4, 1e5, 1e6))
    ]
    settings: dict[str, Any] = {"workload.trace": "sdsc-sp2"}
    results = clustergym.evaluate_formulas(formulas, "Batch-v0", episodes=20, **settings)
    best = min(results, key=lambda result: result["score"])
    print(f"The best of {len(results)} is {best['policy']}, at {best['score']:.2f}")


def steps_per_second(line: str, policy: str) -> float:
    command = [str(LAUNCHER), "bench", *line.split(), "--json", "--seconds=3", f"--policy={policy}"]
    return float(json.loads(subprocess.check_output(command))["steps_per_second"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only-many", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.only_many:
        return many()
    # In a process of its own, so that its time includes the start of Python and of Java.
    subprocess.run([sys.executable, __file__, "--only-many"], check=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"They took {used.ru_utime + used.ru_stime:.1f} CPU seconds")
    for line, rule, formula in PAIRS if args.rounds else []:
        ratios = [
            steps_per_second(line, rule) / steps_per_second(line, f"formula:{formula}")
            for _ in range(args.rounds)
        ]
        print(f"{line}: a step takes {statistics.median(ratios):.2f} times as long as under {rule}")


if __name__ == "__main__":
    main()
