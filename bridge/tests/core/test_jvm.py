import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from py4j.java_gateway import JavaClass

import clustergym
from clustergym import _jvm, _line

SYNTH = "clustergym/BorgSynth-v1"


def ends_soon(pid):
    deadline = time.monotonic() + 30
    while time.monotonic() < deadline:
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
        if state.strip()[:1] in (b"", b"Z"):
            return True
        time.sleep(0.05)
    return False


def test_environments_share_one_jvm_that_has_no_djl(root):
    one, other = gym.make(SYNTH).unwrapped, gym.make_vec(SYNTH, 2)
    jvm = one._handle.batch.remote.jvm
    assert jvm is other._handle.batch.remote.jvm
    assert not isinstance(jvm.gateway.jvm.ai.djl.Model, JavaClass)
    assert isinstance(jvm.gateway.jvm.org.clustergym.env.Env, JavaClass)


def test_the_server_is_on_loopback_and_needs_the_token():
    jvm = _jvm.bridge().jvm
    assert jvm.host == "127.0.0.1"
    assert jvm._token not in " ".join(jvm.process.args)
    with socket.create_connection((jvm.host, jvm.port), timeout=30) as connection:
        connection.sendall(b"c\nt\npolicies\ne\n")
        assert b"Authentication error" in connection.makefile("rb").readline()


def test_the_jvm_ends_with_a_killed_python_even_if_a_fork_lives_on(python):
    process = python(
        f"""
        import os, time
        env = gym.make("{SYNTH}")
        jvm = clustergym._jvm.bridge().jvm.process.pid
        if child := os.fork():
            print(jvm, child)
        time.sleep(120)
        """
    )
    jvm, child = map(int, process.stdout.readline().split())
    try:
        process.kill()
        assert ends_soon(jvm)
    finally:
        os.kill(child, signal.SIGKILL)


@pytest.mark.parametrize("threads", [1, os.cpu_count()])
def test_a_jvm_that_dies_during_a_step_is_an_error(threads):
    envs = gym.make_vec(SYNTH, 64, threads=threads)
    envs.reset(seed=0)
    threading.Timer(0.2, _jvm.bridge().jvm.process.kill).start()
    with pytest.raises(clustergym.JavaError, match="has stopped"):
        while True:
            envs.step(np.zeros(64, int))


def test_a_dead_jvm_is_an_error_and_a_new_environment_gets_a_new_one():
    env = gym.make(SYNTH)
    first, _ = env.reset(seed=0)
    _jvm.bridge().jvm.process.kill()
    for _ in range(2):
        with pytest.raises(clustergym.JavaError, match="has stopped"):
            env.step(0)
    env.close()
    assert np.array_equal(gym.make(SYNTH).reset(seed=0)[0]["queue"], first["queue"])


def test_ctrl_c_leaves_the_jvm_usable(python):
    process = python(
        f"""
        import signal  # A background job starts with the signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        env = gym.make("{SYNTH}")
        env.reset()
        try:
            print("ready")
            while True:
                env.reset()
        except KeyboardInterrupt:
            env.reset(seed=0)
            print(env.step(0)[4]["illegal_actions"])
        """,
        start_new_session=True,
    )
    assert process.stdout.readline() == "ready\n"
    os.killpg(process.pid, signal.SIGINT)
    assert process.stdout.readline() == "0\n"


def test_steps_go_on_in_order_after_ctrl_c(python):
    process = python(
        f"""
        import signal, numpy as np
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        env = gym.make("{SYNTH}", cluster={{"machines": 1000}}).unwrapped
        env.reset(seed=0)
        for _ in range(20):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.002)
                while True:
                    env.step(env.action_masks().argmax())
            except KeyboardInterrupt:
                seen = env.observation()["machines"]
            assert np.array_equal(seen, env.restore(env.snapshot())["machines"])
            env.reset(seed=0)
        print("done")
        """
    )
    assert process.communicate(timeout=120)[0] == "done\n"


def falls_asleep(pid):
    """Whether a moment comes after which the process uses no more CPU time."""
    deadline, used = time.monotonic() + 60, None
    while time.monotonic() < deadline:
        before, used = used, Path(f"/proc/{pid}/stat").read_text().split()[13:15]
        if used == before:
            return True
        time.sleep(0.5)
    return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_java_rests_after_steps_and_after_ctrl_c_in_an_evaluation(python):
    process = python(
        f"""
        import signal, time
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        env, envs = gym.make("{SYNTH}"), gym.make_vec("{SYNTH}", 2, threads=2)
        env.reset(), envs.reset(), env.step(0), envs.step([0, 0])
        try:
            signal.alarm(2)
            clustergym.evaluate("lookahead", "BorgSynth-v0", episodes=100_000)
        except KeyboardInterrupt:
            print(clustergym._jvm.bridge().jvm.process.pid)
        time.sleep(120)
        """,
        stderr=subprocess.STDOUT,
    )
    lines = (line for line in process.stdout if not line.startswith("Building"))
    assert falls_asleep(int(next(lines)))


