import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
import stand_ins
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[2]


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
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLUSTERGYM_HOME", str(tmp_path_factory.mktemp("home")))
        for name in "google-2011", "alibaba-gpu-2023", "csv":
            cli(*stand_ins.importing(name, folder))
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
