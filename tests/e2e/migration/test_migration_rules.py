"""Who wins, rewrites, stops and bad input. The source is a second skep, which answers as Hive 3 and 4 do."""

import random
import signal
import subprocess

import pytest
from hive_metastore import ttypes as hive

from access.rig import make_token
from hms_api.objects import Database, columns
from migration.moving import UNCOUNTED, USER, Move, attach, contents, fill, grant, statistics
from support.environment import SKEP
from support.process import free_port, wait_until
from support.rest import Api
from support.skep import environment, run_skep


@pytest.fixture
def move_in(server, home, db_name):
    return Move("import", server.thrift_uri, home, db_name)


@pytest.fixture
def db(client, db_name):
    return Database(client, db_name)


def set_parameters(db, table, **parameters):
    db.alter(table, UNCOUNTED, parameters=db.get(table).parameters | parameters)


def test_catalogs_and_the_newer_constraints_arrive(client, ours, move_in, db_name, scratch):
    fill(client, db_name, scratch)
    names = ("hive", db_name, "items")
    client.add_unique_constraint(hive.AddUniqueConstraintRequest([hive.SQLUniqueConstraint(*names, "a", 1, "uk")]))
    client.add_not_null_constraint(hive.AddNotNullConstraintRequest([hive.SQLNotNullConstraint(*names, "a", "nn")]))
    client.add_default_constraint(hive.AddDefaultConstraintRequest([hive.SQLDefaultConstraint(*names, "a", "7", "dc")]))
    client.add_check_constraint(hive.AddCheckConstraintRequest([hive.SQLCheckConstraint(*names, "a", "a>0", "ck")]))
    client.create_catalog(hive.CreateCatalogRequest(hive.Catalog(db_name, "second", f"file:{scratch}/second")))
    other = Database(client, db_name, catalogName=db_name)
    client.create_table(other.define("there", keys="p:int", catName=db_name))
    client.add_partition(other.partition("1", "there", catName=db_name))
    try:
        assert move_in().counts["constraints"] == {"added": 5}
        assert contents(ours, db_name) == contents(client, db_name)
        request = hive.CheckConstraintsRequest(*names)
        assert ours.get_check_constraints(request) == client.get_check_constraints(request)
        request = hive.GetCatalogRequest(db_name)
        assert ours.get_catalog(request) == client.get_catalog(request)
        assert ours.get_partition_names(f"@{db_name}#{db_name}", "there", -1) == ["p=1"]
        move_in.assert_in_step()
    finally:
        client.drop_database(f"@{db_name}#{db_name}", False, True)
        client.drop_catalog(hive.DropCatalogRequest(db_name))


def test_an_iceberg_pointer_that_moved_in_skep_stands(db, ours, move_in):
    db.create("ice", parameters={"table_type": "ICEBERG", "metadata_location": "file:/v1"})
    moved, name = attach(ours, db.name), f"{db.name}.ice"
    move_in()
    set_parameters(db, "ice", metadata_location="file:/v2")
    assert ("changed", "table", name) in move_in().findings

    set_parameters(moved, "ice", metadata_location="file:/v3-skep")
    assert move_in().findings["kept", "table", name] == "changed in skep since the last copy"
    set_parameters(db, "ice", metadata_location="file:/v3-old")
    conflict = move_in(status=1).findings["conflict", "table", name]
    assert conflict.endswith("parameters.metadata_location is 'file:/v3-skep', not 'file:/v3-old'")
    assert moved.get("ice").parameters["metadata_location"] == "file:/v3-skep"

    move_in("--overwrite")
    assert moved.get("ice").parameters["metadata_location"] == "file:/v3-old"


def test_what_was_made_in_skep_is_not_dropped_or_mixed(db, client, ours, move_in):
    db.create("grown", keys="p:int")
    db.add("1", table="grown")
    move_in()
    moved = attach(ours, db.name)
    moved.add("2", table="grown")
    for side, value in (db, "1"), (moved, "2"):
        side.create("twin", keys="p:int", owner=value)
        side.add(value, table="twin")
    assert "made on both sides" in move_in(status=1).findings["conflict", "table", f"{db.name}.twin"]
    assert moved.names("twin") == ["p=2"]

    client.drop_database(db.name, False, True)
    findings = move_in(status=1).findings
    assert f"lose the partition {db.name}.grown/p=2" in findings["conflict", "table", f"{db.name}.grown"]
    assert "not empty" in findings["conflict", "database", db.name]
    assert moved.names("grown") == ["p=1", "p=2"]
    assert ours.get_all_tables(db.name) == ["grown", "twin"]


