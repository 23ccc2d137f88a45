from typing import Any

from clustergym import _jvm
from clustergym._batch import Batch
from clustergym._errors import InputError, UnknownKeywordError
from clustergym._request import request, whole_number

_MAX_INT = 2**31 - 1


class Handle:
    """Owns a batch, and opens a new one in a copy or a forked process, where the old is no use."""

    def __init__(
        self,
        scenario: str,
        split: str,
        settings: dict[str, Any],
        envs: int,
        threads: int | None,
        details: bool,
    ) -> None:
        self._arguments = (
            scenario,
            split,
            settings,
            whole_number("num_envs", envs, 1, _MAX_INT),
            None if threads is None else whole_number("threads", threads, 1, _MAX_INT),
            details,
        )
        self.batch = self._open()

    def _open(self) -> Batch:
        scenario, split, settings, envs, threads, details = self._arguments
        asked = request(scenario, split, settings)
        try:
            remote = _jvm.bridge().call("open", asked, envs, threads or 0, details)
        except InputError as error:
            for key in settings:
                if str(error).startswith(f"unknown setting '{key}'") and "." not in key:
                    message = f"got an unexpected keyword argument '{key}': {error}"
                    raise UnknownKeywordError(message) from None
            raise
        return Batch(remote, details=details)

    def own_batch(self) -> Batch:
        if self.batch.remote.jvm.inherited:
            self.batch = self._open()
        return self.batch

    def __reduce__(self) -> tuple[Any, ...]:
        return Handle, self._arguments
