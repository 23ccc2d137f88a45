"""Shows that a recording replays the changes to a real cluster, and reports its own gaps."""

import csv
import json
import re
import time
from collections.abc import Callable

from common import DEFAULT, report
from control_plane import LAUNCHER, NODES, PODS, ControlPlane, Object, wait_until
from workloads import amounts, node, pod

PAUSE_SECONDS = 5
# What each pod meets, its CPUs, and whether it has to wait. A node has 4 CPUs.
PLAN = [
    ("a cordon", 1, True),
    ("a gate", 1, False),
    ("a new node", 4, True),
    ("an infeasible resize", 1, False),
    ("a granted resize", 1, True),
    ("a deleted node", 2, True),
]


def resize(plane: ControlPlane, cpus: int, granted: int) -> None:
    """Resizes the first pod, and answers as its kubelet would."""

    def sized(cpus: int) -> list[Object]:
        return [{"name": "main", "resources": {"requests": {"cpu": str(cpus)}}}]

    pending = {"type": "PodResizePending", "status": "True", "reason": "Infeasible"}
    status = {
        "containerStatuses": [sized(granted)[0] | {"state": {"running": {}}}],
        "conditions": [pending if cpus > granted else pending | {"$patch": "delete"}],
    }
    for part, patch in (
        ("status", {"status": status}),
        ("resize", {"spec": {"containers": sized(cpus)}}),
    ):
        plane.kubectl("patch", "pod", "pod-00000", f"--subresource={part}", "-p", json.dumps(patch))


def play(plane: ControlPlane) -> None:
    pods = [pod(number, {}) for number in range(len(PLAN))]
    for each, (_, cpus, _) in zip(pods, PLAN, strict=True):
        each["spec"]["containers"][0]["resources"] = {"requests": {"cpu": str(cpus)}}
    pods[1]["spec"]["schedulingGates"] = [{"name": "example.com/quota"}]
    paths = [f"{PODS}/{each['metadata']['name']}" for each in pods]

    def submit(number: int, then: Callable[[], object] | None = None) -> None:
        time.sleep(1.5)  # A pod's times are whole seconds, and must come after the last change.
        plane.call("POST", PODS, pods[number])
        time.sleep(PAUSE_SECONDS)
        if then:
            then()
            wait_until(lambda: "nodeName" in plane.call("GET", paths[number])["spec"], "a binding")

    submit(0, lambda: plane.kubectl("uncordon", "node-0000"))
    submit(1, lambda: plane.call("PATCH", paths[1], {"spec": {"schedulingGates": None}}))
    submit(2, lambda: plane.call("POST", NODES, node(1, amounts(4000, 8000, 0))))
    resize(plane, 64, granted=1)
    submit(3)
    resize(plane, 2, granted=2)
    submit(4, lambda: resize(plane, 1, granted=1))
    plane.call("DELETE", f"{paths[2]}?gracePeriodSeconds=0")
    plane.call("DELETE", f"{NODES}/node-0001")
    submit(5)


def history(plane: ControlPlane) -> None:
    """Each pod meets one change to the cluster. It must wait as long in the replay."""
    plane.replace_all([node(0, amounts(4000, 8000, 0)) | {"spec": {"unschedulable": True}}], [])
    with plane.recording("history"), plane.scheduler(DEFAULT):
        play(plane)
        plane.server.kill()
        wait_until(lambda: "Cannot read" in plane.log(LAUNCHER.name), "the loss")
        plane.start_server()
        wait_until(lambda: "again, after" in plane.log(LAUNCHER.name), "the return")
    counts = plane.output(LAUNCHER, "import", "kubernetes", "history", "--name=history")
    report(bool(re.search(r"gap_in_recording +1\n", counts)), "the server's restart is one gap")
    plane.output(LAUNCHER, "whatif", "history", "--out=answer", "--replays=1")
    rows = csv.DictReader((plane.folder / "answer/jobs.csv").read_text().splitlines())
    for (cause, _, waits), row in zip(PLAN, rows, strict=True):
        real, replayed = float(row["recorded_wait_s"]), float(row["wait_s kube-default"])
        holds = abs(real - replayed) <= 3 and (replayed > PAUSE_SECONDS - 2) == waits
        report(
            holds, f"with {cause}, a pod waited {real:.1f} s, and {replayed:.1f} s in the replay"
        )


def refusal(plane: ControlPlane) -> None:
    plane.write_kubeconfig("stranger", "expired")
    words = ["record", "--kubeconfig=stranger", "--out=none", "--patience=0.1"]
    with plane.running(LAUNCHER, *words) as record:
        failed = record.wait() != 0 and "unauthorized" in plane.log(LAUNCHER.name).splitlines()[-1]
    report(failed, "with a token that is refused, record fails and says unauthorized")
