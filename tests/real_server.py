"""Starting a real model server on loopback."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def wait_for(process, url):
    for _ in range(600):
        assert process.poll() is None, f"{process.args[0]} did not start"
        with suppress(httpx.HTTPError):
            httpx.get(url, trust_env=False).raise_for_status()
            return
        time.sleep(0.1)
    raise TimeoutError(f"{process.args[0]} does not answer at {url}")


@contextmanager
def serving(command, url, **options):
    """Run `command`, from when it answers at `url` until the block ends."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options) as process:
        try:
            wait_for(process, url)
            yield
        finally:
            process.terminate()  # not kill, so that it stops its own children
