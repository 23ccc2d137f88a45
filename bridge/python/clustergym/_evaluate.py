"""Scores any policy on the command line's episodes."""

import contextlib
import inspect
import itertools
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsIndex

from clustergym import _jvm
from clustergym._batch import Batch, Observation
from clustergym._errors import InputError
from clustergym._expert import policies
from clustergym._request import MAX_SEED, flatten, policy_name, request, whole_number

Policy = Callable[[Observation], SupportsIndex] | str | os.PathLike[str]

_MAX_EPISODES = 1_000_000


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

    def call(self, function: str, split: str, count: int) -> str:
        """The Python that plays a function on these episodes."""
        source = f"split={split!r}" if self.file is None else f"episodes_from={self.file!r}"
        settings = f", **{flatten(self.settings)!r}" if self.settings else ""
        return (
            f"clustergym.evaluate({function}, {self.scenario!r}, {source}, "
            f"episodes={count}, seed={int(self.seed)}{settings})"
        )

    def open(self) -> Any:
        asked = request(self.scenario, self.split, self.settings)
        seed = str(whole_number("seed", self.seed, 0, MAX_SEED))
        count = 0 if self.count is None else whole_number("episodes", self.count, 1, _MAX_EPISODES)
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
    ray_workers: int | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Returns what `clustergym evaluate --json` prints, and writes it to `out` if given.

    `policy` is a function from an observation to an action, a Java policy's name, or a training
    run's folder. If it has a `reset` method, that gets a seed before each episode. Where the rows
    are waiting work, a function sees them all, so its tables may be longer than Gymnasium's.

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
    file = None if episodes_from is None else os.path.abspath(episodes_from)
    target = "" if out is None else os.path.abspath(out)
    if target:
        _jvm.bridge().call("requireResultFile", target)
    trained = label if _may_be_trained(policy) else ""
    listed = Episodes(os.fspath(scenario), split or "", settings, seed, episodes, trained, file)
    remote = listed.open()
    count = min(int(episodes or _MAX_EPISODES), remote.call("count"))
    if ray_workers is None:
        played = _play(remote, policy, range(count), os.cpu_count() or 1)
    else:
        workers = min(count, whole_number("ray_workers", ray_workers, 1, _MAX_EPISODES))
        played = _play_on_ray(listed, remote.call("fingerprint"), policy, count, workers)
    if callable(policy):
        in_java, command = "", listed.call(label, remote.call("split"), count)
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


def _play(remote: _jvm.Remote, policy: Policy, indices: range, threads: int) -> Any:
    if not callable(policy):
        try:
            played = remote.call("play", str(policy), indices.start, indices.stop, threads)
        except BaseException:  # After Ctrl-C, Java would play on.
            remote.call("cancel")
            raise
        return json.loads(played)
    results, seconds = [], 0.0
    for index in indices:
        with contextlib.closing(Batch(remote.call("open", index), started=True)) as batch:
            if hasattr(policy, "reset"):
                policy.reset(int(batch.remote.call("policySeed")))
            while not batch.done():
                observation, began = batch.view(), time.perf_counter()
                actions = len(observation["action_mask"])
                action = policy(observation)
                seconds += time.perf_counter() - began
                batch.step_in_view(action, actions)
            # An episode with no decision in it has had no step to bring its outcome.
            results.append(batch.ended[0] if batch.ended else batch.result())
    micros = 1e6 * seconds / max(1, sum(result["steps"] for result in results))
    return {"clairvoyant": False, "microseconds_per_decision": micros, "episodes": results}


def _play_on_ray(
    listed: Episodes, fingerprint: str, policy: Policy, count: int, workers: int
) -> Any:
    import ray

    task = ray.remote(_play_share).options(scheduling_strategy="SPREAD")
    edges = [count * worker // workers for worker in range(workers + 1)]
    shares = [range(start, stop) for start, stop in itertools.pairwise(edges)]
    running = [task.remote(listed, fingerprint, policy, share) for share in shares]
    try:
        played = ray.get(running)
    except BaseException:
        for each in running:
            ray.cancel(each)
        raise
    return played[0] | {"episodes": [each for share in played for each in share["episodes"]]}


def _play_share(listed: Episodes, fingerprint: str, policy: Policy, indices: range) -> Any:
    remote = listed.open()
    if remote.call("fingerprint") != fingerprint:
        raise InputError(
            "a Ray worker's trace differs from the driver's. Import the same files on each node"
        )
    return _play(remote, policy, indices, 1)
