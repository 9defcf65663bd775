"""skep export and skep import FILE."""

import gzip
import http.client
import json
import random
import re
import signal
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psycopg
import pytest
from hive_metastore import ttypes as hive

from backup.answers import ask_everything, differences
from backup.filling import KEEP_EVENTS, WAREHOUSE
from backup.sealing import reseal
from faults import cluster as faults
from hms_api.objects import Database
from support.environment import SKEP
from support.glue import glue_client
from support.postgres import query, run_postgres
from support.process import scratch_directory, wait_until
from support.rest import Api, send
from support.skep import Server

TYPE = {"Content-Type": "application/x-skep-backup"}
MANUAL = Path(__file__).parents[3] / "docs" / "backup.md"
WAITING = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def export(server):
    reply = send(server.http_url, "GET", "/api/v1/backup")
    assert reply.status == 200, reply.text
    return reply.text


def restore(server, backup):
    return send(
        server.http_url, "PUT", "/api/v1/backup", backup if isinstance(backup, bytes) else backup.encode(), TYPE
    )


def content(backup):
    """Without the time of its making, and so without its checksum."""
    return [line for line in backup.split("\n") if not line.startswith(("#made", "#end"))]


def rows(backup, table):
    """As dictionaries of text."""
    columns = re.search(rf"^#columns\t{table}\t(.*)", backup, re.M)[1].split("\t")
    return [dict(zip(columns, row.split("\t"), strict=True)) for row in re.findall(rf"^{table}\t(.*)", backup, re.M)]


@pytest.fixture(scope="module")
def backup(filled):
    return export(filled.server)


@pytest.fixture
def start_empty(start_server):
    return lambda *flags, **options: start_server(*KEEP_EVENTS, *flags, **options)


@pytest.fixture(scope="module")
def _empty(postgres):
    with scratch_directory() as home, Server(home, postgres=postgres.create_database()) as server:
        yield SimpleNamespace(server=server, content=content(export(server)))


@pytest.fixture
def untouched(_empty):
    """An empty catalog, which the test must not change."""
    yield _empty.server
    assert content(export(_empty.server)) == _empty.content


def test_a_round_trip_is_identical_through_every_api(filled, start_empty, skep, scratch):
    file = scratch / "catalog.skep"
    file.write_text(skep("export", "--server", filled.server.http_url).stdout)
    target = start_empty()
    other = start_empty(postgres=target.postgres_uri)
    with other.client() as client:
        assert client.get_all_databases() == ["default"]
    printed = skep("import", file, "--server", target.http_url).stdout
    assert printed.startswith("Restored databases: 6, tables: 10, partitions: 16, crawlers: 2.\n")
    for server in (target, other):
        assert list(differences(filled.answers, ask_everything(server))) == []
    assert rows(export(target), "partitions") == rows(file.read_text(), "partitions")
    assert "msg=import" in target.log()

    # It goes on where the other stopped.
    with other.client() as client:
        last_event = client.get_current_notificationEventId().eventId
        table = Database(client, "fresh").create()
        assert table.id > max(int(row["table_id"]) for row in rows(file.read_text(), "table_versions"))
        assert client.get_current_notificationEventId().eventId == last_event + 2


def test_every_table_and_column_is_carried_or_said_to_be_left_out(filled, backup):
    stored = query(
        filled.server.postgres_uri,
        "SELECT table_name::text, column_name::text FROM information_schema.columns"
        " JOIN information_schema.tables USING (table_schema, table_name)"
        " WHERE table_schema = 'skep' AND table_type = 'BASE TABLE'",
    )
    carried = {name: columns.split("\t") for name, columns in re.findall(r"^#columns\t(\w+)\t(.*)", backup, re.M)}
    held, left_out = MANUAL.read_text().split("## What it holds")[1].split("\n## ")[0].split("| Left out")
    for table, column in stored:
        assert f"`{table}`" in (held if table in carried else left_out), f"docs/backup.md must account for {table}"
        assert table not in carried or column in carried[table] or column.endswith("_stamp")
    # The first two last only while a crawl or a transfer runs.
    assert {table for table in carried if not rows(backup, table)} <= {"crawl_overlaps", "transfer_marks"}


