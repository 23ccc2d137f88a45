"""Gymnasium's conventions for vector environments, and what closing one gives back."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.error import AlreadyPendingCallError, NoAsyncCallError, ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

import clustergym
from clustergym import _jvm

NAME, SHORT = "clustergym/Batch-v0", {"episode": {"jobs": 12}, "cluster": {"processors": 8}}


def pair(mode, **more):
    own = gym.make_vec(NAME, 3, autoreset_mode=mode, **SHORT, **more)
    plain = gym.make_vec(NAME, 3, "sync", {"autoreset_mode": mode}, **SHORT, **more)
    return own, plain


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_each_autoreset_mode_equals_gymnasiums_own(mode):
    own, plain = pair(mode)
    assert own.autoreset_mode is own.metadata["autoreset_mode"] is mode
    assert data_equivalence(own.reset(seed=3), plain.reset(seed=3), exact=True)
    ends = 0
    while ends < 7:
        actions = own.action_masks().argmax(axis=1)
        step = own.step(actions)
        assert data_equivalence(step, plain.step(actions), exact=True)
        ended = step[2] | step[3]
        ends += ended.sum()
        assert ("final_obs" in step[4]) == (ended.any() and mode is AutoresetMode.SAME_STEP)
        if ended.any() and mode is AutoresetMode.DISABLED:
            with pytest.raises(ResetNeeded, match="reset_mask"):
                own.step(actions)
            firsts = (envs.reset(options={"reset_mask": ended}) for envs in (own, plain))
            assert data_equivalence(*firsts, exact=True)


def test_a_custom_reward_sees_the_last_step_under_same_step_autoreset():
    def last_score(after, action, standard, info):
        return info.get("score", 0) + after["cluster"][-1]

    envs = gym.make_vec(NAME, 1, autoreset_mode="SameStep", **SHORT)
    envs = clustergym.CustomReward(envs, last_score)
    envs.reset(seed=0)
    infos = {}
    while "final_obs" not in infos:
        _, rewards, _, _, infos = envs.step([0])
    last = infos["final_info"]["score"][0] + infos["final_obs"][0]["cluster"][-1]
    assert rewards[0] == pytest.approx(last)


def test_an_unknown_mode_or_keyword_is_refused():
    with pytest.raises(clustergym.InputError, match="NextStep, SameStep, Disabled"):
        gym.make_vec(NAME, 2, autoreset_mode="later")
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'"):
        gym.make(NAME, frameskip=1)


def test_close_gives_the_shared_memory_back():
    def mapped():
        processes = "self", _jvm.bridge().jvm.process.pid
        return [Path(f"/proc/{each}/maps").read_text().count("/memory ") for each in processes]

    gym.make(NAME).reset()  # Opens the line that all environments share.
    envs = gym.make_vec(NAME, 8)
    envs.reset()
    advise = clustergym.expert("saf", envs)
    assert np.size(advise()) == 8
    before = mapped()
    envs.close()
    assert np.less(mapped(), before).all()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_groups_that_are_sent_in_turn_without_copies_equal_plain_steps(mode):
    def make(**more):
        return gym.make_vec(NAME, 3, autoreset_mode=mode, features=True, **SHORT, **more)

    groups = [(make(copy=False), make()) for _ in range(2)]
    for seed, (own, plain) in enumerate(groups):
        assert data_equivalence(own.reset(seed=seed), plain.reset(seed=seed), exact=True)
    for _ in range(30):
        for own, _ in groups:
            own.send(own.action_masks().argmax(axis=1))
        for own, plain in groups:
            expected = plain.step(plain.action_masks().argmax(axis=1))
            assert data_equivalence(own.recv(), expected, exact=True)


@pytest.mark.parametrize("scenario", ["BorgSynth-v1", "Batch-v0", "GpuSynth-v0"])
def test_the_features_of_many_equal_those_of_each_alone(scenario, small):
    """Many share the work of a thread, until an expert needs each one's own observation."""
    name = f"clustergym/{scenario}"
    arguments = {"features": True, "episode.max_steps": 25, **small(scenario)}
    own = gym.make_vec(name, 3, threads=2, **arguments)
    plain = gym.make_vec(name, 3, "sync", **arguments)
    assert data_equivalence(own.reset(seed=1)[0], plain.reset(seed=1)[0], exact=True)
    random = np.random.default_rng(0)
    for step in range(90):
        if step == 60:
            clustergym.expert("random", own)
        mask = own.action_masks()
        actions = (random.random(mask.shape) + mask).argmax(axis=1)
        assert data_equivalence(own.step(actions)[0], plain.step(actions)[0], exact=True)


def test_a_view_follows_the_steps_refuses_writes_and_outlasts_close():
    envs = gym.make_vec(NAME, 2, copy=False, **SHORT)
    view = envs.reset(seed=0)[0]["cluster"]
    first = view.copy()
    for _ in range(5):
        envs.step([0, 0])
    assert not np.array_equal(view, first)
    with pytest.raises(ValueError, match="read-only"):
        view[:] = 0
    last = view.copy()
    envs.close()
    assert np.array_equal(view, last)


def test_send_and_recv_must_alternate():
    envs = gym.make_vec(NAME, 2, **SHORT)
    envs.reset(seed=0)
    with pytest.raises(NoAsyncCallError, match="Call send"):
        envs.recv()
    envs.send([0, 10**6])
    for call in lambda: envs.send([0, 0]), envs.reset, envs.action_masks:
        with pytest.raises(AlreadyPendingCallError, match="Call recv"):
            call()
    with pytest.raises(clustergym.InputError, match="outside the action space"):
        envs.recv()
    envs.step([0, 0])
    envs.send([0, 0])
    envs.close()
    gym.make(NAME).reset()
