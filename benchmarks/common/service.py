"""Start the service, or a Redis server, on loopback; ask it; and stop it."""

import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager, suppress

import psutil

REDIS = shutil.which("redis-server") or shutil.which("valkey-server")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while True:
        with suppress(OSError):
            if result := condition():
                return result
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} seconds.")
        time.sleep(0.05)


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def redis_server(folder, port=None):
    """Yield its address. What it holds is in `folder` when it stops."""
    port = port or free_port()
    options = ["--bind", "127.0.0.1", "--port", str(port), "--dir", str(folder), "--save", "3600 1"]
    with _running([REDIS, *options], stdout=subprocess.DEVNULL):
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield f"redis://127.0.0.1:{port}/0"


class Client:
    """One connection, which stays with one worker."""

    def __init__(self, port, headers=None):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = {"Content-Type": "application/json", **(headers or {})}

    def send(self, path, body=None, **headers):
        """Return the status and the reply."""
        content = json.dumps(body) if isinstance(body, dict) else body
        try:
            method = "GET" if body is None else "POST"
            self.connection.request(method, path, content, self.headers | headers)
            reply = self.connection.getresponse()
            data = reply.read()
        except (OSError, http.client.HTTPException) as error:
            self.connection.close()
            raise ConnectionError from error
        is_json = reply.getheader("Content-Type") == "application/json"
        return reply.status, json.loads(data) if is_json else data.decode()

    def check(self, *texts, **others):
        return self.send("/check", {"texts": texts, **others})


class Service:
    def __init__(self, process, port, log, headers):
        self.process, self.port, self.log, self._headers = process, port, log, headers

    def client(self):
        return Client(self.port, self._headers)

    def workers(self):
        children = psutil.Process(self.process.pid).children()
        return [one for one in children if "spawn_main" in " ".join(one.cmdline())]

    def metrics(self, guard=""):
        """Return each sample without its guard: added up over all of them, or of this one."""
        sums = defaultdict(float)
        for line in self.client().send("/metrics")[1].splitlines():
            if not line.startswith("#") and f'guard="{guard}' in line:
                name, _, value = line.removeprefix("skadvtext_").rpartition(" ")
                name = re.sub(r',guard="\w*"|guard="\w*",?', "", name).removesuffix("{}")
                sums[name] += float(value)
        return dict(sums)

    def wait_for_workers(self, n):
        """Wait until so many have started, those that have ended since among them."""

        def have_started():
            if self.process.poll() is not None:
                raise RuntimeError(self.log.read_text())
            return self.log.read_text().count("startup complete") >= n

        wait_for(have_started)
        wait_for(lambda: self.client().send("/health")[0] == 200)


@contextmanager
def service(folder, arguments, workers=1, token=None):
    port = free_port()
    command = [sys.executable, "-m", "skadvtext", "serve", *arguments.split()]
    command += ["--port", str(port), "--workers", str(workers)]
    log, variables = folder / f"{port}.log", {"SKADVTEXT_TOKEN": token} if token else {}
    with (
        log.open("w") as stream,
        _running(
            command, cwd=folder, stdout=stream, stderr=stream, env=os.environ | variables
        ) as own,
    ):
        started = Service(own, port, log, token and {"Authorization": f"Bearer {token}"})
        started.wait_for_workers(workers)
        yield started
