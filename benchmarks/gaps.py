"""Prints the tables of docs/reference/bounds.md. It needs the extras pandas and exact.

It also needs the stores google-2011, alibaba-gpu-2023, sdsc-sp2 and tpch.
"""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

import clustergym

SDSC = {"workload.trace": "sdsc-sp2"}
CELL = {"cluster.machines": 500}
SLICE = {"cluster.machines": 2, "episode.horizon_s": 1800}

# Each case is a scenario, its settings, and how many test episodes are played.
Case = tuple[str, dict[str, Any], int]
TABLES: dict[str, tuple[list[str], list[Case]]] = {
    "bounds": (
        ["pretrained", "bound"],
        [
            ("BorgRepack-v0", {}, 20),
            ("BorgOnline-v0", {}, 20),
            ("BorgSynth-v0", {}, 20),
            ("BorgSynth-v1", {}, 20),
            ("BorgCell-v0", CELL, 5),
            ("BorgCell-v1", CELL, 5),
            ("Custom-v0", SDSC, 20),
            ("GpuPack-v0", {}, 3),
            ("GpuSynth-v0", {}, 20),
            ("YarnQueues-v0", {}, 20),
            ("Staging-v0", {}, 20),
            ("Batch-v0", {}, 20),
            ("Batch-v0", SDSC, 20),
            ("RlScheduler-v0", {}, 10),
            ("SparkDag-v0", {"workload.trace": "tpch"}, 20),
            ("SparkDag-v0", {"workload.trace": "tpch", "workload.durations": "median"}, 20),
            ("LlmRoute-v0", {}, 20),
        ],
    ),
    "exact": (
        ["pretrained", "lookahead", "optimum", "bound"],
        [
            ("BorgSynth-v1", SLICE, 20),
            ("Batch-v0", {"episode.jobs": 16, "cluster.processors": 32, "workload.load": 4}, 20),
        ],
    ),
    "clairvoyant": (
        ["pretrained", "sjf-clairvoyant", "saf-clairvoyant", "lookahead", "bound"],
        [
            ("Batch-v0", SDSC, 3),
            ("SparkDag-v0", {"workload.trace": "tpch"}, 3),
            ("LlmRoute-v0", {}, 3),
        ],
    ),
}


def row(case: Case, policies: list[str], folder: Path) -> list[str]:
    scenario, settings, episodes = case
    played = ["heuristics", *(policy for policy in policies if policy != "optimum")]
    table = {"scenario": scenario, "settings": settings, "episodes": episodes, "policies": played}
    (folder / "suite.json").write_text(json.dumps({"tables": [table]}))
    solved = [folder / "optimum.json"] if "optimum" in policies else []
    for file in solved:
        clustergym.optimum(scenario, episodes=episodes, out=file, **settings)
    board = clustergym.leaderboard(folder / "suite.json", merge=solved).set_index("policy")
    scores = board[board["status"] == "ok"]
    best = scores["baseline"].iloc[0]

    def cell(policy: str) -> str:
        if policy not in scores.index:
            return ""
        closed = "" if policy == "bound" else f" ({scores['gap_closed_percent'][policy]:.0f}%)"
        return f"{scores['mean'][policy]:,.2f}{closed}"

    changed = "".join(f", `{key}={value}`" for key, value in settings.items())
    heuristic = f"{scores['mean'][best]:,.2f}, `{best}`"
    return [f"`{scenario}`{changed}", str(episodes), heuristic, *map(cell, policies)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    policies, cases = TABLES[parser.parse_args().table]
    print("| Scenario | Episodes | Best heuristic |", *(f"`{policy}` |" for policy in policies))
    print("|---|" + "--:|" * (2 + len(policies)))
    with tempfile.TemporaryDirectory() as folder:
        for case in cases:
            print("|", " | ".join(row(case, policies, Path(folder))), "|", flush=True)


if __name__ == "__main__":
    main()
