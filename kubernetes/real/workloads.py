"""Nodes and pods to play through a control plane."""

import csv
import random
from pathlib import Path

from control_plane import Object

GPU = "nvidia.com/gpu"
HOST_LABEL = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
Workload = tuple[list[Object], list[Object]]


def amounts(cpu_milli: int, memory_mib: int, gpus: int) -> dict[str, str]:
    return {"cpu": f"{cpu_milli}m", "memory": f"{memory_mib}Mi"} | (
        {GPU: str(gpus)} if gpus else {}
    )


def node(number: int, room: dict[str, str]) -> Object:
    room = room | {"pods": "110"}
    status = {"capacity": room, "allocatable": room}
    name = f"node-{number:04}"
    return {
        "kind": "Node",
        "metadata": {"name": name, "labels": {HOST_LABEL: name}},
        "status": status,
    }


def pod(number: int, asked: dict[str, str]) -> Object:
    container = {"name": "main", "image": "none", "resources": {"limits": asked}}
    return {
        "kind": "Pod",
        "metadata": {"name": f"pod-{number:05}"},
        "spec": {"schedulerName": "clustergym", "containers": [container]},
    }


def uneven(nodes: int, pods: int, gpus: bool = False) -> Workload:
    """Synthetic. Ten pods for each node fill about half of the cluster."""
    rng = random.Random(0)
    rooms = [
        amounts(
            rng.randint(8, 64) * 1000, rng.randint(16, 256) * 1024, gpus * rng.choice([0, 4, 8])
        )
        for _ in range(nodes)
    ]
    asked = [
        amounts(rng.randint(100, 3500), rng.randint(128, 12_000), gpus * rng.choice([0, 0, 0, 1]))
        for _ in range(pods)
    ]
    return [node(*each) for each in enumerate(rooms)], [pod(*each) for each in enumerate(asked)]


def term(app: str, key: str) -> Object:
    return {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}


def prefer(kind: str, app: str, key: str, weight: int = 100) -> Object:
    return {kind: {PREFERRED: [{"weight": weight, "podAffinityTerm": term(app, key)}]}}


def spread(app: str, key: str, when: str, **more: object) -> list[Object]:
    return [term(app, key) | {"maxSkew": 1, "whenUnsatisfiable": when} | more]


def owner(kind: str, name: str) -> list[Object]:
    return [{"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": name, "controller": True}]


