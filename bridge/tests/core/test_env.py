import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import ClosedEnvironmentError, ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

import clustergym

SYNTH = "clustergym/BorgSynth-v0"
SMALL = {"cluster": {"machines": 4}}


def first_fit(observation):
    return observation["action_mask"].argmax(axis=-1)


@pytest.mark.parametrize("scenario", clustergym.scenarios())
def test_every_scenario_passes_gymnasiums_checker_without_a_warning(scenario):
    with gym.make(f"clustergym/{scenario}") as env, warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [SYNTH, "clustergym/BorgCell-v0"])
def test_a_scenario_with_a_later_version_is_not_called_out_of_date(name):
    with gym.make(name) as env:
        assert (env.spec.id, env.spec.version) == (name, 0)
        gym.make(env.spec).close()
    gym.make_vec(name, 2).close()


def test_an_id_that_could_mean_two_scenarios_is_refused():
    with pytest.raises(gym.error.NameNotFound, match="Did you mean: `BorgSynth-v"):
        gym.make("clustergym/BorgSynth")


@pytest.mark.parametrize("scenario", clustergym.scenarios())
@pytest.mark.parametrize("cap", [0, 7])
def test_the_native_vector_equals_sync_vector_env(scenario, cap, small):
    name, settings = f"clustergym/{scenario}", {**small(scenario), "episode.max_steps": cap}
    settings |= {"features": True, "details": True} if cap else {}
    native = gym.make_vec(name, 3, threads=2, **settings)
    sync = gym.make_vec(name, 3, "sync", **settings)
    assert isinstance(native, clustergym.ClusterVectorEnv)
    assert native.metadata["autoreset_mode"] == sync.metadata["autoreset_mode"]
    assert native.observation_space == sync.observation_space
    assert data_equivalence(native.reset(seed=5), sync.reset(seed=5), exact=True)
    native.action_space.seed(0)
    ends = 0
    while ends < 7:
        actions = native.action_space.sample()
        step = native.step(actions)
        assert data_equivalence(step, sync.step(actions), exact=True)
        assert step[0] in native.observation_space
        ends += (step[2] | step[3]).sum()
    for seed in None, [1, 2, 3]:
        mask = np.array([True, False, True])
        results = [e.reset(seed=seed, options={"reset_mask": mask}) for e in (native, sync)]
        assert data_equivalence(*results, exact=True)


def test_drawing_episodes_ahead_changes_nothing():
    one, two = (gym.make_vec(SYNTH, 4, threads=n, max_episode_steps=5, **SMALL) for n in (1, 2))
    for seed in 0, None, 7, 7:
        step = one.reset(seed=seed)
        assert data_equivalence(step, two.reset(seed=seed), exact=True)
        for _ in range(200):
            actions = first_fit(step[0])
            step = one.step(actions)
            assert data_equivalence(step, two.step(actions), exact=True)


@pytest.mark.parametrize("scenario", clustergym.scenarios())
def test_features_have_a_named_row_for_each_legal_action(scenario, small):
    env = gym.make(f"clustergym/{scenario}", features=True, **small(scenario)).unwrapped
    seen, _ = env.reset(seed=0)
    for _ in range(10):
        assert seen["features"].shape == (env.action_space.n, len(env.columns["features"]))
        assert np.array_equal(seen["features"].any(axis=1), seen["action_mask"])
        seen, _, done, _, _ = env.step(first_fit(seen))
        if done:
            assert not seen["features"].any()
            seen, _ = env.reset()


def test_any_episode_of_a_seed_can_be_played_and_in_several_environments():
    env, envs = gym.make(SYNTH, **SMALL), gym.make_vec(SYNTH, 3, **SMALL)
    listed = [env.reset(seed=seed)[0]["queue"].tobytes() for seed in (5, None, None, None)]

    def position(seen):
        return [listed.index(queue.tobytes()) for queue in seen[0]["queue"].reshape(-1, *shape)]

    shape = env.observation_space["queue"].shape
    assert position(env.reset(seed=5, options={"episode": 2})) == [2]
    assert position(env.reset()) == [3]
    assert position(env.reset(options={"episode": 1})) == [1]
    assert position(envs.reset(seed=[5, 5, 5], options={"episode": 1})) == [1, 1, 1]
    assert position(envs.reset(options={"episode": np.array([2, 0, 1])})) == [2, 0, 1]
    assert position(envs.reset()) == [3, 1, 2]
    assert position(envs.reset(options={"episode": 0, "reset_mask": [1, 0, 0]})) == [0, 1, 2]
    for wrong in -1, 0.5, [0, 1]:
        for each in env, envs:
            with pytest.raises(clustergym.InputError, match="episode"):
                each.reset(options={"episode": wrong})


