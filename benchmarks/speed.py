"""Steps per second of `clustergym bench`, as ratios to Gymnasium's CartPole-v1 in the same run."""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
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


def bench(line: str, seconds: float) -> float:
    command = [str(LAUNCHER), "bench", "--json", f"--seconds={seconds}", *line.split()]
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
        print(
            f"| {name} | {statistics.median(rates[name]):,.0f} | "
            f"{statistics.median(own):.2f} ({min(own):.2f} to {max(own):.2f}) |"
        )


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
    args = parser.parse_args()
    compare({f"`{line}`": partial(bench, line) for line in args.benches}, args.rounds, args.seconds)