def test_steps_take_no_py4j_call_and_need_no_ordered_memory(monkeypatch):
    def rewards():
        env.reset(seed=0)
        return [env.step(0)[1] for _ in range(20)]

    env = gym.make(SYNTH, cluster={"machines": 4})
    expected = rewards()
    monkeypatch.setattr(_jvm.Jvm, "call", None)
    monkeypatch.setattr(_line, "_WRITES_STAY_IN_ORDER", False)
    assert rewards() == expected
    monkeypatch.undo()


def test_watching_pauses_once_it_has_lost_more_than_it_saved(monkeypatch):
    clock = types.SimpleNamespace(perf_counter=lambda: 100.0)
    monkeypatch.setattr(_line, "time", clock)
    line = _line.Line(lambda folder: _jvm.bridge().call("openLine", folder))
    sent = []
    monkeypatch.setattr(line, "_knock", sent.append)
    line._quick_answers = 1000
    line._account(lost_seconds=0.004)
    line.send(7, watch=True)
    line._account(lost_seconds=0.02)
    line.send(7, watch=True)
    clock.perf_counter = lambda: 110.0
    line.send(7, watch=True)
    assert sent == [7, -7, 7]  # A negative command asks Java not to watch.
    line.close()


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_worker_processes_agree_with_the_native_vector(context):
    native = gym.make_vec(SYNTH, 2)
    workers = gym.make_vec(SYNTH, 2, "async", vector_kwargs={"context": context})
    for envs in native, workers:
        envs.reset(seed=4)
    steps = [envs.step(np.array([1, 2]))[0]["machines"] for envs in (native, workers)]
    workers.close()
    assert np.array_equal(*steps)
    assert native.step(np.array([1, 2]))[0]["machines"].shape == steps[0].shape


def test_an_environment_made_before_a_fork_serves_both_processes(python):
    process = python(
        f"""
        import os
        env = gym.make("{SYNTH}")
        env.reset(seed=0)
        if os.fork() == 0:
            env.reset(seed=0)
            print(env.step(3)[0]["machines"].sum())
            env.close()
        else:
            os.wait()
            print(env.step(3)[0]["machines"].sum())
        """
    )
    child, parent = process.communicate(timeout=120)[0].split()
    assert child == parent


def test_threads_do_not_mix_their_calls():
    def first_fit(seen):
        return seen["action_mask"].argmax()

    def score(_):
        return clustergym.evaluate(first_fit, "BorgSynth-v0", episodes=1)["score"]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(score, range(8))) == {score(0)}


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "does not run"), ("echo 'openjdk version \"1.8.0_4\"' >&2; exit 1", "Java 8, too old")],
)
def test_a_missing_or_old_java_gets_the_fix(tmp_path, monkeypatch, script, message):
    if script:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/java").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin/java").chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(clustergym.JavaError, match=f"{message}.*Install a JDK"):
        _jvm.Jvm()
    command = subprocess.run([sys.executable, "-m", "clustergym"], capture_output=True, text=True)
    assert command.returncode == 1
    assert message in command.stderr
    assert "Traceback" not in command.stderr


@pytest.mark.parametrize("launcher", ["script", "module"])
def test_training_ignores_the_variables_of_another_pytorch(launcher, root, tmp_path):
    start = [root / "clustergym"] if launcher == "script" else [sys.executable, "-m", "clustergym"]
    brief = "train.iterations=1", "train.validation_episodes=1", "cluster.machines=4"
    command = [
        *start,
        "train",
        root / "training/src/test/resources/plain-recipe.json",
        "--out",
        tmp_path,
    ]
    other = {"PYTORCH_VERSION": "1.2.3", "PYTORCH_FLAVOR": "cu124", "DJL_DEFAULT_ENGINE": "Other"}
    subprocess.run([*command, *(f"--set={s}" for s in brief)], env=os.environ | other, check=True)
    assert (tmp_path / "policy.json").exists()


@pytest.mark.parametrize(
    "jdk", sorted({str(c.resolve().parents[1]) for c in Path("/usr/lib/jvm").glob("*/bin/javac")})
)
def test_no_installed_jdk_warns(jdk, root):
    version = re.search(r'JAVA_VERSION="(\d+)', Path(jdk, "release").read_text())
    if int(version[1]) < 17:
        pytest.skip("too old for ClusterGym")
    step = "import clustergym, gymnasium; gymnasium.make('clustergym/Custom-v0').reset()"
    for command in [root / "clustergym", "describe", "Custom-v0"], [sys.executable, "-c", step]:
        environment = os.environ | {"JAVA_HOME": jdk}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
        assert "WARNING" not in done.stderr