def test_details_tell_of_each_tasks_wait():
    env = gym.make("clustergym/Custom-v0", split="all", details=True)
    seen, _ = env.reset(seed=0)
    started, ended, clock, done = [], [], [], False
    while not done:
        seen, _, done, _, info = env.step(first_fit(seen))
        started += info["started"]
        ended += info["ended"]
        clock.append(info["now_s"])
    assert sorted(task.id for task in started) == sorted(task.id for task in ended) == [*range(400)]
    assert np.mean([task.wait_s for task in started]) == pytest.approx(info["score"])
    assert clock == sorted(clock)
    assert clock[-1] >= 5 * 399
    assert "return" not in info["details"]


def test_more_news_than_the_shared_memory_holds_arrives_whole():
    envs = gym.make_vec(SYNTH, 1000, details=True, max_episode_steps=1, **SMALL)
    infos = envs.step(first_fit(envs.reset(seed=0)[0]))[4]
    assert infos["_score"].all()
    assert {len(tasks) for tasks in infos["started"]} == {1}


@pytest.mark.parametrize(("own", "expected"), [(0, 3), (2, 2), (9, 3)])
def test_max_episode_steps_truncates_a_vector(own, expected):
    envs = gym.make_vec(SYNTH, 2, max_episode_steps=3, episode={"max_steps": own})
    envs.reset(seed=0)
    truncated = [envs.step([0, 0])[3].all() for _ in range(2 * expected + 1)]
    assert np.flatnonzero(truncated).tolist() == [expected - 1, 2 * expected]


def test_the_first_step_ends_an_episode_that_has_no_task():
    empty = {"cluster.machines": 1, "episode.horizon_s": 10, "splits.train.to_s": 700}
    name = "clustergym/BorgOnline-v0"  # No task of the made-up trace arrives so early.
    env, envs = gym.make(name, **empty), gym.make_vec(name, 2, **empty)
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step(0)
    assert (reward, terminated, info["steps"]) == (-info["score"], True, 0)
    with pytest.raises(ResetNeeded):
        env.step(0)
    envs.reset(seed=0)
    assert [envs.step([0, 0])[2].all() for _ in range(4)] == [True, False, True, False]


def test_returned_arrays_are_never_overwritten():
    for env in gym.make(SYNTH, **SMALL), gym.make_vec(SYNTH, 2, **SMALL):
        kept = [env.reset(seed=0)]
        copies = copy.deepcopy(kept)
        for _ in range(20):
            kept.append((*env.step(first_fit(kept[-1][0])), env.unwrapped.action_masks()))
            copies.append(copy.deepcopy(kept[-1]))
        env.close()
        assert data_equivalence(tuple(kept), tuple(copies), exact=True)
        assert np.array_equal(kept[-1][0]["action_mask"], kept[-1][-1])


def test_the_return_is_minus_the_score_in_the_last_info():
    env = gym.make(SYNTH, **SMALL)
    observation, _ = env.reset(seed=1)
    total, terminated = 0, False
    while not terminated:
        observation, reward, terminated, _, info = env.step(first_fit(observation))
        total += reward
    assert total == pytest.approx(-info["score"])
    assert total < 0
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_seeds_reach_two_to_the_63_and_beyond():
    env = gym.make(SYNTH, **SMALL)
    seeds = [0, 2**31, 2**32, 2**63 - 1, 2**63, np.uint64(2**64 - 1)]
    assert len({env.reset(seed=seed)[0]["queue"].tobytes() for seed in seeds}) == len(seeds)
    for seed in -1, 2**64, 1.5:
        with pytest.raises(clustergym.InputError, match="seed must be"):
            env.reset(seed=seed)


def test_unseeded_environments_differ():
    queues = gym.make_vec(SYNTH, 3).reset()[0]["queue"]
    assert len({queue.tobytes() for queue in queues}) == 3


@pytest.mark.parametrize("kind", [int, np.int8, np.uint64, np.array])
def test_numpy_integers_are_actions(kind):
    env = gym.make(SYNTH)
    env.reset(seed=0)
    running = env.step(kind(2))[0]["machines"][
        :, env.unwrapped.columns["machines"].index("running")
    ]
    assert np.flatnonzero(running).tolist() == [2]


