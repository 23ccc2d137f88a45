"""Trains a plain PyTorch network from random weights, by evolution strategies."""

import argparse
import time

import gymnasium as gym
import torch

from clustergym.learning import Best, curriculum, evolve
from clustergym.networks import RowScorer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scenario", nargs="?", default="BorgSynth-v1")
parser.add_argument("--minutes", type=float, default=10)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", default="runs/own-learner")
args = parser.parse_args()

began, seconds = time.monotonic(), 60 * args.minutes
torch.manual_seed(args.seed)
torch.set_num_threads(1)

name, (first, rest) = f"clustergym/{args.scenario}", curriculum(args.scenario)
envs = gym.make_vec(name, 256, features=True, **first)
best = Best(args.scenario, envs, args.out)

# Any module that maps feature rows to a score each will do.
network = RowScorer(envs.unwrapped.columns["features"])  # type: ignore[attr-defined, unused-ignore]
steps = evolve(network, envs, 0.15 * seconds, seed=2 * args.seed, scale=100)
print(f"{steps:,} steps: {best.offer(network):.2f} on validation", flush=True)

envs = gym.make_vec(name, 128, features=True, **rest)
left = 0.97 * seconds - (time.monotonic() - began) - 2 * best.seconds
steps = evolve(network, envs, left, seed=2 * args.seed + 1, scale=100)
print(f"{steps:,} steps more: {best.offer(network):.2f} on validation")
print(f"Next: clustergym evaluate {args.scenario} --policy {args.out}")
