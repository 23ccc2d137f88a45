"""PPO for Batch-v0 in one file, in the manner of CleanRL, with a same-episode baseline.

Episodes differ far more than policies do, so there is no critic. A group of environments plays the
same episode, and a decision's baseline is the group's mean cost from the same moment on.
"""

import argparse
import time
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import clustergym
from clustergym import networks

HOUR_S, DAY_S = 3600, 86_400
# The environments of a group decide at different moments, so costs are compared on a grid of ticks.
TICK_S = 300
# Lets the policy become decisive in fewer updates. It does not change which job scores highest.
LOGIT_SCALE = 3


def parse_args() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--traces", nargs="+", default=[""], help="imported logs, in place of synthetic jobs")
    add("--out", default="runs/batch-ppo", help="the folder for the policy")
    add("--seed", type=int, default=0, help="the seed of the weights, episodes and actions")
    add("--iterations", type=int, default=80, help="each is one rollout and one update")
    add("--num-groups", type=int, default=32, help="the episodes in a rollout")
    add("--group-size", type=int, default=4, help="how many environments play each episode")
    add("--jobs", type=int, default=512, help="the jobs in a training episode")
    add("--hidden", type=int, default=16, help="the network's hidden units")
    add("--learning-rate", type=float, default=0.03, help="Adam's learning rate; it falls to 0")
    add("--num-minibatches", type=int, default=16, help="the gradient steps in an epoch")
    add("--update-epochs", type=int, default=1, help="the passes over each rollout")
    add("--clip-coef", type=float, default=0.2, help="PPO's limit on the probability ratio")
    add("--horizon-hours", type=float, default=4, help="a cost this far ahead is discounted by 1/e")
    add("--longest-coef", type=float, default=4, help="the cost of each day of the longest wait")
    add("--cost-offset", type=float, default=10, help="costs above this are compared by ratio")
    return parser.parse_args()


def make_envs(trace: str, args: argparse.Namespace) -> Any:
    return gym.make_vec(
        "clustergym/Batch-v0",
        args.num_groups * args.group_size,
        features=True,
        copy=False,
        threads=1,
        workload={"trace": trace},
        episode={"jobs": args.jobs},
    )


class Step(NamedTuple):
    """One decision in each environment."""

    rows: Tensor
    """The features of every job on offer. Queues differ in length, so they are concatenated."""
    counts: Tensor
    """The length of each queue."""
    chosen: Tensor
    """The position of each chosen job in its queue."""
    logprobs: Tensor


def row_logprobs(agent: torch.nn.Module, rows: Tensor, counts: Tensor) -> Tensor:
    """A log-softmax of the agent's scores within each queue."""
    logits = LOGIT_SCALE * agent(rows)
    queue, zeros = torch.repeat_interleave(counts), torch.zeros(len(counts))
    largest = zeros.scatter_reduce(0, queue, logits.detach(), "amax", include_self=False)
    shifted: Tensor = logits - largest[queue]
    return shifted - zeros.index_add(0, queue, shifted.exp()).log()[queue]


def decide(agent: torch.nn.Module, obs: dict[str, Any]) -> Step:
    legal = obs["action_mask"].view(bool)
    rows, counts = torch.from_numpy(obs["features"][legal]), torch.from_numpy(legal.sum(axis=1))
    with torch.no_grad():
        logprobs = row_logprobs(agent, rows, counts)
    # Each queue's probabilities sum to 1, so queue i spans i to i + 1 of their running sum.
    draws = torch.arange(len(counts)) + torch.rand(len(counts), dtype=torch.float64)
    starts = counts.cumsum(0) - counts
    chosen = torch.searchsorted(logprobs.exp().cumsum(0, dtype=torch.float64), draws) - starts
    chosen = chosen.clamp(min=0).minimum(counts - 1)
    return Step(rows, counts, chosen, logprobs[starts + chosen])


class Record(NamedTuple):
    """Arrays by step and environment. All are 0 after the end of an episode."""

    now_s: NDArray[Any]
    wait_s: NDArray[Any]
    """The chosen job's wait so far."""
    cost: NDArray[Any]
    """If that job started, its slowdown divided by the number of jobs."""
    playing: NDArray[Any]


def rollout(agent: torch.nn.Module, envs: Any, seeds: list[int]) -> tuple[list[Step], Record]:
    """Plays one episode in each environment."""
    waited = envs.unwrapped.columns["jobs"].index("waited_s")
    each, playing = np.arange(len(seeds)), np.ones(len(seeds), bool)
    steps, records = [], []
    obs, info = envs.reset(seed=seeds)
    while playing.any():
        steps.append(decide(agent, obs))
        actions = steps[-1].chosen.numpy()  # The legal jobs are the first rows.
        now_s, wait_s = info["now_s"], obs["jobs"][each, actions, waited]
        obs, rewards, terminated, _, info = envs.step(actions)
        records.append(np.array([now_s, wait_s, -rewards, playing]) * playing)
        playing = playing & ~terminated
    return steps, Record(*np.stack(records, axis=1))


