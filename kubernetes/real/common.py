"""What the trials share: schedulers, bursts of pods, and their replay."""

import json
import time
from collections import Counter
from collections.abc import Iterator

import gymnasium as gym
import numpy as np
from control_plane import LAUNCHER, PODS, ControlPlane, Object, free_port, wait_until
from workloads import GPU, Workload

from clustergym import ClusterEnv

PLAIN = """
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
percentageOfNodesToScore: 100
profiles: [{schedulerName: clustergym, pluginConfig: [%s]}]
"""
DEFAULT = PLAIN % ""
PACKED = [{"name": name, "weight": 1} for name in ("cpu", "memory")]
MOST_ALLOCATED = {
    name: PLAIN
    % json.dumps(
        {
            "name": "NodeResourcesFit",
            "args": {"scoringStrategy": {"type": "MostAllocated", "resources": resources}},
        }
    )
    for name, resources in [
        ("MostAllocated", PACKED),
        ("MostAllocated, with GPUs", [*PACKED, {"name": GPU, "weight": 1}]),
    ]
}


def report(holds: bool, claim: str) -> None:
    print(("ok: " if holds else "FAILED: ") + claim, flush=True)
    if not holds:
        raise SystemExit(1)


def settled(plane: ControlPlane) -> dict[str, str]:
    """The node of each pod that the scheduler bound, once it has bound or refused every pod."""

    def pods() -> list[Object]:
        listed = plane.call("GET", PODS)["items"]
        return [pod for pod in listed if pod["metadata"]["name"].startswith("pod-")]

    wait_until(lambda: all("conditions" in pod["status"] for pod in pods()), "the scheduler")
    return {p["metadata"]["name"]: p["spec"]["nodeName"] for p in pods() if "nodeName" in p["spec"]}


def burst(plane: ControlPlane, work: Workload, config: str) -> dict[str, str]:
    """Every pod is waiting when the scheduler starts, and it takes them in order of name."""
    plane.replace_all(*work)
    with plane.scheduler(config):
        return settled(plane)


def served(plane: ControlPlane, work: Workload, *flags: str) -> dict[str, str]:
    port = free_port()
    plane.replace_all(*work)
    config = plane.manifest("scheduler", f"--port={port}").read_text()
    with plane.serving(port, *flags), plane.scheduler(config):
        return settled(plane)


def dump(plane: ControlPlane) -> list[Object]:
    kinds = "nodes,pods,persistentvolumes,services,namespaces"
    return list(json.loads(plane.kubectl("get", kinds, "-A", "-o", "json"))["items"])


def replay(
    plane: ControlPlane, policy: str, bound: dict[str, str], lines: list[Object]
) -> Iterator[tuple[bool, bool]]:
    """Imports a log. For each pod: is its real node among the best, and is it the first?"""
    nodes = set()
    for line in lines:
        each = line.get("object", line)
        if "metadata" in each:
            each["metadata"]["creationTimestamp"] = "2020-01-01T00:00:00Z"  # As one burst.
            nodes |= {each["metadata"]["name"]} if each["kind"] == "Node" else set()
    (plane.folder / "log.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    name = f"real-{time.monotonic_ns()}"
    plane.output(LAUNCHER, "import", "kubernetes", "log.jsonl", "--name", name)
    settings: Object = {"split": "all", "workload": {"trace": name}, "actions": {"strict": True}}
    with gym.make("clustergym/Custom-v0", **settings) as env:
        assert isinstance(env.unwrapped, ClusterEnv)
        env.reset(seed=0)
        for pod in sorted(bound):
            scores, real = env.unwrapped.scores(policy), sorted(nodes).index(bound[pod])
            yield scores[real] == np.nanmax(scores), np.nanargmax(scores) == real
            env.step(real)


def among_best(plane: ControlPlane, policy: str, bound: dict[str, str], log: list[Object]) -> int:
    return sum(among for among, _ in replay(plane, policy, bound, log))


def asked(pod: Object) -> Counter[str]:
    limits = pod["spec"]["containers"][0]["resources"]["limits"]
    return Counter({name: int(amount.rstrip("mMi")) for name, amount in limits.items()})


def overfilled(work: Workload, bound: dict[str, str]) -> int:
    held: dict[str, Counter[str]] = {node["metadata"]["name"]: Counter() for node in work[0]}
    for pod in work[1]:
        held.get(bound.get(pod["metadata"]["name"], ""), Counter()).update(asked(pod))
    return sum(
        amount > int(node["status"]["allocatable"].get(name, "0").rstrip("mMi"))
        for node in work[0]
        for name, amount in held[node["metadata"]["name"]].items()
    )
