import pytest


@pytest.fixture
def api(api_for, manager):
    return api_for(manager)