def test_what_a_later_migration_adds_is_carried(start_empty):
    source, target = start_empty(), start_empty()
    for server in (source, target):
        query(
            server.postgres_uri,
            "CREATE SEQUENCE skep.stamps; ALTER TABLE skep.roles ADD colour text;"
            "CREATE TABLE skep.aliases (role text REFERENCES skep.roles,"
            " a_stamp bigint DEFAULT nextval('skep.stamps'))",
        )
    query(source.postgres_uri, "UPDATE skep.roles SET colour = 'red'; INSERT INTO skep.aliases VALUES ('admin')")
    query(target.postgres_uri, "SELECT setval('skep.stamps', 50)")
    assert restore(target, export(source)).status == 200
    found = query(target.postgres_uri, "SELECT colour, a_stamp FROM skep.aliases JOIN skep.roles ON name = role")
    assert found == [("red", 51)]
    assert query(target.postgres_uri, "SELECT nextval('skep.stamps')") == [(52,)]


def test_servers_that_remember_dropped_tables_answer_from_the_backup(filled, backup, start_empty):
    target = start_empty()
    other = start_empty(postgres=target.postgres_uri)
    with other.client() as client, target.client() as dropper:
        db = Database(client, "sales")
        for name in ("parent", "t", "measured", "days", "recent"):
            db.create(name, cols="stale:int", keys="p:int")
            db.add("5", table=name)
            client.get_partitions("sales", name, -1)
        client.get_all_tables("sales")
        dropper.drop_database("sales", True, True)
    assert restore(target, backup).json["renumbered"]
    changed = list(differences(filled.answers, ask_everything(other)))
    assert changed
    assert [each for each in changed if not re.search(r"/(id|25/i64): ", each)] == []
    with other.client() as client:
        newest = max(client.get_table("sales", name).id for name in client.get_all_tables("sales"))
        assert Database(client, "fresh").create().id > newest


def test_a_backup_of_an_older_schema_is_migrated(backup, start_empty):
    """Schema 7 had no crawlers, nor parameters of catalogs."""
    since = "crawl|classifiers|transfer|search"
    old = re.sub(rf"^(#columns\t|#sequence\t|)({since}).*\n", "", backup, flags=re.M)
    old = re.sub(r"^((#columns\t)?catalogs\t.*)\t.*", r"\1", old, flags=re.M)
    target = start_empty()
    before = query(target.postgres_uri, "SELECT 'skep.tables'::regclass::oid")
    reply = restore(target, reseal(re.sub(r"#schema\t\d+", "#schema\t7", old)))
    assert reply.status == 200, reply.text
    for table in ("tables", "partitions", "events", "grants", "column_statistics"):
        assert rows(export(target), table) == rows(backup, table)
    assert query(target.postgres_uri, "SELECT 'skep.tables'::regclass::oid") == before
    assert Api(target.http_url).items("/search", q="click")


def damage(data, chance):
    lines = data.splitlines(keepends=True)
    at, line, other = chance.randrange(len(data) - 2), *chance.sample(range(len(lines) - 1), 2)
    yield data[:at]
    yield b"".join(lines[:line])
    yield data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]
    yield data[:at] + bytes(chance.choice([1, 4096])) + data[at:]
    yield b"".join(lines[:line] + lines[line + 1 :])
    yield b"".join(lines[: line + 1] + lines[line:])
    lines[line], lines[other] = lines[other], lines[line]
    yield b"".join(lines)


def test_a_cut_damaged_or_reordered_file_changes_nothing(backup, untouched):
    data, chance = backup.encode(), random.Random(9)
    for damaged in (data * 2, data[:-9], *(each for _ in range(30) for each in damage(data, chance))):
        reply = restore(untouched, damaged)
        assert reply.status == 400
        assert re.search("is damaged|is no backup|newer skep", reply.json["detail"])


