"""Real servers on loopback, for as long as a `with` block lasts."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request

START_SECONDS = 240


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def get_json(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
        return json.load(answer)


@contextlib.contextmanager
def running(command, is_ready, **options):
    """Starts a server, waits until `is_ready()` is true, and ends it and its children after."""
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(
            command, stdout=log, stderr=log, start_new_session=True, **options
        )
        try:
            deadline = time.monotonic() + START_SECONDS
            while True:
                with contextlib.suppress(OSError):
                    if is_ready():
                        break
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command} did not start:\n{log.read()[-4000:].decode()}")
                time.sleep(0.1)
            yield server
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()


@contextlib.contextmanager
def history_server(environment, folder, application_count):
    """Gives the URL of Spark's History Server, once it lists the folder's applications."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    options = f"-Dspark.history.fs.logDirectory={folder} -Dspark.history.ui.port={port}"
    with running(
        ["spark-class", "org.apache.spark.deploy.history.HistoryServer"],
        lambda: len(get_json(f"{url}/api/v1/applications")) == application_count,
        env=environment | {"SPARK_HISTORY_OPTS": f"{options} -XX:TieredStopAtLevel=1"},
    ):
        yield url
