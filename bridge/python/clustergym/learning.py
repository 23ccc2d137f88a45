"""Trains any PyTorch module that scores rows, by evolution strategies. Needs `torch`."""

import copy
import json
import math
import os
import tempfile
import time
from functools import partial
from typing import Any

import numpy as np
import torch
from gymnasium.vector import VectorEnv
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils import vector_to_parameters

from clustergym import _jvm, networks
from clustergym._errors import InputError
from clustergym._evaluate import evaluate
from clustergym._population import Population

__all__ = ["Best", "curriculum", "evolve", "shortfall"]

# The last learning rate, as a share of the first.
_FINAL_RATE = 0.05
# The most that one pair counts, in root mean squares of its batch.
_CLIP = 2.0
_MAX_EPISODES = 400


def shortfall(total: float, scale: float = 20.0) -> float:
    """Falls as an episode's return rises, and like a logarithm beyond `scale` either way.

    So two policies compare by the ratio of their waits, and the few overloaded episodes do not
    decide every update.
    """
    return math.asinh(-total / scale)


def curriculum(scenario: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """A scenario's settings for the first part of training, and for the rest.

    On few machines a step costs less and an episode has fewer, and a network that scores rows then
    plays on any number. A scenario declares these under `curriculum` in its defaults. Both are
    empty if it does not, and for a scenario file.
    """
    name = scenario.removeprefix("clustergym/")
    if name.lower().endswith(".json"):
        return {}, {}
    first, rest = json.loads(_jvm.bridge().call("curriculum", name))
    return first, rest


def evened(differences: list[float]) -> NDArray[np.float32]:
    """Differences in units of their root mean square, so that none counts for too much."""
    scaled = np.array(differences, np.float32)
    scaled /= np.sqrt(np.square(scaled).mean()) + 1e-12
    return scaled.clip(-_CLIP, _CLIP)


def evolve(
    module: nn.Module,
    envs: VectorEnv[Any, Any, Any],
    seconds: float,
    *,
    seed: int = 0,
    pairs: int = 32,
    sigma: float = 0.1,
    learning_rate: float = 0.03,
    weight_decay: float = 0.005,
    updates: int | None = None,
    scale: float = 20.0,
) -> int:
    """Improves `module` in place until the time is up, and returns the number of steps taken.

    The module maps rows of `features` to a score each, and plays the legal row with the highest.
    `envs` needs `features=True` and an even number of environments. Each two of them play the same
    episodes, with the same noise of size `sigma` added to the weights in one and taken away in the
    other. Episodes differ far more than policies do, so only the difference of their `shortfall`
    at this `scale` counts. Adam takes a step after every `pairs` such comparisons, at a rate that
    runs down with the time. With `updates` it runs down over that many steps and then stops, which
    gives the same weights on any machine that is fast enough.
    """
    parts = getattr(envs.single_observation_space, "spaces", {})
    if "features" not in parts or envs.num_envs % 2:
        raise InputError("evolve needs an even number of environments, made with features=True")
    began = time.monotonic()
    population = Population(module, envs.num_envs, sigma, seed)
    adam = torch.optim.Adam([population.mean], learning_rate, weight_decay=weight_decay)
    seeds: Any = np.random.default_rng(seed).integers(2**63, size=envs.num_envs // 2)
    seen, _ = envs.reset(seed=seeds.repeat(2).tolist())
    totals = np.zeros(envs.num_envs)
    compared: list[tuple[Tensor, float]] = []
    steps = made = 0
    while time.monotonic() - began < seconds and made != updates:
        actions = population.act(torch.from_numpy(seen["features"]), seen["action_mask"])
        seen, rewards, terminated, truncated, _ = envs.step(actions)
        totals += rewards
        steps += envs.num_envs
        for env in np.flatnonzero(terminated | truncated).tolist():
            compared += population.finish(env, shortfall(totals[env], scale))
            totals[env] = 0
        if len(compared) >= pairs:
            noise = torch.stack([each for each, _ in compared])
            worse = torch.from_numpy(evened([each for _, each in compared]))
            population.mean.grad = worse @ noise / len(compared)
            progress = made / updates if updates else (time.monotonic() - began) / seconds
            adam.param_groups[0]["lr"] = learning_rate * (1 - (1 - _FINAL_RATE) * progress)
            adam.step()
            compared.clear()
            made += 1
    vector_to_parameters(population.mean.clone(), module.parameters())
    return steps


class Best:
    """Keeps the module that has scored best on `validation`, and saves it in `out` as it goes.

    `env` is the environment that the modules train in. They are scored in the JVM, on the scenario
    with these settings, on as many episodes as have about `steps` steps. `seconds` is how long the
    last `offer` took.
    """

    def __init__(
        self,
        scenario: str,
        env: Any,
        out: str | os.PathLike[str],
        steps: int = 400_000,
        **settings: Any,
    ) -> None:
        self.module: nn.Module | None = None
        self.score = math.nan
        self._env = env
        self._out = out
        self.seconds = 0.0
        self._evaluate = partial(evaluate, scenario=scenario, split="validation", **settings)
        length = self._evaluate(policy="random", episodes=1)["episodes"][0]["steps"]
        self._episodes = min(max(1, steps // max(1, length)), _MAX_EPISODES)

    def offer(self, module: nn.Module) -> float:
        """Returns the module's score, and keeps a copy of it if that is the best yet."""
        began = time.monotonic()
        with tempfile.TemporaryDirectory() as folder:
            networks.save(module, self._env, folder)
            result = self._evaluate(policy=folder, episodes=self._episodes)
        gain = (result["score"] - self.score) * (1 if result["higher_is_better"] else -1)
        if self.module is None or gain > 0:
            networks.save(module, self._env, self._out)
            self.module, self.score = copy.deepcopy(module), result["score"]
        self.seconds = time.monotonic() - began
        return float(result["score"])
