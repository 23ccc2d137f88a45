"""The best schedule of a small episode, from OR-Tools' CP-SAT solver."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from clustergym import _jvm
from clustergym._errors import InputError
from clustergym._evaluate import Episodes
from clustergym._request import flatten

_MOST_PAIRS = 20_000
"""Of a task and a machine. Far fewer are often too many to solve."""

_TOLERANCE = 1e-6
"""In the score's unit."""


def optimum(
    scenario: str | os.PathLike[str],
    *,
    split: str = "test",
    episodes: int = 10,
    seed: int = 0,
    seconds: float = 60,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Returns the best score that any schedule has, as a result like that of `evaluate`.

    The solver knows the whole episode, and may leave any work waiting. It takes small episodes of
    tasks on plain machines, and of batch jobs on pooled processors. It needs the `exact` extra.

    An episode whose optimum is not proven within `seconds` raises `InputError`. `out` is a file for
    a leaderboard's `merge`. Other keyword arguments change the scenario's settings.
    """
    if not (isinstance(seconds, int | float) and seconds > 0):
        raise InputError(f"seconds must be a number above 0, not {seconds!r}")
    target = "" if out is None else os.path.abspath(out)
    if target:
        _jvm.bridge().call("requireResultFile", target)
    name = os.fspath(scenario)
    remote = Episodes(name, split, settings, seed, episodes, "").open()
    count = remote.call("count")
    scores = [
        _solve(json.loads(remote.call("problem", index, _MOST_PAIRS)), seconds, index)
        for index in range(count)
    ]
    unknown = dict.fromkeys(("tasks", "placed", "steps", "illegal_actions"), 0)
    unknown |= dict.fromkeys(("p50_wait_s", "p99_wait_s", "size_weighted_wait_s"), 0)
    played = {
        "clairvoyant": False,
        "microseconds_per_decision": 0,
        "episodes": [{"score": score, "details": {}} | unknown for score in scores],
    }
    command = (
        f"clustergym.optimum({name!r}, split={split!r}, episodes={count}, seed={int(seed)}, "
        f"**{flatten(settings)!r})"
    )
    return dict(
        json.loads(remote.call("result", "", "optimum", command, json.dumps(played), target))
    )


@dataclass(frozen=True)
class _Work:
    """Its times are in ticks, which divide every time of the episode."""

    arrival: int
    run: int
    pays_from: int
    cost_per_tick: float
    amounts: tuple[int, ...]
    machine: int
    """The machine that runs it from the start, or -1."""


def _solve(problem: dict[str, Any], seconds: float, index: int) -> float:
    try:
        from ortools.sat.python import cp_model
    except ImportError as error:
        raise ImportError("the exact solver needs: pip install 'clustergym[exact]'") from error

    work, horizon = _in_ticks(problem)
    if any(each.run == 0 and each.machine < 0 for each in work):
        raise InputError(
            f"episode {index} has work that takes no time, which the exact solver cannot place. "
            "Choose another seed"
        )
    model = cp_model.CpModel()
    model.minimize(_schedule(model, work, problem["machines"], horizon))
    solver = cp_model.CpSolver()
    solver.parameters.max_time_in_seconds = seconds
    solver.parameters.absolute_gap_limit = _TOLERANCE
    # With fewer workers than this, CP-SAT leaves out the searches that prove optimality.
    solver.parameters.num_workers = max(8, os.cpu_count() or 1)
    if solver.solve(model) != cp_model.OPTIMAL:
        raise InputError(
            f"the optimum of episode {index} was not proven within {seconds} s. "
            "Raise seconds, or make the episodes smaller"
        )
    return float(problem["fixed_cost"] / problem["count"] + solver.objective_value)


def _in_ticks(problem: dict[str, Any]) -> tuple[list[_Work], float]:
    """The work, and the horizon. Coarser times make the search much quicker."""
    keys = ("arrival_micros", "micros", "grace_micros")
    times = [each[key] for each in problem["work"] for key in keys]
    horizon = problem["horizon_micros"]
    # No start comes near a horizon that is beyond all the work.
    tick = math.gcd(*times, horizon if horizon <= sum(times) else 0) or 1
    work = [
        _Work(
            each["arrival_micros"] // tick,
            each["micros"] // tick,
            (each["arrival_micros"] + each["grace_micros"]) // tick,
            each["cost_per_second"] * tick / 1e6 / problem["count"],
            tuple(each["amounts"]),
            each["machine"],
        )
        for each in problem["work"]
    ]
    return work, horizon / tick


class _Machine:
    """The runs that a machine may be given."""

    def __init__(self, model: Any, capacity: list[int], running: list[_Work]) -> None:
        self.model, self.capacity = model, capacity
        self.ready = _first_with_room(running, capacity)
        self.runs: list[tuple[_Work, Any, Any]] = []
        for each in running:
            if each.run > self.ready:
                rest = model.new_fixed_size_interval_var(self.ready, each.run - self.ready, "")
                self.runs.append((each, rest, 1))

    def offer(self, work: _Work, start: Any) -> Any:
        """Returns the variable that says whether the work runs here."""
        chosen = self.model.new_bool_var("")
        self.model.add(start >= self.ready).only_enforce_if(chosen)
        run = self.model.new_optional_fixed_size_interval_var(start, work.run, chosen, "")
        self.runs.append((work, run, chosen))
        return chosen

    def limit(self, horizon: float) -> None:
        lasting = [(each, on) for each, _, on in self.runs if each.arrival + each.run >= horizon]
        for resource, amount in enumerate(self.capacity):
            amounts = [each.amounts[resource] for each, _, _ in self.runs]
            self.model.add_cumulative([run for _, run, _ in self.runs], amounts, amount)
            # This follows from that, but as a knapsack it is far quicker to reason about.
            self.model.add(sum(each.amounts[resource] * on for each, on in lasting) <= amount)


def _schedule(model: Any, work: list[_Work], capacities: list[list[int]], horizon: float) -> Any:
    """Gives each piece of work a start and a machine, or none. Returns the cost of their waits."""
    latest = int(min(horizon, max(each.arrival for each in work) + sum(each.run for each in work)))
    machines = [
        _Machine(model, capacity, [each for each in work if each.machine == number])
        for number, capacity in enumerate(capacities)
    ]
    costs: list[Any] = []
    last_start: dict[_Work, Any] = {}
    for each in (each for each in work if each.machine < 0):
        longest = max(0, horizon - each.pays_from)
        fitting = [machine for machine in machines if _fits(each.amounts, machine.capacity)]
        if not fitting:
            costs.append(each.cost_per_tick * longest)
            continue
        start, paid = model.new_int_var(each.arrival, latest, ""), model.new_int_var(0, latest, "")
        model.add(paid >= start - each.pays_from)
        costs.append(each.cost_per_tick * paid)
        # Equal pieces start in their order, so that the search tries only one of their orders.
        model.add(start >= last_start.get(each, 0))
        last_start[each] = start
        options = [machine.offer(each, start) for machine in fitting]
        if latest == horizon:
            options.append(never := model.new_bool_var(""))
            model.add(start == latest).only_enforce_if(never)
            model.add(paid >= int(longest) * never)
        model.add_exactly_one(options)
    for machine in machines:
        machine.limit(horizon)
    return sum(costs)


def _first_with_room(running: list[_Work], capacity: list[int]) -> int:
    """A machine that begins overfull takes nothing until enough has ended."""

    def load(time: int) -> list[int]:
        still = [each.amounts for each in running if each.run > time]
        return [sum(amounts[resource] for amounts in still) for resource in range(len(capacity))]

    return min(time for time in (0, *(each.run for each in running)) if _fits(load(time), capacity))


def _fits(amounts: Sequence[int], capacity: list[int]) -> bool:
    return all(amount <= most for amount, most in zip(amounts, capacity, strict=True))
