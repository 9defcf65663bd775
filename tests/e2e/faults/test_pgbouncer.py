"""Behind a real PgBouncer."""

import contextlib
import shutil

import pytest

from faults.cluster import AS_OWNER
from faults.test_races import check_histories
from support.process import Daemon, free_port

PGBOUNCER = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"


@contextlib.contextmanager
def run_pgbouncer(home, postgres, **settings):
    """Yields the URI of a new database behind it."""
    port, uri = free_port(), postgres.create_database()
    (home / "users").write_text('"postgres" ""\n')
    settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": ""}
    settings |= {"auth_type": "trust", "auth_file": home / "users"}
    lines = ["[databases]", f"* = host=127.0.0.1 port={postgres.port}", "[pgbouncer]"]
    (home / "pgbouncer.ini").write_text("\n".join(lines + [f"{name} = {value}" for name, value in settings.items()]))
    with Daemon([PGBOUNCER, home / "pgbouncer.ini"], home / "log", **AS_OWNER) as daemon:
        daemon.wait_for_port(port)
        yield uri.replace(f":{postgres.port}/", f":{port}/")


def test_session_mode_works(scratch, postgres, start_server):
    with run_pgbouncer(scratch, postgres, pool_mode="session", default_pool_size=40) as uri:
        check_histories(start_server, uri, range(2))


@pytest.mark.parametrize(
    ("settings", "query", "advice"),
    [
        ({"pool_mode": "transaction"}, "", "set pool_mode = session"),
        ({"pool_mode": "transaction", "server_round_robin": 1, "min_pool_size": 2}, "", "set pool_mode = session"),
        ({"pool_mode": "statement"}, "", "set pool_mode = session"),
        ({"pool_mode": "session", "default_pool_size": 1}, "", "must allow more connections"),
        ({"pool_mode": "session"}, "?options=-cwork_mem%3D8MB", "unsupported startup parameter: options"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(scratch, postgres, skep, settings, query, advice):
    flags = ("--data-dir", scratch / "data", "--thrift=127.0.0.1:0", "--http=127.0.0.1:0", "--postgres-timeout=3s")
    with run_pgbouncer(scratch, postgres, **settings) as uri:
        assert advice in skep("serve", "--postgres", uri + query, *flags, check=False, timeout=60).stderr
