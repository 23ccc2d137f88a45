"""Requests a CPU second of LlmRoute-v0 on Mooncake's trace, in turns with Dynamo's offline replay.

Give the trace's file. It must also have been imported as the store `mooncake`. For the peer:
pip install --no-deps ai-dynamo==1.4.2 ai-dynamo-runtime==1.4.2, and then pydantic and uvloop.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
# The peer plays with the limits of our default profile, or with its own. Its step times stay.
PEER = """
import sys, time
from dynamo._core import MockEngineArgs
from dynamo.replay import run_trace_replay
engine = MockEngineArgs(
    num_gpu_blocks=35000, block_size=16, max_num_seqs=128, max_num_batched_tokens=2048
) if sys.argv[3] == "ours" else MockEngineArgs()
began = time.process_time()
run_trace_replay(
    sys.argv[1], extra_engine_args=engine, num_workers=8, router_mode=sys.argv[2],
    trace_block_size=512
)
print(time.process_time() - began)
"""


def ours(policy: str, episodes: int, replicas: int = 8, requests: int = 1000) -> float:
    """The whole command on one thread and 512 MB, with Java's start and its compiler."""
    settings = {
        "workload.trace": "mooncake",
        "workload.load": replicas / 8,
        "cluster.replicas": replicas,
        "episode.jobs": requests,
    }
    command = [str(LAUNCHER), "evaluate", "LlmRoute-v0", "--split=train", "--threads=1", "--json"]
    command += [f"--policy={policy}", f"--episodes={episodes}"]
    command += [f"--set={key}={value}" for key, value in settings.items()]
    before = os.times()
    done = subprocess.run(
        command, check=True, stdout=subprocess.PIPE, env=os.environ | {"JAVA_OPTS": "-Xmx384m"}
    )
    after = os.times()
    seconds = after.children_user + after.children_system
    seconds -= before.children_user + before.children_system
    return float(sum(each["tasks"] for each in json.loads(done.stdout)["episodes"]) / seconds)


def peer(router: str, limits: str) -> float:
    """Only the call of the replay, which also reads the trace. Its telemetry is off."""
    quiet = {"OTEL_SDK_DISABLED": "true", "OTEL_EXPORT_ENABLED": "0", "DYN_LOG": "error"}
    command = [args.peer_python, "-c", PEER, str(args.trace), router, limits]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, env=os.environ | quiet)
    return len(args.trace.read_text().splitlines()) / float(done.stdout.split()[-1])


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("trace", type=Path)
parser.add_argument("--peer-python", default=sys.executable, help="A Python that has Dynamo.")
parser.add_argument("--rounds", type=int, default=3)
args = parser.parse_args()
ours("vllm", 1)  # Builds, if need be.

print("| Router | Peer's limits | Ours | Dynamo | Ratio (range) |\n|---|---|--:|--:|--:|")
for policy, router, limits in [
    ("dynamo", "kv_router", "ours"),
    ("dynamo", "kv_router", "its own"),
    ("round-robin", "round_robin", "its own"),
]:
    pairs = [(ours(policy, 5000), peer(router, limits)) for _ in range(args.rounds)]
    ratios = [mine / theirs for mine, theirs in pairs]
    rates = " | ".join(f"{statistics.median(side):,.0f}" for side in zip(*pairs, strict=True))
    spread = f"{statistics.median(ratios):.0f} ({min(ratios):.0f} to {max(ratios):.0f})"
    print(f"| `{policy}` | {limits} | {rates} | {spread} |")

print("\n| Policy | Replicas | Requests an episode | Requests a CPU second |\n|---|--:|--:|--:|")
for policy, episodes, replicas, requests in [
    ("lmetric", 5000, 8, 1000),
    ("lmetric", 1000, 8, 5000),
    ("lmetric", 2000, 32, 1000),
    ("lmetric", 500, 256, 1000),
    ("pretrained", 3000, 8, 1000),
]:
    rate = ours(policy, episodes, replicas, requests)
    print(f"| `{policy}` | {replicas} | {requests:,} | {rate:,.0f} |")
