"""Scores a rule that puts each VM on the host whose predicted busy time it extends least."""

import sys
from typing import Any

import gymnasium as gym
import numpy as np

import clustergym

WORKLOAD = {"trace": "vms"}
env: Any = gym.make("clustergym/Custom-v0", workload=WORKLOAD).unwrapped
EXCESS, CAPACITY, ALLOCATED = map(
    env.columns["machines"].index,
    ["attribute.predicted_lifetime.excess", "capacity_cpu", "allocated_cpu"],
)


def aligned(seen: dict[str, Any]) -> int:
    hosts = seen["machines"]
    added_s = np.where(seen["action_mask"], np.maximum(hosts[:, EXCESS], 0), np.inf)
    free = hosts[:, CAPACITY] - hosts[:, ALLOCATED]
    return int(np.lexsort((free, added_s))[0])


clustergym.evaluate(aligned, "Custom-v0", episodes=100, workload=WORKLOAD, out=sys.argv[1])
