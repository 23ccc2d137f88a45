"""An evaluator for OpenEvolve and its kin, whose programs are formulas for batch jobs.

A program is a text file with one formula. Lines that begin with # are left out, and nothing in it
is run as code. Every formula plays the same validation episodes, and none plays the test split.
"""

import functools
import os
from pathlib import Path
from typing import Any

import clustergym

SCENARIO = "Batch-v0"
SETTINGS: dict[str, Any] = {"workload.trace": os.environ.get("TRACE", "")}
BASELINE = "saf"
QUICK_EPISODES, ALL_EPISODES = 4, 40


@functools.cache
def baseline(episodes: int) -> float:
    played = clustergym.evaluate(
        BASELINE, SCENARIO, split="validation", episodes=episodes, **SETTINGS
    )
    return float(played["score"])


def judge(program_path: str, episodes: int) -> dict[str, float | str]:
    """`combined_score` is 1 for a formula as good as the baseline, and more for a better one."""
    lines = Path(program_path).read_text(encoding="utf-8").splitlines()
    formula = " ".join(line for line in lines if not line.lstrip().startswith("#"))
    [result] = clustergym.evaluate_formulas([formula], SCENARIO, episodes=episodes, **SETTINGS)
    if "error" in result:
        return {"combined_score": 0.0, "error": result["error"]}
    return {
        "combined_score": baseline(episodes) / result["score"],
        "slowdown": result["score"],
        "longest_wait_hours": result["max_wait_s"] / 3600,
    }


def evaluate_stage1(program_path: str) -> dict[str, float | str]:
    """A few episodes, which are enough to drop a formula that is broken or poor."""
    return judge(program_path, QUICK_EPISODES)


def evaluate(program_path: str) -> dict[str, float | str]:
    return judge(program_path, ALL_EPISODES)


evaluate_stage2 = evaluate