def test_a_table_made_anew_gets_its_grants_again(db, client, move_in):
    for keys in "p:int", "q:int":
        db.create(keys=keys)
        client.grant_privileges(grant(db, "SELECT", "bob", table="t"))
        assert move_in().counts["grants"]["added"] >= 1
        move_in.assert_in_step()
        client.drop_table(db.name, "t", False)


def test_a_role_with_members_of_skeps_own_stays(db, client, ours, move_in):
    for role in f"{db.name}_used", f"{db.name}_idle":
        client.create_role(hive.Role(role))
        client.grant_role(role, "ann", USER, "boss", USER, False)
    move_in()
    ours.grant_role(f"{db.name}_used", "bob", USER, "boss", USER, False)
    client.drop_role(f"{db.name}_used")
    client.drop_role(f"{db.name}_idle")

    assert "for USER bob" in move_in(status=1).findings["conflict", "role", f"{db.name}_used"]
    assert [role for role in ours.get_role_names() if role.startswith(db.name)] == [f"{db.name}_used"]


def test_another_metastore_drops_nothing(db, home, ours, move_in, start_server):
    db.create()
    move_in()
    other = start_server()
    with other.client() as client:
        Database(client, f"{db.name}_other")
    Move("import", other.thrift_uri, home, db.name, "--without", "grants")("--overwrite")
    assert ours.get_all_tables(db.name) == ["t"]


def test_random_changes_on_both_sides(db, ours, move_in):
    """Against a model of the three-way rule, for partitions."""
    db.create(keys="p:int")
    move_in()
    moved, draw, agreed = attach(ours, db.name), random.Random(10), {}

    def state(side):
        return {each.values[0]: each.parameters["v"] for each in side.client.get_partitions(db.name, "t", -1)}

    for _ in range(8):
        for side in db, moved:
            present = state(side)
            for key in map(str, draw.sample(range(16), 5)):
                fields = {"v": draw.choice("abc"), "transient_lastDdlTime": "1", "numFiles": "0", "totalSize": "0"}
                partition = side.partition(key, location=f"gs://lake/{key}", parameters=fields)
                if key not in present:
                    side.client.add_partition(partition)
                elif draw.random() < 0.4:
                    side.client.drop_partition(db.name, "t", [key], False)
                else:
                    side.client.alter_partition(db.name, "t", partition)
        source, target, conflicts = state(db), state(moved), 0
        for key in {*source, *target}:
            if target.get(key) in (source.get(key), agreed.get(key)):
                target[key] = agreed[key] = source.get(key)
            elif source.get(key) != agreed.get(key):
                conflicts += 1
        report = move_in(status=min(conflicts, 1))
        assert state(moved) == {key: value for key, value in target.items() if value}
        assert report.counts["partitions"].get("conflict", 0) == conflicts


def test_verify_names_each_difference(client, ours, move_in, db_name, scratch):
    db = fill(client, db_name, scratch)
    move_in()
    moved = attach(ours, db_name)
    moved.alter("recent", cols="a:int b:bigint")
    moved.create("extra")
    ours.drop_partition(db_name, "orders", ["2", "eu"], False)
    moved.add("9/eu", table="orders")
    ours.update_partition_column_statistics(statistics(moved, "orders", "day=1/region=eu", nulls=2))
    ours.drop_function(db_name, "shout")
    ours.drop_constraint(hive.DropConstraintRequest(db_name, "items", f"{db_name}_fk"))
    ours.revoke_role(f"{db_name}_analyst", "bob", USER)
    ours.revoke_privileges(grant(db, "CREATE", "bob"))

    findings = move_in("--verify", status=1).findings
    assert {(kind, name.replace(db_name, "db")): detail for (_, kind, name), detail in findings.items()} == {
        ("table", "db.recent"): "in skep, descriptor.columns.2.type is 'bigint', not 'string'",
        ("table", "db.extra"): "only skep has it",
        ("partition", "db.orders/day=2/region=eu"): "skep lacks it",
        ("partition", "db.orders/day=9/region=eu"): "only skep has it",
        ("statistics", "db.orders/day=1/region=eu"): "in skep, rows.a.nulls is 2, not 1",
        ("function", "db.shout"): "skep lacks it",
        ("foreign key", "db.items/db_fk"): "skep lacks it",
        ("membership", "db_analyst for USER bob"): "skep lacks it",
        ("grant", "CREATE on hive.db for USER bob"): "skep lacks it",
    }
    assert {key[1:] for key in move_in().findings} == {key[1:] for key in findings}  # all kept


