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

_STATE, _KNOCKED, _WATCHING, _TEXT_BYTES, _WORK_MICROS = range(5)
_TEXT, _MEMORY_BYTES = 64, 1 << 17
_DONE, _HAS_TEXT, _ASK_FOR_ANSWER, _RUNNING = 0, -1, -2, -3
_TELL_WHEN_DONE = 0
# A core that goes idle is slow to wake.
_WATCH_SECONDS = 0.0005
# An answer that comes within these few microseconds needs no call to the kernel.
_POLLS = range(100)
# Watching saves about this much over the pipe. Beside busy processes it loses whole time slices.
_SAVED_SECONDS = 20e-6
# Once it has lost more than it saved, the pipe is used for this many times the loss.
_PAUSE_FACTOR, _LONGEST_PAUSE_SECONDS = 200, 2.0
_FIRST_CREDIT_SECONDS, _MOST_CREDIT_SECONDS = 0.0003, 0.01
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
        self._posted = _DONE
        self._knocked = False
        self._credit_seconds = _FIRST_CREDIT_SECONDS
        self._quick_answers = 0
        self._paused_until = 0.0

    def send(self, command: int, watch: bool) -> None:
        """Without `watch`, `receive` sleeps while Java works, which leaves Java this core."""
        words = self._words
        if self._paused_until and time.perf_counter() > self._paused_until:
            self._paused_until = 0.0
        if not watch or self._paused_until:
            self._posted = _DONE
            self._knock(-command)
        elif words[_WATCHING] and _WRITES_STAY_IN_ORDER:
            words[_STATE] = self._posted = command
        else:
            words[_STATE] = self._posted = _RUNNING
            self._knock(command)

    def receive(self) -> str:
        """Waits for the answer to the command that was sent."""
        words, posted = self._words, self._posted
        if posted != _DONE:
            for _ in _POLLS:
                if words[_STATE] != posted:
                    self._quick_answers += 1
                    break
            else:
                self._watch()
        if self._knocked:
            self._await_reply()
        outcome = words[_STATE]
        if outcome == _DONE:
            return ""
        if outcome == _HAS_TEXT:
            return self._memory[_TEXT : _TEXT + words[_TEXT_BYTES]].decode()
        return str(self._remote.call("answer"))

    def _watch(self) -> None:
        words, began = self._words, time.perf_counter()
        while words[_STATE] == self._posted:
            if time.perf_counter() - began > _WATCH_SECONDS:
                if not self._knocked:
                    self._knock(_TELL_WHEN_DONE)
                self._await_reply()
                break
            os.sched_yield()
        self._account(time.perf_counter() - began - 1e-6 * words[_WORK_MICROS])

    def _account(self, lost_seconds: float) -> None:
        """Pauses the watching once its waits, beyond Java's own work, outweigh what it saved."""
        earned = self._credit_seconds + _SAVED_SECONDS * (1 + self._quick_answers)
        self._credit_seconds = min(earned, _MOST_CREDIT_SECONDS) - max(lost_seconds, 0)
        self._quick_answers = 0
        if self._credit_seconds < 0:
            lost_seconds = _FIRST_CREDIT_SECONDS - self._credit_seconds
            pause = min(_PAUSE_FACTOR * lost_seconds, _LONGEST_PAUSE_SECONDS)
            self._paused_until = time.perf_counter() + pause
            self._credit_seconds = _FIRST_CREDIT_SECONDS

    def _knock(self, message: int) -> None:
        self._words[_KNOCKED] = self._knocked = True
        self._knocks.write(message.to_bytes(4, "big", signed=True))

    def _await_reply(self) -> None:
        if not self._replies.read(1):
            raise BrokenPipeError
        self._knocked = False

    def close(self) -> None:
        self._knocks.close()
        self._replies.close()

    def await_end(self) -> None:
        """Closes the line, and waits until Java has finished the last command."""
        self.close()
        self._remote.call("awaitEnd")
