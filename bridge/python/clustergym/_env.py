import os
from collections.abc import Callable
from typing import Any, SupportsIndex

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from clustergym import _render
from clustergym._batch import Observation
from clustergym._handle import Handle
from clustergym._request import known_options
from clustergym._snapshot import Snapshot


class ClusterEnv(gym.Env[Observation, SupportsIndex]):
    """One environment. Make it with `gym.make("clustergym/<id>")`.

    `features=True` adds the part `features`: our own agent's inputs, a row for each action.
    `details=True` adds to `info` the tasks that `started` and `ended` in each step.
    `render_policy` is a policy's name or folder, or a function from an observation to a score for
    each action, whose scores `render` shows.

    Other keyword arguments change the scenario's settings, as `cluster={"machines": 32}` or
    `**{"cluster.machines": 32}`. `columns` names the last axis of each observation part.
    """

    metadata = {"render_modes": _render.MODES, "render_fps": 30}  # noqa: RUF012

    def __init__(
        self,
        scenario: str,
        split: str = "train",
        render_mode: str | None = None,
        details: bool = False,
        render_policy: str | os.PathLike[str] | Callable[[Observation], Any] | None = None,
        **settings: Any,
    ) -> None:
        self.render_mode = _render.checked(render_mode)
        self.render_policy = render_policy
        self._last_action: SupportsIndex | None = None
        self._handle = Handle(scenario, split, settings, 1, 1, details)
        batch = self._handle.batch
        self.observation_space = batch.observation_space()
        self.action_space = batch.action_space()
        self.columns = batch.columns()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """A seed names a list of episodes: with it, starts the first; without, the next.

        `options={"episode": n}` starts episode n of the list, from 0. Later resets go on from it.
        """
        episode = known_options(options, "episode").get("episode")
        batch = self._handle.own_batch()
        batch.reset([seed], [episode])
        self._last_action = None
        super().reset(seed=None if seed is None else int(seed))
        return batch.observation(), batch.info()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """After an episode's last step, `info` also holds its result, with `score`."""
        batch = self._handle.batch
        batch.step_one(action)
        self._last_action = action
        info = batch.info()
        if batch.ended:
            info |= batch.ended[0]
        terminated, truncated = batch.terminated[0], batch.truncated[0]
        return batch.observation(), batch.reward[0], terminated, truncated, info

    def observation(self) -> Observation:
        """The present observation again."""
        self._handle.batch.require_started()
        return self._handle.batch.observation()

    def snapshot(self) -> Snapshot:
        """This moment, for `restore`."""
        self._handle.batch.require_started()
        return Snapshot(self._handle.batch.remote.call("snapshot"))

    def restore(self, snapshot: Snapshot) -> Observation:
        """Goes to a moment of any environment with this scenario, these settings and this split."""
        self._handle.own_batch().restore(snapshot._remote)
        self._last_action = None
        return self.observation()

    def device_action(self, machine: SupportsIndex, device: SupportsIndex) -> int:
        """The action that also names a GPU. It needs the setting `actions.devices`."""
        return self._handle.batch.device_action(machine, device)

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each legal action."""
        self._handle.batch.require_started()
        return np.array(self._handle.batch.arrays["action_mask"][0], bool)

    def scores(self, policy: str | os.PathLike[str]) -> NDArray[np.float64]:
        """A heuristic's or a saved policy's score for each action now: NaN where it is illegal."""
        return self._handle.batch.scores(policy)

    def render(self) -> Any:
        """Draws the present decision: with `render_policy`, its scores and the action it takes."""
        batch, policy = self._handle.batch, self.render_policy
        if self.render_mode is None or policy is None:
            return _render.frame(batch, 0, self.render_mode, last_action=self._last_action)
        scores = policy(self.observation()) if callable(policy) else batch.scores(policy)
        return _render.frame(batch, 0, self.render_mode, np.asarray(scores), self._last_action)

    def close(self) -> None:
        """Frees the environment in Java. The JVM stays, for the others of this process."""
        self._handle.batch.close()
