import pytest

from faults.cluster import Cluster
from faults.proxy import Proxy
from support.process import scratch_directory


@pytest.fixture(scope="module")
def cluster():
    """A PostgreSQL of this file's own. A test that stops it starts it again."""
    with scratch_directory() as home, Cluster(home) as running:
        yield running


@pytest.fixture
def proxy(postgres):
    """It leads to a new database, whose own address is `direct_uri`."""
    with Proxy(postgres.create_database()) as running:
        yield running
