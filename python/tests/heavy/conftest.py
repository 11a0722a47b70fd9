import os

import pytest

# Ray reads these when it is imported. The second keeps it on loopback, on any system.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


@pytest.fixture(scope="session")
def cluster():
    """A real Ray cluster on this machine, which talks to nothing but loopback."""
    import ray
    from ray._private.node import Node

    with pytest.MonkeyPatch.context() as patch:
        # Even with the dashboard and usage reports off, this process asks cloud metadata services where it
        # runs. Tasks and actors do not need it.
        patch.setattr(Node, "start_api_server", lambda *args, **kwargs: None)
        patch.setenv("PYTHONPATH", os.path.dirname(__file__), prepend=os.pathsep)
        ray.init(
            address="local", num_cpus=3, num_gpus=0, include_dashboard=False, object_store_memory=200 << 20
        )
    yield
    ray.shutdown()
