"""A real etcd, API server and scheduler on loopback, with no kubelet, and `serve` beside them."""

import http.client
import json
import secrets
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

PROGRAMS = ["etcd", "kube-apiserver", "kube-scheduler", "kubectl", "openssl"]
LAUNCHER = Path(__file__).resolve().parents[2] / "clustergym"
HOST = "127.0.0.1"
PODS = "/api/v1/namespaces/default/pods"
NODES = "/api/v1/nodes"
Object = dict[str, Any]
Process = subprocess.Popen[bytes]


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def wait_until(holds: Callable[[], object], what: str, seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if holds():
                return
        time.sleep(0.3)
    raise TimeoutError(f"waited {seconds} s in vain for {what}")


def get(port: int, path: str, tls: bool = False) -> str:
    """The body of a page on loopback. As a kubelet's probe does, it checks no certificate."""
    unchecked = ssl.create_default_context()
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    connection = (
        http.client.HTTPSConnection(HOST, port, context=unchecked)
        if tls
        else http.client.HTTPConnection(HOST, port)
    )
    connection.request("GET", path)
    reply = connection.getresponse()
    if reply.status != 200:
        raise OSError(f"{path} answered {reply.status}")
    return reply.read().decode()


class ControlPlane(ExitStack):
    """Everything that it starts ends with it."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.port = free_port()
        self.token = secrets.token_hex()

    def start(self) -> None:
        certify = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
        self.output("openssl", *certify.split(), "-addext", f"subjectAltName=IP:{HOST}")
        (self.folder / "users.csv").write_text(f"{self.token},root,0,system:masters\n")
        store, peers = (f"http://{HOST}:{free_port()}" for _ in range(2))
        etcd = {
            "listen-client-urls": store,
            "advertise-client-urls": store,
            "listen-peer-urls": peers,
            "initial-advertise-peer-urls": peers,
            "initial-cluster": f"default={peers}",
        }
        server = {
            "etcd-servers": store,
            "bind-address": HOST,
            "advertise-address": HOST,
            "external-hostname": HOST,
            "secure-port": self.port,
            "endpoint-reconciler-type": "none",
            "tls-cert-file": "cert.pem",
            "tls-private-key-file": "key.pem",
            "token-auth-file": "users.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": f"https://{HOST}",
            "service-account-key-file": "key.pem",
            "service-account-signing-key-file": "key.pem",
            "service-cluster-ip-range": "10.0.0.0/24",
            # These two wait for controllers, and none runs here.
            "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
        }
        self.enter_context(self.running("etcd", *(f"--{k}={v}" for k, v in etcd.items())))
        self.server_flags = [f"--{k}={v}" for k, v in server.items()]
        trust = ssl.create_default_context(cafile=self.folder / "cert.pem")
        self.connection = http.client.HTTPSConnection(HOST, self.port, context=trust)
        self.start_server()
        self.write_kubeconfig("root", self.token)
        # `serve` and `record` get the rights that `manifests` prints, and no others.
        self.kubectl("apply", "-f", self.manifest("rbac"))
        self.sign_in("reader", "clustergym")

    def start_server(self) -> None:
        self.server = self.enter_context(self.running("kube-apiserver", *self.server_flags))
        wait_until(lambda: self.call("GET", "/api/v1/namespaces/default"), "the API server")

    def sign_in(self, user: str, account: str) -> None:
        token = self.kubectl("create", "token", account, "--namespace=kube-system")
        self.write_kubeconfig(user, token.strip())

    def write_kubeconfig(self, user: str, token: str) -> None:
        cluster = {
            "server": f"https://{HOST}:{self.port}",
            "certificate-authority": str(self.folder / "cert.pem"),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": user}}],
            "current-context": "test",
        }
        (self.folder / user).write_text(json.dumps(config))

    def output(self, *words: str | Path, stdin: str = "") -> str:
        done = subprocess.run(words, cwd=self.folder, input=stdin, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def kubectl(self, *words: str | Path, stdin: str = "") -> str:
        return self.output("kubectl", "--kubeconfig=root", "--cache-dir=cache", *words, stdin=stdin)

    def create(self, *objects: Object) -> None:
        items = [{"apiVersion": "v1"} | each for each in objects]
        listed = {"apiVersion": "v1", "kind": "List", "items": items}
        self.kubectl("create", "-f", "-", stdin=json.dumps(listed))

    def log(self, program: str) -> str:
        return (self.folder / f"{program}.log").read_text()

    def manifest(self, part: str, *flags: str) -> Path:
        file = self.folder / f"{part}.yaml"
        file.write_text(self.output(LAUNCHER, "manifests", part, *flags))
        return file

    def call(self, method: str, path: str, body: Object | None = None) -> Object:
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": kind}
        try:
            self.connection.request(method, path, json.dumps(body) if body else None, headers)
            reply = self.connection.getresponse()
        except OSError:
            self.connection.close()
            raise
        answer: Object = json.load(reply)
        if reply.status >= 300:
            raise OSError(f"{method} {path}: {answer}")
        return answer

    def replace_all(self, nodes: list[Object], pods: list[Object]) -> None:
        self.connection.close()
        for path, objects in (PODS, pods), (NODES, nodes):
            self.call("DELETE", f"{path}?gracePeriodSeconds=0")
            for each in objects:
                self.call("POST", path, each)

    @contextmanager
    def running(self, *words: str | Path) -> Iterator[Process]:
        log = self.folder / f"{Path(words[0]).name}.log"
        with (
            log.open("wb") as out,
            subprocess.Popen(words, cwd=self.folder, stdout=out, stderr=out) as process,
        ):
            try:
                yield process
            finally:
                process.kill()

    @contextmanager
    def scheduler(self, config: str, user: str = "root", port: int = 0) -> Iterator[None]:
        kubeconfig = str(self.folder / user)
        client = {"kubeconfig": kubeconfig, "qps": 1000, "burst": 1000}
        (self.folder / "run.yaml").write_text(f"{config}\nclientConnection: {json.dumps(client)}\n")
        flags = [f"--secure-port={port}", f"--bind-address={HOST}"]
        flags += [
            f"--{check}-kubeconfig={kubeconfig}" for check in ("authentication", "authorization")
        ]
        with self.running("kube-scheduler", "--config=run.yaml", *flags):
            yield

    @contextmanager
    def serving(self, port: int, *flags: str, user: str = "reader") -> Iterator[Process]:
        words = ["serve", f"--kubeconfig={user}", f"--port={port}", *flags]
        with self.running(LAUNCHER, *words) as process:
            wait_until(lambda: get(port, "/healthz"), "serve")
            self.connection.close()  # The server drops one that was idle through a long build.
            yield process

    @contextmanager
    def recording(self, out: str) -> Iterator[None]:
        with self.running(LAUNCHER, "record", "--kubeconfig=reader", f"--out={out}"):
            wait_until(lambda: "Recording to" in self.log(LAUNCHER.name), "record")
            self.connection.close()
            yield
            time.sleep(1)  # For the last changes to be written.
