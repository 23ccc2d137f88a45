"""A reward written in Python, for one environment or many."""

import inspect
import math
from collections.abc import Callable
from typing import Any, SupportsFloat, SupportsIndex

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import iterate

from clustergym._batch import Observation
from clustergym._errors import InputError

Reward = Callable[..., SupportsFloat]


class CustomReward(gym.Wrapper[Observation, SupportsIndex, Observation, SupportsIndex]):
    """Replaces each reward with `reward(next_observation, action, standard_reward)`.

    A function that needs a fourth argument gets the step's `info` there. Around a vector
    environment, the function is called for each environment that took a step, with that one's
    values. The score in the last step's `info` stays the scenario's own.
    """

    def __new__(cls, env: Any = None, *arguments: Any, **named: Any) -> Any:
        if isinstance(env, VectorEnv):
            return _VectorReward(env, *arguments, **named)
        return super().__new__(cls)

    def __init__(self, env: Any, reward: Reward) -> None:
        super().__init__(env)
        self._reward = _Checked(reward)

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Raises `InputError` if the function's reward is not finite."""
        after, standard, terminated, truncated, info = self.env.step(action)
        return after, self._reward(after, action, standard, info), terminated, truncated, info


class _VectorReward(VectorWrapper):
    def __init__(self, env: VectorEnv[Any, Any, Any], reward: Reward) -> None:
        super().__init__(env)
        self._same_step = env.metadata.get("autoreset_mode") == AutoresetMode.SAME_STEP
        self._reward = _Checked(reward)
        self._resets_next = np.zeros(env.num_envs, bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        chosen = np.array((options or {}).get("reset_mask", True), bool)
        first = self.env.reset(seed=seed, options=options)
        self._resets_next &= ~chosen
        return first

    def step(self, actions: Any) -> Any:
        after, standard, terminated, truncated, infos = self.env.step(actions)
        ended = terminated | truncated
        stepped, self._resets_next = ~self._resets_next, ended & (not self._same_step)
        rewards = np.array(standard, np.float64)
        for index, seen in enumerate(iterate(self.observation_space, after)):
            if stepped[index]:
                told = infos
                if self._same_step and ended[index]:
                    seen, told = infos["final_obs"][index], infos["final_info"]
                info = _own(told, index) if self._reward.takes_info else {}
                rewards[index] = self._reward(seen, actions[index], standard[index], info)
        return after, rewards, terminated, truncated, infos


def _own(infos: dict[str, Any], index: int) -> dict[str, Any]:
    """One environment's `info`. Gymnasium marks under "_key" those that have an entry "key"."""
    return {
        key: _own(values, index) if isinstance(values, dict) else values[index]
        for key, values in infos.items()
        if f"_{key}" in infos and infos[f"_{key}"][index]
    }


class _Checked:
    def __init__(self, reward: Reward) -> None:
        self._reward = reward
        try:
            inspect.signature(reward).bind("next_observation", "action", "standard_reward")
            self.takes_info = False
        except TypeError:
            self.takes_info = True

    def __call__(self, after: Any, action: Any, standard: Any, info: dict[str, Any]) -> float:
        extra = [info] if self.takes_info else []
        value = float(self._reward(after, action, float(standard), *extra))
        if not math.isfinite(value):
            raise InputError(
                f"your reward function gave {value} for action {action}. It must be finite"
            )
        return value
