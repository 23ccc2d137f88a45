"""The JVM that all environments of a process share."""

import atexit
import contextlib
import os
import secrets
import socket
import subprocess
import threading
import weakref
from typing import Any

from py4j.java_gateway import GatewayClient, GatewayParameters, JavaGateway, JavaObject
from py4j.protocol import Py4JError, Py4JJavaError, Py4JNetworkError

from clustergym import _jars
from clustergym._errors import BY_JAVA_CLASS, InputError, JavaError
from clustergym._line import Line

_READY = b"clustergym-bridge "


class Jvm:
    """A child process that ends when its standard input closes, as it does however Python ends."""

    def __init__(self) -> None:
        self._token = secrets.token_hex(32)
        self._lines: weakref.WeakSet[Line] = weakref.WeakSet()
        self._idle_lines: list[Line] = []
        self.unused: list[JavaObject] = []
        self.inherited = False
        # Its own session keeps Ctrl-C, which only means to stop a cell or a loop, from the JVM.
        self.process = subprocess.Popen(
            _jars.start("lib/clustergym-bridge.jar"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        assert self.process.stdin and self.process.stdout
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(f"{self._token}\n".encode())
        printed = b""
        with self.process.stdout as lines:
            for line in lines:
                if line.startswith(_READY):
                    _, self.host, port = line.decode().split()
                    self.port = int(port)
                    self._connect()
                    return
                printed += line
        self.stop()
        _jars.require_java()
        raise JavaError(f"Java did not start. Check JAVA_OPTS. {printed.decode(errors='replace')}")

    def _connect(self) -> None:
        # `Remote` releases the objects, at a safer moment than Py4J would.
        parameters = GatewayParameters(
            self.host, self.port, enable_memory_management=False, auth_token=self._token
        )
        self._client = _Client(parameters)
        self.gateway = JavaGateway(gateway_parameters=parameters)
        self.gateway.set_gateway_client(self._client)
        self.bridge = Remote(self, self.gateway.entry_point)

    def call(self, target: JavaObject, method: str, arguments: list[Any]) -> Any:
        self._require_own()
        if self.process.returncode is not None:
            raise self._lost()
        try:
            with contextlib.suppress(IndexError):  # Another thread took the last.
                while self.unused:
                    self.gateway.detach(self.unused.pop())
            answer = getattr(target, method)(*arguments)
        except Py4JJavaError as error:
            thrown = Remote(self, error.java_exception)
            java_class = thrown.call("getClass")
            while java_class is not None:
                if known := BY_JAVA_CLASS.get(java_class.call("getName")):
                    raise known(thrown.call("getMessage")) from None
                java_class = java_class.call("getSuperclass")
            raise JavaError(str(error)) from None
        except Py4JNetworkError as error:
            # Py4J wraps whatever a signal handler raises while it waits.
            if error.cause and not isinstance(error.cause, ConnectionError | Py4JError):
                raise error.cause from None
            raise self._lost() from None
        except Py4JError as error:
            raise JavaError(str(error)) from None
        return Remote(self, answer) if isinstance(answer, JavaObject) else answer

    def send(self, command: int, watch: bool, busy: list[Line]) -> None:
        """Starts a batch's command, on a line that no other is using.

        The line is in `busy` until `receive` has its answer. So after Ctrl-C it stays there.
        """
        try:
            line = self._idle_lines.pop()
        except IndexError:
            self._require_own()
            line = Line(lambda folder: self.bridge.call("openLine", folder))
            self._lines.add(line)
        busy.append(line)
        try:
            line.send(command, watch)
        except BrokenPipeError:
            busy.pop().close()
            raise self._lost() from None

    def receive(self, busy: list[Line]) -> str:
        try:
            answer = busy[-1].receive()
        except (InputError, JavaError):
            self._idle_lines.append(busy.pop())
            raise
        except BrokenPipeError:
            busy.pop().close()
            raise self._lost() from None
        self._idle_lines.append(busy.pop())
        return answer

    def _require_own(self) -> None:
        if self.inherited:
            raise JavaError("this object belongs to the process that forked this one")

    def _lost(self) -> JavaError:
        self.stop()
        return JavaError(
            f"ClusterGym's JVM has stopped, with status {self.process.returncode}. Make the "
            "environment again. If it ran out of memory, give it more: JAVA_OPTS=-Xmx8g"
        )

    def stop(self) -> None:
        if not self.inherited:
            while self._idle_lines:
                self._idle_lines.pop().close()
            assert self.process.stdin
            self.process.stdin.close()
            try:
                self.process.wait(2)
            except subprocess.TimeoutExpired:
                self.process.kill()
                self.process.wait()

    def disown(self) -> None:
        """In a forked child: lets go of the pipe, which would keep the parent's JVM alive."""
        assert self.process.stdin
        self.process.stdin.close()
        self.process.returncode = 0  # Not ours to wait for.
        # Py4J shuts a socket down when it is collected, which would cut the parent off too.
        for inherited in self._client.sockets:
            if inherited.fileno() >= 0:
                os.close(inherited.detach())
        for line in self._lines:
            line.close()
        self._idle_lines.clear()
        self.inherited = True


class _Client(GatewayClient):
    """Py4J's own would repeat a call that failed, and log Ctrl-C with a stack trace."""

    def __init__(self, parameters: GatewayParameters) -> None:
        super().__init__(gateway_parameters=parameters)
        self.sockets: list[socket.socket] = []

    def _create_connection(self) -> Any:
        connection = super()._create_connection()
        self.sockets.append(connection.socket)
        return connection

    def send_command(self, command: str, retry: bool = False, binary: bool = False) -> Any:
        connection = self._get_connection()
        try:
            answer = connection.send_command(command)
        except BaseException:
            connection.close()  # The reply that is still to come would answer the wrong call.
            raise
        self._give_back_connection(connection)
        return answer


class Remote:
    """A Java object, whose calls raise this package's errors."""

    def __init__(self, jvm: Jvm, target: JavaObject) -> None:
        self.jvm = jvm
        self._target = target

    def __del__(self) -> None:
        # The next call tells Java, as a collection can interrupt Python anywhere.
        self.jvm.unused.append(self._target)

    def call(self, method: str, *arguments: "int | str | Remote") -> Any:
        if any(isinstance(each, Remote) and each.jvm is not self.jvm for each in arguments):
            raise JavaError("this object belongs to another process. Save or pickle it there")
        plain = [each._target if isinstance(each, Remote) else each for each in arguments]
        return self.jvm.call(self._target, method, plain)


_lock = threading.Lock()
_current: Jvm | None = None


def bridge() -> Remote:
    """The entry point of this process's JVM, which starts now if none is running."""
    global _current
    with _lock:
        if _current is None or _current.process.poll() is not None:
            _current = Jvm()
            atexit.register(_current.stop)
        return _current.bridge


def _after_fork() -> None:
    global _current, _lock
    if _current is not None:
        _current.disown()
    _current, _lock = None, threading.Lock()


os.register_at_fork(after_in_child=_after_fork)