@pytest.mark.parametrize(
    ("pattern", "replacement", "cause"),
    [
        (r"#skep-backup\t1", "#skep-backup\t2", "newer skep (format 2"),
        (r"#schema\t\d+", "#schema\t999", "newer skep (schema 999"),
        (r"^(partitions\t)\d+", r"\1x", "cannot restore the backup's partitions"),
        (r"^(partitions\t.*\n)", r"\1\1", "duplicate key"),
        (r"^(partitions\t.*\n)", "\\1partitions\t\\\\.\n", "malformed"),
        (r"^(partitions\t.*\t\{transient_lastDdlTime),\d+", r"\1,NULL", "malformed values or parameters"),
        (r"^(partitions\t.*\t\{transient_lastDdlTime),\d+", r"\1", "malformed values or parameters"),
        (r"^(partitions\t.*?\t)(\{[^\t]*\})", r"\1{\2}", "malformed values or parameters"),
        (r"^(#columns\tpartitions\t)\w+", r'\1a") FROM STDIN; --', "does not exist"),
        (r"^#sequence", "#columns\tfile_intents\taction\n#sequence", "no such table"),
        (r"^#sequence\t\w+", "#sequence\tit's", "a sequence's name"),
        (r"^#columns\tfunctions\t.*\n.*\n", "", "lacks the table functions"),
        (r"^#sequence", "a note\n#sequence", "no row of the table above"),
    ],
)
def test_a_whole_file_that_does_not_fit_changes_nothing(backup, untouched, pattern, replacement, cause):
    reply = restore(untouched, reseal(re.sub(pattern, replacement, backup, count=1, flags=re.M)))
    assert reply.status >= 400
    assert cause in reply.json["detail"]


def test_files_as_people_save_them(backup, untouched, skep, scratch):
    def run(data, *flags):
        (scratch / "file").write_bytes(data)
        return skep("import", scratch / "file", "--server", untouched.http_url, *flags, check=False)

    from_windows = (backup + "\n").replace("\n", "\r\n").encode("utf-8-sig")
    assert run(from_windows, "--dry-run").stdout.startswith("Would restore databases: 6")
    assert run(backup.rstrip().encode(), "--verify").stdout.startswith("The backup is whole")
    assert run(backup.encode()[:-200], "--verify").returncode == 1
    for data, cause in {gzip.compress(b"x"): "zcat", backup.encode("utf-16"): "iconv", b"": "it is empty"}.items():
        refused = run(data)
        assert refused.returncode == 2
        assert cause in refused.stderr
    piped = skep("import", "-", "--server", untouched.http_url, "--dry-run", "--json", input=backup)
    assert json.loads(piped.stdout)["rows"]["partitions"] == 16
    assert "No such file" in skep("import", scratch / "absent", check=False).stderr
    assert "a backup is whole" in run(backup.encode(), "--databases", "sales").stderr
    assert "is a directory" in skep("import", scratch, check=False).stderr


def test_only_an_empty_catalog_takes_a_backup(filled, backup, start_empty):
    refused = restore(filled.server, backup)
    assert refused.status == 409
    assert "not empty" in refused.json["detail"]
    assert content(export(filled.server)) == content(backup)

    target = start_empty()
    with target.client() as client:
        client.create_role(hive.Role("mine", 0, "ann"))
        assert "it has roles" in restore(target, backup).json["detail"]
        client.drop_role("mine")
        Database(client, "passing")
        client.drop_database("passing", True, True)
    assert restore(target, backup).status == 200


def test_a_write_that_races_a_restore_is_not_lost(backup, start_empty):
    target = start_empty()
    with psycopg.connect(target.postgres_uri) as writer, ThreadPoolExecutor() as pool:
        writer.execute("INSERT INTO skep.roles (name) VALUES ('late')")
        restoring = pool.submit(restore, target, backup)
        wait_until(lambda: query(target.postgres_uri, WAITING) != [(0,)], "the restore to wait")
        writer.commit()
        assert "it has roles" in restoring.result().json["detail"]


