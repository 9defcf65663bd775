"""Sources whose lists and objects disagree, stops at the worst moment, and what a drop would take along."""

import subprocess

import pytest
from hive_metastore import ttypes as hive

from hms_api.objects import Database
from migration.moving import USER, Move, attach, grant
from migration.thrift_relay import ThriftRelay
from support.environment import SKEP
from support.skep import environment, run_skep


@pytest.fixture
def relay(server):
    with ThriftRelay(server) as running:
        yield running


@pytest.fixture
def move_in(relay, home, db_name):
    return Move("import", relay.uri, home, db_name)


@pytest.fixture
def db(client, db_name):
    return Database(client, db_name)


def raising(exception):
    def answer(*_):
        raise exception

    return answer


def refer(db, child, parent):
    key = hive.SQLForeignKey(db.name, parent, "a", db.name, child, "a", 1, 0, 0, "fk", None, True, False, True)
    db.client.add_foreign_key(hive.AddForeignKeyRequest([key]))


def kill_at(move, relay, method):
    """Runs the command until it calls `method`, which is not passed on."""

    def kill(*_):
        process.kill()
        process.wait()
        raise hive.MetaException("too late")

    relay.answers[method] = kill
    process = subprocess.Popen([SKEP, *move.argv], env=environment())
    assert process.wait(180) == -9
    del relay.answers[method]


def test_what_is_listed_but_not_returned_fails_and_is_not_dropped(db, client, ours, relay, move_in):
    for table in "shy", "t", "gone":
        db.create(table, keys="p:int")
    db.add("1", "2", "3")
    move_in()
    client.drop_table(db.name, "gone", False)
    client.drop_partition(db.name, "t", ["3"], False)

    def tables(real, request):
        return hive.GetTablesResult([each for each in real(request).tables if each.tableName != "shy"])

    relay.answers["get_table_objects_by_name_req"] = tables
    relay.answers["get_partitions_by_names"] = lambda real, *asked: [p for p in real(*asked) if p.values != ["1"]]
    failed = {("failed", "table", f"{db.name}.shy"), ("failed", "partition", f"{db.name}.t/p=1")}
    assert {key for key in move_in(status=1).findings if key[0] == "failed"} == failed
    assert set(move_in("--verify", status=1).findings) == failed
    assert (ours.get_all_tables(db.name), attach(ours, db.name).names()) == (["shy", "t"], ["p=1", "p=2"])

    relay.answers["get_database"] = raising(hive.NoSuchObjectException("none"))
    assert "is listed" in move_in(status=1).findings["failed", "database", db.name]
    assert ours.get_all_tables(db.name) == ["shy", "t"]


def test_what_is_dropped_while_it_is_read_is_no_failure(db, client, ours, relay, move_in):
    db.create(keys="p:int")
    db.add("1", "2")

    def drop_first(real, *asked):
        client.drop_partition(db.name, "t", ["1"], False)
        return real(*asked)

    relay.answers["get_partitions_by_names"] = drop_first
    assert move_in().counts["partitions"] == {"added": 1}
    assert attach(ours, db.name).names() == ["p=2"]


def test_what_is_no_longer_listed_is_asked_for_by_name(db, client, home, relay, move_in, scratch):
    db.create("unlisted")
    client.create_function(hive.Function("f", db.name, "org.F", "ann", USER, 1, hive.FunctionType.JAVA, []))
    client.create_role(hive.Role(db.name))
    client.grant_role(db.name, "ann", USER, "boss", USER, False)
    client.create_catalog(hive.CreateCatalogRequest(hive.Catalog(db.name, None, f"file:{scratch}")))
    try:
        move_in()
        relay.answers["get_all_tables"] = relay.answers["get_functions"] = lambda *_: []
        relay.answers["get_role_names"] = lambda real: [role for role in real() if role != db.name]
        report = move_in(status=1)
        assert "dropped" not in report.outcomes()
        assert {kind for _, kind, _ in report.findings} == {"tables", "function", "role", "membership"}

        relay.answers = {"get_catalogs": lambda _: hive.GetCatalogsResponse(["hive"])}
        relay.answers["get_databases"] = lambda *_: [db.name]  # not other tests'
        done = run_skep("import", relay.uri, "--server", home.http_url, "--dry-run", check=False)
        assert (done.returncode, "no longer lists it" in done.stdout) == (1, True), done.stdout
    finally:
        client.drop_catalog(hive.DropCatalogRequest(db.name))
    relay.answers.clear()
    client.drop_function(db.name, "f")
    client.drop_role(db.name)
    assert {kind for outcome, kind, _ in move_in().findings if outcome == "dropped"} == {"function", "role"}


