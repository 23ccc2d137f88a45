"""Writes a synthetic log of virtual machines, each with a predicted lifetime, into a folder."""

import csv
import random
import sys
from pathlib import Path

HOSTS = 24
VMS = 200_000
MEAN_GAP_S = 60
LONG_LIVED_SHARE = 0.1

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
rng = random.Random(0)

with (folder / "machines.csv").open("w", newline="") as file:
    hosts = csv.writer(file)
    hosts.writerow(["id", "cpu", "memory"])
    hosts.writerows([f"host{host}", 32, "128Gi"] for host in range(HOSTS))

with (folder / "tasks.csv").open("w", newline="") as file:
    tasks = csv.writer(file)
    tasks.writerow(["id", "submit", "duration", "cpu", "memory", "predicted_lifetime"])
    submit_s = 0.0
    for vm in range(VMS):
        submit_s += rng.expovariate(1 / MEAN_GAP_S)
        median_s = 20_000 if rng.random() < LONG_LIVED_SHARE else 900
        lifetime_s = median_s * rng.lognormvariate(0, 0.6)
        # Two predictions in three are right within a factor of 1.35.
        predicted_s = lifetime_s * rng.lognormvariate(0, 0.3)
        cpus = rng.choice([2, 4, 4, 8, 16])
        memory = f"{cpus * rng.choice([2, 4])}Gi"
        tasks.writerow([vm, round(submit_s), round(lifetime_s), cpus, memory, round(predicted_s)])
