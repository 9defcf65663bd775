"""What skep doctor finds around a server: settings, storage, PostgreSQL and ports."""

import socket

import pytest

from support.postgres import query, run_postgres
from support.process import free_port, unique_name, wait_until


def levels(doctor):
    return {finding["subject"]: finding["level"] for finding in doctor.findings()}


@pytest.fixture(scope="module")
def durable():
    """The cluster that other tests share does without fsync."""
    with run_postgres(max_connections=20) as cluster:
        yield cluster


def test_before_the_first_start_it_makes_nothing(doctor_with, scratch, durable):
    doctor = doctor_with()
    assert levels(doctor) == dict.fromkeys(("settings", "warehouse", "data-dir", "postgres", "thrift", "http"), "ok")
    assert list(scratch.iterdir()) == []
    uri = durable.create_database()
    assert doctor_with(postgres=uri).faults() == []
    assert query(uri, "SELECT to_regnamespace('skep')") == [(None,)]
    assert "no catalog to read" in doctor.run("sales").stderr
    assert doctor.run("--tabels").returncode == 2


def test_a_private_postgres_is_checked_whether_or_not_its_server_runs(doctor_with, start_server):
    server = start_server(postgres=None)
    ports = {"thrift": f"127.0.0.1:{server.thrift_port}", "http": f"127.0.0.1:{server.http_port}"}
    doctor = doctor_with(data_dir=server.data_dir, warehouse=server.warehouse, **ports)
    running = doctor.run()
    assert running.returncode == 0
    assert f"ok       thrift: skep listens on {ports['thrift']} (process {server.pid})" in running.stdout
    assert "ok       tables: checked 0" in running.stdout
    server.stop()
    with (server.data_dir / "postgres" / "postgresql.conf").open("a") as settings:
        settings.write("full_page_writes = off\n")
    doctor.cure(("durability", "postgres"))


def test_settings_storage_and_ports_are_mended_by_its_commands(doctor_with, scratch, minio):
    (scratch / "a file").write_text("in the way")
    with socket.create_server(("127.0.0.1", free_port())) as squatter:
        doctor = doctor_with(
            thrift=f"127.0.0.1:{squatter.getsockname()[1]}",
            crawl_schedule="now and then",
            warehouse=scratch / "a file" / "it's $HOME",
            warehouse_root=f"{scratch}/absent;s3://{unique_name().replace('_', '-')}/managed",
            postgres_bin=scratch,
        )
        printed = doctor.run()
        assert printed.returncode == 1
        assert f"         fix: mkdir -p {scratch}/absent\n" in printed.stdout
        assert "problems: 5, warnings: 1" in printed.stderr
        messages = doctor.cure(
            ("setting", "crawl-schedule"),
            ("storage", "warehouse"),
            ("storage", "warehouse-root"),
            ("storage", "warehouse-root"),
            ("postgres", "postgres"),
            ("port", "thrift"),
        )
    assert "is in use by py" in messages
    assert (scratch / "a file.old").read_text() == "in the way"


def test_warnings_fail_only_when_strict(doctor_with):
    doctor = doctor_with(warehouse="hdfs://namenode/warehouse")
    assert (doctor.run().returncode, doctor.run("--strict").returncode) == (0, 1)


def test_durability_rights_and_connections_are_mended_by_its_commands(doctor_with, durable):
    uri, user = durable.create_database(), unique_name()
    query(uri, f"CREATE ROLE {user} LOGIN")
    query(uri, "ALTER SYSTEM SET fsync = off")
    query(uri, "SELECT pg_reload_conf()")
    wait_until(lambda: query(uri, "SHOW fsync") == [("off",)], "the reload")
    doctor = doctor_with(postgres=uri.replace("postgres@", f"{user}:hunter2@"), sessions=50)
    found = doctor.faults()
    assert [each["kind"] for each in found] == ["durability", "postgres", "postgres"]
    assert "hunter2" not in str(found)
    for finding in found:
        doctor.fix(finding)
    wait_until(lambda: not doctor.faults(), "the reload")


def test_a_database_that_cannot_hold_a_catalog(doctor_with, durable):
    def problem(uri):
        [found] = doctor_with(postgres=uri).faults()
        assert found["level"] == "problem"
        return found["message"]

    assert "cannot connect" in problem(f"postgresql://postgres@127.0.0.1:{free_port()}/skep")
    query(durable.uri(), "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")
    assert "encoded as LATIN1" in problem(durable.uri("latin"))
    uri = durable.create_database()
    query(uri, "CREATE SCHEMA skep; CREATE TABLE skep.migrations AS SELECT 999 AS version")
    assert "newer skep" in problem(uri)
    query(uri, "UPDATE skep.migrations SET version = 1")
    assert [(each["level"], each["fix"]) for each in doctor_with(postgres=uri).faults()] == [("warning", "skep serve")]
    assert query(uri, "SELECT version FROM skep.migrations") == [(1,)]


def test_bad_tls_files_and_an_open_port_without_credentials(doctor_with, durable, start_server, scratch):
    uri = durable.create_database()
    start_server(postgres=uri).stop()
    # It binds the address to try it, and never listens.
    doctor_with(postgres=uri, thrift=f"0.0.0.0:{free_port()}").cure(("credentials", "thrift"))
    doctor = doctor_with(postgres=uri, tls_cert=scratch / "absent.pem", tls_key=scratch / "absent.pem")
    assert [(each["kind"], each["subject"]) for each in doctor.faults()] == [("tls", "thrift"), ("tls", "http")]
