import runpy
import subprocess
import sys
from argparse import Namespace

import gymnasium as gym
import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

import clustergym
from clustergym.learning import Best, curriculum, evolve
from clustergym.networks import RowScorer

SMALL = {"cluster": {"machines": 8}}


def make(count, features=True):
    return gym.make_vec("clustergym/BorgSynth-v0", count, features=features, **SMALL)


def test_evolve_improves_a_module_and_best_keeps_the_better_one(tmp_path):
    envs = make(64)
    torch.set_num_threads(1)
    torch.manual_seed(0)
    module = RowScorer(envs.unwrapped.columns["features"])
    untrained = RowScorer(envs.unwrapped.columns["features"])
    untrained.load_state_dict(module.state_dict())
    best = Best("BorgSynth-v0", envs, tmp_path / "best", steps=20_000, **SMALL)
    before = best.offer(module)
    evolve(module, envs, 600, updates=60)
    after = best.offer(module)
    assert after < before
    assert best.offer(untrained) == before
    assert best.score == after
    saved = clustergym.networks.load(tmp_path / "best", "BorgSynth-v0")
    assert torch.equal(*(parameters_to_vector(each.parameters()) for each in (saved, module)))


def test_a_seed_gives_the_same_weights_to_any_module():
    def trained(seed):
        envs = make(8)
        torch.manual_seed(0)
        module = torch.nn.Linear(len(envs.unwrapped.columns["features"]), 1)
        evolve(module, envs, 600, seed=seed, pairs=4, updates=3)
        return module.weight

    assert torch.equal(trained(1), trained(1))
    assert not torch.equal(trained(1), trained(2))


@pytest.mark.parametrize(("count", "features"), [(3, True), (4, False)])
def test_evolve_names_what_it_needs(count, features):
    with pytest.raises(clustergym.InputError, match=r"even number .* features=True"):
        evolve(torch.nn.Linear(1, 1), make(count, features), 1)


@pytest.mark.parametrize("example", ["own_learner", "maskable_ppo"])
def test_an_example_leaves_a_policy_that_plays(example, root, tmp_path):
    script = root / f"bridge/examples/{example}.py"
    flags = ["GpuSynth-v0", "--minutes=0.1", "--seed=1", f"--out={tmp_path / 'run'}"]
    subprocess.run([sys.executable, script, *flags], check=True)
    (episode,) = clustergym.evaluate(tmp_path / "run", "GpuSynth-v0", episodes=1)["episodes"]
    assert episode["steps"] > 0


@pytest.mark.parametrize(
    ("example", "flags", "expected"),
    [
        ("graph_network", ["--minutes=0.05"], "network: "),
        ("optuna_sweep", ["--trials=2", "--iterations=2"], "Best: "),
    ],
)
def test_the_other_examples_run(example, flags, expected, root, tmp_path):
    command = [sys.executable, root / f"bridge/examples/{example}.py", *flags]
    assert expected in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_the_one_file_ppo_learns_to_beat_random_choices(root, tmp_path):
    script = root / "bridge/examples/batch_ppo.py"
    flags = ["--iterations=6", "--jobs=256", f"--out={tmp_path / 'run'}"]
    subprocess.run([sys.executable, script, *flags], check=True)
    trained, random = (
        clustergym.evaluate(policy, "Batch-v0", split="validation", episodes=20)["score"]
        for policy in (tmp_path / "run", "random")
    )
    assert trained < 0.8 * random


def test_the_one_file_ppo_charges_a_slowdown_to_the_wait_that_caused_it(root):
    ppo = runpy.run_path(str(root / "bridge/examples/batch_ppo.py"))
    # Two environments play one job. The first starts it at once, and so its episode ends. The
    # second starts it a tick later, with a slowdown of 9: a cost of 4 in each of two ticks.
    later = np.array([[0, 0], [0, ppo["TICK_S"]]])
    record = ppo["Record"](later, later, np.array([[1, 0], [0, 9]]), np.array([[1, 1], [0, 1]]))
    halving_hours = ppo["TICK_S"] / 3600 / np.log(2)
    args = Namespace(
        jobs=1, group_size=2, longest_coef=0, horizon_hours=halving_hours, cost_offset=1
    )
    # The second's discounted costs are 6 and then 4, so the baselines are 3 and 2.
    expected = np.array([[3 / 4, -3 / 4], [0, -2 / 3]])
    assert ppo["advantages_of"](record, args).numpy() == pytest.approx(expected)


def test_a_curriculum_is_the_scenarios_own():
    crowded = {"machines": 16, "overcommit": {"cpu": 1.05, "memory": 0.95}}
    rest = {"cluster": {"machines": 32}}
    assert curriculum("clustergym/BorgRepack-v0") == ({"cluster": crowded}, rest)
    assert curriculum("BorgOnline-v0") == ({"cluster": {"machines": 16}}, rest)
    assert curriculum("Batch-v0") == curriculum("Custom-v0") == ({}, {})
