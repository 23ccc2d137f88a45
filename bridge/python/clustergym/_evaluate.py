"""Scores any policy on the command line's episodes."""

import contextlib
import inspect
import itertools
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from clustergym import _jvm
from clustergym._batch import Batch, Observation
from clustergym._errors import InputError
from clustergym._expert import policies
from clustergym._request import MAX_SEED, flatten, policy_name, request, whole_number, whole_numbers

Policy = Callable[[Observation], Any] | str | os.PathLike[str]

MAX_EPISODES = 1_000_000


@dataclass(frozen=True)
class Episodes:
    """A list of episodes, in a form that another process can open."""

    scenario: str
    split: str
    settings: dict[str, Any]
    seed: int
    count: int | None
    trained: str
    """The policy's name, if it may have learnt from the scenario's log."""
    file: str | None = None

    def call(self, function: str, split: str, count: int, num_envs: int | None) -> str:
        """The Python that plays a function on these episodes."""
        source = f"split={split!r}" if self.file is None else f"episodes_from={self.file!r}"
        settings = f", **{flatten(self.settings)!r}" if self.settings else ""
        settings += "" if num_envs is None else f", num_envs={num_envs}"
        return (
            f"clustergym.evaluate({function}, {self.scenario!r}, {source}, "
            f"episodes={count}, seed={int(self.seed)}{settings})"
        )

    def open(self) -> Any:
        asked = request(self.scenario, self.split, self.settings)
        seed = str(whole_number("seed", self.seed, 0, MAX_SEED))
        count = 0 if self.count is None else whole_number("episodes", self.count, 1, MAX_EPISODES)
        if self.file is None:
            return _jvm.bridge().call("drawnEpisodes", asked, seed, count, self.trained)
        return _jvm.bridge().call("listedEpisodes", asked, seed, self.file)