def replica_set(app: str) -> Object:
    template = {"metadata": {"labels": {"app": app}}, "spec": pod(0, {})["spec"]}
    spec = {"selector": {"matchLabels": {"app": app}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": {"name": app}, "spec": spec}


def surroundings() -> list[Object]:
    """What the pods of `mixed` refer to: their controller, a service, and a volume in each zone."""
    service = {"selector": {"app": "served"}, "ports": [{"port": 80}]}
    objects = [
        replica_set("replica"),
        {"kind": "Service", "metadata": {"name": "served"}, "spec": service},
    ]
    for zone in "abc":
        size = {"storage": "1Gi"}
        common: Object = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
        volume: Object = common | {
            "capacity": size,
            "csi": {"driver": "example.com", "volumeHandle": zone},
            "claimRef": {"namespace": "default", "name": zone},
        }
        metadata: Object = {"name": zone}
        if zone == "a":
            metadata["labels"] = {ZONE: zone}
        else:
            test = {"key": ZONE, "operator": "In", "values": [zone]}
            volume["nodeAffinity"] = {
                "required": {"nodeSelectorTerms": [{"matchExpressions": [test]}]}
            }
        bound = {"name": zone, "annotations": {"pv.kubernetes.io/bind-completed": "yes"}}
        claim = common | {"resources": {"requests": size}, "volumeName": zone}
        objects.append({"kind": "PersistentVolume", "metadata": metadata, "spec": volume})
        objects.append({"kind": "PersistentVolumeClaim", "metadata": bound, "spec": claim})
    return objects


def apps(number: int, rng: random.Random) -> list[tuple[str, Object]]:
    """The label and rules of each kind of pod. An app is small enough that all of it fits."""
    db, web, flock = f"db{number // 150}", f"web{number // 150}", f"flock{number // 45}"
    key = rng.choice([HOST_LABEL, ZONE])
    zoned = {"nodeSelectorTerms": [{"matchExpressions": [{"key": ZONE, "operator": "Exists"}]}]}
    apart = {"podAntiAffinity": {REQUIRED: [term(db, HOST_LABEL)]}}
    near_db = term(db, ZONE) | {"namespaceSelector": {"matchLabels": {"team": "a"}}}
    ssd = {"matchExpressions": [{"key": "disk", "operator": "In", "values": ["ssd"]}]}
    soft = spread("soft", key, "ScheduleAnyway", nodeTaintsPolicy="Honor")
    claim = {"claimName": rng.choice("abc")}
    return [
        (db, {"affinity": apart | {"nodeAffinity": {REQUIRED: zoned}}}),
        ("near", {"affinity": {"podAffinity": {REQUIRED: [near_db]}}}),
        (flock, {"affinity": {"podAffinity": {REQUIRED: [term(flock, ZONE)]}}}),
        (web, {"topologySpreadConstraints": spread(web, ZONE, "DoNotSchedule")}),
        ("soft", {"topologySpreadConstraints": soft}),
        ("shy", {"affinity": prefer("podAntiAffinity", rng.choice(["shy", "plain"]), key, 70)}),
        ("fond", {"affinity": prefer("podAffinity", web, key, 30)}),
        ("picky", {"affinity": {"nodeAffinity": {PREFERRED: [{"weight": 5, "preference": ssd}]}}}),
        ("fast", {"nodeSelector": {"disk": "ssd"}}),
        ("stateful", {"volumes": [{"name": "v", "persistentVolumeClaim": claim}]}),
        *((app, {}) for app in ("port", "replica", "served", "plain", "plain")),
    ]


def mixed(nodes: int, pods: int, gpus: bool = False, seed: int = 0) -> Workload:
    """As `uneven`, with DaemonSets, and with every rule on some of the nodes and pods."""
    rng = random.Random(seed)
    hosts, tasks = uneven(nodes, pods, gpus)
    daemons = []
    for number, host in enumerate(hosts):
        labels = host["metadata"]["labels"]
        labels |= {ZONE: "abc"[number % 3]} if number % 17 else {}
        labels |= {"disk": "ssd"} if number % 4 == 0 else {}
        effect = {3: "PreferNoSchedule", 7: "NoSchedule"}.get(number % 10)
        taints = [{"key": "special", "effect": effect}] if effect else []
        host["spec"] = {"taints": taints, "unschedulable": number == 5}
        if number % 2:
            daemon = pod(number, amounts(rng.randint(100, 3000), rng.randint(128, 6000), 0))
            daemon["metadata"] = {
                "name": f"daemon-{number}",
                "ownerReferences": owner("DaemonSet", "d"),
            }
            daemon["spec"]["nodeName"] = host["metadata"]["name"]
            daemon["spec"]["containers"][0]["ports"] = [{"containerPort": 1, "hostPort": 9100}]
            daemons.append(daemon)
    for number, task in enumerate(tasks):
        kinds = apps(number, rng)
        app, spec = kinds[number % len(kinds)]
        task["metadata"]["labels"] = {"app": app}
        task["spec"] |= spec
        container = task["spec"]["containers"][0]
        if app == "port":
            container["ports"] = [{"containerPort": 1, "hostPort": 9100 + number // 150}]
        if app == "replica":
            task["metadata"]["ownerReferences"] = owner("ReplicaSet", app)
        if rng.random() < 0.3:
            task["spec"]["tolerations"] = [{"key": "special", "operator": "Exists"}]
        for resource in "cpu", "memory":
            if rng.random() < 0.2:
                del container["resources"]["limits"][resource]
    return hosts, daemons + tasks


def alibaba(folder: Path, seed: int) -> Workload:
    """100 of the trace's nodes, and pods of whole GPUs or none that ask for 130% of their GPUs."""

    def rows(name: str) -> list[dict[str, str]]:
        return list(csv.DictReader((folder / name).read_text().splitlines()))

    def sizes(row: dict[str, str], gpus: str) -> tuple[int, int, int]:
        return int(row["cpu_milli"]), int(row["memory_mib"]), int(row[gpus])

    rng = random.Random(seed)
    rooms = [sizes(row, "gpu") for row in rng.sample(rows("openb_node_list_all_node.csv"), 100)]
    whole = [
        sizes(row, "num_gpu")
        for row in rows("openb_pod_list_default.csv")
        if row["gpu_milli"] in ("0", "1000")
    ]
    asked: list[tuple[int, int, int]] = []
    while sum(each[2] for each in asked) < 1.3 * sum(each[2] for each in rooms):
        asked.append(rng.choice(whole))
    return (
        [node(number, amounts(*each)) for number, each in enumerate(rooms)],
        [pod(number, amounts(*each)) for number, each in enumerate(asked)],
    )
