"""The quick way to Java, for steps and resets. SharedMemoryChannel.java is its other half."""

import contextlib
import mmap
import os
import platform
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_STATE, _KNOCKED, _WATCHING, _TEXT_BYTES = range(4)
_TEXT, _MEMORY_BYTES = 64, 1 << 17
_DONE, _HAS_TEXT, _ASK_FOR_ANSWER, _RUNNING = 0, -1, -2, -3
_TELL_WHEN_DONE = 0
# A core that goes idle is slow to wake.
_WATCH_SECONDS = 0.0005
# Other processors may show one core's writes to another out of order, unless a pipe comes between.
_WRITES_STAY_IN_ORDER = platform.machine() == "x86_64"


@contextlib.contextmanager
def shared_file(size: int) -> Iterator[Path]:
    """A file for both processes to map, in a private folder that is removed afterwards."""
    # Writing past the small /dev/shm of a container would kill both processes.
    in_memory = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 4 * size
    with tempfile.TemporaryDirectory(dir="/dev/shm" if in_memory else None) as folder:
        file = Path(folder, "memory")
        file.touch()
        os.truncate(file, size)
        yield file


def mapped(file: Path) -> mmap.mmap:
    with file.open("r+b") as opened:
        return mmap.mmap(opened.fileno(), 0)


class Line:
    """Carries one command at a time. Raises `BrokenPipeError` once Java has gone."""

    def __init__(self, open_in_java: Callable[[str], Any]) -> None:
        with shared_file(_MEMORY_BYTES) as file, contextlib.ExitStack() as held:
            knocks, replies = file.with_name("knocks"), file.with_name("replies")
            for pipe in knocks, replies:
                os.mkfifo(pipe)
                # Opening one end of a pipe waits for the other, so both are held for the moment.
                held.callback(os.close, os.open(pipe, os.O_RDWR))
            self._knocks = knocks.open("wb", buffering=0)
            self._replies = replies.open("rb", buffering=0)
            self._memory = mapped(file)
            self._remote = open_in_java(str(file.parent))
        self._words = memoryview(self._memory).cast("i")

    def run(self, command: int, watch: bool) -> str:
        """Without `watch` it sleeps while Java works, which leaves Java this core."""
        words = self._words
        if not watch:
            self._knock(-command)
            self._await_reply()
        elif words[_WATCHING] and _WRITES_STAY_IN_ORDER:
            words[_STATE] = command
            if not self._changes_soon(command):
                self._knock(_TELL_WHEN_DONE)
                self._await_reply()
        else:
            words[_STATE] = _RUNNING
            self._knock(command)
            self._changes_soon(_RUNNING)
            self._await_reply()
        outcome = words[_STATE]
        if outcome == _DONE:
            return ""
        if outcome == _HAS_TEXT:
            return self._memory[_TEXT : _TEXT + words[_TEXT_BYTES]].decode()
        return str(self._remote.call("answer"))

    def _changes_soon(self, state: int) -> bool:
        words, deadline = self._words, time.perf_counter() + _WATCH_SECONDS
        while words[_STATE] == state:
            if time.perf_counter() > deadline:
                return False
            os.sched_yield()
        return True

    def _knock(self, message: int) -> None:
        self._words[_KNOCKED] = 1
        self._knocks.write(message.to_bytes(4, "big", signed=True))

    def _await_reply(self) -> None:
        if not self._replies.read(1):
            raise BrokenPipeError

    def close(self) -> None:
        self._knocks.close()
        self._replies.close()

    def await_end(self) -> None:
        """After `close`, waits until Java has finished the last command."""
        self._remote.call("awaitEnd")