def evaluate(
    policy: Policy,
    scenario: str | os.PathLike[str],
    *,
    split: str | None = None,
    episodes: int | None = None,
    seed: int = 0,
    episodes_from: str | os.PathLike[str] | None = None,
    name: str | None = None,
    out: str | os.PathLike[str] | None = None,
    num_envs: int | None = None,
    ray_workers: int | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Returns what `clustergym evaluate --json` prints, and writes it to `out` if given.

    `policy` is a function from an observation to an action, a Java policy's name, a formula, or
    a run's folder. If it has a `reset` method, that gets a seed before each episode. Where the rows
    are waiting work, a function sees them all, so its tables may be longer than Gymnasium's.

    With `num_envs`, up to that many episodes are played at once. The function then takes
    observations with a first axis over those still in play, and returns an action for each.
    Its `reset` is called only at the start.

    The default is 100 test episodes, or all of `episodes_from`. Without `episodes`, your own log is
    played whole, once, and a policy that may have learnt from it needs a `split`. `ray_workers`
    spreads the episodes over that many Ray tasks. Other keyword arguments change the scenario's
    settings. An illegal action raises `InputError`.
    """
    if callable(policy):
        label = getattr(policy, "__name__", type(policy).__name__)
        if getattr(getattr(policy, "__self__", policy), "needs_features", False):
            settings = {"features": True} | settings
    else:
        label, policy = os.fspath(policy), policy_name(policy, policies())
    if num_envs is not None:
        num_envs = whole_number("num_envs", num_envs, 1, MAX_EPISODES)
        if not callable(policy):
            raise InputError("num_envs is for a Python function. Leave it out for a Java policy")
    file = None if episodes_from is None else os.path.abspath(episodes_from)
    target = "" if out is None else os.path.abspath(out)
    if target:
        _jvm.bridge().call("requireResultFile", target)
    trained = label if _may_be_trained(policy) else ""
    listed = Episodes(os.fspath(scenario), split or "", settings, seed, episodes, trained, file)
    remote = listed.open()
    count = min(int(episodes or MAX_EPISODES), remote.call("count"))
    if ray_workers is None:
        played = play(remote, policy, range(count), os.cpu_count() or 1, num_envs)
    else:
        workers = min(count, whole_number("ray_workers", ray_workers, 1, MAX_EPISODES))
        played = _play_on_ray(listed, remote.call("fingerprint"), policy, count, workers, num_envs)
    if callable(policy):
        in_java, command = "", listed.call(label, remote.call("split"), count, num_envs)
    else:
        in_java, command = policy, remote.call("command", policy, count)
    text = remote.call("result", in_java, name or label, command, json.dumps(played), target)
    return dict(json.loads(text))


def _may_be_trained(policy: Policy) -> bool:
    """False for a built-in name, and for a plain function that has nowhere to keep a model."""
    if not callable(policy):
        return os.path.isabs(policy)
    if not inspect.isfunction(policy):
        return True
    used = inspect.getclosurevars(policy)
    held = [*used.nonlocals.values(), *used.globals.values()]
    defaults = policy.__defaults__ or policy.__kwdefaults__
    return bool(defaults) or not all(map(inspect.ismodule, held))


def play(
    remote: _jvm.Remote, policy: Policy, indices: range, threads: int, num_envs: int | None
) -> Any:
    if not callable(policy):
        try:
            played = remote.call("play", str(policy), indices.start, indices.stop, threads)
        except InputError:
            raise
        except BaseException:  # After Ctrl-C, Java would play on.
            remote.call("cancel")
            raise
        return json.loads(played)
    timed, results = _Timed(policy), []
    # Episodes that the user has listed may each have another shape.
    together = num_envs is not None and remote.call("split") != "listed"
    for group in [indices] if together else (range(index, index + 1) for index in indices):
        opened = remote.call("open", group.start, min(num_envs or 1, len(group)), threads)
        with contextlib.closing(Batch(opened, started=True)) as batch:
            if hasattr(policy, "reset"):
                policy.reset(int(batch.remote.call("policySeed")))
            results += _play_many(batch, timed, group) if num_envs else [_play_one(batch, timed)]
    micros = 1e6 * timed.seconds / max(1, sum(result["steps"] for result in results))
    return {"clairvoyant": False, "microseconds_per_decision": micros, "episodes": results}


@dataclass
class _Timed:
    policy: Callable[[Observation], Any]
    seconds: float = 0.0

    def act(self, observation: Observation) -> Any:
        began = time.perf_counter()
        action = self.policy(observation)
        self.seconds += time.perf_counter() - began
        return action


def _play_one(batch: Batch, policy: _Timed) -> Any:
    while not batch.done():
        observation = batch.view()
        count = len(observation["action_mask"])
        action = whole_number("the action", policy.act(observation), 0, count - 1)
        batch.step_one(batch.from_view(action, count))
    # An episode with no decision in it has had no step to bring its outcome.
    return batch.ended[0] if batch.ended else batch.result()


def _play_many(batch: Batch, policy: _Timed, indices: range) -> list[Any]:
    """Each environment takes the next episode when its own ends, and rests once there is none."""
    results: dict[int, Any] = {}
    waiting, no_seeds = iter(indices), [None] * batch.size
    episodes, actions = np.zeros(batch.size, int), np.zeros(batch.size, int)
    playing, free = np.arange(batch.size), list(range(batch.size))
    while True:
        if free:
            episodes[free] = [next(waiting, -1) for _ in free]
            playing = np.flatnonzero(episodes >= 0)
            if not playing.size:
                return [results[index] for index in indices]
            batch.reset(
                no_seeds, episodes.tolist(), np.isin(range(batch.size), free) & (episodes >= 0)
            )
        observations = batch.view(slice(None) if playing.size == batch.size else playing)
        count = observations["action_mask"].shape[1]
        chosen = whole_numbers(policy.act(observations), playing.size).astype(int)
        actions[playing] = batch.from_view(chosen, count)
        batch.step(actions)
        free = list(batch.ended)
        results |= {int(episodes[env]): result for env, result in batch.ended.items()}


def _play_on_ray(
    listed: Episodes,
    fingerprint: str,
    policy: Policy,
    count: int,
    workers: int,
    num_envs: int | None,
) -> Any:
    edges = [count * worker // workers for worker in range(workers + 1)]
    shares = [range(start, stop) for start, stop in itertools.pairwise(edges)]
    played = gather(_play_share, [(listed, fingerprint, policy, each, num_envs) for each in shares])
    return played[0] | {"episodes": [each for share in played for each in share["episodes"]]}


def gather(function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
    """Makes each call a Ray task, and waits for all."""
    import ray

    task = ray.remote(function).options(scheduling_strategy="SPREAD")
    running = [task.remote(*arguments) for arguments in calls]
    try:
        return list(ray.get(running))
    except BaseException:
        for each in running:
            ray.cancel(each)
        raise


def open_share(listed: Episodes, fingerprint: str) -> Any:
    remote = listed.open()
    if remote.call("fingerprint") != fingerprint:
        raise InputError(
            "a Ray worker's trace differs from the driver's. Import the same files on each node"
        )
    return remote


def _play_share(
    listed: Episodes, fingerprint: str, policy: Policy, indices: range, num_envs: int | None
) -> Any:
    return play(open_share(listed, fingerprint), policy, indices, 1, num_envs)
