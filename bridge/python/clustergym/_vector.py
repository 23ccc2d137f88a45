from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from clustergym import _render
from clustergym._batch import Observation
from clustergym._env import ClusterEnv
from clustergym._errors import InputError
from clustergym._handle import Handle
from clustergym._request import MAX_SEED, flatten, known_options, whole_number

# The entries of `info` that every step has.
_NUMBERS = ("illegal_actions", "now_s", "hidden_rows")


class ClusterVectorEnv(VectorEnv[Observation, Any, Any]):
    """Many environments, stepped in one call. Make it with `gym.make_vec("clustergym/<id>", n)`.

    It takes the arguments of `ClusterEnv` but `render_policy`, and `threads`, which changes no
    result. The default is a thread for every 32 environments, up to the number of cores.
    `max_episode_steps` is the setting `episode.max_steps`. `autoreset_mode` is any of Gymnasium's
    three, and by default `NEXT_STEP`. With `copy=False` an observation's arrays are read-only
    views of shared memory, which the next step, `send` or reset overwrites.
    """

    metadata = ClusterEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        scenario: str,
        num_envs: int = 1,
        split: str = "train",
        render_mode: str | None = None,
        threads: int | None = None,
        details: bool = False,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        copy: bool = True,
        **settings: Any,
    ) -> None:
        self.copy = copy
        self.autoreset_mode = _mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        if max_episode_steps not in (None, -1):  # Gymnasium's two ways to ask for no limit.
            settings = _capped(flatten(settings), max_episode_steps)
        self.render_mode = _render.checked(render_mode)
        self._handle = Handle(scenario, split, settings, num_envs, threads, details)
        batch = self._handle.batch
        self.num_envs = batch.size
        self.single_observation_space = batch.observation_space()
        self.single_action_space = batch.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.columns = batch.columns()
        self._everywhere = np.ones(self.num_envs, bool)
        self._numbers = [name for name in _NUMBERS if name in batch.arrays]

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """Environment i gets `seed + i`, or entry i of a list. Equal seeds play equal episodes.

        `options["episode"]` is a position in each seed's list of episodes, or one for each
        environment. `options["reset_mask"]` resets only some.
        """
        seeds: Sequence[int | None] = [None] * self.num_envs
        if isinstance(seed, Sequence | np.ndarray):
            seeds = seed
        elif seed is not None:
            first = whole_number("seed", seed, 0, MAX_SEED)
            seeds = range(first, first + self.num_envs)
            super().reset(seed=first)
        asked = known_options(options, "episode", "reset_mask")
        chosen = np.array(asked.get("reset_mask", self._everywhere), np.bool_)
        episodes: Any = asked.get("episode")
        if np.ndim(episodes) == 0:
            episodes = [episodes] * self.num_envs
        if {len(seeds), len(episodes)} != {self.num_envs} or chosen.shape != (self.num_envs,):
            raise InputError(
                f"a list of seeds or episodes, and reset_mask, must have {self.num_envs} entries"
            )
        batch = self._handle.own_batch()
        batch.reset(seeds, episodes, chosen)
        infos: dict[str, Any] = {}
        for index in np.flatnonzero(chosen).tolist():
            infos = self._add_info(infos, batch.info(index), index)
        return batch.observations(self.copy), infos

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """Takes an action for each environment.

        With `NEXT_STEP`, one that has ended ignores its action and resets. With `SAME_STEP` it
        resets in its last step, and `info` has its `final_obs` and `final_info`. With `DISABLED`
        you reset it, through `reset_mask`.
        """
        if self.autoreset_mode is AutoresetMode.DISABLED:
            self._require_none_ended()
        self._handle.batch.step(actions)
        return self._outcome()

    def send(self, actions: Any) -> None:
        """Starts a step and returns at once, so that Python can work while Java does."""
        if self.autoreset_mode is AutoresetMode.DISABLED:
            self._require_none_ended()
        self._handle.batch.send(actions)

    def recv(self) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        """Waits for the step that `send` started, and returns what `step` would have."""
        self._handle.batch.receive()
        return self._outcome()

    def _outcome(self) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        batch = self._handle.batch
        arrays = batch.arrays
        rewards = arrays["reward"].copy()
        terminated, truncated = arrays["terminated"].copy(), arrays["truncated"].copy()
        infos: dict[str, Any] = {}
        resets = bool(batch.ended) and self.autoreset_mode is AutoresetMode.SAME_STEP
        for index in range(batch.size) if batch.details else ():
            if not (resets and index in batch.ended):
                infos = self._add_info(infos, batch.tasks(index), index)
        for index, outcome in batch.ended.items():
            if resets:
                last = batch.info(index) | outcome
                outcome = {"final_obs": batch.observation(index), "final_info": last}
            infos = self._add_info(infos, outcome, index)
        if resets:
            batch.reset([None] * batch.size, [None] * batch.size, terminated | truncated)
        for name in self._numbers:
            infos[name], infos[f"_{name}"] = arrays[name].copy(), self._everywhere.copy()
        return batch.observations(self.copy), rewards, terminated, truncated, infos

    def _require_none_ended(self) -> None:
        batch = self._handle.batch
        batch.require_started()
        if (ended := batch.arrays["terminated"] | batch.arrays["truncated"]).any():
            raise ResetNeeded(
                f"the episodes of the environments {np.flatnonzero(ended).tolist()} are over. "
                'Call reset(options={"reset_mask": terminated | truncated})'
            )

    def device_action(self, machine: SupportsIndex, device: SupportsIndex) -> int:
        """The action that also names a GPU. It needs the setting `actions.devices`."""
        return self._handle.batch.device_action(machine, device)

    def action_masks(self) -> NDArray[np.bool_]:
        """A row per environment, true for each legal action."""
        self._handle.batch.require_started()
        return self._handle.batch.arrays["action_mask"].astype(bool)

    def render(self) -> Any:
        """A frame for each environment, or None if there is no `render_mode`."""
        if self.render_mode is None:
            return None
        batch = self._handle.batch
        return tuple(_render.frame(batch, index, self.render_mode) for index in range(batch.size))

    def close_extras(self, **kwargs: Any) -> None:
        # Gymnasium also closes one whose arguments were refused.
        if hasattr(self, "_handle"):
            self._handle.batch.close()


def _mode(given: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        raise InputError(
            "autoreset_mode must be a gymnasium.vector.AutoresetMode, or one of "
            f"{', '.join(mode.value for mode in AutoresetMode)}, not {given!r}"
        ) from None


def _capped(settings: dict[str, str], max_episode_steps: Any) -> dict[str, str]:
    """The lower cap holds, as it does when `gym.make` is given both."""
    cap = whole_number("max_episode_steps", max_episode_steps, 1, 2**63 - 1)
    own = settings.get("episode.max_steps", "0")
    if own.isdecimal() and not 0 < int(own) < cap:
        settings["episode.max_steps"] = str(cap)
    return settings
