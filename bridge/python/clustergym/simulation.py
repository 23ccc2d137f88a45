"""A trace that your own scheduler can drive, apart from the gym.

Times are microseconds of the trace, and amounts millionths of its unit. A number that does not
apply, or that the trace does not give, is `UNKNOWN`.
"""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from clustergym import _jvm
from clustergym._errors import (
    DuplicateError,
    InputError,
    UnknownInstanceError,
    UnknownMachineError,
    WrongStateError,
)
from clustergym._request import home, whole_number

__all__ = [
    "UNKNOWN",
    "Amounts",
    "DuplicateError",
    "Event",
    "Instance",
    "InstanceId",
    "Machine",
    "Simulation",
    "Totals",
    "UnknownInstanceError",
    "UnknownMachineError",
    "WrongStateError",
    "read_events",
    "write_events",
]

UNKNOWN = -1

_MAX_INT, _MAX_LONG = 2**31 - 1, 2**63 - 1


class InstanceId(NamedTuple):
    """A task or alloc instance: its job or alloc set, and its index there."""

    collection: int
    instance_index: int


class Amounts(NamedTuple):
    """Millionths of the trace's unit, which is its largest machine."""

    cpu: int
    memory: int


@dataclass(frozen=True)
class Instance:
    """An instance at one moment. One that is `HELD` cannot be scheduled yet.

    `is_alloc` marks a reservation in which tasks run. The request of a task with an `alloc_set` is
    part of that one's. `missing_info` is the trace's reason for making up its latest event.
    """

    id: InstanceId
    state: Literal["HELD", "PENDING", "RUNNING"]
    machine: int
    queued_at_micros: int
    request: Amounts
    disk: int
    priority: int
    band: str
    scheduling_class: int
    user: str
    different_machines: bool
    missing_info: int
    is_alloc: bool
    alloc_set: int


@dataclass(frozen=True)
class Machine:
    """A machine at one moment. `used` is from the usage samples, and 0 without any."""

    id: int
    up: bool
    capacity: Amounts
    requested: Amounts
    used: Amounts
    instances: list[InstanceId]
    attributes: dict[str, str]


@dataclass(frozen=True)
class Totals:
    """The whole cell at one moment. `machines` are those up, and `pending` includes `held`."""

    machines: int
    running: int
    pending: int
    held: int
    requested: Amounts


@dataclass(frozen=True)
class Event:
    """What happened. `amounts` is an instance's request, or a machine's capacity."""

    micros: int
    type: str
    collection: int
    index: int
    machine: int
    amounts: Amounts


class Simulation:
    """A trace store over [start, end), in the recorded state after every event up to the start."""

    def __init__(
        self,
        trace: str,
        start_micros: int,
        end_micros: int = _MAX_LONG,
        placer: Literal["recorded", "caller"] = "recorded",
    ) -> None:
        if placer not in ("recorded", "caller"):
            raise InputError(f"unknown placer '{placer}'. Choose from: recorded, caller")
        times = _long("start_micros", start_micros), _long("end_micros", end_micros)
        self._remote = _jvm.bridge().call("simulation", home(), trace, *times, placer.upper())

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> "Simulation":
        """Goes on exactly from what `save` wrote, in this process or another."""
        return cls._around(_jvm.bridge().call("loadSimulation", home(), os.path.abspath(folder)))

    @classmethod
    def _around(cls, remote: _jvm.Remote) -> "Simulation":
        simulation = cls.__new__(cls)
        simulation._remote = remote
        return simulation

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the state as CSV, to a new or empty folder."""
        self._remote.call("save", os.path.abspath(folder))

    def copy(self) -> "Simulation":
        """An independent simulation at this moment: a snapshot in memory."""
        return self._around(self._remote.call("copy"))

    @property
    def now_micros(self) -> int:
        """The clock. Every event up to and including this time has been applied."""
        return int(self._remote.call("now"))

    def advance_to(self, micros: int) -> None:
        """Applies every event up to and including this time."""
        self._remote.call("advanceTo", _long("the time", micros))

    def advance_to_next_event(self) -> bool:
        """False, and no change, if none is left before the end."""
        return bool(self._remote.call("advanceToNextEvent"))

    def schedule(self, instance: tuple[int, int], machine: int) -> None:
        """Starts a pending instance. Capacity and constraints are yours to respect."""
        self._remote.call("schedule", *_id(instance), _long("the machine", machine))

    def allows(self, instance: tuple[int, int], machine: int) -> bool:
        """Whether the machine meets the instance's constraints and different-machines rule."""
        return bool(self._remote.call("allows", *_id(instance), _long("the machine", machine)))

    def queue(self, limit: int = _MAX_INT) -> list[Instance]:
        """The instances that wait, in order of queueing time."""
        text = self._remote.call("queue", whole_number("limit", limit, 0, _MAX_INT))
        return [Instance(**fields) for fields in _parse(text)]

    def instance(self, instance: tuple[int, int]) -> Instance:
        """Raises `UnknownInstanceError` unless it waits or runs now."""
        return Instance(**_parse(self._remote.call("instance", *_id(instance))))

    def machine(self, machine: int) -> Machine:
        """Its state now, up or down. Raises `UnknownMachineError` if the trace never has it."""
        fields = json.loads(self._remote.call("machine", _long("the machine", machine)))
        attributes = fields.pop("attributes")  # The trace's own names, which may be any.
        return Machine(**_parse(json.dumps(fields)), attributes=attributes)

    def machine_ids(self) -> list[int]:
        """Of every machine in the trace, whether or not it is up now."""
        return list(_parse(self._remote.call("machineIds")))

    def totals(self) -> Totals:
        """The counts and requests of the whole cell now."""
        return Totals(**_parse(self._remote.call("totals")))

    def record_events(self) -> None:
        """Starts to keep events for `take_events`."""
        self._remote.call("recordEvents")

    def take_events(self) -> list[Event]:
        """The events since the last call, your placements among them."""
        return [Event(**fields) for fields in _parse(self._remote.call("takeEvents"))]


def write_events(events: Iterable[Event], file: str | os.PathLike[str]) -> None:
    """Writes CSV, with amounts in the trace's unit and unknown numbers as empty fields."""
    rows = [vars(event) | {"amounts": event.amounts._asdict()} for event in events]
    _jvm.bridge().call("writeEvents", json.dumps(rows), os.path.abspath(file))


def read_events(file: str | os.PathLike[str]) -> list[Event]:
    """Reads a file that `write_events`, or Java's `Event.writeCsv`, wrote."""
    text = _jvm.bridge().call("readEvents", os.path.abspath(file))
    return [Event(**fields) for fields in _parse(text)]


def _long(name: str, value: int) -> int:
    return whole_number(name, value, -_MAX_LONG, _MAX_LONG)


def _id(instance: tuple[int, int]) -> tuple[int, int]:
    collection, index = instance
    return _long("the collection", collection), whole_number("the index", index, 0, _MAX_INT)


def _parse(text: str) -> Any:
    return json.loads(text, object_hook=_pair)


def _pair(fields: dict[str, Any]) -> Any:
    if fields.keys() == {"cpu", "memory"}:
        return Amounts(**fields)
    if fields.keys() == {"collection", "index"}:
        return InstanceId(fields["collection"], fields["index"])
    return fields
