"""Shows that the replay filters and scores nodes as the real scheduler does."""

import json
import re

from common import DEFAULT, MOST_ALLOCATED, among_best, burst, dump, report, settled
from control_plane import LAUNCHER, ControlPlane
from workloads import PREFERRED, REQUIRED, mixed, uneven

# For each rule, a change to a dump's text that hides it. The replay must then disagree.
DISGUISES = {
    "host ports": ('"hostPort"', '"hidden"'),
    "pod affinity": (f'"podAffinity": {{"{REQUIRED}"', '"podAffinity": {"hidden"'),
    "anti-affinity": (f'"podAntiAffinity": {{"{REQUIRED}"', '"podAntiAffinity": {"hidden"'),
    "required spread": (r'"maxSkew": 1(?=[^}]*"DoNotSchedule")', '"maxSkew": 999'),
    "preferred spread": (r'("topologyKey": )"[^"]*"(?=[^}]*"ScheduleAnyway")', r'\1"hidden"'),
    "default spread": ('"(controller|selector)":', r'"hidden_\1":'),
    "preferred affinity": (f'"{PREFERRED}"', '"hidden"'),
    "volumes": ('"persistentVolumeClaim"', '"hidden"'),
    "PreferNoSchedule": ('{"effect": "PreferNoSchedule", "key": "special"}', ""),
    "missing requests": ('"resources": {}', '"resources": {"requests": {"cpu": 0, "memory": 0}}'),
}


def agreement(plane: ControlPlane) -> None:
    work = mixed(50, 500)
    plane.replace_all(*work)
    with plane.recording("mixed"), plane.scheduler(DEFAULT):
        bound = settled(plane)
    (file,) = (plane.folder / "mixed").glob("*.jsonl")
    recorded = [json.loads(line) for line in file.read_text().splitlines()]
    objects = dump(plane)
    text = json.dumps(objects)
    for source, log in ("a dump", objects), ("a recording", recorded):
        best = among_best(plane, "kube-default", bound, log)
        report(best == 500, f"from {source}, the scheduler took a best node for {best} of 500 pods")
    for rule, (old, new) in DISGUISES.items():
        best = among_best(plane, "kube-default", bound, json.loads(re.sub(old, new, text)))
        report(best < 500, f"with {rule} hidden from the import, only for {best}")

    bound = burst(plane, mixed(50, 500, seed=1), MOST_ALLOCATED["MostAllocated"])
    best = among_best(plane, "kube-most-allocated", bound, dump(plane))
    report(best == 500, f"MostAllocated took a best node of kube-most-allocated for {best} of 500")


def dumps(plane: ControlPlane) -> None:
    nodes, pods = uneven(5, 20)
    for each in pods:
        each["metadata"]["labels"] = {"app": "served"}
    burst(plane, (nodes, pods), DEFAULT)
    fingerprints = set()
    for form in "json", "yaml":
        listed = plane.kubectl("get", "nodes,pods,services", "-A", "-o", form)
        (plane.folder / f"dump.{form}").write_text(listed)
        plane.kubectl("cluster-info", "dump", "-A", "-o", form, f"--output-directory={form}")
        for source in f"dump.{form}", form:
            plane.output(LAUNCHER, "import", "kubernetes", source, "--name=dump", "--replace")
            manifest = json.loads((plane.folder / "stores/dump/manifest.json").read_text())
            fingerprints.add(manifest["details_fingerprint"])
    report(len(fingerprints) == 1, "kubectl get and cluster-info dump, as JSON and YAML, agree")