def test_locations_are_rewritten_wherever_they_are_kept(server, client, home, ours, move_in, db_name):
    db = Database(client, db_name, locationUri="hdfs://nn:8020/wh/d.db")
    spark = db.define("spark", keys="p:int", location="hdfs://nn:8020/wh/d.db/spark")
    spark.sd.serdeInfo.parameters = {"path": "hdfs://nn:8020/wh/d.db/spark", "note": "hdfs://nn:8020/wh"}
    client.create_table(spark)
    db.add("1", table="spark")
    client.add_partition(db.partition("2", "spark", "hdfs://nn:8020/wh/cold/p=2"))
    db.create("near", location="hdfs://nn:8020/whx/near")
    pointer = {"EXTERNAL": "TRUE", "table_type": "ICEBERG", "metadata_location": "hdfs://nn:8020/wh/ice/v1.json"}
    db.create("ice", location="hdfs://nn:8020/wh/ice", parameters=pointer)
    rules = {"hdfs://nn:8020/wh/": "s3://new/wh", "hdfs://nn:8020/wh/cold/p=2": "s3://cold/p=2"}
    forth = [f"--rewrite-location={old}={new}" for old, new in rules.items()]

    report = move_in(*forth)
    moved = attach(ours, db_name)
    assert ours.get_database(db_name).locationUri == "s3://new/wh/d.db"
    assert moved.get("spark").sd.serdeInfo.parameters == {"path": "s3://new/wh/d.db/spark", "note": "hdfs://nn:8020/wh"}
    locations = [each.sd.location for each in ours.get_partitions(db_name, "spark", -1)]
    assert locations == ["s3://new/wh/d.db/spark/p=1", "s3://cold/p=2"]
    assert moved.get("near").sd.location == "hdfs://nn:8020/whx/near"
    assert moved.get("ice").parameters["metadata_location"] == "s3://new/wh/ice/v1.json"
    assert set(report.findings) >= {("note", "table", f"{db_name}.ice"), ("note", "table", f"{db_name}.near")}
    assert report.roots == ["s3://new/wh/d.db", "s3://cold/"]
    move_in.assert_in_step(*forth)

    set_parameters(moved, "spark", edited="in skep")
    back = [f"--rewrite-location={new}={old}" for old, new in rules.items()]
    assert (
        Move("export", server.thrift_uri, home, db_name, "--without", "grants")(*back).counts["tables"]["changed"] == 1
    )
    assert db.get("spark").parameters["edited"] == "in skep"
    assert db.get("spark").sd.location == "hdfs://nn:8020/wh/d.db/spark"


def test_a_killed_import_goes_on(db, client, server, start_server):
    db.create_external(keys="p:int", location="gs://lake/t")
    client.add_partitions([db.partition(str(i)) for i in range(3500)])
    home = start_server("--max-body", "64KB")  # so that batches are split, and the kill falls between them
    move_in = Move("import", server.thrift_uri, home, db.name)
    with (
        home.client() as ours,
        subprocess.Popen([SKEP, *move_in.argv], env=environment(), stderr=subprocess.PIPE) as first,
    ):
        moved = attach(ours, db.name)
        assert b"tables: " in first.stderr.readline()
        wait_until(lambda: ours.get_all_tables(db.name) and moved.names(), "the first partitions")
        first.send_signal(signal.SIGKILL)
        first.wait()

        assert move_in().outcomes() <= {"same", "added"}
        assert moved.names() == db.names()
        for value in "0", "999":  # in the first batch and the last
            client.drop_partition(db.name, "t", [value], False)
        assert move_in().counts["partitions"] == {"same": 3498, "dropped": 2}
        assert moved.names() == db.names()


def test_a_stale_write_is_refused(db, home, ours, move_in):
    db.create(keys="p:int")
    db.add("1")
    move_in()
    api, moved = Api(home.http_url), attach(ours, db.name)
    shelves = [{"kind": "database"}, {"kind": "table", "database": db.name}]
    shelves += [{"kind": "partition", "database": db.name, "table": "t"}]
    read = [api.ok("POST", "/transfer/read", {"catalog": "hive", **shelf})["records"] for shelf in shelves]
    ours.alter_database(db.name, hive.Database(db.name, "edited"))
    set_parameters(moved, "t", edited="yes")
    partition = ours.get_partition(db.name, "t", ["1"])
    partition.sd.cols = columns("a:bigint")
    ours.alter_partition(db.name, "t", partition)

    for shelf, records, key in zip(shelves, read, (db.name, "t", "p=1"), strict=True):
        reply = api.ok("POST", "/transfer/write", {"catalog": "hive", **shelf, "stored": {key: records[key]}})
        assert reply == {"refusal": "changed in skep during the copy", "conflict": True}


