"""The database going away, in each of the ways that it can, and coming back."""

import contextlib
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from faults import model
from faults.cluster import Cluster, children_of, freeze, send_signal
from faults.doors import DOORS, Rest, Thrift
from faults.history import UNKNOWN
from faults.ledger import Ledger
from support.postgres import query
from support.process import scratch_directory, unique_name, wait_until
from support.rest import send

IMPATIENT = ("--postgres-timeout", "3s")
TABLE = ("default", "t")
WAITING = "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def health(server):
    return send(server.http_url, "GET", "/health").status


def ask(server, operation, door=Thrift, **arguments):
    """The answer, or the message if there is no verdict. A call that hangs ends in the client's own timeout."""
    with door(server) as connected:
        answer = connected.call(operation, **arguments).answer
    return connected.last_failure if answer == UNKNOWN else answer


def assert_serves(server):
    """Without being told to."""
    wait_until(lambda: health(server) == 200, "health")
    for door in DOORS:
        assert ask(server, model.create, door, path=(unique_name(),), stamp="s") == model.DONE


def assert_refuses(server, operation=model.get, **arguments):
    for door in DOORS:
        message = ask(server, operation, door, **(arguments or {"path": ("default",)}))
        assert "PostgreSQL" in message or "database does not answer" in message
    assert health(server) == 503


@contextlib.contextmanager
def amid_writes(server):
    """A client writes until it is cut off. After the block the service must be back, with nothing lost."""
    with Ledger(server, unique_name("w")) as ledger, ThreadPoolExecutor() as threads:
        writer = threads.submit(lambda: all(iter(ledger.write, False)))
        wait_until(lambda: ledger.acknowledged > 10 or writer.done(), "some writes")
        yield writer
        writer.result()
        assert_serves(server)
        wait_until(ledger.audit, "the audit")


def test_a_restart(cluster, start_server):
    server = start_server(postgres=cluster.create_database())
    with amid_writes(server) as writer:
        cluster.stop()
        writer.result()
        assert_refuses(server)
        assert "\nskep_database_up 0\n" in send(server.http_url, "GET", "/metrics").text
        cluster.start()
    assert "\nskep_database_up 1\n" in send(server.http_url, "GET", "/metrics").text


def test_metrics_without_the_database_are_only_for_those_who_read_them_before(proxy, start_server, skep):
    server = start_server(postgres=proxy.uri)
    scraper, revoked, other = (
        skep("tokens", "create", name, "--postgres", proxy.direct_uri).stdout.strip() for name in ("a", "b", "c")
    )

    def scrape(token):
        return send(server.http_url, "GET", "/metrics", headers=token and {"Authorization": f"Bearer {token}"}).status

    assert (scrape(scraper), scrape(revoked)) == (200, 200)
    skep("tokens", "revoke", "b", "--postgres", proxy.direct_uri)
    assert scrape(revoked) == 401
    proxy.watch = lambda link, _: link.cut()
    assert [scrape(token) for token in (scraper, revoked, other, None)] == [200, 503, 503, 401]
    assert send(server.http_url, "GET", "/api/v1/session", headers={"Authorization": f"Bearer {scraper}"}).status == 503


def test_dropped_connections(proxy, start_server):
    server = start_server(postgres=proxy.uri)
    for _ in range(5):
        with amid_writes(server) as writer:
            wait_until(lambda: proxy.cut() or writer.done(), "a call to be cut off")


def test_a_frozen_postgres(cluster, start_server):
    server = start_server(*IMPATIENT, postgres=cluster.create_database())
    with amid_writes(server) as writer, cluster.frozen():
        writer.result()
        assert_refuses(server)


def test_a_server_stops_although_postgres_is_frozen(cluster, start_server):
    server = start_server(*IMPATIENT, postgres=cluster.create_database())
    with cluster.frozen():
        server.stop()


def test_a_message_too_large_for_the_socket_does_not_hang_either(proxy, start_server):
    server = start_server(*IMPATIENT, postgres=proxy.uri)
    proxy.watch = lambda _, data: b"xxxxxxxx" in data and proxy.fall_silent()
    assert "did not answer" in ask(server, model.create, path=TABLE, stamp="x" * 12_000_000)


