"""Small synthetic traces, which stand in for the real ones under their names."""

import json
import random


def _write_trace(folder):
    """A made-up trace in Google's 2011 layout: 700 machines, kept busy for a day."""
    rng = random.Random(1)
    machines, tasks = [], []
    for machine in range(1, 701):
        machines.append(f"0,{machine},0,p,0.5,{0.5 if machine % 2 else 0.25}\n")
        for _ in range(3):
            at = 0
            while at < 60_000:
                end, job = at + rng.randrange(2000, 20_000), len(tasks)
                request = f"{rng.uniform(0.1, 0.25):.3f},{rng.uniform(0.03, 0.15):.3f}"
                for time, host, kind in (at, "", 0), (at, machine, 1), (end, machine, 4):
                    tasks.append(f"{time * 10**6},,{job},0,{host},{kind},u,1,2,{request},0,0\n")
                at = end
    for table, rows in ("machine_events", machines), ("task_events", tasks):
        (folder / table).mkdir()
        (folder / table / "part-00000-of-00001.csv").write_text("".join(rows))


def _write_gpu_lists(folder):
    """Made-up lists in Alibaba's layout: 12 nodes and 120 pods."""
    rng = random.Random(2)
    nodes = ["sn,cpu_milli,memory_mib,gpu,model"]
    nodes += [f"n{i},64000,262144,{2 << i % 3},{'AB'[i % 2]}" for i in range(12)]
    pods = ["cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time"]
    for i in range(120):
        gpu = rng.choice(["0,0", "1,250", "1,460", "1,810", "1,1000", "2,1000"])
        pods.append(f"{rng.choice([2000, 8000])},4096,{gpu},,{i},{i + rng.randrange(500)}")
    (folder / "openb_node_list_gpu_node.csv").write_text("\n".join(nodes))
    (folder / "openb_pod_list_default.csv").write_text("\n".join(pods))


def _write_log(folder):
    """A made-up log of a user's own: 6 machines and 400 tasks."""
    rng = random.Random(3)
    machines = ["id,cpu,memory", *(f"m{i},{4 << i % 2},16Gi" for i in range(6))]
    tasks = ["id,submit,duration,cpu,memory"]
    for i in range(400):
        request = f"{rng.choice(['500m', 2, 4])},{rng.randrange(1, 9)}Gi"
        tasks.append(f"t{i},{5 * i},{rng.randrange(140)},{request}")
    (folder / "machines.csv").write_text("\n".join(machines))
    (folder / "tasks.csv").write_text("\n".join(tasks))


def _write_batch_log(folder):
    """A made-up SWF log, as long as the episodes of RlScheduler-v0 need."""
    jobs = (
        f"{i} {150 * i} 0 {1 + i % 7}00 {1 + i % 8} -1 -1 -1 900 -1 1 {i % 5} 1 1 1 1 -1 -1"
        for i in range(1, 10_100)
    )
    (folder / "jobs.swf").write_text("\n".join(["; MaxProcs: 16", *jobs]))
    return "jobs.swf"


def _write_queries(folder):
    """22 made-up Spark jobs, each a chain of two stages."""
    rows = ["size_gb,query,stage,tasks,mean_task_ms,parents"]
    for query in range(1, 23):
        rows += [f"2,{query},0,{3 * query},900,", f"2,{query},1,4,{100 * query},0"]
    (folder / "stages.csv").write_text("\n".join(rows))


def _write_mooncake(folder):
    """500 made-up requests in Mooncake's layout, with five shared prefixes."""
    requests = (
        {"timestamp": 100 * i, "input_length": 600 + i % 400, "output_length": 10 + i % 50}
        | {"hash_ids": [i % 5, 5 + i]}
        for i in range(500)
    )
    (folder / "requests.jsonl").write_text("\n".join(map(json.dumps, requests)))
    return "requests.jsonl"


def _write_azure(folder):
    """60 made-up requests in Azure's layout."""
    rows = [f"2023-11-16 18:00:{i:02}.000000,{500 + 9 * i},{10 + i}" for i in range(60)]
    header = "TIMESTAMP,ContextTokens,GeneratedTokens"
    (folder / "requests.csv").write_text("\n".join([header, *rows]))
    return "requests.csv"


def _write_dump(folder):
    """A made-up Kubernetes dump: 4 nodes, and 30 running pods."""

    def item(kind, name, second, spec, status):
        created = {"name": name, "creationTimestamp": f"2024-03-01T00:00:{second:02}Z"}
        return {"kind": kind, "metadata": created, "spec": spec, "status": status}

    size = {"allocatable": {"cpu": "8", "memory": "16Gi", "pods": "110"}}
    items = [item("Node", f"n{i}", 0, {}, size) for i in range(4)]
    for i in range(30):
        container = {"resources": {"requests": {"cpu": "500m", "memory": f"{1 + i % 2}Gi"}}}
        spec = {"nodeName": f"n{i % 4}", "containers": [container]}
        started = {"phase": "Running", "startTime": f"2024-03-01T00:00:{i + 1:02}Z"}
        items.append(item("Pod", f"p{i}", i, spec, started))
    (folder / "dump.json").write_text(json.dumps({"kind": "List", "items": items}))
    return "dump.json"


# Each store's format, and its writer. A writer returns its file's name, if the import needs it.
STORES = {
    "google-2011": ("google-2011", _write_trace),
    "alibaba-gpu-2023": ("alibaba-gpu-2023", _write_gpu_lists),
    "csv": ("csv", _write_log),
    "tpch": ("tpch", _write_queries),
    "mooncake": ("mooncake", _write_mooncake),
    "azure-llm": ("azure-llm", _write_azure),
    "cluster": ("kubernetes", _write_dump),
} | dict.fromkeys(
    ["sdsc-sp2", "kth-sp2", "hpc2n", "sdsc-ds", "lanl-cm5"], ("swf", _write_batch_log)
)


def importing(name, parent):
    """Writes the files of a store under `parent`. Returns the arguments that import them."""
    kind, write = STORES[name]
    folder = parent / f"synthetic-{name}"
    folder.mkdir()
    return ["import", kind, str(folder / (write(folder) or "")), "--name", name]
