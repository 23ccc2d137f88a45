"""Shows what `serve` and `manifests` do beside a real scheduler."""

import base64
import json

from common import among_best, dump, overfilled, replay, report, served, settled
from control_plane import LAUNCHER, PODS, ControlPlane, Object, free_port, get, wait_until
from workloads import HOST_LABEL, amounts, mixed, node, owner, pod, prefer, spread, uneven


def shadow(plane: ControlPlane) -> None:
    port = free_port()
    plane.replace_all(*mixed(50, 500, seed=2))
    config = plane.manifest("scheduler", f"--port={port}").read_text()
    with plane.serving(port, "--policy=best-fit"), plane.scheduler(config):
        bound = settled(plane)
        wait_until(lambda: plane.log(LAUNCHER.name).count('"bound_to"') == len(bound), "the log")
        metrics = get(port, "/metrics")
    lines = [json.loads(s) for s in plane.log(LAUNCHER.name).splitlines() if '"bound_to"' in s]
    logged = {line["pod"].removeprefix("default/"): line["bound_to"] for line in lines}
    differ = sum(line["node"] != line["bound_to"] for line in lines)
    best = among_best(plane, "kube-default", bound, dump(plane))
    report(best == 500, f"in shadow mode, it took a best node of kube-default for {best} of 500")
    counted = f"clustergym_disagreements_total {differ}\n" in metrics
    report(
        logged == bound and counted,
        f"serve logged each binding, and counted {differ} as not its own",
    )


def enforce(plane: ControlPlane) -> None:
    work = uneven(20, 500, gpus=True)
    bound = served(plane, work, "--policy=pretrained", "--enforce")
    same = sum(first for _, first in replay(plane, "pretrained", bound, dump(plane)))
    report(0 < same == len(bound), f"enforced, {same} of {len(bound)} landed as in the gym")
    report(not overfilled(work, bound), "that burst of 500 pods overfilled no node")


def deployed(plane: ControlPlane) -> None:
    """Applies the manifests, and runs their two containers' programs with what they would mount."""
    labels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
    plane.kubectl("label", "namespace", "kube-system", *labels)
    port, probes, secure = free_port(), free_port(), free_port()
    agent = LAUNCHER.parent / "configs/pretrained/Custom-v0.json"
    text = plane.output(LAUNCHER, "manifests", f"--policy={agent}", f"--port={port}", "--enforce")
    plane.kubectl("apply", "--warnings-as-errors", "-f", "-", stdin=text)
    system = "namespaces/kube-system"
    template = plane.call("GET", f"/apis/apps/v1/{system}/deployments/clustergym-scheduler")
    spec = template["spec"]["template"]["spec"]
    admitted = plane.call(
        "POST", f"/api/v1/{system}/pods?dryRun=All", {"metadata": {"name": "p"}, "spec": spec}
    )
    report(
        "uid" in admitted["metadata"],
        "the manifests apply, and their pod is admitted as restricted",
    )

    (plane.folder / "policy").mkdir()
    files = plane.call("GET", f"/api/v1/{system}/configmaps/clustergym-policy")["binaryData"]
    for name, data in files.items():
        (plane.folder / "policy" / name).write_bytes(base64.b64decode(data))
    config = plane.call("GET", f"/api/v1/{system}/configmaps/clustergym")["data"]["scheduler.yaml"]
    account = spec["serviceAccountName"]
    plane.sign_in(account, account)
    plane.replace_all(*uneven(5, 20))
    flags = ["--policy=policy", "--enforce", f"--probe-port={probes}"]
    with plane.serving(port, *flags, user=account), plane.scheduler(config, account, secure):
        settled(plane)
        for container, probed in zip(spec["containers"], (secure, probes), strict=True):
            for kind in "livenessProbe", "readinessProbe":
                probe = container[kind]["httpGet"]
                get(probed, probe["path"], tls=probe["scheme"] == "HTTPS")
        chosen = 'outcome="chosen"} 20\n' in get(port, "/metrics")
    report(chosen, "with the pod's account and policy, serve chose for 20 pods, and probes pass")


def preferences(plane: ControlPlane) -> None:
    """first-fit would put every pod on the first node, which asks to be spared."""
    nodes = [node(number, amounts(16_000, 64_000, 0)) for number in range(5)]
    nodes[0]["spec"] = {"taints": [{"key": "special", "effect": "PreferNoSchedule"}]}
    wishes: dict[str, Object] = {
        "shy": {"affinity": prefer("podAntiAffinity", "shy", HOST_LABEL)},
        "soft": {"topologySpreadConstraints": spread("soft", HOST_LABEL, "ScheduleAnyway")},
        "replica": {},
        "served": {},
        "plain": {},
    }
    pods = [pod(number, amounts(100, 128, 0)) for number in range(4 * len(wishes))]
    for each, app in zip(pods, [*wishes] * 4, strict=True):
        each["metadata"]["labels"] = {"app": app}
        each["metadata"]["ownerReferences"] = owner("ReplicaSet", app) if app == "replica" else []
        each["spec"] |= wishes[app]
    bound = served(plane, (nodes, pods), "--policy=first-fit", "--enforce")
    for app in wishes:
        used = {bound[p["metadata"]["name"]] for p in pods if p["metadata"]["labels"]["app"] == app}
        holds = "node-0000" not in used and len(used) == (1 if app == "plain" else 4)
        report(holds, f"enforced, four '{app}' pods are on {len(used)} of the untainted nodes")


def outage(plane: ControlPlane) -> None:
    (nodes, pods), port = uneven(50, 400), free_port()
    plane.replace_all(nodes, [])
    config = plane.manifest("scheduler", f"--port={port}").read_text()
    with plane.serving(port, "--policy=pretrained", "--enforce") as serve, plane.scheduler(config):
        for number, pod in enumerate(pods):
            plane.call("POST", PODS, pod)
            if number == 100:
                settled(plane)
            elif number == 200:
                serve.kill()
        bound = settled(plane)
    report(len(bound) == 400, f"with serve killed midway, {len(bound)} of 400 pods were bound")
