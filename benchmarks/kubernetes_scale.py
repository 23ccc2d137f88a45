"""Time and memory of `import kubernetes` on a large synthetic dump, and of replaying it."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from speed import LAUNCHER

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"


def node(number: int) -> dict[str, Any]:
    name = f"node-{number}"
    labels = {HOST: name, ZONE: f"zone-{number % 3}", "pool": f"pool-{number % 5}"}
    labels |= {f"example.com/node-{i}": "yes" for i in range(12)}
    room = {"cpu": "32", "memory": "128Gi", "pods": "110"}
    return {
        "kind": "Node",
        "metadata": {"name": name, "labels": labels},
        "status": {"allocatable": room},
    }


def pod(number: int, nodes: int) -> dict[str, Any]:
    """Ten pods make an app. A tenth of the apps have anti-affinity, and a tenth are stateful."""
    app, name = f"app-{number // 10}", f"app-{number // 10}-{number % 10}"
    created = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_700_000_000 + 4 * number))
    labels = {"app": app} | {f"example.com/pod-{i}": app for i in range(4)}
    variables = [{"name": f"SETTING_{i}", "value": "v" * 40} for i in range(30)]
    requests = {"cpu": f"{100 + number // 10 % 8 * 100}m", "memory": "2Gi"}
    spec: dict[str, Any] = {
        "nodeName": f"node-{number % nodes}",
        "containers": [{"name": "main", "env": variables, "resources": {"requests": requests}}],
    }
    kind = "ReplicaSet"
    if number // 10 % 10 == 0:
        term = {"topologyKey": HOST, "labelSelector": {"matchLabels": {"app": app}}}
        spec["affinity"] = {
            "podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}
        }
    elif number // 10 % 10 == 1:
        kind, labels["statefulset.kubernetes.io/pod-name"] = "StatefulSet", name
        spec["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": name}}]
    metadata = {
        "name": name,
        "namespace": f"team-{number // 10 % 50}",
        "uid": f"{number:036}",
        "creationTimestamp": created,
        "labels": labels,
        "ownerReferences": [{"kind": kind, "name": app, "uid": app, "controller": True}],
    }
    return {"kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": "Running"}}


def measure(what: str, words: list[str], home: str) -> None:
    environment = os.environ | {"CLUSTERGYM_HOME": home}
    process = subprocess.Popen([LAUNCHER, *words], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{what} failed")
    seconds, megabytes = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6
    print(f"{what}: {seconds:.0f} CPU s, {megabytes:.0f} MB resident")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--nodes", type=int, default=5000)
parser.add_argument("--pods", type=int, default=150_000)
args = parser.parse_args()
subprocess.run([LAUNCHER, "--version"], check=True)  # So that no build is measured.
with tempfile.TemporaryDirectory() as scratch:
    dump = Path(scratch, "dump.json")
    with dump.open("w") as out:
        out.write('{"kind": "List", "items": [')
        for i in range(args.nodes + args.pods):
            item = node(i) if i < args.nodes else pod(i - args.nodes, args.nodes)
            out.write(("," if i else "") + json.dumps(item, indent=4))
        out.write("]}")
    print(f"{args.nodes:,} nodes and {args.pods:,} pods, in {dump.stat().st_size / 1e6:.0f} MB")
    measure("import", ["import", "kubernetes", str(dump), "--name=large"], scratch)
    replay = ["evaluate", "Custom-v0", "--set=workload.trace=large", "--policy=kube-default"]
    measure("replay", replay, scratch)