def test_nonsense_records_do_no_harm(db, home, move_in):
    db.create(keys="p:int")
    move_in()
    api, draw = Api(home.http_url), random.Random(3)
    members = "rows descriptor values parameters partition_keys extra resources location role grantee grantee_type"
    members += " privilege database table column kind name columns skew low type stamp"

    def nonsense(depth):
        if depth and draw.random() < 0.7:
            return {member: nonsense(depth - 1) for member in draw.sample(members.split(), 6)}
        return draw.choice([None, -1, 0, "", "t", "USER", db.name, [], [None, 1], [{}], ["1"], True])

    depths = {"database": 1, "table": 2, "function": 2, "partition": 3, "statistics": 3, "constraint": 3}
    for kind in [*depths, "catalog", "role", "membership", "grant"] * 10:
        names = list({"catalog": "hive", "database": db.name, "table": "t"}.items())[: depths.get(kind, 0)]
        key = draw.choice(["", "x", "p=1"])
        body = {"kind": kind, **dict(names), "records": {key: nonsense(3)}, "descriptors": [{"columns": nonsense(1)}]}
        if draw.random() < 0.4:
            body["stored"] = {key: nonsense(3)}
        assert api.request("POST", "/transfer/write", body).status in (200, 400), body
        api.ok("POST", "/transfer/read", {"kind": kind, **dict(names)})
    assert api.request("POST", "/transfer/read", {"kind": "partition"}).status == 400


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("import SOURCE --rewrite-location nowhere", 2, "is not a rewrite like"),
        ("import SOURCE --rewrite-location old=/new", 2, "old"),
        ("import SOURCE --without tables", 2, "--without takes"),
        ("import SOURCE --verify --overwrite", 2, "--verify changes nothing"),
        ("import SOURCE --databases no_such_one --without grants --dry-run", 1, "no database fits"),
        ("import thrift://", 2, "is not a metastore address"),
        ("import CLOSED", 1, "cannot reach the metastore"),
        ("export glue", 2, "is not a metastore like"),
        ("export --dry-run", 2, "a backup is whole"),
    ],
)
def test_mistakes_are_named(skep, server, arguments, status, message):
    uris = {"SOURCE": server.thrift_uri, "CLOSED": f"thrift://127.0.0.1:{free_port()}"}
    done = skep(*(uris.get(word, word) for word in arguments.split()), "--server", server.http_url, check=False)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr


def test_secrets_that_the_source_hides_are_not_copied_as_masks(start_server, home, ours, db_name):
    source = start_server("--thrift-auth", "required")
    admin, reader = make_token(source, "admin", "--admin"), make_token(source, "reader")
    api = Api(source.http_url, admin)
    api.ok("POST", "/databases", {"name": db_name, "parameters": {"password": "hunter2"}})
    move_in = Move("import", source.thrift_uri, home, db_name)

    assert (
        "hides a secret"
        in move_in(env={"SKEP_METASTORE_PASSWORD": reader}, status=1).findings["failed", "database", db_name]
    )
    move_in(env={"SKEP_METASTORE_PASSWORD": admin})
    assert ours.get_database(db_name).parameters == {"password": "hunter2"}


def test_the_report_shows_no_secret(db, ours, move_in):
    db.create("whole", parameters={"password": "hunter1"})
    db.create("inside", parameters={"url": "jdbc:mysql://db?user=ann&password=hunter1"})
    move_in()
    set_parameters(db, "whole", password="hunter2")
    set_parameters(db, "inside", url="jdbc:mysql://db?user=bob&password=hunter2")
    set_parameters(attach(ours, db.name), "whole", password="hunter3")

    for flag in "--verify", "--dry-run":
        findings = move_in(flag, status=1).findings
        assert "parameters.password" in str(findings)
        assert "user=bob" in findings.get(("different", "table", f"{db.name}.inside"), "user=bob")
        assert "hunter" not in str(findings)


def test_the_token_for_the_server_is_not_sent_to_the_other_metastore(start_server, home, db_name):
    source = start_server("--thrift-auth", "required")
    token = make_token(home, "admin", "--admin")
    for command in "import", "export":
        done = run_skep(command, source.thrift_uri, "--server", home.http_url, "--token", token, check=False)
        assert done.returncode == 1
        assert "needs credentials" in done.stderr  # and not that a token is unknown there
        assert "--metastore-password" in done.stderr


def test_a_foreign_key_follows_the_rename_of_its_parent(client, move_in, db_name, scratch):
    db = fill(client, db_name, scratch)
    move_in()
    db.alter("outside", UNCOUNTED, tableName="renamed")
    assert move_in().counts["foreign keys"] == {"added": 1}
    move_in.assert_in_step()
