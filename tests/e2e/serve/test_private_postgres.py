"""The PostgreSQL that `skep serve` runs for itself."""

import os
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from hive_metastore import ttypes as hive

from support.postgres import query
from support.process import free_port, scratch_directory, wait_until
from support.rest import Api, send
from support.skep import Server


def postmaster(server):
    return int((server.data_dir / "postgres/postmaster.pid").read_text().split()[0])


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def databases(server):
    with server.client() as client:
        return client.get_all_databases()


def serve(skep, *flags, **options):
    """For a server that is meant not to start. Returns its one line of complaint."""
    ports = ["--thrift", f"127.0.0.1:{free_port()}", "--http", f"127.0.0.1:{free_port()}"]
    done = skep("serve", *ports, *flags, check=False, **options)
    assert done.returncode == 1
    [line] = done.stderr.splitlines()
    return line


@pytest.fixture(scope="module")
def installed():
    """Holds the database `kept`. Its home is closed to other users, and far too long a path for a socket."""
    with scratch_directory() as top:
        home = top / ("é 'long' " * 16)
        (home / "data/postgres.new").mkdir(parents=True)
        (home / "data/postgres.new/left-by-a-killed-initdb").touch()
        top.chmod(0o700)
        astray = {"PGHOSTADDR": "127.0.0.1", "PGPORT": free_port(), "PGDATA": "/none", "PGOPTIONS": "-c none"}
        server = Server(home, postgres=None, env=astray)
        with server, server.client() as client:
            client.create_database(hive.Database("kept"))
        yield server


@pytest.fixture
def private(installed):
    with installed:
        yield installed


def test_is_durable_private_and_unprivileged(private):
    cluster = private.data_dir / "postgres"
    assert stat.S_IMODE(cluster.stat().st_mode) == 0o700
    assert cluster.stat().st_uid != 0
    directory = os.open(cluster, os.O_RDONLY)
    try:
        settings = "SELECT current_setting('fsync'), current_setting('listen_addresses')"
        assert query(f"host=/proc/self/fd/{directory} user=skep dbname=postgres", settings) == [("on", "")]
    finally:
        os.close(directory)


def test_stops_with_the_server_and_keeps_its_data(private):
    pid = postmaster(private)
    private.stop()
    assert not is_running(pid)
    assert "kept" in databases(private.start())


def test_a_second_server_is_turned_away(private, skep):
    line = serve(skep, "--data-dir", private.data_dir)
    assert f"in use by another skep (process {private.pid})" in line
    assert "--data-dir" in line
    assert "kept" in databases(private)


def test_a_killed_server_leaves_none_behind(private):
    pid = postmaster(private)
    private.kill()
    wait_until(lambda: not is_running(pid), "PostgreSQL to follow")
    assert "kept" in databases(private.start())


def test_the_next_server_waits_for_one_that_is_slow_to_go(private):
    pid = postmaster(private)
    os.kill(pid, signal.SIGSTOP)
    try:
        private.kill()
        before = len(private.log())
        private.start(wait=False).daemon.wait_until(lambda: "waiting for the previous" in private.log()[before:])
    finally:
        os.kill(pid, signal.SIGCONT)
    private.wait_ready()
    assert "kept" in databases(private)


def test_a_stale_lock_file_naming_some_other_process_is_no_obstacle(installed):
    cluster = installed.data_dir / "postgres"
    owner = {"user": cluster.stat().st_uid} if os.geteuid() == 0 else {}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd="/", **owner) as bystander:
        (cluster / "postmaster.pid").write_text(f"{bystander.pid}\n{cluster}\n")
        with installed:
            assert "kept" in databases(installed)
        assert bystander.poll() is None


@pytest.mark.parametrize("name", ["postmaster.pid", ".s.PGSQL.5432.lock"])
def test_a_lock_file_that_a_crash_left_empty_is_no_obstacle(installed, name):
    cluster = installed.data_dir / "postgres"
    (cluster / name).touch()
    os.chown(cluster / name, cluster.stat().st_uid, -1)
    with installed:
        assert "kept" in databases(installed)


def test_is_started_again_if_it_dies(private):
    pid = postmaster(private)
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: "starting it again" in private.log(), "the server to notice")
    wait_until(lambda: send(private.http_url, "GET", "/health").status == 200, "health")
    assert postmaster(private) != pid


def test_tokens_are_managed_with_the_server_stopped_or_running(installed, skep):
    token = skep("tokens", "create", "ann", "--data-dir", installed.data_dir).stdout.strip()
    assert not (installed.data_dir / "postgres/postmaster.pid").exists()
    with installed:
        assert Api(installed.http_url, token).get("/session")["name"] == "ann"
        skep("tokens", "reset", "--data-dir", installed.data_dir)
        assert Api(installed.http_url).get("/session")["admin"]


def test_without_postgresql_it_says_what_to_do(skep, scratch):
    assert "--postgres-bin" in serve(skep, "--data-dir", scratch / "new", "--postgres-bin", scratch)
    assert stat.S_IMODE((scratch / "new").stat().st_mode) == 0o700

    cluster = scratch / "new/postgres"
    cluster.mkdir()
    (cluster / "PG_VERSION").write_text("7\n")
    if os.geteuid() == 0:
        os.chown(cluster, 65534, 65534)
    line = serve(skep, "--data-dir", scratch / "new", env={"PATH": scratch})
    assert "PostgreSQL 7 is not installed" in line
    assert "apt install postgresql" in line


def test_a_cluster_that_will_not_start_says_why(installed, skep):
    config = installed.data_dir / "postgres/postgresql.auto.conf"
    good = config.read_text()
    config.write_text("shared_buffers = nonsense\n")
    try:
        line = serve(skep, "--data-dir", installed.data_dir)
    finally:
        config.write_text(good)
    assert "contains errors" in line
    assert line.endswith("postgres.log")


def test_a_data_directory_that_cannot_be_made(skep, scratch):
    (scratch / "file").touch()
    assert "Not a directory; give a --data-dir" in serve(skep, "--data-dir", scratch / "file/data")


def test_the_documented_backup_moves_the_catalog_elsewhere(private, postgres, start_server):
    table = {"name": "t", "comment": "findable"}
    Api(private.http_url).ok("POST", "/databases/kept/tables", table)
    dump = ["pg_dump", "-h", "/proc/self/cwd", "-U", "skep", "-d", "postgres", "--no-owner"]
    sql = subprocess.check_output(dump, cwd=private.data_dir / "postgres")
    uri = postgres.create_database()
    subprocess.run(["psql", "-v", "ON_ERROR_STOP=1", uri], input=sql, check=True, stdout=subprocess.DEVNULL)
    assert [hit["name"] for hit in Api(start_server(postgres=uri).http_url).items("/search", q="findable")] == ["t"]