def ticks(seconds: NDArray[Any]) -> NDArray[np.int64]:
    return (seconds / TICK_S).astype(np.int64)


def spread(costs: NDArray[Any], end_s: NDArray[Any], length_s: NDArray[Any]) -> NDArray[Any]:
    """Spreads each cost evenly over the time before its end. Returns a row for each tick."""
    first, last = ticks(end_s - length_s), ticks(end_s)
    rates, envs = costs / (last + 1 - first), np.arange(costs.shape[1])
    changes = np.zeros((last.max() + 2, len(envs)))
    np.add.at(changes, (first, envs), rates)
    np.add.at(changes, (last + 1, envs), -rates)
    return changes.cumsum(axis=0)


def advantages_of(record: Record, args: argparse.Namespace) -> Tensor:
    """How much lower an environment's discounted cost was after each decision than its group's."""
    # A job's slowdown is reported when it starts. Discounting that would reward keeping the job
    # waiting, so the part above the least slowdown, 1, is spread over the wait that caused it.
    costs = spread(record.cost - (record.cost > 0) / args.jobs, record.now_s, record.wait_s)
    growth_s = np.diff(np.maximum.accumulate(record.wait_s), axis=0, prepend=0)
    costs += spread(args.longest_coef * growth_s / DAY_S, record.now_s, growth_s)

    discount = np.exp(-TICK_S / HOUR_S / args.horizon_hours)
    for tick in reversed(range(len(costs) - 1)):
        costs[tick] += discount * costs[tick + 1]

    groups = costs.reshape(len(costs), -1, args.group_size)
    baseline = groups.mean(axis=2, keepdims=True)
    # Dividing keeps a few overloaded hours from deciding every update.
    gains = ((baseline - groups) / (baseline + args.cost_offset)).reshape(costs.shape)
    advantages = np.take_along_axis(gains, ticks(record.now_s), axis=0) * record.playing
    return torch.from_numpy(advantages).float()


def update(
    agent: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    steps: list[Step],
    advantages: Tensor,
    args: argparse.Namespace,
) -> tuple[float, float]:
    """Returns the entropy and the approximate KL divergence of the last minibatch."""
    advantages = advantages / (advantages.square().mean().sqrt() + 1e-8)
    for _ in range(args.update_epochs):
        for batch in torch.randperm(len(steps)).chunk(args.num_minibatches):
            fields = zip(*(steps[step] for step in batch), strict=True)
            rows, counts, chosen, old_logprobs = (torch.cat(field) for field in fields)
            logprobs = row_logprobs(agent, rows, counts)
            logratio = logprobs[counts.cumsum(0) - counts + chosen] - old_logprobs
            ratio, advantage = logratio.exp(), advantages[batch].flatten()
            clipped = ratio.clamp(1 - args.clip_coef, 1 + args.clip_coef)
            loss: Any = -torch.minimum(ratio * advantage, clipped * advantage).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    entropy = -(logprobs.exp() * logprobs).sum() / len(counts)
    return entropy.item(), (ratio - 1 - logratio).mean().item()


def report(policy: str, trace: str) -> None:
    result = clustergym.evaluate(
        policy, "Batch-v0", split="validation", episodes=100, workload={"trace": trace}
    )
    longest_s = np.mean([episode["details"]["max_wait_s"] for episode in result["episodes"]])
    print(
        f"{policy} on the validation split of {trace or 'synthetic jobs'}: "
        f"slowdown {result['score']:.1f}, longest wait {longest_s / DAY_S:.1f} days"
    )


def main() -> None:
    args = parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)
    rng = np.random.default_rng(args.seed)
    envs_by_log = [make_envs(trace, args) for trace in args.traces]
    agent = networks.RowScorer(envs_by_log[0].unwrapped.columns["features"], args.hidden)
    torch.nn.init.zeros_(agent.output.weight)  # The first policy is uniform.
    optimizer = torch.optim.Adam(agent.parameters(), eps=1e-5)

    began, decisions = time.monotonic(), 0
    for iteration in range(args.iterations):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - iteration / args.iterations)
        # Equal seeds play equal episodes.
        seeds = rng.integers(2**63, size=args.num_groups).repeat(args.group_size).tolist()
        steps, record = rollout(agent, envs_by_log[iteration % len(envs_by_log)], seeds)
        entropy, approx_kl = update(agent, optimizer, steps, advantages_of(record, args), args)
        decisions += record.playing.sum()
        print(
            f"iteration {iteration + 1}: slowdown {record.cost.sum(axis=0).mean():.1f}, "
            f"entropy {entropy:.2f}, KL {approx_kl:.4f}, "
            f"{decisions / (time.monotonic() - began):,.0f} steps/s",
            flush=True,
        )

    networks.save(agent, envs_by_log[0], args.out)
    for trace in args.traces:
        report(args.out, trace)
        report("saf", trace)


if __name__ == "__main__":
    main()
