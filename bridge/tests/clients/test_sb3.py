from functools import partial

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import data_equivalence
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecExtractDictObs,
    VecMonitor,
    VecNormalize,
)

import clustergym
from clustergym.networks import MachineScorer
from clustergym.sb3 import (
    ClusterVecEnv,
    MachineScoringPolicy,
    RowScoringPolicy,
    SameEpisodeBaseline,
)

SMALL = {"cluster": {"machines": 4}}
make = partial(gym.make, "clustergym:clustergym/BorgSynth-v0", **SMALL)


@pytest.mark.parametrize("cap", [0, 5])
def test_the_native_vec_env_equals_dummy_vec_env(cap):
    episode = {"max_steps": cap}
    native = ClusterVecEnv("BorgSynth-v0", 3, episode=episode, **SMALL)
    dummy = DummyVecEnv([partial(make, episode=episode)] * 3)
    for envs in native, dummy:
        envs.seed(7)
    assert data_equivalence(native.reset(), dict(dummy.reset()), exact=True)
    ends = 0
    while ends < 7:
        masks = np.stack(native.env_method("action_masks"))
        assert np.array_equal(masks, dummy.env_method("action_masks"))
        step, (observations, *rest) = (envs.step(masks.argmax(axis=1)) for envs in (native, dummy))
        assert data_equivalence(step[:3], (dict(observations), *rest[:2]), exact=True)
        assert data_equivalence(tuple(step[3]), tuple(rest[2]), exact=True)
        ends += step[2].sum()


@pytest.mark.parametrize("kind", ["native", "fork", "spawn"])
def test_maskable_ppo_trains_legally_and_its_saved_model_plays_any_size(kind, tmp_path):
    strict = {"features": True, "actions": {"strict": True, "defer": kind == "native"}}
    if kind == "native":
        envs = ClusterVecEnv("BorgSynth-v0", 2, **SMALL, **strict)
    else:
        envs = SubprocVecEnv([partial(make, **strict)] * 2, start_method=kind)
    model = MaskablePPO(MachineScoringPolicy, envs, n_steps=128, n_epochs=1, seed=0).learn(512)
    envs.close()
    assert model.policy.scorer.direct.weight.abs().sum() > 0  # It starts at zero.
    model.save(tmp_path / "model")
    trained, loaded = (
        clustergym.evaluate(each.policy.scorer.act, "BorgSynth-v0", episodes=1)["episodes"]
        for each in (model, MaskablePPO.load(tmp_path / "model"))
    )
    assert trained == loaded
    assert loaded[0]["illegal_actions"] == 0


@pytest.mark.parametrize("scenario", ["BorgSynth-v0", "GpuSynth-v0", "Staging-v0"])
def test_normalised_observations_give_finite_logits_and_the_same_legal_actions(scenario):
    envs = VecNormalize(VecMonitor(ClusterVecEnv(scenario, 4, features=True, **SMALL)))
    envs.seed(0)
    model = MaskablePPO(MachineScoringPolicy, envs, n_steps=64, n_epochs=1, seed=0).learn(512)
    assert all(weights.isfinite().all() for weights in model.policy.parameters())
    scorer, seen = MachineScorer(envs.observation_space), envs.reset()
    for _ in range(50):
        logits, values = scorer({name: torch.as_tensor(part) for name, part in seen.items()})
        assert logits.isfinite().all() and values.isfinite().all()
        assert np.array_equal(logits > -1e7, envs.env_method("action_masks"))
        seen = envs.step(logits.argmax(dim=1).numpy())[0]


def test_partners_play_the_same_episodes():
    envs = ClusterVecEnv("BorgSynth-v0", 4, paired=True, **SMALL)
    for _ in range(2):
        machines = envs.reset()["machines"]
        assert np.array_equal(machines[::2], machines[1::2])
        assert not np.array_equal(machines[0], machines[2])


def test_the_baseline_gives_partners_opposite_advantages():
    envs = ClusterVecEnv("BorgSynth-v0", 8, paired=True, features=True, **SMALL)
    model = MaskablePPO(
        RowScoringPolicy,
        VecExtractDictObs(envs, "features"),
        n_steps=1024,
        batch_size=8192,
        n_epochs=1,
        policy_kwargs={"inputs": envs.columns["features"]},
        seed=0,
    ).learn(8192, SameEpisodeBaseline(weight_noise=0.3))
    first_episodes = model.rollout_buffer.advantages.reshape(8, 1024)[:, 0]
    assert first_episodes.any()
    assert np.array_equal(first_episodes[::2], -first_episodes[1::2])


def test_the_baseline_refuses_environments_without_partners():
    envs = ClusterVecEnv("BorgSynth-v0", 2, features=True, **SMALL)
    model = MaskablePPO(MachineScoringPolicy, envs)
    with pytest.raises(clustergym.InputError, match="paired=True"):
        model.learn(1, SameEpisodeBaseline())


def test_each_environment_takes_its_own_options():
    native, dummy = ClusterVecEnv("BorgSynth-v0", 3, **SMALL), DummyVecEnv([make] * 3)
    for envs in native, dummy:
        envs.seed(7)
        envs.set_options([{"episode": 5}, {}, {"episode": 2}])
    assert data_equivalence(native.reset(), dict(dummy.reset()), exact=True)