@pytest.mark.long
def test_a_restore_may_outlast_every_idle_timeout(backup, start_empty, skep):
    target = start_empty()
    with psycopg.connect(target.postgres_uri) as blocker, ThreadPoolExecutor() as pool:
        blocker.execute("UPDATE skep.crawler_generation SET generation = 0")
        restoring = pool.submit(skep, "import", "-", "--server", target.http_url, input=backup, timeout=600)
        waiting = f"{WAITING} AND query LIKE 'UPDATE crawler_generation%' AND query_start < now() - interval '130 s'"
        wait_until(lambda: restoring.done() or query(target.postgres_uri, waiting) != [(0,)], "the wait", 300)
        blocker.rollback()
        assert restoring.result().stdout.startswith("Restored")


def test_credentials_go_only_when_asked_and_only_admins_may_call(start_empty, skep):
    def make(server, kind, name, *flags):
        return json.loads(skep(kind, "create", name, *flags, "--json", "--postgres", server.postgres_uri).stdout)

    def call(server, token, *arguments, **options):
        return skep(*arguments, "--server", server.http_url, env={"SKEP_TOKEN": token}, **options)

    source, target = start_empty(), start_empty("--admin-user", "olga")
    admin, reader = make(source, "tokens", "boss", "--admin")["token"], make(source, "tokens", "reader")["token"]
    key = make(source, "keys", "etl")
    plain = call(source, admin, "export").stdout
    assert not re.search("tokens|access_keys", plain)
    whole = call(source, admin, "export", "--with-credentials").stdout
    for token, cause in ((reader, "read-only"), (None, "needs a token")):
        for refused in (
            call(source, token, "export", check=False),
            call(source, token, "import", "-", input=plain, check=False),
        ):
            assert (refused.returncode, refused.stdout) == (1, "")
            assert cause in refused.stderr

    own = make(target, "tokens", "boss", "--admin")["token"]
    assert "of the same name: 1." in call(target, own, "import", "-", input=whole).stdout
    call(target, own, "export")
    call(target, reader, "databases")
    assert call(target, admin, "databases", check=False).returncode == 1
    [stored] = rows(whole, "access_keys")
    assert stored["secret"] in key.values()
    assert glue_client(target.http_url, stored["access_key"], stored["secret"]).get_databases()["DatabaseList"]
    assert query(target.postgres_uri, "SELECT member FROM skep.role_members") == [("olga",)]


def test_locks_and_pending_file_work_do_not_come_back(start_empty, scratch):
    source, target = start_empty(), start_empty("--warehouse-root", scratch)
    (scratch / "t").mkdir()
    (scratch / "t" / "data").write_text("1")
    request = hive.LockRequest([hive.LockComponent(hive.LockType.EXCLUSIVE, 1, "default")], user="ann", hostname="h")
    with source.client() as client:
        held = client.lock(request)
    intend = "INSERT INTO skep.file_intents (action, places) VALUES ('delete', %s)"
    query(source.postgres_uri, intend, [[f"file:{scratch}/t"]])
    saved = export(source)

    query(target.postgres_uri, intend, [[f"file:{scratch}/other"]])
    assert "still moving or deleting" in restore(target, saved).json["detail"]
    query(target.postgres_uri, "DELETE FROM skep.file_intents")
    assert restore(target, saved).status == 200
    target.stop()
    with target.start().client() as client:
        taken = client.lock(request)
    assert taken.state == hive.LockState.ACQUIRED
    assert taken.lockid > held.lockid
    assert (scratch / "t" / "data").exists()


def test_an_export_beside_writers_is_one_snapshot(start_empty):
    source, stop = start_empty(warehouse=WAREHOUSE), threading.Event()

    def write():
        with source.client() as client:
            db = Database(client, "busy")
            for n in range(10**6):
                db.create(f"t{n}", keys="p:int")
                db.add("1", "2", "3", table=f"t{n}")
                if stop.is_set():
                    return

    def consistent_with_many_tables():
        saved = export(source)
        events = [row["type"] for row in rows(saved, "events")]
        assert len(rows(saved, "tables")) == len(rows(saved, "table_versions")) == events.count("CREATE_TABLE")
        assert len(rows(saved, "partitions")) == 3 * events.count("ADD_PARTITION")
        seen.add(len(events))
        return len(seen) >= 10

    seen = set()
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        try:
            wait_until(consistent_with_many_tables, "ten different snapshots")
        finally:
            stop.set()
        writing.result()


