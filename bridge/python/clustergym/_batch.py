"""Environments in the JVM, and the memory that Python shares with them."""

import contextlib
import json
import os
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.error import (
    AlreadyPendingCallError,
    ClosedEnvironmentError,
    NoAsyncCallError,
    ResetNeeded,
)
from numpy.typing import NDArray

from clustergym import _jvm
from clustergym._errors import InputError, JavaError
from clustergym._jvm import Remote
from clustergym._line import Line, mapped, shared_file
from clustergym._request import MAX_EPISODE, MAX_SEED, policy_name, whole_number, whole_numbers

Observation = dict[str, NDArray[Any]]

_KEEP, _SAME_SEED, _NEW_SEED = range(3)
_NEXT_EPISODE = -1
_NOTHING: Any = np.empty(0)


class Task(NamedTuple):
    """A task that started or ended in a step."""

    id: int
    """Its number within the episode."""
    job: int
    """The same for the tasks of one job."""
    wait_s: float
    """All that it has waited so far."""
    size: float
    """The sum of its shares of the cluster's resources."""
    restarted: bool
    """Whether it was evicted before this run."""
    user: int
    """The same for the jobs of one user; 0 where the scenario does not tell users apart."""


class Batch:
    """Each array has a row per environment, and the next call overwrites it."""

    def __init__(self, remote: Remote, started: bool = False, details: bool = False) -> None:
        self.remote = remote
        self.details = details
        self._finalizer = weakref.finalize(self, _close, remote)
        self._finalizer.atexit = False
        layout = json.loads(remote.call("describe"))
        self.size: int = layout["envs"]
        self.spec: dict[str, Any] = layout["spec"]
        self.actions: int = self.spec["actions"]
        self.machines: int = layout["machines"]
        self.has_machines: bool = layout["has_machines"]
        with shared_file(layout["bytes"]) as file:
            remote.call("attach", str(file))
            memory = mapped(file)
        self.arrays: dict[str, NDArray[Any]] = {
            name: np.ndarray((self.size, *at["shape"]), at["dtype"], memory, at["offset"])
            for name, at in layout["arrays"].items()
        }
        self._shown = [
            part for part in self.spec["parts"] if part["name"] not in self.spec["hidden"]
        ]
        names = [*(part["name"] for part in self._shown), "action_mask"]
        self._parts = [(name, self.arrays[name]) for name in names]
        self._first_rows = [(name, rows[0]) for name, rows in self._parts]
        # Java writes only what has changed, so a caller's own writes would last.
        for _, rows in self._parts:
            rows.flags.writeable = False
        # A memoryview reads or writes one number in a fraction of an array's time.
        views: dict[str, Any] = {name: rows.data for name, rows in self.arrays.items()}
        self._action, self.reward = views["action"], views["reward"]
        self._illegal, self._now = views["illegal_actions"], views["now_s"]
        self.terminated, self.truncated = views["terminated"], views["truncated"]
        self._hidden = views.get("hidden_rows")
        self._actions = self.arrays["action"]
        self._step: int = layout["step"]
        self._reset: int = layout["reset"]
        # Watching for a step's end would take a core from the threads that make it.
        self._watch: bool = layout["spare_core"]
        self.ended: dict[int, dict[str, Any]] = {}
        self._tasks: dict[str, list[list[list[Any]]]] = {}
        self._busy: list[Line] = []
        self._sent = False
        self._seeded = np.full(self.size, started)
        self.started = started

    def action_space(self) -> spaces.Space[Any]:
        return spaces.Discrete(self.actions)

    def observation_space(self) -> spaces.Space[Any]:
        boxes: dict[str, spaces.Space[Any]] = {}
        for part in self._shown:
            low, high = (
                np.full(part["shape"], [column[end] for column in part["columns"]], np.float32)
                for end in ("low", "high")
            )
            boxes[part["name"]] = spaces.Box(low, high)
        boxes["action_mask"] = spaces.Box(0, 1, (self.actions,), np.int8)
        return spaces.Dict(boxes)

    def columns(self) -> dict[str, list[str]]:
        return {part["name"]: [c["name"] for c in part["columns"]] for part in self.spec["parts"]}

    def device_action(self, machine: SupportsIndex, device: SupportsIndex) -> int:
        if not self.spec["devices"]:
            raise InputError("this scenario has no devices. Its action is the machine alone")
        first = self.spec["machines"] + self.spec["defers"]
        if first == self.actions:
            raise InputError('no action names a device here. Pass actions={"devices": True}')
        machine = whole_number("the machine", machine, 0, self.machines - 1)
        device = whole_number("the device", device, 0, self.spec["devices"] - 1)
        return int(first + machine * self.spec["devices"] + device)

    def require_started(self) -> None:
        if not self.started or self._busy or self.remote.jvm.inherited:
            self._require_open()
            if not self.started or self.remote.jvm.inherited:
                raise ResetNeeded("call reset first, as you must after a copy or a fork too")

    def _require_open(self) -> None:
        if not self._finalizer.alive:
            raise ClosedEnvironmentError("the environment is closed. Make a new one")
        if self._sent and not self.remote.jvm.inherited:
            raise AlreadyPendingCallError("a step has been sent. Call recv first", "send")
        # A step that Ctrl-C cut off goes on in Java, and may still be writing to the arrays.
        while self._busy and not self.remote.jvm.inherited:
            self._busy[-1].await_end()
            self._busy.pop()

    def reset(
        self,
        seeds: Sequence[SupportsIndex | None],
        episodes: Sequence[SupportsIndex | None],
        chosen: NDArray[np.bool_] | None = None,
    ) -> None:
        """A seed of None keeps the seed, or draws one. An episode of None is the first, or next."""
        self._require_open()
        self.arrays["reset"][:] = _KEEP
        for index in range(self.size) if chosen is None else np.flatnonzero(chosen).tolist():
            seed, episode = seeds[index], episodes[index]
            if seed is None and not self._seeded[index]:
                seed = int.from_bytes(os.urandom(8), "little")
            self.arrays["reset"][index] = _SAME_SEED if seed is None else _NEW_SEED
            if seed is not None:
                self.arrays["seed"][index] = whole_number("seed", seed, 0, MAX_SEED)
            if episode is None:
                self.arrays["episode"][index] = _NEXT_EPISODE if seed is None else 0
            else:
                self.arrays["episode"][index] = whole_number("episode", episode, 0, MAX_EPISODE)
        self.started = False
        self.run(self._reset)
        self._tasks = {}
        self._seeded |= self.arrays["reset"] != _KEEP
        self.started = bool(self._seeded.all())

    def step_one(self, action: SupportsIndex) -> None:
        self.require_started()
        if self.terminated[0] or self.truncated[0]:
            raise ResetNeeded("the episode is over. Call reset")
        self._action[0] = whole_number("the action", action, 0, self.actions - 1)
        self._keep(self.run(self._step))

    def step(self, actions: Any) -> None:
        self.require_started()
        self._actions[:] = whole_numbers(actions, self.size)
        self._keep(self.run(self._step))

    def send(self, actions: Any) -> None:
        """Starts a step. Nothing may read the arrays until `receive`."""
        self.require_started()
        self._actions[:] = whole_numbers(actions, self.size)
        self.remote.jvm.send(self._step, self._watch, self._busy)
        self._sent = True

    def receive(self) -> None:
        if not self._sent or self.remote.jvm.inherited:
            self.require_started()
            raise NoAsyncCallError("no step has been sent. Call send first", "send")
        self._sent = False
        self._keep(self.remote.jvm.receive(self._busy))

    def run(self, command: int) -> str:
        jvm = self.remote.jvm
        jvm.send(command, self._watch, self._busy)
        return jvm.receive(self._busy)

    def _keep(self, answer: str) -> None:
        """Keeps in `ended` the outcome of each episode that a step has ended."""
        self.ended, self._tasks = {}, {}
        if answer:
            news = json.loads(answer)
            self.ended = {int(index): end for index, end in news["outcomes"].items()}
            self._tasks = news["tasks"]

    def info(self, index: int = 0) -> dict[str, Any]:
        info = {"illegal_actions": self._illegal[index], "now_s": self._now[index]}
        if self._hidden is not None:
            info["hidden_rows"] = self._hidden[index]
        return info | self.tasks(index) if self.details else info

    def tasks(self, index: int = 0) -> dict[str, tuple[Task, ...]]:
        """The entries of `info` for the tasks of the last step."""
        started, ended = self._tasks.get(str(index), ((), ()))
        return {"started": tuple(map(Task._make, started)), "ended": tuple(map(Task._make, ended))}

    def observations(self, copy: bool = True) -> Observation:
        return {name: rows.copy() for name, rows in self._parts} if copy else dict(self._parts)

    def observation(self, index: int = 0) -> Observation:
        if index == 0:
            return {name: row.copy() for name, row in self._first_rows}
        return {name: rows[index].copy() for name, rows in self._parts}

    def view(self, envs: int | slice | NDArray[np.intp] = 0) -> Observation:
        """Observations, with each table cut to its fixed shape or to the most rows held."""
        if "rows_in_view" not in self.arrays:
            return {name: np.array(rows[envs]) for name, rows in self._parts}
        names = [part["name"] for part in self.spec["parts"]]
        most = self.arrays["rows_in_view"][envs].reshape(-1, len(names)).max(axis=0)
        counts = dict(zip(names, most.tolist(), strict=True))
        rows, room = counts[self.spec["choices"]], self.spec["machines"]
        axis = 0 if isinstance(envs, int) else 1
        return {
            name: np.concatenate([part[envs, :rows], part[envs, room:]], axis)
            if name in ("features", "action_mask")
            else np.array(part[envs, : counts[name]] if part.ndim == 3 else part[envs])
            for name, part in self._parts
        }

    def from_view(self, actions: Any, count: int) -> Any:
        """Translates from a view's `count` actions, of which those that are no row come last."""
        rows = count - (self.actions - self.spec["machines"])
        return actions + (actions >= rows) * (self.actions - count)

    def done(self, index: int = 0) -> bool:
        return bool(self.terminated[index] or self.truncated[index])

    def result(self, index: int = 0) -> dict[str, Any]:
        """The outcome of an episode that has ended, with the keys of the result file."""
        return dict(json.loads(self.remote.call("result", index)))

    def scores(self, policy: str | os.PathLike[str]) -> NDArray[np.float64]:
        """For the first environment; NaN for an action that is illegal, or that it never takes."""
        self.require_started()
        named = policy_name(policy, json.loads(_jvm.bridge().call("policies")))
        return np.array(json.loads(self.remote.call("scores", named)), float)

    def devices(self, index: int) -> list[list[int]]:
        """By machine, what each GPU has free in thousandths; -1 for one that it lacks."""
        return list(json.loads(self.remote.call("devices", index)))

    def restore(self, snapshot: Remote) -> None:
        self._require_open()
        self.remote.call("restore", snapshot)
        self._seeded[:] = self.started = True

    def close(self) -> None:
        self.started = self._sent = False
        self._finalizer()
        while self._busy:
            self._busy.pop().close()
        # The shared memory goes with the last view of it.
        self.arrays, self._parts, self._first_rows = {}, [], []
        self._action = self._actions = self._illegal = self._now = self._hidden = _NOTHING
        self.reward = self.terminated = self.truncated = _NOTHING


def _close(remote: Remote) -> None:
    with contextlib.suppress(JavaError):  # A JVM that has gone has nothing left to close.
        remote.call("close")
