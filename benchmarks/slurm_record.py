"""Runs a seeded synthetic workload through a real Slurm, and exports it as the manual says.

Needs root, and Debian's slurmctld, slurmd, slurmdbd, slurm-client, munge, mariadb-server-core,
mariadb-client-core and iproute2. The daemons live in namespaces of their own, with only a loopback
interface, and end with the script. A run takes about ten minutes and little CPU, as the jobs sleep.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

MANUAL = Path(__file__).resolve().parent.parent / "docs" / "guides" / "whatif.md"
USERS = {"u1": "physics", "u2": "physics", "u3": "biology", "u4": "biology", "u5": "biology"}
SUBMISSIONS = 200
SCHEDULING = {
    "SchedulerParameters": "bf_interval=2,bf_resolution=1,sched_interval=2,batch_sched_delay=0",
    "PriorityType": "priority/multifactor",
    "PriorityWeightAge": "1000",
    "PriorityWeightJobSize": "1000",
    "PriorityWeightFairshare": "10000",
    "PriorityMaxAge": "10",
    "PriorityDecayHalfLife": "5",
    "PriorityCalcPeriod": "1",
}


@dataclass(frozen=True)
class Variant:
    nodes: int = 4
    settings: dict[str, str] = field(default_factory=dict)
    sacctmgr: tuple[str, ...] = ()
    outage: bool = False


USER_LIMIT = ("modify qos normal set MaxTRESPU=cpu=32",)
VARIANTS = {
    "plain": Variant(),
    "plain-5-nodes": Variant(nodes=5),
    "limit-32": Variant(sacctmgr=USER_LIMIT),
    "limit-32-5-nodes": Variant(nodes=5, sacctmgr=USER_LIMIT),
    "fcfs": Variant(settings={"PriorityType": "priority/basic"}),
    "size-weight": Variant(
        settings={"PriorityWeightJobSize": "10000", "PriorityWeightFairshare": "1000"}
    ),
    "account-limits": Variant(
        sacctmgr=(
            "modify account physics set GrpTRES=cpu=40",
            "modify account biology set MaxJobs=3",
        )
    ),
    "default-backfill": Variant(settings={"SchedulerParameters": "bf_interval=30"}),
    "outage": Variant(outage=True),
}


def run(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, capture_output=True, timeout=120).stdout


def wait_for(condition: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while True:
        try:
            if condition():
                return
        except subprocess.SubprocessError:
            pass
        if time.monotonic() > deadline:
            raise TimeoutError("Slurm did not get there in time")
        time.sleep(2)


def daemon(*command: str) -> None:
    with open("daemons.log", "a") as log:
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)


def write_settings(name: str, settings: dict[str, str], lines: list[str]) -> None:
    Path(name).write_text("\n".join([*(f"{k}={v}" for k, v in settings.items()), *lines, ""]))


def prepare_host(home: Path) -> None:
    run("ip", "link", "set", "lo", "up")
    # Slurm's name lookups fail on a host whose only address is 127.0.0.1.
    run("ip", "address", "add", "127.0.0.9/8", "dev", "lo")
    run("hostname", "head")
    accounts = "".join(f"{user}:x:{5000 + i}:65534::/:/bin/sh\n" for i, user in enumerate(USERS))
    files = {"hosts": "127.0.0.1 head localhost\n", "passwd": f"root:x:0:0::/:/bin/sh\n{accounts}"}
    for name, text in files.items():
        (home / name).write_text(text)
        run("mount", "--bind", str(home / name), f"/etc/{name}")


def start_accounting(home: Path, common: dict[str, str]) -> None:
    (home / "key").touch(0o600)
    (home / "key").write_bytes(os.urandom(64))
    files = {"key-file": "key", "socket": "munge", "pid-file": "munge.pid", "seed-file": "seed"}
    daemon("munged", "--foreground", *(f"--{flag}={home / name}" for flag, name in files.items()))
    (home / "db").mkdir()
    database = ["--no-defaults", f"--datadir={home}/db", f"--tmpdir={home}"]
    database += ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
    run("mariadb-install-db", *database)
    daemon("mariadbd", *database, "--user=root", "--skip-grant-tables", f"--socket={home}/sql")
    wait_for(lambda: run("mariadb", "--no-defaults", f"--socket={home}/sql", "-e", "select 1"))
    storage = {"StorageType": "accounting_storage/mysql", "StorageHost": "127.0.0.1"}
    own = {"DbdHost": "head", "PidFile": f"{home}/dbd.pid"}
    write_settings("slurmdbd.conf", common | storage | own, [])
    Path("slurmdbd.conf").chmod(0o600)
    daemon("slurmdbd", "-D")
    wait_for(lambda: run("sacctmgr", "list", "cluster"))


def start_slurm(home: Path, variant: Variant, settings: dict[str, str]) -> None:
    nodes = [f"cpu{i + 1}" for i in range(variant.nodes)] + ["gpu1", "gpu2"]
    common = {"AuthType": "auth/munge", "AuthInfo": f"socket={home}/munge", "SlurmUser": "root"}
    site = {
        "ClusterName": "bench",
        "SlurmctldHost": "head",
        "StateSaveLocation": f"{home}/state",
        "SlurmdSpoolDir": f"{home}/spool-%n",
        "SlurmctldPidFile": f"{home}/ctld.pid",
        "SlurmdPidFile": f"{home}/%n.pid",
        "SlurmdParameters": "config_overrides",
        "ProctrackType": "proctrack/linuxproc",
        "MailProg": "/bin/true",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "DefMemPerCPU": "2000",
        "GresTypes": "gpu",
        "AccountingStorageType": "accounting_storage/slurmdbd",
        "AccountingStoragePass": f"{home}/munge",
        "AccountingStorageTRES": "gres/gpu",
        "AccountingStorageEnforce": "limits,qos",
    }
    lines = [
        f"NodeName={node} NodeHostname=head Port={7000 + i} CoresPerSocket=16 RealMemory=64000"
        + (" Gres=gpu:4" if node.startswith("gpu") else "")
        for i, node in enumerate(nodes)
    ]
    lines += [f"PartitionName=cpu Nodes=cpu[1-{variant.nodes}]", "PartitionName=gpu Nodes=gpu[1-2]"]
    write_settings("slurm.conf", common | site | SCHEDULING | variant.settings | settings, lines)
    for device in range(4):
        (home / f"device{device}").touch()
    Path("gres.conf").write_text(f"NodeName=gpu[1-2] Name=gpu File={home}/device[0-3]\n")
    os.environ["SLURM_CONF"] = str(home / "slurm.conf")
    start_accounting(home, common)
    additions = ["add cluster bench", "add account physics fairshare=2", "add account biology"]
    additions += [f"add user {user} account={account}" for user, account in USERS.items()]
    for command in [*additions, *variant.sacctmgr]:
        run("sacctmgr", "--immediate", *command.split())
    daemon("slurmctld", "-D")
    wait_for(lambda: run("scontrol", "show", "config"))
    for node in nodes:
        daemon("slurmd", "-D", "-N", node)
    wait_for(lambda: run("sinfo", "-h", "-N", "-o", "%t").split() == ["idle"] * len(nodes))


def workload(seed: int) -> list[tuple[float, str, str, int]]:
    """For each submission: its time, its user, sbatch's options, and how long it sleeps."""
    rng = random.Random(seed)
    plan, clock = [], 0.0
    for number in range(SUBMISSIONS):
        clock += rng.expovariate(1 / 2.4)
        kind = rng.random()
        if number % 80 == 40:
            options = f"-p cpu -c 2 --array=1-{rng.randint(10, 20)}"
        elif kind < 0.2:
            gpus = rng.choice([1, 1, 2, 4])
            options = f"-p gpu -c {2 * gpus} --gres=gpu:{gpus}"
        elif kind < 0.3:
            options = f"-p cpu -N 2 --ntasks-per-node={rng.choice([4, 8, 16])}"
        else:
            options = f"-p cpu -c {rng.choice([1, 2, 2, 4, 4, 8, 8, 16])}"
            options += " --mem=32000" if rng.random() < 0.1 else ""
        user = rng.choices(list(USERS), [8, 3, 4, 3, 2])[0]
        seconds = round(min(57, max(4, rng.lognormvariate(3.1, 0.7))))
        plan.append((clock, user, f"{options} -t {rng.choice([1, 1, 2, 4])}", seconds))
    return plan


