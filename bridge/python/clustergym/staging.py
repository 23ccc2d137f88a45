"""Staging-v0's simulator for clients, apart from the gym. Every method is safe from any thread."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from clustergym import _jvm
from clustergym._expert import policies
from clustergym._request import MAX_SEED, policy_name, request, whole_number

__all__ = ["JobStatus", "StagingCluster", "Transfer"]

_MAX_LONG = 2**63 - 1


@dataclass(frozen=True)
class Transfer:
    """`file` is empty for a job's output. `failures` counts segments that were tried again."""

    file: str
    bytes: int
    moved_bytes: int
    failures: int


@dataclass(frozen=True)
class JobStatus:
    """`node` is empty while the job is queued, and `done_micros` is -1 until its output is back."""

    id: str
    state: Literal["QUEUED", "STAGING_IN", "RUNNING", "STAGING_OUT", "DONE", "CANCELLED"]
    node: str
    transfers: list[Transfer]
    done_micros: int
    lateness_micros: int


class StagingCluster:
    """Starts empty at time 0. A Java policy, or a training run's folder, places the jobs.

    Other keyword arguments change Staging-v0's settings. `cluster.machines` is the most nodes.
    """

    def __init__(self, policy: str = "earliest-completion", seed: int = 0, **settings: Any) -> None:
        self._remote = _jvm.bridge().call(
            "staging",
            request("Staging-v0", "", settings),
            policy_name(policy, policies()),
            str(whole_number("seed", seed, 0, MAX_SEED)),
        )

    def add_source(self, name: str, bytes_per_second: int) -> None:
        """Adds a place that holds files. Raises `DuplicateError` if the name is taken."""
        self._remote.call("addSource", str(name), *_longs(bytes_per_second=bytes_per_second))

    def add_file(self, name: str, size_bytes: int, source: str) -> None:
        """Adds a file that jobs can name as an input, at a source that was added before."""
        self._remote.call("addFile", str(name), *_longs(size_bytes=size_bytes), str(source))

    def join(
        self, node: str, cpu_milli: int, memory_bytes: int, cache_bytes: int, bytes_per_second: int
    ) -> None:
        """Adds a node with an empty cache."""
        size = _longs(
            cpu_milli=cpu_milli,
            memory_bytes=memory_bytes,
            cache_bytes=cache_bytes,
            bytes_per_second=bytes_per_second,
        )
        self._remote.call("join", str(node), *size)

    def leave(self, node: str) -> None:
        """Removes a node. Its jobs queue again and start over."""
        self._remote.call("leave", str(node))

    def submit(
        self,
        job: str,
        duration_micros: int,
        cpu_milli: int = 1000,
        memory_bytes: int = 0,
        inputs: Iterable[str] = (),
        output_bytes: int = 0,
        output_to: str = "",
        due_micros: int | None = None,
    ) -> None:
        """Queues a job now. `inputs` names its files, and `output_to` a source."""
        numbers = {
            "duration_micros": duration_micros,
            "cpu_milli": cpu_milli,
            "memory_bytes": memory_bytes,
            "output_bytes": output_bytes,
            "due_micros": _MAX_LONG if due_micros is None else due_micros,
        }
        files = [inputs] if isinstance(inputs, str) else [str(name) for name in inputs]
        names = {"id": str(job), "inputs": files, "output_to": str(output_to)}
        fields = dict(zip(numbers, _longs(**numbers), strict=True)) | names
        self._remote.call("submit", json.dumps(fields))

    def cancel(self, job: str) -> None:
        """Stops a job in any state. Raises `WrongStateError` if it has ended already."""
        self._remote.call("cancel", str(job))

    def status(self, job: str) -> JobStatus:
        """The job's state now. Raises `UnknownInstanceError` if it was never submitted."""
        fields = json.loads(self._remote.call("status", str(job)))
        transfers = [Transfer(**each) for each in fields.pop("transfers")]
        return JobStatus(**fields, transfers=transfers)

    def job_ids(self) -> list[str]:
        """In order of submission."""
        return list(json.loads(self._remote.call("jobIds")))

    @property
    def now_micros(self) -> int:
        """The clock, which only `advance_to` moves."""
        return int(self._remote.call("now"))

    def advance_to(self, micros: int) -> None:
        """Runs every event up to and including this time."""
        self._remote.call("advanceTo", *_longs(micros=micros))


def _longs(**values: int) -> list[int]:
    return [whole_number(name, value, 0, _MAX_LONG) for name, value in values.items()]
