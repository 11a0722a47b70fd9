import json
import os
import re
import subprocess
import threading
import urllib.request
from urllib.parse import urlencode

import pytest

from hamelin._binary import BINARY


class Server:
    """A `hamelin serve` process on a free loopback port."""

    def __init__(self, *flags, env=None, binary=BINARY):
        command = [binary, "serve", "--addr", "127.0.0.1:0", *map(str, flags)]
        env = os.environ | (env or {})
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, env=env, bufsize=1)
        self.url = json.loads(self.process.stderr.readline())["url"]
        self.http = "http" + self.url.removeprefix("ws")
        self.token = env.get("HAMELIN_TOKEN", "")
        if not self.token and not {"--no-token", "--token-file"} & set(flags):
            self.link = self.process.stdout.readline().split()[-1]
            self.token = self.link.partition("?token=")[2]
        # The log must be read, or the server would block on a full pipe.
        self.log = []
        self._reader = threading.Thread(target=lambda: self.log.extend(self.process.stderr), daemon=True)
        self._reader.start()

    def metric(self, name):
        address = f"{self.http}/metrics?{urlencode({'token': self.token})}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            return float(re.search(rf"^{name} (\S+)$", page.read().decode(), re.MULTILINE)[1])

    def stop(self):
        self.process.kill()
        self.process.wait()
        self._reader.join()
        self.process.stdout.close()
        self.process.stderr.close()


@pytest.fixture
def serve(monkeypatch, tmp_path_factory):
    """Starts servers with the given flags, and ends them after the test. Their tokens go to a new home."""
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.delenv("HAMELIN_TOKEN", raising=False)
    started = []

    def start(*flags, **options):
        started.append(Server(*flags, **options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


def pytest_terminal_summary(terminalreporter):
    """Names each skipped test under its reason, where pytest would give only line numbers."""
    by_reason = {}
    for report in terminalreporter.stats.get("skipped", []):
        by_reason.setdefault(report.longrepr[2], []).append(report.nodeid)
    for reason, tests in by_reason.items():
        terminalreporter.write_line("\n    ".join([reason, *tests]), yellow=True)
