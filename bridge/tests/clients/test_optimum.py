import json
import random

import gymnasium as gym
import pytest

import clustergym

TINY = {
    "Batch-v0": {"episode.jobs": 4, "cluster.processors": 4, "workload.load": 100},
    "RlScheduler-v0": {"episode.jobs": 4, "cluster.processors": 4, "workload.load": 100},
    "Custom-v0": {"episode.jobs": 4, "workload.trace": "crowded"},
}
SLICE = {"cluster.machines": 2, "episode.horizon_s": 900}


@pytest.fixture(scope="module", autouse=True)
def crowded(tmp_path_factory, cli):
    folder, rng = tmp_path_factory.mktemp("crowded"), random.Random(0)
    tasks = [
        f"t{i},{i},{rng.randrange(1, 30)},{rng.randrange(2, 5)},{rng.randrange(1, 8)}Gi"
        for i in range(200)
    ]
    (folder / "machines.csv").write_text("id,cpu,memory\na,4,8Gi\nb,3,12Gi\n")
    (folder / "tasks.csv").write_text("\n".join(["id,submit,duration,cpu,memory", *tasks]))
    cli("import", "csv", folder, "--name", "crowded")


def scores(result):
    return [episode["score"] for episode in result["episodes"]]


def least_cost(env, observation):
    """Of every sequence of actions from here."""
    now, costs = env.snapshot(), []
    for action in observation["action_mask"].nonzero()[0]:
        after, reward, terminated, _, _ = env.step(action)
        costs.append((0 if terminated else least_cost(env, after)) - reward)
        env.restore(now)
    return min(costs)


@pytest.mark.parametrize(
    ("scenario", "more"),
    [*((scenario, {}) for scenario in TINY), ("Custom-v0", {"episode.horizon_s": 12})],
)
def test_it_is_the_best_that_any_actions_reach(scenario, more):
    settings = TINY[scenario] | more
    solved = scores(clustergym.optimum(scenario, split="train", episodes=4, **settings))
    with gym.make(f"clustergym/{scenario}", **settings, **{"actions.defer": True}) as wrapped:
        env = wrapped.unwrapped
        searched = [least_cost(env, env.reset(seed=seed)[0]) for seed in (0, None, None, None)]
    assert solved == pytest.approx(searched, abs=1e-4)
    assert len(set(solved)) > 1


@pytest.mark.parametrize("start", [{}, {"episode.start": "warm", "cluster.overcommit.cpu": 0.9}])
def test_it_lies_between_the_bound_and_a_heuristic(start):
    asked = {"episodes": 4} | SLICE | start
    solved = scores(clustergym.optimum("BorgSynth-v1", **asked))
    bound, rule = (
        scores(clustergym.evaluate(name, "BorgSynth-v1", **asked)) for name in ("bound", "cosine")
    )
    assert all(a - 1e-5 <= b <= c + 1e-5 for a, b, c in zip(bound, solved, rule, strict=True))
    assert sum(solved) > sum(bound)


def test_a_leaderboard_takes_it_as_a_reference_line(tmp_path):
    file, asked = tmp_path / "optimum.json", {"episodes": 3} | SLICE
    clustergym.optimum("BorgSynth-v1", out=file, **asked)
    rows = clustergym.leaderboard("BorgSynth-v1", merge=[file], **asked).set_index("policy")
    assert rows["kind"]["optimum"] == "reference"
    assert 0 <= rows["gap_closed_percent"]["optimum"] < rows["gap_closed_percent"]["bound"] == 100
    assert eval(json.loads(file.read_text())["command"])["score"] == pytest.approx(
        rows["mean"]["optimum"]
    )


@pytest.mark.parametrize(
    ("scenario", "settings", "message"),
    [
        ("SparkDag-v0", {}, "lacks some of this scenario's rules"),
        ("GpuSynth-v0", {}, "lacks some"),
        ("BorgSynth-v1", SLICE | {"faults.per_machine_hour": 1}, "lacks some"),
        ("BorgSynth-v1", SLICE | {"power.wake_s": 1}, "lacks some"),
        ("BorgSynth-v1", SLICE | {"episode.max_steps": 5}, "no optimum under episode.max_steps"),
        ("BorgSynth-v1", {}, "takes up to 20,000"),
        ("Batch-v0", {"seconds": 0.01}, "not proven within"),
        ("Batch-v0", {"seconds": "1"}, "seconds must be"),
    ],
)
def test_what_it_cannot_solve_is_refused(scenario, settings, message):
    with pytest.raises(clustergym.InputError, match=message):
        clustergym.optimum(scenario, **settings)