def play(seed: int, outage: bool) -> None:
    if outage:
        reservation = "reservation=upgrade start=now+200 duration=2 nodes=cpu1 users=root"
        run("scontrol", "create", *reservation.split())
    events = {60: "state=drain reason=repair", 130: "state=resume"} if outage else {}
    began = time.monotonic()
    for number, (due, user, options, seconds) in enumerate(workload(seed)):
        time.sleep(max(0, began + due - time.monotonic()))
        submit = ["sbatch", "-D", "/", "-o", "/dev/null", *options.split()]
        run("setpriv", f"--reuid={user}", *submit, f"--wrap=sleep {seconds}")
        if number in events:
            run("scontrol", "update", "node=cpu4", *events[number].split())
    wait_for(lambda: not run("squeue", "-h"), 900)
    # The database is told of a job's end a few seconds later.
    time.sleep(8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variant", choices=VARIANTS)
    parser.add_argument("seed", type=int)
    parser.add_argument("out", type=Path, help="the folder for the export")
    parser.add_argument("settings", nargs="*", help="further lines of slurm.conf, as KEY=VALUE")
    options = parser.parse_args()
    if os.getpid() != 1:
        isolated = ["--net", "--uts", "--mount-proc", "--pid", "--fork", "--kill-child"]
        os.execvp("unshare", ["unshare", *isolated, sys.executable, *sys.argv])
    out = options.out.resolve()
    out.mkdir(parents=True)
    export = re.findall(r"```sh\n(since=.*?)```", MANUAL.read_text(), re.DOTALL)[0]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder)
        home.chmod(0o755)
        os.chdir(home)
        prepare_host(home)
        variant = VARIANTS[options.variant]
        start_slurm(home, variant, dict(line.split("=", 1) for line in options.settings))
        play(options.seed, variant.outage)
        subprocess.run(["bash", "-ec", export], cwd=out, check=True)


if __name__ == "__main__":
    main()
