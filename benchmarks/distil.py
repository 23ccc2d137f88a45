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
    "BorgRepack-v0": ("", "borg-hybrid", "--iterations=250", 400),
    "LlmRoute-v0": (
        "--set=workload.trace=mooncake",
        "lmetric",
        "--iterations=100 --episodes=20",
        100,
    ),
    "SparkDag-v0": ("", "sjf-cp", "", 400),
}


def run(line: str, *more: str) -> Any:
    return json.loads(subprocess.check_output([str(LAUNCHER), *line.split(), *more, "--json"]))


def cpu_s() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def row(name: str, result: Any, agent: Any, symbols: Any = "", seconds: str = "") -> str:
    lead = result["against"]
    kept = 0.0 + lead["difference"] / agent["against"]["difference"]
    low, high = lead["interval_low"], lead["interval_high"]
    interval = "" if low is None else f" ({low:.1f} to {high:.1f})"
    tail = result.get("p99_latency_s", result["p99_wait_s"])
    return (
        f"| {name} | {symbols} | {result['score']:.2f} | {lead['percent_below']:.1f}"
        f"{interval} | {kept:.0%} | "
        f"{tail:,.1f} | {result['size_weighted_wait_s']:,.1f} | {seconds} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("scenarios", nargs="*", default=list(CASES))
    args = parser.parse_args()
    for scenario in args.scenarios:
        flags, heuristic, effort, episodes = CASES[scenario]
        test = f"evaluate {scenario} {flags} --episodes={episodes} --against={heuristic} --policy"
        rule, agent = run(test, heuristic), run(test, "pretrained")
        print(f"| `{scenario}` | Symbols | Score | Lead, % | Kept | p99, s | By size, s | CPU s |")
        print("|---" + "|--:" * 7 + "|")
        print(row(f"`{heuristic}`", rule, agent), row("`pretrained`", agent, agent), sep="\n")
        formulas = []
        for seed in range(args.seeds):
            began = cpu_s()
            # The time is not limited, so that a busy machine finds the same formula.
            line = f"distil {scenario} {flags} {effort} --seed={seed} --minutes=1000"
            found = run(line, "--policy=pretrained")
            seconds = f"{cpu_s() - began:.0f}"
            played = run(test, found["formula"])
            print(row(f"Seed {seed}", played, agent, found["symbols"], seconds), flush=True)
            formulas.append(found)
        print(json.dumps(formulas, indent=1), flush=True)


if __name__ == "__main__":
    main()
