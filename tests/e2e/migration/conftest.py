import pytest

pytest.register_assert_rewrite("migration.moving")


@pytest.fixture
def home(start_server):
    """An empty skep to move into."""
    return start_server()


@pytest.fixture
def ours(home):
    with home.client() as connected:
        yield connected
