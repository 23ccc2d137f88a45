"""Stable-Baselines3: a native `VecEnv`, and what MaskablePPO needs. Needs the `sb3` extra."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium.vector import AutoresetMode
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from torch import Tensor

from clustergym._batch import Observation
from clustergym._errors import InputError
from clustergym._request import known_options
from clustergym._same_episode import RowScoringPolicy, SameEpisodeBaseline
from clustergym._vector import ClusterVectorEnv
from clustergym.networks import MachineScorer

__all__ = ["ClusterVecEnv", "MachineScoringPolicy", "RowScoringPolicy", "SameEpisodeBaseline"]


class ClusterVecEnv(VecEnv):
    """Takes the arguments of `ClusterVectorEnv`. An episode resets in its last step.

    With `paired`, environments 2i and 2i + 1 play the same episodes, for `SameEpisodeBaseline`.
    """

    def __init__(
        self, scenario: str, num_envs: int = 1, paired: bool = False, **arguments: Any
    ) -> None:
        if paired and num_envs % 2:
            raise InputError(f"pairs need an even number of environments, not {num_envs}")
        self.paired = paired
        self._envs = ClusterVectorEnv(
            scenario, num_envs, autoreset_mode=AutoresetMode.DISABLED, **arguments
        )
        self._actions: Any = None
        envs = self._envs
        self.columns = envs.columns
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Observation:
        """Each environment takes its own entry of `set_options`, such as `{"episode": 3}`."""
        entries = self._options
        self._reset_options()
        episodes = [known_options(each, "episode").get("episode") for each in entries]
        seeds: Any = self._seeds
        if self.paired:
            # Always from a seed, since partners may have come to different episodes of their list.
            firsts = [secrets.randbits(63) if seed is None else seed for seed in seeds[::2]]
            seeds = [seed for seed in firsts for _ in range(2)]
        observations, _ = self._envs.reset(seed=seeds, options={"episode": episodes})
        self._reset_seeds()
        self.reset_infos = [self._envs._handle.batch.info(index) for index in range(self.num_envs)]
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observation, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, _ = self._envs.step(self._actions)
        dones, batch = terminated | truncated, self._envs._handle.batch
        infos = [
            batch.info(index) | {"TimeLimit.truncated": cut}
            for index, cut in enumerate(truncated.tolist())
        ]
        for index, outcome in batch.ended.items():
            infos[index] |= outcome
            infos[index]["terminal_observation"] = batch.observation(index)
        if dones.any():
            observations, _ = self._envs.reset(options={"reset_mask": dones})
            for index in np.flatnonzero(dones).tolist():
                self.reset_infos[index] = batch.info(index)
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Any:
        """A row per environment, true for each legal action."""
        return self._envs.action_masks()

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        """Only `action_masks` and `render` can be called."""
        if method_name not in ("action_masks", "render"):
            raise InputError(f"env_method takes action_masks or render here, not {method_name}")
        rows = getattr(self._envs, method_name)()
        return [None if rows is None else rows[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        if attr_name in ("observation_space", "action_space"):
            attr_name = f"single_{attr_name}"
        return [getattr(self._envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Always raises `InputError`, as settings are fixed once an environment is made."""
        raise InputError("these environments live in Java. Pass settings when you make them")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        return list(self.env_method("render"))

    def close(self) -> None:
        """Frees the environments in Java. The JVM stays, for the others of this process."""
        self._envs.close()


class MachineScoringPolicy(MaskableMultiInputActorCriticPolicy):
    """`MachineScorer` for MaskablePPO, in environments with `features=True`.

    After training, `scorer.act` plays on any cluster size.
    """

    def __init__(self, *args: Any, hidden: int = 32, **kwargs: Any) -> None:
        self._hidden = hidden
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        space: Any = self.observation_space
        optimizer: Any = self.optimizer_class
        self.scorer = MachineScorer(space, self._hidden)
        self.optimizer = optimizer(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return {**super()._get_constructor_parameters(), "hidden": self._hidden}

    def _judge(self, obs: Any, action_masks: Any) -> tuple[Any, Tensor]:
        logits, values = self.scorer(obs)
        if action_masks is not None:
            allowed = torch.as_tensor(action_masks, device=logits.device).reshape(logits.shape)
            logits = logits.masked_fill(allowed == 0, -1e8)
        return self.action_dist.proba_distribution(logits), values[:, None]

    def forward(self, obs: Any, deterministic: bool = False, action_masks: Any = None) -> Any:
        distribution, values = self._judge(obs, action_masks)
        actions = distribution.get_actions(deterministic=deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        distribution, values = self._judge(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> Any:
        return self._judge(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Any:
        return self._judge(obs, None)[1]
