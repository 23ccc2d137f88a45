"""Agents of LlmRoute-v0 against the best router in each of several settings.

Needs the stores `mooncake` and `azure-llm`. The best router is the one with the least mean latency
on these very episodes.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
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
