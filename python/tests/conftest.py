import json
import re
import subprocess
import threading
import urllib.request

import pytest

from hamelin._binary import BINARY


class Server:
    """A `hamelin serve` process on a free loopback port."""

    def __init__(self, *flags, env=None, binary=BINARY):
        command = [binary, "serve", "--addr", "127.0.0.1:0", *map(str, flags)]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env, bufsize=1)
        self.url = json.loads(self.process.stderr.readline())["url"]
        self.http = "http" + self.url.removeprefix("ws")
        # The log must be read, or the server would block on a full pipe.
        self.log = []
        self._reader = threading.Thread(target=lambda: self.log.extend(self.process.stderr), daemon=True)
        self._reader.start()

    def metric(self, name):
        with urllib.request.urlopen(f"{self.http}/metrics") as page:
            return float(re.search(rf"^{name} (\S+)$", page.read().decode(), re.MULTILINE)[1])

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stderr.close()


@pytest.fixture
def serve():
    """Starts servers with the given flags, and ends them after the test."""
    started = []

    def start(*flags, **options):
        started.append(Server(*flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()
