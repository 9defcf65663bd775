from types import SimpleNamespace

import pytest

from backup.answers import ask_everything
from backup.filling import KEEP_EVENTS, WAREHOUSE, fill
from support.process import free_port, scratch_directory
from support.skep import Server


@pytest.fixture(scope="session")
def filled(postgres):
    """A server whose catalog has something of everything, and its answers. Tests leave it as it is."""
    port = free_port()
    # Alerts are recorded only if they have somewhere to go.
    flags = (*KEEP_EVENTS, "--alert-webhook", f"http://127.0.0.1:{port}/health", "--crawl-root")
    with (
        scratch_directory() as home,
        Server(home, *flags, home, postgres=postgres.create_database(), warehouse=WAREHOUSE, http_port=port) as server,
    ):
        fill(server)
        yield SimpleNamespace(server=server, answers=ask_everything(server))