def test_a_network_that_goes_silent_leaves_no_lock_behind(proxy, start_server):
    server = start_server(*IMPATIENT, postgres=proxy.uri)
    ask(server, model.create, path=TABLE, stamp="first")
    proxy.watch = lambda _, data: b"swallowed" in data and proxy.fall_silent()
    assert "may or may not" in ask(server, model.replace, path=TABLE, stamp="swallowed")
    assert_refuses(server)
    proxy.silent = False
    assert_serves(server)
    assert ask(server, model.replace, path=TABLE, stamp="second") == model.DONE


def test_one_connection_that_goes_silent_fails_only_its_call(proxy, start_server):
    server = start_server(*IMPATIENT, postgres=proxy.uri)
    ask(server, model.create, path=TABLE, stamp="first")
    proxy.watch = lambda link, data: b"swallowed" in data and setattr(link, "silent", True)
    assert "did not answer" in ask(server, model.replace, path=TABLE, stamp="swallowed")
    assert ask(server, model.replace, path=TABLE, stamp="second") == model.DONE


def test_a_busy_postgres_is_waited_for_and_is_healthy(start_server):
    server = start_server("--postgres-timeout", "3s", "--sessions", 1)
    ask(server, model.create, path=TABLE, stamp="first")
    with psycopg.connect(server.postgres_uri) as holder, ThreadPoolExecutor() as threads:
        holder.execute("SELECT FROM skep.tables FOR UPDATE")
        call = threads.submit(ask, server, model.replace, path=TABLE, stamp="second")
        wait_until(lambda: query(server.postgres_uri, f"{WAITING} AND now() - query_start > '6 s'"), "a long wait")
        wait_until(lambda: health(server) == 200, "health, though the only session is taken", timeout=20)
        holder.rollback()
        assert call.result() == model.DONE


@pytest.mark.parametrize("door", DOORS)
def test_a_write_whose_reply_is_lost_is_not_repeated(proxy, start_server, door):
    server = start_server(postgres=proxy.uri)
    ask(server, model.create, path=TABLE, stamp="first")
    proxy.watch = lambda link, data: b"unheard" in data and setattr(link, "loses_reply", True)
    assert "may or may not have been made" in ask(server, model.replace, door, path=TABLE, stamp="unheard")
    assert query(proxy.direct_uri, "SELECT version FROM skep.tables") == [(1,)]


def test_an_error_that_leaves_the_outcome_open_is_not_taken_for_a_lost_race(start_server):
    server = start_server()
    ask(server, model.create, path=TABLE, stamp="first")
    body = "BEGIN PERFORM nextval('public.tries'); RAISE 'who knows' USING ERRCODE = '40003'; END"
    query(
        server.postgres_uri,
        f"CREATE SEQUENCE tries; CREATE FUNCTION doubt() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$;"
        "CREATE CONSTRAINT TRIGGER doubt AFTER UPDATE ON skep.tables INITIALLY DEFERRED"
        " FOR EACH ROW EXECUTE FUNCTION doubt()",
    )
    assert "who knows" in ask(server, model.patch, Rest, path=TABLE, stamp="once")
    assert query(server.postgres_uri, "SELECT last_value FROM tries") == [(1,)]


@pytest.mark.parametrize("commits", [True, False])
def test_files_follow_a_rename_whose_outcome_is_unknown(proxy, start_server, commits):
    """PostgreSQL is out of reach from the commit on, so the server cannot find out at once."""
    server = start_server(postgres=proxy.uri)
    ask(server, model.create, path=TABLE, stamp="first")
    (server.warehouse / "t/rows").touch()
    renamer, lost = [], threading.Event()

    def watch(link, data):
        if b"renamed" in data:
            renamer.append(link)
        if link in renamer and (server.warehouse / "u/rows").exists():
            lost.set()
            link.loses_reply = True
        if lost.is_set() and not (commits and link in renamer):
            link.cut()

    proxy.watch = watch
    assert "may or may not" in ask(server, model.rename, path=TABLE, target=("default", "u"), stamp="renamed")
    proxy.watch = None
    name = "u" if commits else "t"
    assert ask(server, model.names, path=("default",)) == [name]
    assert list(server.warehouse.rglob("rows")) == [server.warehouse / name / "rows"]


def test_a_database_made_read_only(start_server, postgres):
    """As managed services do when its disk is nearly full."""
    server = start_server()
    name = server.postgres_uri.rpartition("/")[2]

    def set_read_only(value):
        query(postgres.uri(), f"ALTER DATABASE {name} SET default_transaction_read_only = {value}")
        query(
            postgres.uri(), "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = %s", [name]
        )

    set_read_only(True)
    assert_refuses(server, model.create, path=("new",), stamp="s")
    assert ask(server, model.names, path=("default",)) == []
    set_read_only(False)
    assert_serves(server)


