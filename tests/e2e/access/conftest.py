import os
from types import SimpleNamespace

import pytest

from access.pki import Authority
from access.rig import make_key, make_token
from support.process import scratch_directory
from support.skep import Server


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def secured(postgres, authority):
    """A server with TLS that takes client certificates, and its tokens and keys `writer` (admin) and `reader`."""
    flags = (*authority.issue_server().server_flags, "--thrift-client-ca", authority.cert)
    with scratch_directory() as home, Server(home, *flags, postgres=postgres.create_database()) as server:
        yield SimpleNamespace(
            server=server,
            flags=flags,
            writer=make_token(server, "writer", "--admin"),
            reader=make_token(server, "reader"),
            writer_key=make_key(server, "writer", "--admin"),
            reader_key=make_key(server, "reader"),
        )


@pytest.fixture
def _as_root():
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