def test_a_refused_action_changes_nothing():
    env, vector = gym.make(SYNTH, **SMALL), gym.make_vec(SYNTH, 2, **SMALL)
    env.reset(seed=0)
    vector.reset(seed=0)
    for action in -1, 4, 2**32, 0.5, None:
        with pytest.raises(clustergym.InputError):
            env.step(action)
        with pytest.raises(clustergym.InputError):
            vector.step([0, action])
    assert np.array_equal(env.step(0)[0]["machines"], vector.step([0, 0])[0]["machines"][0])


def test_keyword_arguments_change_settings():
    env = gym.make(SYNTH, actions={"defer": True}, **{"cluster.machines": np.int64(5)})
    assert env.action_space.n == 6
    assert env.observation_space["machines"].shape == (5, len(env.unwrapped.columns["machines"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"machines": 3}, "cluster.machines"),
        ({"split": "tset"}, "Choose from: test"),
        ({"workload": {"trace": "absent"}}, "clustergym import"),
        ({"workload": {"trace": "a\nb\\"}}, "cannot name a trace store"),
    ],
)
def test_javas_errors_are_plain_exceptions(arguments, message):
    with pytest.raises(ValueError, match=message) as caught:
        gym.make("clustergym/BorgRepack-v0", **arguments)
    assert "java" not in str(pickle.loads(pickle.dumps(caught.value)))


def test_closing_twice_is_fine_and_use_afterwards_is_an_error():
    for env in gym.make(SYNTH), gym.make_vec(SYNTH, 2):
        env.close()
        env.close()
        with pytest.raises(ClosedEnvironmentError):
            env.reset()


def test_a_copy_is_independent_and_starts_at_a_reset():
    env = gym.make(SYNTH, **SMALL).unwrapped
    first = env.reset(seed=3)
    twin = pickle.loads(pickle.dumps(env))
    env.close()
    with pytest.raises(ResetNeeded):
        twin.step(0)
    assert data_equivalence(twin.reset(seed=3), first, exact=True)


def test_text_shows_a_bar_per_machine_and_the_queue():
    env = gym.make(SYNTH, render_mode="ansi", **SMALL)
    observation, _ = env.reset(seed=0)
    lines = env.render().splitlines()
    assert sum("[" + "." * 20 + "]" in line for line in lines) == 4
    assert any(f"{observation['task'][0]:.4f}" in line for line in lines[-10:])


@pytest.mark.parametrize("scenario", [SYNTH, "clustergym/Batch-v0", "clustergym/SparkDag-v0"])
def test_a_policys_scores_are_drawn_and_lead_to_its_choice(scenario):
    env = gym.make(scenario, render_mode="ansi", render_policy="pretrained")
    env.reset(seed=0)
    scores = env.unwrapped.scores("pretrained")
    assert np.nanargmax(scores) == clustergym.expert("pretrained", env)()
    assert f"{np.nanmax(scores):.3g}" in env.render()


@pytest.mark.parametrize("machines", [1, 64, 1000])
def test_the_picture_fills_as_tasks_are_placed(machines):
    env = gym.make(SYNTH, render_mode="rgb_array", cluster={"machines": machines})
    observation, _ = env.reset(seed=0)

    def allocated_pixels():
        return (env.render()[56:, :780] == (0, 114, 178)).all(axis=-1).sum()

    assert allocated_pixels() == 0
    for _ in range(3):
        observation = env.step(first_fit(observation))[0]
    assert allocated_pixels() > 0


def test_a_longer_queue_part_shows_more_tasks_and_changes_nothing_else():
    short, long = (
        gym.make("clustergym/BorgSynth-v0", features=True, observation={"queue": rows})
        for rows in (8, 20)
    )
    (few, _), (many, _) = short.reset(seed=0), long.reset(seed=0)
    beyond, done = False, False
    while not done:
        assert many["queue"].shape[0] == 21
        assert np.array_equal(few["queue"], many["queue"][[*range(8), 20]])
        assert np.array_equal(few["features"], many["features"])
        beyond |= many["queue"][8:20].any()
        action = few["action_mask"].argmax()
        (few, _, done, *_), (many, *_) = short.step(action), long.step(action)
    assert beyond
