"""Agents of LlmRoute-v0 against the best router in each of several settings.

Needs the stores `mooncake` and `azure-llm`. The best router is the one with the least mean latency
on these very episodes.
"""

import argparse
import re
from typing import Any

import clustergym

CASES = {
    "8 replicas": "",
    "4 replicas": "cluster.replicas=4",
    "4 replicas, half the load": "cluster.replicas=4 workload.load=0.5",
    "32 replicas": "cluster.replicas=32",
    "32 replicas, 4 times the load": "cluster.replicas=32 workload.load=4",
    "Bursts spread over 3 s": "workload.spread_s=3",
    "Mixed GPUs": "replica.profile=rtx-pro-6000,h100,rtx-4090",
    "Scraped each second, no evictions seen": "router.scrape_s=1 router.prefix_index=sent",
    "Synthetic": "workload.trace=",
    "Azure": "workload.trace=azure-llm",
    "Azure, 8 times the load": "workload.trace=azure-llm workload.load=8",
}
MEASURES = ["score", "p99_latency_s", "mean_ttft_s"]
WEIGHTED = ["vllm", "sglang", "llm-d", "llm-d-sticky", "dynamo"]
ROUTERS = ["round-robin", "least-requests", "lmetric", *WEIGHTED, *(f"{r}-tuned" for r in WEIGHTED)]


def evaluate(policy: str, settings: str) -> Any:
    groups: dict[str, Any] = {"workload": {"trace": "mooncake"}}
    for setting in settings.split():
        group, key, value = re.split("[.=]", setting, maxsplit=2)
        groups.setdefault(group, {})[key] = value
    return clustergym.evaluate(
        policy, "LlmRoute-v0", split=args.split, episodes=args.episodes, **groups
    )


def change(result: Any, best: Any, measure: str) -> str:
    return f"{result[measure] / best[measure] - 1:+.1%}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("agents", nargs="*", default=["pretrained"])
parser.add_argument("--split", default="test")
parser.add_argument("--episodes", type=int, default=100)
args = parser.parse_args()
print("| Case | Best router | Its mean, s | Mean latency | p99 latency | Mean TTFT |")
print("|---|---|--:|--:|--:|--:|")
for case, settings in CASES.items():
    best = min((evaluate(router, settings) for router in ROUTERS), key=lambda each: each["score"])
    agents = [evaluate(agent, settings) for agent in args.agents]
    cells = [", ".join(change(agent, best, measure) for agent in agents) for measure in MEASURES]
    print(
        f"| {case} | `{best['policy']}` | {best['score']:.2f} | {' | '.join(cells)} |", flush=True
    )
