import os
import random
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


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


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def small():
    """Settings that make a scenario's episodes short."""
    jobs = {"episode": {"jobs": 100}}
    special = dict.fromkeys(["Batch-v0", "RlScheduler-v0", "LlmRoute-v0"], jobs)
    special["SparkDag-v0"] = {"workload": {"jobs": 2}}
    return lambda scenario: special.get(scenario, {"cluster": {"machines": 8}})


@pytest.fixture(scope="session")
def cli():
    def run(*arguments):
        command = [sys.executable, "-m", "clustergym", *map(str, arguments)]
        return subprocess.check_output(command, text=True)

    return run


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory, cli):
    """Keeps the user's own stores out of the tests, and gives every scenario a trace."""
    folder = tmp_path_factory.mktemp("trace")
    _write_trace(folder)
    _write_gpu_lists(folder)
    _write_log(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLUSTERGYM_HOME", str(tmp_path_factory.mktemp("home")))
        cli("import", "google-2011", folder)
        cli("import", "alibaba-gpu-2023", folder)
        cli("import", "csv", folder)
        yield


@pytest.fixture
def python(tmp_path):
    """Starts a script in a new interpreter, which then has a JVM of its own."""
    started = []

    def start(source, **options):
        script = tmp_path / f"script{len(started)}.py"
        script.write_text("import gymnasium as gym, clustergym\n" + textwrap.dedent(source))
        command = [sys.executable, "-u", script]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    return path or pytest.skip("needs chromium on the PATH")


@pytest.fixture
def page(chromium, page_folder):
    """A module's index.html. A script error, a dialog or any other request fails its test."""
    faults, url = [], (page_folder / "index.html").as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page = browser.new_page(offline=True)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
        page.on(
            "request",
            lambda request: request.url.split("#")[0] == url or faults.append(request.url),
        )
        page.goto(url)
        yield page
        browser.close()
    assert not faults


# Flags that make the manual's commands quick.
_SHORTER = {
    r"download (sdsc-sp2)": r"import swf made-up.swf --name \1",
    r"clustergym train batch .*": r"\g<0> --set train.iterations=1 --set es.pairs=1",
    r"clustergym (demo|train (?!batch).*)": r"\g<0> --set train.iterations=1"
    " --set cluster.machines=8 --set train.machines=4 --set bc.warm_start_iterations=1"
    " --set train.validation_episodes=2",
    r"--episodes \d+": "--episodes 4",
    r"episodes=400": "episodes=2",
    r'out="runs/first"': r'\g<0>, train={"iterations": 1, "validation_episodes": 2, "machines": 4}',
}


@pytest.fixture
def follow(tmp_path):
    """Runs a page's blocks of the given languages in order, and returns what they printed."""
    for name in "clustergym", "configs", "examples":
        (tmp_path / name).symlink_to(ROOT / name)
    jobs = (
        f"{i} {60 * i} 0 {i % 7}00 {1 + i % 8} -1 -1 -1 900 -1 1 1 1 1 1 1 -1 -1"
        for i in range(1, 99)
    )
    (tmp_path / "made-up.swf").write_text("\n".join(["; MaxProcs: 16", *jobs]))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(page, *languages):
        printed = ""
        for language, code in re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(), re.S):
            # These two are running now, or are the subject of test_install.py.
            code = re.sub(r"(?m)^(\./check|python -m pip install).*| +# Builds.*", "", code)
            for long, short in _SHORTER.items():
                code = re.sub(long, short, code)
            if language in languages:
                start = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
                printed += subprocess.check_output(
                    [*start, code], cwd=tmp_path, text=True, env=os.environ | {"PATH": path}
                )
        return printed

    return run
