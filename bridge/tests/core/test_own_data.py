import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium as gym
import pytest

import clustergym
from clustergym import _jars
from clustergym.simulation import DuplicateError, UnknownInstanceError
from clustergym.staging import StagingCluster, Transfer

SECOND = MB = 10**6


def test_a_users_log_is_played_whole_and_once(cli):
    result = clustergym.evaluate(lambda seen: seen["action_mask"].argmax(), "Custom-v0")
    assert [episode["tasks"] for episode in result["episodes"]] == [400]
    java = json.loads(cli("evaluate", "Custom-v0", "--policy", "first-fit", "--json"))
    assert result["episodes"] == java["episodes"]


def test_a_scenario_file_picks_the_observations_parts(tmp_path, monkeypatch):
    settings = {"scenario": "Custom-v0", "observation": {"parts": ["cluster"]}}
    (tmp_path / "mine.json").write_text(json.dumps(settings))
    monkeypatch.chdir(tmp_path)
    with gym.make("clustergym/Custom-v0", scenario="mine.json", render_mode="ansi") as env:
        observation, _ = env.reset(seed=0)
        assert observation.keys() == {"task", "machines", "cluster", "action_mask"}
        assert observation in env.observation_space
        assert "cpu" in env.render()


def test_a_reward_in_python_replaces_the_standard_one():
    plain = gym.make("clustergym/Custom-v0")
    own = clustergym.CustomReward(gym.make("clustergym/Custom-v0"), lambda _, a, r: 2 * r + a)
    observation, _ = plain.reset(seed=0)
    own.reset(seed=0)
    for _ in range(100):
        action = int(observation["action_mask"].argmax())
        observation, reward, *_ = plain.step(action)
        assert own.step(action)[1] == 2 * reward + action


def test_a_reward_of_the_waits_is_the_same_in_a_vector():
    def squared_wait(after, action, standard, info):
        return after["task"].sum() - sum(task.wait_s**2 for task in info["started"])

    name, settings = "clustergym/Custom-v0", {"details": True, "episode.max_steps": 60}
    native = clustergym.CustomReward(gym.make_vec(name, 2, **settings), squared_wait)
    wrappers = [lambda env: clustergym.CustomReward(env, squared_wait)]
    sync = gym.make_vec(name, 2, "sync", wrappers=wrappers, **settings)
    seen, _ = native.reset(seed=0)
    sync.reset(seed=0)
    lowest = 0
    for _ in range(150):
        actions = seen["action_mask"].argmax(axis=1)
        seen, rewards, *_ = native.step(actions)
        assert rewards.tolist() == sync.step(actions)[1].tolist()
        lowest = min(lowest, *rewards)
    assert lowest < 0


@pytest.mark.parametrize("value", [float("nan"), float("inf")])
def test_a_reward_that_is_not_finite_is_refused(value):
    name = "clustergym/Custom-v0"
    for env, action in (gym.make(name), 0), (gym.make_vec(name, 2), [0, 0]):
        own = clustergym.CustomReward(env, lambda *_: value)
        own.reset(seed=0)
        with pytest.raises(clustergym.InputError, match="must be finite"):
            own.step(action)


def test_clients_stage_jobs_from_several_threads():
    cluster = StagingCluster(staging={"segment_mb": 100, "failure_rate": 0})
    cluster.add_source("s", 1000 * MB)
    cluster.add_file("f", 1000 * MB, "s")
    cluster.join("a", 64_000, 0, 2000 * MB, 100 * MB)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda i: cluster.submit(f"j{i}", 5 * SECOND, inputs=["f"]), range(40)))
    cluster.advance_to(3 * SECOND)
    assert cluster.status("j7").transfers == [Transfer("f", 1000 * MB, 300 * MB, 0)]
    cluster.cancel("j7")
    cluster.advance_to(60 * SECOND)
    done = [cluster.status(job).done_micros for job in cluster.job_ids()]
    assert sorted(done) == [-1] + [15 * SECOND] * 39
    with pytest.raises(DuplicateError):
        cluster.submit("j7", 1)
    with pytest.raises(UnknownInstanceError):
        cluster.status("none")


def test_no_call_replaces_a_file_of_another_kind(tmp_path):
    log = tmp_path / "tasks.csv"
    log.write_text("id\n")
    env = gym.make("clustergym/Custom-v0").unwrapped
    env.reset(seed=0)
    with pytest.raises(clustergym.InputError, match="not replaced"):
        env.snapshot().save(log)
    with pytest.raises(clustergym.InputError, match="not replaced"):
        clustergym.evaluate("first-fit", "Custom-v0", out=log)
    assert log.read_text() == "id\n"


def test_an_illegal_action_ends_an_evaluation():
    with pytest.raises(clustergym.InputError, match="is illegal"):
        clustergym.evaluate(lambda seen: seen["action_mask"].argmin(), "Custom-v0")


def test_reset_refuses_an_option_that_it_does_not_know():
    for env in gym.make("clustergym/Custom-v0"), gym.make_vec("clustergym/Custom-v0", 2):
        with pytest.raises(clustergym.InputError, match="no option 'split'"):
            env.reset(options={"split": "test"})


def test_a_users_class_is_loaded_once(python, tmp_path):
    (tmp_path / "Mine.java").write_text(
        """
        public class Mine implements org.clustergym.env.Reward {
          static int made;
          public Mine() { made++; }
          public String name() { return "mine"; }
          public double of(org.clustergym.env.Step step, double standard) { return made; }
        }"""
    )
    services = tmp_path / "META-INF/services"
    services.mkdir(parents=True)
    (services / "org.clustergym.env.Reward").write_text("Mine")
    javac = Path(_jars.java()).with_name("javac")
    subprocess.check_call([javac, "-cp", _jars.folder() / "lib/*", tmp_path / "Mine.java"])
    script = """
        envs = gym.make_vec("clustergym/BorgSynth-v1", 8, reward={"custom": "mine"})
        print(envs.step(envs.reset(seed=0)[0]["action_mask"].argmax(1))[1].min())
        """
    process = python(script, env=os.environ | {"CLUSTERGYM_CLASSPATH": str(tmp_path)})
    assert float(process.communicate()[0]) >= 8


def test_the_split_does_not_depend_on_the_policy():
    weights = [1]

    def learnt(observation):
        return (observation["action_mask"] * weights[0]).argmax()

    with pytest.raises(clustergym.InputError, match="learnt may have been trained on this log"):
        clustergym.evaluate(learnt, "Custom-v0")
    own, ours = (clustergym.evaluate(p, "Custom-v0", episodes=100) for p in (learnt, "first-fit"))
    assert own["split"] == ours["split"] == "test"
    assert own["episodes"] == ours["episodes"]
    assert [episode["tasks"] for episode in own["episodes"]] == [80]
