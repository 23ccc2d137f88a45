import json
from functools import partial

import gymnasium as gym
import numpy as np
import pytest

import clustergym


def first_fit(observation):
    return observation["action_mask"].argmax()


def test_a_python_policy_writes_the_command_lines_result_file(cli, tmp_path):
    java, python = tmp_path / "java.json", tmp_path / "python.json"
    flags = f"--policy first-fit --episodes 3 --seed {2**63} --set cluster.machines=8 --out"
    cli("evaluate", "BorgRepack-v0", *flags.split(), java)
    result = clustergym.evaluate(
        first_fit,
        "BorgRepack-v0",
        episodes=3,
        seed=2**63,
        name="first-fit",
        out=python,
        cluster={"machines": 8},
    )
    assert result == json.loads(python.read_text())
    own = {key: result[key] for key in ("command", "microseconds_per_decision")}
    assert result == json.loads(java.read_text()) | own
    assert eval(result["command"])["episodes"] == result["episodes"]
    assert result["score"] > 0


def test_listed_episodes_may_differ_in_size(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.csv").write_text("start_s,machine_ids\n700,1 2\n9000,3 4 5\n")
    python, java = (
        clustergym.evaluate(policy, "BorgRepack-v0", episodes_from="list.csv")["episodes"]
        for policy in (first_fit, "first-fit")
    )
    batched = clustergym.evaluate(
        lambda seen: seen["action_mask"].argmax(axis=1),
        "BorgRepack-v0",
        episodes_from="list.csv",
        num_envs=2,
    )
    assert python == java == batched["episodes"]
    assert len(python) == 2


@pytest.mark.parametrize("policy", ["random", "cosine"])
def test_an_expert_repeats_javas_trajectory(policy):
    settings = {"split": "test", "cluster": {"machines": 8}}
    env = gym.make("clustergym/BorgSynth-v0", **settings)
    advise = clustergym.expert(policy, env)
    infos = []
    for seed in 9, None:
        observation, _ = env.reset(seed=seed)
        done = False
        while not done:
            observation, _, done, _, info = env.step(advise(observation))
        del info["now_s"]
        infos.append(info)
    java = clustergym.evaluate(policy, "BorgSynth-v0", episodes=2, seed=9, **settings)
    assert infos == java["episodes"]


def test_a_trained_agent_advises_a_vector(cli, root, tmp_path, monkeypatch):
    brief = "--set train.iterations=2 --set train.validation_episodes=2 --set cluster.machines=4"
    cli(
        "train",
        root / "training/src/test/resources/plain-recipe.json",
        "--out",
        tmp_path / "run",
        *brief.split(),
    )
    monkeypatch.chdir(tmp_path)
    envs = gym.make_vec("clustergym/BorgSynth-v0", 2, split="test")
    advise = clustergym.expert("run", envs)
    first, _ = envs.reset(seed=0)
    done = np.zeros(2, bool)
    while not done[0]:
        *_, done, _, infos = envs.step(advise())
    assert infos["score"][0] == clustergym.evaluate("run", "BorgSynth-v0", episodes=1)["score"]
    with pytest.raises(clustergym.InputError, match="present state"):
        advise(first)


def test_an_expert_refuses_an_observation_that_differs_in_any_part():
    settings = {"cluster": {"machines": 4}, "features": True}
    name = "clustergym/BorgSynth-v0"
    for env in gym.make(name, **settings), gym.make_vec(name, 2, **settings):
        advise = clustergym.expert("cosine", env)
        seen, _ = env.reset(seed=0)
        assert np.array_equal(advise(seen), advise())
        for part in seen:
            changed = seen[part].copy()
            changed.flat[-1] += 1
            for wrong in seen | {part: changed}, {p: seen[p] for p in seen if p != part}:
                with pytest.raises(clustergym.InputError, match=f"part '{part}'"):
                    advise(wrong)
        with pytest.raises(clustergym.InputError, match="present state"):
            advise(seen["machines"].ravel())


def test_a_python_policy_can_be_scored_on_the_features():
    def first_with_a_row(observation):
        return observation["features"].any(axis=1).argmax()

    arguments = {"episodes": 2, "cluster": {"machines": 4}}
    result = clustergym.evaluate(first_with_a_row, "BorgSynth-v0", features=True, **arguments)
    assert result["score"] == clustergym.evaluate("first-fit", "BorgSynth-v0", **arguments)["score"]
    assert eval(result["command"])["episodes"] == result["episodes"]


def test_a_policy_with_reset_gets_a_seed_per_episode():
    class Counting:
        def __init__(self):
            self.seeds = []

        def reset(self, seed):
            self.seeds.append(seed)

        def __call__(self, observation):
            return first_fit(observation)

    policy = Counting()
    result = clustergym.evaluate(policy, "BorgSynth-v0", episodes=3, cluster={"machines": 4})
    assert len(set(policy.seeds)) == 3
    assert result["policy"] == "Counting"


def test_a_misspelt_policy_lists_the_valid_ones():
    assert "cosine" in clustergym.policies()
    with pytest.raises(clustergym.InputError, match="Nearest: cosine"):
        clustergym.evaluate("cosin", "BorgSynth-v0")


CROWDED = {"episodes": 1, "episode": {"jobs": 400}, "workload": {"load": 100}}


def smallest_area(observation):
    areas = observation["jobs"][:, 1].astype(float) * observation["jobs"][:, 2]
    return np.where(observation["action_mask"], areas, np.inf).argmin()


@pytest.mark.parametrize("limit", [0, 128])
def test_a_function_sees_the_rows_that_our_rule_does(limit):
    settings = CROWDED | {"observation": {"queue": limit}}
    own, ours = (clustergym.evaluate(p, "Batch-v0", **settings) for p in (smallest_area, "saf"))
    assert own["episodes"] == ours["episodes"]
    assert (own["hidden_rows"] > 0) == (limit > 0)


def test_a_function_on_growing_tables_has_features_and_the_last_action():
    sizes = set()

    def last_row_or_defer(observation):
        mask = observation["action_mask"]
        assert np.array_equal(observation["features"].any(axis=1), mask != 0)
        sizes.add(len(mask))
        return len(mask) - 1 if mask.sum() % 5 == 0 else np.flatnonzero(mask[:-1])[-1]

    def play(**shape):
        arguments = {"episodes": 1, "features": True, "observation": shape}
        workload = {"jobs": 40, "durations": "median"}
        return clustergym.evaluate(last_row_or_defer, "SparkDag-v0", workload=workload, **arguments)

    grown = play()
    assert min(sizes) == 385 < max(sizes)
    assert grown["episodes"] == play(queue=40, stages=1000, choices=max(sizes))["episodes"]


def test_a_gymnasium_environment_counts_the_rows_that_it_hides():
    settings = {key: CROWDED[key] for key in ("episode", "workload")}
    env = gym.make("clustergym/Batch-v0", details=True, **settings)
    seen, info = env.reset(seed=0)
    assert seen["jobs"].shape[0] == 128
    hidden, done, users = 0, False, set()
    while not done:
        hidden += info["hidden_rows"]
        job, user = (
            seen["jobs"][0, env.unwrapped.columns["jobs"].index(c)] for c in ("job", "user")
        )
        seen, _, done, _, info = env.step(0)
        assert [(task.job, task.user) for task in info["started"]] in ([], [(job, user)])
        users |= {task.user for task in info["started"]}
    assert info["details"]["hidden_rows"] == hidden > 0
    assert len(users) > 1


def by_features(observation):
    """Takes one observation or many. It depends on every feature, and on where the rows end."""
    scores = np.abs(observation["features"].astype(float)).sum(axis=-1)
    assert not scores[observation["action_mask"] == 0].any()
    return np.where(observation["action_mask"], -scores, -np.inf).argmax(axis=-1)


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("BorgSynth-v1", {"cluster.machines": 4}),
        ("Batch-v0", {"episode.jobs": 300, "workload.load": 10, "actions.defer": True}),
    ],
)
def test_a_batched_function_gives_the_episodes_of_a_plain_one(scenario, settings):
    shapes = set()

    def batched(observations):
        shapes.add(observations["action_mask"].shape)
        return by_features(observations)

    play = partial(clustergym.evaluate, scenario=scenario, episodes=5, features=True, **settings)
    result = play(batched, num_envs=3)
    assert result["episodes"] == play(by_features)["episodes"]
    assert "num_envs=3" in result["command"]
    assert max(shapes)[0] == 3 > min(shapes)[0]
    assert (len({width for _, width in shapes}) > 1) == (scenario == "Batch-v0")


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (lambda seen: 0, "expected 2 whole numbers"),
        (lambda seen: seen["action_mask"].argmin(axis=1), "is illegal"),
        (lambda seen: [-1, 0], "outside the action space"),
        ("best-fit", "for a Python function"),
    ],
)
def test_a_batched_function_is_checked(policy, message):
    with pytest.raises(clustergym.InputError, match=message):
        clustergym.evaluate(policy, "BorgSynth-v1", episodes=2, num_envs=8)
