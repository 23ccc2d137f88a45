"""CPU seconds and memory of a `whatif` case on a large synthetic Slurm site, and on a tenth."""

import argparse
import os
import random
import subprocess
import tempfile
from pathlib import Path

LAUNCHER = Path(__file__).resolve().parent.parent / "clustergym"
CORES = 64
LOAD = 0.8
USERS = 200
LIMITS_MINUTES = [60, 240, 720, 1440, 2880]
# Each partition's part of the nodes.
PARTITIONS = {"main": 3, "bio": 1, "chem": 1, "geo": 1}
SITE = {
    "config.txt": "PriorityWeightAge=1000\nPriorityWeightFairshare=10000\n"
    "PriorityWeightJobSize=1000\nAccountingStorageEnforce=limits\n",
    "qos.txt": "Name|MaxJobsPU\nnormal|2000\n",
}
CASES = {
    "default": ("bare", []),
    "multifactor, conservative": (
        "bare",
        ["--baseline", "multifactor", "--set", "batch.backfill=conservative"],
    ),
    "the site's own settings": ("configured", []),
}

# A job's nodes, CPUs and seconds.
Job = tuple[int, int, int]


def submission(rng: random.Random, tasks: int, widest: int) -> list[Job]:
    """An array of so many tasks, or with 0 a single job."""
    if tasks:
        cpus = rng.choice([4, 8, 16])
        return [(1, cpus, rng.randint(1800, 5400)) for _ in range(tasks)]
    nodes = min(widest, 2 ** rng.choice([1, 1, 2, 2, 3, 4, 5])) if rng.random() < 0.15 else 1
    cpus = CORES * nodes if nodes > 1 else rng.choice([1, 4, 8, 16, 32, 64])
    return [(nodes, cpus, min(60 * LIMITS_MINUTES[-1], 1 + int(rng.lognormvariate(8, 1.4))))]


def write_site(folder: Path, nodes: int, jobs: int) -> None:
    """Half of the jobs come in arrays of five tasks for each node."""
    rng = random.Random(0)
    slots = [name for name, parts in PARTITIONS.items() for _ in range(parts)]
    listed = (f"n{i},{CORES},256000,{slots[i % len(slots)]}\n" for i in range(nodes))
    (folder / "machines.csv").write_text("id,cpu,memory,partition\n" + "".join(listed))
    sizes = [5 * nodes] * (jobs // (10 * nodes))
    sizes += [0] * (jobs - sum(sizes))
    rng.shuffle(sizes)
    submissions = [submission(rng, tasks, nodes // len(slots)) for tasks in sizes]
    work = sum(cpus * seconds for each in submissions for _, cpus, seconds in each)
    gap = work / (LOAD * CORES * nodes) / len(submissions)
    clock = 1.7e9
    with open(folder / "jobs.txt", "w") as log:
        log.write("JobID|User|Partition|Submit|ElapsedRaw|TimelimitRaw|State|AllocTRES\n")
        for number, each in enumerate(submissions):
            clock += rng.expovariate(1 / gap)
            owner = f"u{rng.randrange(USERS)}|{rng.choice(slots)}|{int(clock)}"
            longest = max(seconds for _, _, seconds in each)
            limit = next(minutes for minutes in LIMITS_MINUTES if 60 * minutes >= longest)
            for task, (count, cpus, seconds) in enumerate(each):
                name = f"{number}_{task}" if len(each) > 1 else number
                taken = f"cpu={cpus},mem={3 * cpus}G,node={count}"
                log.write(f"{name}|{owner}|{seconds}|{limit}|COMPLETED|{taken}\n")


def cost(*arguments: object) -> tuple[float, float]:
    """A command's CPU seconds, and its largest resident memory in MB."""
    process = subprocess.Popen([LAUNCHER, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"clustergym {arguments[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(nodes: int, jobs: int) -> dict[str, float]:
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CLUSTERGYM_HOME"] = f"{scratch}/home"
        folder = Path(scratch, "site")
        folder.mkdir()
        write_site(folder, nodes, jobs)
        cost("import", "sacct", folder, "--name", "bare")
        for name, text in SITE.items():
            (folder / name).write_text(text)
        cost("import", "sacct", folder, "--name", "configured")
        for case, (store, flags) in CASES.items():
            question = ["--replays", 1, "--out", f"{scratch}/answer", *flags]
            seconds[case], memory = cost("whatif", store, *question)
            print(
                f"| {jobs:,} | {nodes:,} | {case} | {seconds[case]:.1f} | {memory:,.0f} |",
                flush=True,
            )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=2000)
    parser.add_argument("--jobs", type=int, default=1_000_000)
    options = parser.parse_args()
    print("| Jobs | Nodes | Case | CPU, s | Memory, MB |\n|--:|--:|---|--:|--:|")
    small = measure(options.nodes // 10, options.jobs // 10)
    large = measure(options.nodes, options.jobs)
    for case in CASES:
        print(f"{case}: ten times the site costs {large[case] / small[case]:.1f} times the time")


if __name__ == "__main__":
    main()
