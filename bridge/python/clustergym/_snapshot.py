import json
import os
from typing import Any

import gymnasium as gym

from clustergym import _jvm


class Snapshot:
    """A moment of an episode, for `ClusterEnv.restore`. It can be saved, and pickled."""

    def __init__(self, remote: _jvm.Remote) -> None:
        self._remote = remote

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> "Snapshot":
        """Reads a file that Python or Java saved."""
        return cls(_jvm.bridge().call("readSnapshot", os.path.abspath(file)))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes a JSON file, which replaces only an earlier snapshot."""
        self._remote.jvm.bridge.call("writeSnapshot", self._remote, os.path.abspath(file))

    def make_env(self, render_mode: str | None = None) -> Any:
        """A new `ClusterEnv` at this moment. Read its state with `observation()`."""
        origin = json.loads(self._text())["origin"]
        settings = {"split": origin["split"], "render_mode": render_mode, **origin["config"]}
        env: Any = gym.make(f"clustergym/{origin['scenario']}", **settings).unwrapped
        env.restore(self)
        return env

    def _text(self) -> str:
        return str(self._remote.jvm.bridge.call("snapshotJson", self._remote))

    def __reduce__(self) -> tuple[Any, ...]:
        return _parse, (self._text(),)


def _parse(text: str) -> Snapshot:
    return Snapshot(_jvm.bridge().call("parseSnapshot", text))
