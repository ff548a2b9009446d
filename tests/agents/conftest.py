import os

import pytest

# These tests start real clients, so they run only inside the network namespace that `run` makes.
collect_ignore_glob = [] if os.environ.get("OPENSKILLD_TEST_OFFLINE") else ["*.py"]


@pytest.fixture
def client(request, user):
    from model_api import ModelApi

    api = ModelApi()
    yield request.param(user, api)
    api.shutdown()
    api.server_close()


@pytest.fixture
def registry():
    from registry import Registry

    registry = Registry()
    yield registry
    registry.close()
