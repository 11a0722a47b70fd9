"""The server that this process starts for itself, and shares among its envs."""

import atexit
import json
import os
import subprocess
import tempfile
import threading
from pathlib import Path

from hamelin._binary import binary
from hamelin.errors import ConnectionLost


class PrivateServer:
    """A child process on a free loopback port, with a token that only we know."""

    def __init__(self, program: Path) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the server
        self.process = subprocess.Popen(
            [program, "serve", "--private"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # A group of its own, so that Ctrl-C in the terminal does not end the envs.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        assert self.process.stdout is not None
        with self.process.stdout:
            line = self.process.stdout.readline()
        if not line:
            raise ConnectionLost(f"the server did not start: {self.exit_report()}")
        address = json.loads(line)
        self.url: str = address["url"]
        self.token: str = address["token"]

    def exit_report(self) -> str:
        """Says how the server ended, or nothing if it is still running."""
        try:
            status = self.process.wait(timeout=0.5)
        except subprocess.TimeoutExpired:
            return ""
        self._log.seek(0)
        how = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return f"the server {how}\n{self._log.read(2000).decode(errors='replace')}".strip()

    def stop(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(timeout=1)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        assert self.process.stdin is not None
        self.process.stdin.close()
        self._log.close()


# By process id and binary: a forked child starts its own server and leaves its parent's alone.
_servers: dict[int, dict[Path, PrivateServer]] = {}
_starting: dict[int, threading.Lock] = {}


def private_server() -> PrivateServer:
    """This process's server, started on first use or after it has died."""
    pid, program = os.getpid(), binary()
    with _starting.setdefault(pid, threading.Lock()):
        servers = _servers.setdefault(pid, {})
        if program not in servers or servers[program].process.poll() is not None:
            servers[program] = PrivateServer(program)
        return servers[program]


@atexit.register
def _stop() -> None:
    for server in _servers.pop(os.getpid(), {}).values():
        server.stop()
