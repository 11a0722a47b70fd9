"""What a server offers."""

from typing import Any

from hamelin._connection import Connection


def tasks(url: str | None = None, token: str | None = None) -> list[dict[str, Any]]:
    """The benchmark's tasks, as `hamelin tasks --json` lists them.

    Each has an "id", which works wherever a game's name does. `url` and `token` are as in `make`.
    """
    connection = Connection(url, token, None)
    connection.close()
    return connection.tasks
