"""Plays the same pods through a real Kubernetes control plane, with and without `serve`."""

import argparse
import http.client
import json
import os
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from common import DEFAULT, MOST_ALLOCATED, asked, burst, report, served
from control_plane import HOST, LAUNCHER, PROGRAMS, ControlPlane, free_port
from history import history, refusal
from scores import agreement, dumps
from serving import deployed, enforce, outage, preferences, shadow
from workloads import GPU, alibaba, mixed, surroundings


def packing(plane: ControlPlane, folder: Path, seeds: int) -> None:
    print("| Seed | Pods | Default |", " | ".join(MOST_ALLOCATED), "| `pretrained` |")
    for seed in range(seeds):
        work = nodes, pods = alibaba(folder, seed)
        runs = [burst(plane, work, config) for config in (DEFAULT, *MOST_ALLOCATED.values())]
        runs.append(served(plane, work, "--policy=pretrained", "--enforce"))
        gpus = sum(int(node["status"]["allocatable"].get(GPU, 0)) for node in nodes)
        held = [sum(asked(p)[GPU] for p in pods if p["metadata"]["name"] in run) for run in runs]
        print(f"| {seed} | {len(pods)} |", *(f"{each / gpus:.1%} |" for each in held), flush=True)


def latency(plane: ControlPlane) -> None:
    """Times whole requests, in turn with health checks, which show what HTTP itself costs."""
    (nodes, pods), port = mixed(1000, 6000, gpus=True), free_port()
    daemons, pods = pods[:-6000], pods[-6000:]
    plane.replace_all(nodes, daemons)
    names = [node["metadata"]["name"] for node in nodes]
    seconds: dict[str, list[float]] = {"/filter": [], "/healthz": []}
    with plane.serving(port, "--policy=pretrained", "--enforce"):
        connection = http.client.HTTPConnection(HOST, port)
        for each in pods:
            each["metadata"]["namespace"] = "default"
            request = json.dumps({"Pod": each, "NodeNames": names}).encode()
            for method, path, body in ("POST", "/filter", request), ("GET", "/healthz", None):
                began = time.perf_counter()
                connection.request(method, path, body)
                connection.getresponse().read()
                seconds[path].append(time.perf_counter() - began)
    # Full nodes are offered too, so the nodes that a few pods prefer have no room for them.
    log = plane.log(LAUNCHER.name)
    chosen = log.count('"outcome":"chosen"')
    report(chosen > 5400 and '"error"' not in log, f"it chose a node for {chosen} of 6,000 pods")
    for path, all_seconds in seconds.items():
        for part, some in ("first", all_seconds[:3000]), ("next", all_seconds[3000:]):
            p50, p99 = 1000 * np.percentile(some, [50, 99])
            print(f"{path}, 1,000 nodes, the {part} 3,000: p50 {p50:.2f} ms, p99 {p99:.2f} ms")


TRIALS = [agreement, dumps, shadow, enforce, preferences, deployed, outage, history, refusal]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--alibaba", type=Path, help="instead, pack the trace in this folder")
    parser.add_argument("--seeds", type=int, default=3, help="of --alibaba")
    parser.add_argument("--latency", action="store_true", help="instead, time the decisions")
    names = [trial.__name__ for trial in TRIALS]
    parser.add_argument("--only", nargs="+", choices=names, help="run only these trials")
    args = parser.parse_args()
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        print("SKIPPED: the real control plane needs", ", ".join(missing))
        return
    with tempfile.TemporaryDirectory() as scratch, ControlPlane(Path(scratch)) as plane:
        os.environ["CLUSTERGYM_HOME"] = scratch
        plane.start()
        plane.create(*surroundings())
        plane.kubectl("label", "namespace", "default", "team=a")
        if args.alibaba:
            packing(plane, args.alibaba, args.seeds)
        elif args.latency:
            latency(plane)
        else:
            for trial in TRIALS:
                if trial.__name__ in (args.only or names):
                    trial(plane)


if __name__ == "__main__":
    main()