def make_parent(db, keys):
    db.create("parent", keys=keys)
    refer(db, "child", "parent")
    db.client.grant_privileges(grant(db, "SELECT", "bob", table="parent"))


def test_a_kill_after_a_table_is_made_anew_loses_no_grant_or_foreign_key(db, client, relay, move_in):
    db.create("child")
    make_parent(db, "p:int")
    move_in()
    client.drop_table(db.name, "parent", False)
    make_parent(db, "q:int")

    kill_at(move_in, relay, "get_functions")
    counts = move_in().counts
    assert (counts["grants"].get("added"), counts["foreign keys"]) == (1, {"added": 1})
    move_in.assert_in_step()


def test_a_kill_between_the_drop_and_the_add_of_a_change_is_made_good(client, home, ours, relay, db_name):
    db = Database(ours, db_name)
    move_out = Move("export", relay.uri, home, db_name, "--without", "grants")
    db.create(keys="p:int")
    function = hive.Function("f", db_name, "org.Old", "ann", USER, 1, hive.FunctionType.JAVA, [])
    ours.create_function(function)
    move_out()
    ours.drop_table(db_name, "t", False)
    db.create(keys="q:int")
    function.className = "org.New"
    ours.alter_function(db_name, "f", function)

    kill_at(move_out, relay, "create_table_with_environment_context")
    kill_at(move_out, relay, "create_function")
    move_out()
    assert client.get_table(db_name, "t").partitionKeys[0].name == "q"
    assert client.get_function(db_name, "f").className == "org.New"


@pytest.mark.parametrize("command", ["import", "export"])
def test_a_drop_spares_a_foreign_key_of_the_targets_own(command, server, client, home, ours, db_name):
    source = Database(client if command == "import" else ours, db_name)
    target = attach(ours if command == "import" else client, db_name)
    move = Move(command, server.thrift_uri, home, db_name, "--without", "grants")
    for table in "needed", "spare", "child":
        source.create(table)
    refer(source, "child", "spare")
    move()
    target.create("own")
    refer(target, "own", "needed")
    for table in "needed", "spare":
        source.client.drop_table(db_name, table, False)

    for flags in ("--without", "constraints"), ():
        conflict = move(*flags, status=1).findings["conflict", "table", f"{db_name}.needed"]
        assert f"lose the foreign key {db_name}.own/fk" in conflict
        assert target.client.get_all_tables(db_name) == ["child", "needed", "own"]
    move("--overwrite")
    assert target.client.get_all_tables(db_name) == ["child", "own"]


def test_metastores_that_do_not_tell_who_they_are_share_no_marks(db, ours, relay, move_in, start_server):
    db.create()
    relay.answers["list_privileges"] = raising(hive.MetaException("not for you"))
    move_in("--without", "grants")
    relay.server = start_server()
    with relay.server.client() as other:
        Database(other, f"{db.name}_other")

    report = move_in("--without", "grants")
    assert ours.get_all_tables(db.name) == ["t"]
    assert "not for you" in str(report.findings)
    done = run_skep(*move_in.argv, check=False)
    assert (done.returncode, "--without grants" in done.stderr) == (1, True), done.stderr
