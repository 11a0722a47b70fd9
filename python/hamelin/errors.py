"""What Hamelin raises."""


class HamelinError(Exception):
    """The base of Hamelin's errors."""


class RequestError(HamelinError, ValueError):
    """A call was refused. The envs are as they were."""


class ConnectionLost(HamelinError, ConnectionError):
    """The server cannot be reached, or has gone. Its envs are gone with it."""


class MapWarning(UserWarning):
    """A map holds something that the game or its state leaves out, or lacks something usual."""