def test_an_export_that_fails_midway_says_so_and_writes_nothing(filled, skep):
    uri = filled.server.postgres_uri
    with psycopg.connect(uri) as blocker, ThreadPoolExecutor() as pool:
        blocker.execute("LOCK skep.constraints")
        exporting = pool.submit(skep, "export", "--server", filled.server.http_url, check=False)
        wait_until(lambda: query(uri, WAITING.replace("count(*)", "pg_terminate_backend(pid)")), "the export to wait")
        assert (exporting.result().returncode, exporting.result().stdout) == (1, "")
    with open("/dev/full", "w") as full:
        argv = [SKEP, "export", "--server", filled.server.http_url]
        done = subprocess.run(argv, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr


def test_a_postgres_that_hangs_ends_an_export(start_empty):
    with run_postgres() as cluster, ThreadPoolExecutor() as pool:
        source = start_empty("--postgres-timeout", "2s", postgres=(uri := cluster.create_database()))
        with psycopg.connect(uri) as blocker:
            blocker.execute("LOCK skep.constraints")
            exporting = pool.submit(send, source.http_url, "GET", "/api/v1/backup")
            wait_until(lambda: query(uri, WAITING) != [(0,)], "the export to wait")
            postmaster = int(query(uri, "SELECT pg_read_file('postmaster.pid')")[0][0].split()[0])
            frozen = faults.freeze(postmaster)
            try:
                assert exporting.result().status == 503
            finally:
                faults.send_signal(frozen, signal.SIGCONT)
        source.stop()


def test_a_server_killed_in_a_restore_leaves_the_catalog_empty(backup, start_empty):
    target = start_empty()
    empty = content(export(target))
    with psycopg.connect(target.postgres_uri) as blocker, ThreadPoolExecutor() as pool:
        blocker.execute("UPDATE skep.crawler_generation SET generation = 0")  # a restore's last step
        restoring = pool.submit(restore, target, backup)
        waiting = f"{WAITING} AND query LIKE 'UPDATE crawler_generation%'"
        wait_until(lambda: query(target.postgres_uri, waiting) != [(0,)], "the restore to wait")
        with target.client() as client:
            assert client.get_all_databases() == ["default"]
        target.kill()
        assert restoring.exception()
    assert content(export(target.start())) == empty
    assert restore(target, backup).status == 200


def test_slow_clients_hold_nothing_in_the_database(start_empty):
    source, target = start_empty(), start_empty()
    # Past max-body, and past what a socket buffers.
    query(source.postgres_uri, "INSERT INTO skep.roles SELECT n, repeat('x', 10000) FROM generate_series(1, 2000) n")
    saved = export(source).encode()
    readers = [http.client.HTTPConnection("127.0.0.1", source.http_port) for _ in range(4)]
    replies = [reader.request("GET", "/api/v1/backup") or reader.getresponse() for reader in readers]
    assert "try again" in send(source.http_url, "GET", "/api/v1/backup").json["detail"]
    with socket.create_connection(("127.0.0.1", target.http_port)) as writer:
        heading = f"Host: localhost\r\nContent-Type: {TYPE['Content-Type']}\r\nContent-Length: {len(saved)}"
        writer.sendall(f"PUT /api/v1/backup HTTP/1.1\r\n{heading}\r\n\r\n".encode() + saved[:-100])
        holding = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'"
        wait_until(
            lambda: not query(source.postgres_uri, holding) and not query(target.postgres_uri, holding), "idleness"
        )
    assert len(replies[0].read()) == len(saved)
    for reader in readers:
        reader.close()
    wait_until(lambda: send(source.http_url, "HEAD", "/api/v1/backup").status == 200, "a free turn")
    assert restore(target, saved).json["rows"]["roles"] == 2002
