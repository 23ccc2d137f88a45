import os
import secrets
import subprocess
import sys

import pytest

# Before Ray is imported. With clusters "off", as on Windows and macOS, it stays on loopback.
os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
# A new process expects a cluster that takes a token.
os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))

import ray
from ray.cluster_utils import Cluster

import clustergym
from clustergym import _jvm
from clustergym.rllib import ppo_config


@pytest.fixture(scope="module")
def cluster(home, tmp_path_factory):
    # Without this file in its home, Ray asks the clouds' metadata addresses where it is running,
    # even with usage statistics off.
    own = tmp_path_factory.mktemp("ray")
    (own / "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
    nodes = Cluster()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("HOME", str(own))
            for _ in range(2):
                nodes.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
        ray.init(address=nodes.address, _node_ip_address="127.0.0.1")
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"] * 2
        yield nodes
    finally:
        ray.shutdown()
        nodes.shutdown()


def test_evaluation_spreads_over_both_nodes_and_changes_no_result(cluster, tmp_path):
    class FirstFit:
        def reset(self, seed):
            node = ray.get_runtime_context().get_node_id()
            (tmp_path / f"{node} {_jvm.bridge().jvm.process.pid}").touch()

        def __call__(self, observation):
            return observation["action_mask"].argmax()

    local = clustergym.evaluate("first-fit", "BorgRepack-v0", episodes=9)
    for policy in FirstFit(), "first-fit":
        spread = clustergym.evaluate(policy, "BorgRepack-v0", episodes=9, ray_workers=2)
        assert spread["episodes"] == local["episodes"]
    nodes, jvms = map(set, zip(*(file.name.split() for file in tmp_path.iterdir()), strict=True))
    assert len(nodes) == 2
    assert len(jvms - {str(_jvm.bridge().jvm.process.pid)}) == 2


def test_a_worker_with_another_trace_is_refused(cluster, cli, tmp_path, monkeypatch):
    for table, rows in {
        "machine_events": "0,1,0,p,1,1",
        "task_events": "60000000000,,1,0,1,1,u,1,2,0.1,0.1,0,0",
    }.items():
        (tmp_path / table).mkdir()
        (tmp_path / table / "part-00000-of-00001.csv").write_text(rows)
    monkeypatch.setenv("CLUSTERGYM_HOME", str(tmp_path / "home"))
    cli("import", "google-2011", tmp_path)
    with pytest.raises(clustergym.InputError, match="differs from the driver's"):
        clustergym.evaluate("first-fit", "BorgRepack-v0", episodes=2, ray_workers=1)


def test_rllib_trains_legally_with_a_runner_on_each_node(cluster):
    algorithm = (
        ppo_config("BorgRepack-v0", cluster={"machines": 4}, actions={"strict": True})
        .env_runners(num_env_runners=2, num_envs_per_env_runner=2)
        .training(train_batch_size_per_learner=512, minibatch_size=128, num_epochs=1)
        .build_algo()
    )
    try:
        metrics = algorithm.train()["env_runners"]
        nodes = algorithm.env_runner_group.foreach_env_runner(
            lambda _: ray.get_runtime_context().get_node_id(), local_env_runner=False
        )
        assert len(set(nodes)) == 2
        assert metrics["num_env_steps_sampled_lifetime"] >= 512
        assert metrics["episode_return_mean"] < 0
        assert algorithm.get_module().scorer.direct.weight.abs().sum() > 0  # It starts at zero.
    finally:
        algorithm.stop()


def test_a_checkpoint_is_restored_in_a_new_process(cluster, python, tmp_path, monkeypatch):
    config = ppo_config("BorgSynth-v0", cluster={"machines": 4}).env_runners(num_env_runners=0)
    algorithm = config.training(train_batch_size_per_learner=128, num_epochs=1).build_algo()
    try:
        algorithm.train()
        algorithm.save_to_path(tmp_path / "checkpoint")
    finally:
        algorithm.stop()
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    other = python(
        f"""
        from ray.rllib.algorithms import Algorithm
        algorithm = Algorithm.from_checkpoint({str(tmp_path / "checkpoint")!r})
        print("iteration", algorithm.train()["training_iteration"])
        """
    )
    assert "iteration 2" in other.communicate(timeout=300)[0]


def test_the_example_runs(cluster, root, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    command = [
        sys.executable,
        root / "bridge/examples/rllib_ppo.py",
        "--iterations=1",
        "--episodes=2",
    ]
    assert "RLlib PPO: mean wait" in subprocess.check_output(command, text=True, timeout=300)


def test_formulas_on_ray_come_back_in_order(cluster):
    formulas = ["size", "no_such_column", "-size", "estimate_s", "0"]
    results = [
        clustergym.evaluate_formulas(formulas, "Batch-v0", episodes=2, ray_workers=workers)
        for workers in (None, 2)
    ]
    here, spread = ([each.get("episodes") or each["error"] for each in all_] for all_ in results)
    assert spread == here
