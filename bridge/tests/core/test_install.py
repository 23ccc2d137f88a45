"""Installs the package as users do, outside the checkout."""

import shutil
import subprocess
import sys
import zipfile

import pytest

FIRST_LINES = """
import gymnasium as gym, clustergym
env = gym.make("clustergym/BorgSynth-v0")
envs = gym.make_vec("clustergym/BorgRepack-v0", num_envs=64)
print(clustergym.__file__, env.reset()[0]["machines"].shape, envs.reset()[0]["machines"].shape)
"""
PLAY = """
import sys, clustergym
print(clustergym.evaluate(sys.argv[1], "BorgSynth-v0", episodes=1)["score"])
"""


def run(*command, cwd):
    return subprocess.check_output([str(word) for word in command], cwd=cwd, text=True)


def build_wheel(root, folder):
    run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, root, cwd=folder)
    return next(folder.glob("*.whl"))


def build_sdist(root, folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", folder, cwd=root)
    return next(folder.glob("*.tar.gz"))


@pytest.mark.parametrize("source", [build_wheel, build_sdist])
def test_the_installed_package_runs_the_first_lines_and_the_demo(source, root, tmp_path):
    (tmp_path / "source").mkdir()
    scripts = tmp_path / "an env" / "bin"
    run(sys.executable, "-m", "venv", scripts.parent, cwd=tmp_path)
    package = source(root, tmp_path / "source")
    run(scripts / "python", "-m", "pip", "install", "-q", "--no-compile", package, cwd=tmp_path)
    shutil.rmtree(tmp_path / "source")

    printed = run(scripts / "python", "-c", FIRST_LINES, cwd=tmp_path)
    assert printed.startswith(str(scripts.parent))
    assert printed.endswith("(64, 8) (64, 64, 8)\n")
    command = [scripts / "python", "-c", "import clustergym; clustergym.leaderboard('synth')"]
    assert "pip install pandas" in subprocess.run(command, capture_output=True, text=True).stderr
    brief = "--set cluster.machines=4 --set train.iterations=2"
    printed = run(scripts / "clustergym", "demo", *brief.split(), cwd=tmp_path)
    assert "agent" in printed
    assert "  clustergym leaderboard" in printed  # Not the checkout's ./clustergym.
    model = root / "training/src/test/resources/models/last-fit.onnx"
    assert float(run(scripts / "python", "-c", PLAY, model, cwd=tmp_path)) > 0
    (runtime,) = scripts.parent.glob("lib/**/onnxruntime.jar")
    assert runtime.stat().st_size < 15e6  # The library of this platform alone.


def test_the_slim_wheel_has_no_native_library(root, tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERGYM_SLIM", "1")
    wheel = build_wheel(root, tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        names = " ".join(archive.namelist())
        with zipfile.ZipFile(archive.open("clustergym/jars/lib/onnxruntime.jar")) as runtime:
            assert not any("/native/" in name for name in runtime.namelist())
    assert wheel.name.endswith("-any.whl")
    assert "clustergym-bridge.jar" in names
    assert "py.typed" in names
    assert "pytorch" not in names
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    model = root / "training/src/test/resources/models/last-fit.onnx"
    refused = subprocess.run([sys.executable, "-c", PLAY, model], capture_output=True, text=True)
    assert "Install the full wheel" in refused.stderr


def test_the_quickstart_runs(root, tmp_path):
    assert "most_even: mean wait" in run(
        sys.executable, root / "bridge/examples/quickstart.py", cwd=tmp_path
    )
