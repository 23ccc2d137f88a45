"""Steps per second of `clustergym bench`, as ratios to Gymnasium's CartPole-v1 in the same run.

With --release, they are ratios to the same `bench` from the jar of an earlier release.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
PEER = "CartPole-v1, Python loop"
BENCHES = [
    "BorgRepack-v0",
    "BorgRepack-v0 --threads 2",
    "BorgRepack-v0 --envs 64",
    "BorgOnline-v0",
    "BorgCell-v0",
    "BorgCell-v1",
    "GpuPack-v0",
    "YarnQueues-v0",
    "Staging-v0",
    "SparkDag-v0",
    "Batch-v0",
]


def cartpole(seconds: float) -> float:
    """Draws the actions ahead of time, since `action_space.sample` would slow the peer."""
    env = gym.make("CartPole-v1")
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(2, size=1000).tolist()
    steps, began = 0, time.perf_counter()
    while time.perf_counter() - began < seconds:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        steps += len(actions)
    return steps / (time.perf_counter() - began)


def bench(line: str, seconds: float, program: Sequence[str] = (str(LAUNCHER),)) -> float:
    command = [*program, "bench", "--json", f"--seconds={seconds}", *line.split()]
    return float(json.loads(subprocess.check_output(command))["steps_per_second"])


def compare(loops: dict[str, Callable[[float], float]], rounds: int, seconds: float) -> None:
    """Times CartPole just before and after each loop, since a machine's speed drifts."""
    peer = [cartpole(seconds / 2)]
    rates: dict[str, list[float]] = {name: [] for name in loops}
    ratios: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(rounds):
        for name, loop in loops.items():
            rates[name].append(loop(seconds))
            peer.append(cartpole(seconds / 2))
            ratios[name].append(rates[name][-1] / statistics.mean(peer[-2:]))
    print("| Loop | Steps/s | Ratio to CartPole (range) |\n|---|--:|--:|")
    print(f"| {PEER} | {statistics.median(peer):,.0f} | 1 |")
    for name, own in ratios.items():
        print(f"| {name} | {statistics.median(rates[name]):,.0f} | {spread(own)} |")


def compare_with_release(lines: list[str], jar: str, rounds: int, seconds: float) -> None:
    """Takes each line in turns with the release's, which has a turn first and last."""
    release = ["java", *shlex.split(os.environ.get("JAVA_OPTS", "")), "-jar", jar]
    print("| `bench` | Steps/s | The release's | Ratio (range) |\n|---|--:|--:|--:|")
    for line in lines:
        ours, theirs = [], [bench(line, seconds, release)]
        for _ in range(rounds):
            ours.append(bench(line, seconds))
            theirs.append(bench(line, seconds, release))
        ratios = [rate / statistics.mean(theirs[i : i + 2]) for i, rate in enumerate(ours)]
        print(
            f"| `{line}` | {statistics.median(ours):,.0f} | {statistics.median(theirs):,.0f} | "
            f"{spread(ratios)} |",
            flush=True,
        )


def spread(ratios: list[float]) -> str:
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=5)
    return parser


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument(
        "benches", nargs="*", default=BENCHES, help="each a scenario, and any flags of `bench`"
    )
    peer = parser.add_mutually_exclusive_group()  # Release 0.2.0 has no `bench --policy`.
    peer.add_argument("--policy", help="decides in every bench (default: random)")
    peer.add_argument("--release", metavar="JAR", help="the clustergym.jar of an earlier release")
    args = parser.parse_args()
    lines = [f"{line} --policy {args.policy}" if args.policy else line for line in args.benches]
    if args.release:
        compare_with_release(lines, args.release, args.rounds, args.seconds)
    else:
        compare({f"`{line}`": partial(bench, line) for line in lines}, args.rounds, args.seconds)
