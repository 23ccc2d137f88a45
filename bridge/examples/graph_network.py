"""Trains a small graph network on SparkDag-v0, by REINFORCE against a same-episode baseline."""

import argparse
import time
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

import clustergym

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=float, default=5)
parser.add_argument("--trace", default="", help="a store from import tpch; synthetic without")
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)
HIDDEN, HOPS, PLAYS = 16, 2, 16


class GraphNetwork(nn.Module):
    """Each stage hears from its children. A choice is scored with its stage and that one's job."""

    def __init__(self) -> None:
        super().__init__()
        self.stage, self.message = nn.Linear(7, HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.score = nn.Sequential(nn.Linear(HIDDEN + 10, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 1))

    def forward(self, observation: dict[str, Any]) -> Tensor:
        seen = {name: torch.as_tensor(part) for name, part in observation.items()}
        stages, choices, jobs = seen["stages"], seen["choices"], seen["jobs"]
        # For PyTorch Geometric, edge_index is edges[edges[:, 2] == 1, :2].long().T.
        parent, child, present = seen["edges"].unbind(-1)
        nodes = self.stage(stages[..., 2:9].log1p() / 2).tanh()
        for _ in range(HOPS):
            sent = self.message(_rows(nodes, child)) * present[..., None]
            nodes = nodes.scatter_add(1, parent.long()[..., None].expand_as(sent), sent).tanh()
        job = _rows(jobs, _rows(stages, choices[..., 0])[..., 1])
        cluster = seen["cluster"][:, None, 1:3].expand(-1, choices.shape[1], -1)
        counts = torch.cat([choices[..., 1:], choices[..., 1:] + job[..., 2:3], cluster], -1)
        plain = torch.cat([4 * job[..., 1:2], job[..., 2:7].log1p(), counts.log1p()], -1) / 2 - 1
        logits: Tensor = 3 * self.score(torch.cat([_rows(nodes, choices[..., 0]), plain], -1))
        # This network never takes the last action, which leaves executors idle.
        return logits[..., 0].masked_fill(seen["action_mask"][:, :-1] == 0, -1e9)


def _rows(table: Tensor, index: Tensor) -> Tensor:
    return table.gather(1, index.long()[..., None].expand(-1, -1, table.shape[-1]))


settings: dict[str, Any] = {
    "workload": {"trace": args.trace, "jobs": 6},
    "observation": {"queue": 6, "stages": 96, "choices": 128},
}
envs = gym.make_vec("clustergym/SparkDag-v0", PLAYS, **settings)
network, began, episode = GraphNetwork(), time.monotonic(), 0
adam = torch.optim.Adam(network.parameters(), 0.02)
while time.monotonic() - began < 60 * args.minutes:
    seeds: Any = [args.seed] * PLAYS
    seen, _ = envs.reset(seed=seeds, options={"episode": episode})
    totals, log_odds, playing = np.zeros(PLAYS), torch.zeros(PLAYS), np.ones(PLAYS, bool)
    while playing.any():
        odds = torch.distributions.Categorical(logits=network(seen), validate_args=False)
        actions = odds.sample()
        log_odds = log_odds + odds.log_prob(actions) * torch.tensor(playing)
        seen, rewards, ended, _, _ = envs.step(actions.numpy())
        totals += rewards * playing
        playing = playing & ~ended
    advantages = torch.tensor((totals - totals.mean()) / (totals.std() + 1e-9))
    adam.zero_grad()
    (-(advantages * log_odds).mean()).backward()
    adam.step()
    episode += 1


def act(observation: dict[str, Any]) -> int:
    with torch.inference_mode():
        return int(network({name: part[None] for name, part in observation.items()}).argmax())


for policy in act, "fair", "random":
    result = clustergym.evaluate(policy, "SparkDag-v0", episodes=30, **settings)
    print(f"{'network' if policy is act else policy}: {result['score']:.1f} s")