def test_health_follows_a_lack_of_room(start_server):
    """Triggers give PostgreSQL's error for it. The long test below fills a real disk."""
    server = start_server()
    body = "$$ BEGIN RAISE 'could not extend file: No space left on device' USING ERRCODE = 'disk_full'; END $$"
    query(
        server.postgres_uri,
        f"CREATE FUNCTION row_full() RETURNS trigger LANGUAGE plpgsql AS {body};"
        f"CREATE FUNCTION all_full() RETURNS event_trigger LANGUAGE plpgsql AS {body};"
        "CREATE TRIGGER row_full BEFORE INSERT ON skep.events EXECUTE FUNCTION row_full();"
        "CREATE EVENT TRIGGER all_full ON ddl_command_start WHEN TAG IN ('CREATE TABLE AS')"
        " EXECUTE FUNCTION all_full()",
    )
    assert_refuses(server, model.create, path=("new",), stamp="s")
    query(server.postgres_uri, "DROP FUNCTION row_full, all_full CASCADE")
    assert_serves(server)


@contextlib.contextmanager
def small_disk():
    with scratch_directory() as path:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m,mode=777", "tmpfs", path], check=True)
        try:
            yield path
        finally:
            subprocess.run(["umount", "--lazy", path], check=True)


@contextlib.contextmanager
def filled(disk):
    with contextlib.suppress(OSError), (disk / "ballast").open("wb") as ballast:
        while True:
            ballast.write(bytes(4096))
    yield
    (disk / "ballast").unlink()


@pytest.mark.long
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a file system")
def test_a_full_disk(start_server):
    """Under the private PostgreSQL. When that dies meanwhile, it cannot start again until there is room."""
    with small_disk() as disk:
        server = start_server("--data-dir", disk / "data", postgres=None)
        with amid_writes(server) as writer, filled(disk):
            writer.result()
            assert health(server) == 503
            assert "No space left on device" in server.log()
        with amid_writes(server):
            family = freeze(*children_of(server.pid))
            with filled(disk):
                send_signal(family, signal.SIGKILL)
                wait_until(lambda: "the private PostgreSQL is down" in server.log(), "a start to fail")
                assert_refuses(server)
        server.stop()


def test_calls_share_the_sessions_that_postgres_allows(start_server, postgres):
    name = unique_name()
    query(postgres.uri(), f"CREATE ROLE {name} LOGIN CONNECTION LIMIT 3")
    query(postgres.uri(), f"CREATE DATABASE {name} OWNER {name}")
    server = start_server("--sessions", 16, postgres=postgres.uri(name).replace("postgres@", f"{name}@"))
    with ThreadPoolExecutor(12) as threads:
        answers = threads.map(lambda n: ask(server, model.create, path=("default", f"t{n}"), stamp="s"), range(48))
        assert set(answers) == {model.DONE}


def test_a_failover_to_a_standby_that_was_behind(start_server, skep):
    with scratch_directory() as first, scratch_directory() as second, Cluster(first) as primary:
        standby = Cluster(second, primary=primary)
        with standby:
            refused = skep(
                "serve", "--postgres", standby.uri(), "--thrift=127.0.0.1:0", "--http=127.0.0.1:0", check=False
            )
            assert "standby" in refused.stderr
            both = f"postgresql://postgres@127.0.0.1:{standby.port},127.0.0.1:{primary.port}/postgres"
            server = start_server(postgres=both)
            ask(server, model.create, path=TABLE, stamp="first")
            ((written,),) = query(primary.uri(), "SELECT pg_current_wal_flush_lsn()::text")
            replayed = "SELECT 1 WHERE pg_last_wal_replay_lsn() >= %s::pg_lsn"
            wait_until(lambda: query(standby.uri(), replayed, [written]), "the standby")

        ask(server, model.replace, path=TABLE, stamp="lost")
        assert ask(server, model.get, path=TABLE)[0] == "lost"
        primary.kill()
        with standby:
            assert_refuses(server)
            query(standby.uri(), "SELECT pg_promote()")
            other = start_server(postgres=standby.uri(), warehouse=server.warehouse)
            ask(other, model.replace, path=TABLE, stamp="kept")  # the same version as the lost write
            assert_serves(server)
            assert ask(server, model.get, path=TABLE)[0] == "kept"
            other.stop()
            server.stop()
