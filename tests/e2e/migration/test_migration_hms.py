"""Into skep from a real Hive Metastore, and out again."""

import shutil

import pytest
from hive_metastore import ttypes as hive

from hms_api.objects import Database, columns, path_of, raises, write_file
from migration.moving import FILLED, UNCOUNTED, USER, Move, attach, contents, fill, grant, statistics, tree
from support.glue import glue_client
from support.postgres import query


@pytest.fixture
def theirs(hms):
    with hms.client() as connected:
        yield connected


@pytest.fixture
def move_in(hms, home, db_name):
    return Move("import", hms.thrift_uri, home, db_name)


@pytest.fixture
def move_out(hms, home, db_name):
    return Move("export", hms.thrift_uri, home, db_name)


def added(report):
    return {kind: report.counts[kind]["added"] for kind in FILLED}


def test_everything_arrives_exactly_and_no_file_is_touched(hms, theirs, home, ours, move_in, db_name, scratch):
    db = fill(theirs, db_name, scratch)
    for table, column in ("TBLS", "CREATE"), ("PARTITIONS", "CREATE"), ("ROLES", "CREATE"), ("ROLE_MAP", "ADD"):
        query(hms.postgres_uri, f'UPDATE "{table}" SET "{column}_TIME" = 1500000000')
    query(hms.postgres_uri, 'UPDATE "TBL_PRIVS" SET "CREATE_TIME" = 1500000001')
    shutil.rmtree(db.path / "items")  # and must not be made again
    source, files = contents(theirs, db_name), tree(hms.warehouse, home.warehouse, scratch)

    assert added(move_in("--dry-run")) == FILLED
    assert ours.get_all_databases() == ["default"]
    assert move_in("--verify", status=1).findings["different", "database", db_name] == "skep lacks it"
    report = move_in()

    assert added(report) == FILLED
    assert report.counts["grants"]["added"] == 3
    assert contents(ours, db_name) == source
    assert ours.get_table(db_name, "orders").createTime == 1500000000
    assert contents(theirs, db_name) == source
    assert tree(hms.warehouse, home.warehouse, scratch) == files
    move_in.assert_in_step()


def test_the_printed_roots_let_managed_tables_be_renamed_and_dropped(
    hms, theirs, home, ours, start_server, move_in, skep, db_name, scratch
):
    db = fill(theirs, db_name, scratch)
    printed = skep(*move_in.argv).stdout
    flags = [word.strip("'") for line in printed.splitlines() if line.startswith("  --") for word in line.split()]
    assert flags[1::2] == [f"file:{hms.warehouse}", f"file:{scratch}/far"]
    with raises("Meta", "warehouse-root"):
        ours.drop_table(db_name, "orders", True)

    rooted = start_server(*flags, postgres=home.postgres_uri)
    assert Move("import", hms.thrift_uri, rooted, db_name)().roots == []
    with rooted.client() as client:
        attach(client, db_name).alter("orders", tableName="sold")
        assert (db.path / "sold" / "day=1" / "region=eu" / "data").exists()
        client.drop_table(db_name, "sold", True)
    assert not (db.path / "sold").exists()


def test_a_second_run_catches_up(theirs, ours, move_in, db_name, scratch):
    db = fill(theirs, db_name, scratch)
    Database(theirs, f"{db_name}_gone").create()
    db.create("rekeyed", keys="x:int")
    db.add("1", table="rekeyed")
    theirs.create_function(hive.Function("old", db_name, "org.Old", "ann", USER, 1, hive.FunctionType.JAVA, []))
    theirs.create_role(hive.Role(f"{db_name}_old", 0, "boss"))
    move_in()

    theirs.drop_function(db_name, "old")
    theirs.drop_role(f"{db_name}_old")
    theirs.drop_database(f"{db_name}_gone", False, True)
    theirs.drop_table(db_name, "rekeyed", False)
    db.create("rekeyed", keys="y:int z:int")
    db.add("1/2", table="rekeyed")
    db.alter("recent", tableName="latest")
    db.add("6/us", table="orders")
    theirs.drop_partition(db_name, "orders", ["2", "eu"], False)
    theirs.update_partition_column_statistics(statistics(db, "orders", "day=1/region=eu", nulls=99))
    theirs.delete_table_column_statistics(db_name, "items", "c", None)
    theirs.drop_constraint(hive.DropConstraintRequest(db_name, "items", f"{db_name}_fk"))
    theirs.revoke_privileges(grant(db, "CREATE", "bob"))
    theirs.revoke_role(f"{db_name}_analyst", "bob", USER)
    theirs.alter_database(db_name, hive.Database(db_name, parameters={"team": "new"}, ownerName="cy", ownerType=USER))
    files = tree(db.path, scratch)

    planned = move_in("--dry-run")
    assert move_in().counts == planned.counts
    assert contents(ours, db_name) == contents(theirs, db_name)
    assert f"{db_name}_gone" not in ours.get_all_databases()
    assert (planned.counts["functions"]["dropped"], planned.counts["roles"]["dropped"]) == (1, 1)
    assert tree(db.path, scratch) == files
    move_in.assert_in_step()


def test_what_cannot_be_carried_is_named_and_a_bad_object_fails_alone(hms, theirs, ours, move_in, db_name):
    db = Database(theirs, db_name)
    acid = db.define("acid", parameters={"transactional": "true"}, tableType="MANAGED_TABLE")
    acid.sd.inputFormat = "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat"
    acid.sd.outputFormat = "org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat"
    acid.sd.bucketCols, acid.sd.numBuckets = ["a"], 2
    theirs.create_table(acid)
    db.create("t", keys="p:string")
    db.add("1", "2", "3")
    theirs.grant_privileges(grant(db, "SELECT", "bob", table="acid"))
    theirs.grant_privileges(grant(db, "SELECT", "bob", table="t", partition=["1"]))
    theirs.create_function(hive.Function("MiX", db_name, "org.Mix", "ann", USER, 1, hive.FunctionType.JAVA, []))

    assert set(move_in().findings) >= {
        ("skipped", "table", f"{db_name}.acid"),
        ("skipped", "grant", f"SELECT OF PARTITIONS on hive.{db_name}.t for USER bob"),
    }
    assert ours.get_all_tables(db_name) == ["t"]
    assert ours.get_function(db_name, "mix").className == "org.Mix"
    move_in.assert_in_step()

    db.add("4", "5", "6")
    db.create("u")
    theirs.create_table(db.define("many_keys", keys=" ".join(f"k{i}:int" for i in range(65))))
    path = path_of(db.get())
    query(
        hms.postgres_uri,
        """UPDATE "SDS" SET "LOCATION" = %s WHERE "LOCATION" = %s""",
        ["file:/" + "x" * 3000, f"file:{path}/p=5"],
    )
    report = move_in(status=1)
    assert "longer than" in report.findings["failed", "partition", f"{db_name}.t/p=5"]
    assert "at most 64" in report.findings["failed", "table", f"{db_name}.many_keys"]
    assert "objects that failed: 2" in report.stderr
    assert attach(ours, db_name).names() == ["p=1", "p=2", "p=3", "p=4", "p=6"]
    assert ours.get_all_tables(db_name) == ["t", "u"]
    theirs.drop_table(db_name, "t", False)


def test_the_default_database_is_taken_over(hms, theirs, home, ours, db_name):
    attach(theirs, "default").create(db_name, tableType="MANAGED_TABLE")
    try:
        Move("import", hms.thrift_uri, home, "default")()
    finally:
        theirs.drop_table("default", db_name, True)
    assert path_of(ours.get_database("default")) == hms.warehouse
    assert path_of(ours.get_table("default", db_name)) == hms.warehouse / db_name


def test_moving_out(theirs, home, ours, move_out, db_name, scratch):
    fill(ours, db_name, scratch)
    ours.add_not_null_constraint(
        hive.AddNotNullConstraintRequest([hive.SQLNotNullConstraint("hive", db_name, "items", "a", "nn")])
    )
    source, files = contents(ours, db_name, times=False), tree(home.warehouse, scratch)

    assert added(move_out("--dry-run")) == FILLED
    assert db_name not in theirs.get_all_databases()
    report = move_out()

    assert added(report) == FILLED
    assert "Hive 2" in report.findings["skipped", "constraint", f"{db_name}.items/nn"]
    arrived = contents(theirs, db_name, times=False)
    for kept, given in zip(arrived["orders", "partitions"], source["orders", "partitions"], strict=True):
        for counted in {"numFiles", "totalSize"} - set(given["parameters"]):  # by Hive, as it came
            kept["parameters"].pop(counted, None)
    assert arrived == source
    assert tree(home.warehouse, scratch) == files
    move_out.assert_in_step()


def test_hive_does_not_come_to_own_external_files_or_trust_stale_statistics(theirs, home, move_out, db_name, scratch):
    glue = glue_client(home.http_url)
    glue.create_database(DatabaseInput={"Name": db_name})
    storage = {"Location": f"{scratch}/t/", "Columns": [{"Name": "a", "Type": "int", "Parameters": {"k": "v"}}]}
    glue.create_table(DatabaseName=db_name, TableInput={"Name": "t", "StorageDescriptor": storage})
    figures = {"Type": "LONG", "LongColumnStatisticsData": {"NumberOfNulls": 1, "NumberOfDistinctValues": 2}}
    column = {"ColumnName": "a", "ColumnType": "int", "AnalyzedTime": 1, "StatisticsData": figures}
    glue.update_column_statistics_for_table(DatabaseName=db_name, TableName="t", ColumnStatisticsList=[column])
    data = write_file(scratch / "t")

    move_out()
    move_out.assert_in_step()
    assert theirs.get_table_column_statistics(db_name, "t", "a").statsObj[0].statsData.longStats.numDVs == 2
    assert "COLUMN_STATS_ACCURATE" not in theirs.get_table(db_name, "t").parameters
    theirs.drop_table(db_name, "t", True)
    assert data.exists()


def test_going_back_carries_what_changed_in_skep(theirs, ours, move_in, move_out, db_name, scratch):
    db = fill(theirs, db_name, scratch)
    db.create_external("ice", location=scratch / "ice")
    db.alter("ice", parameters={"EXTERNAL": "TRUE", "table_type": "ICEBERG", "metadata_location": "file:/v1"})
    write_file(db.path / "orders" / "day=2" / "region=eu")
    move_in()

    moved = attach(ours, db_name)
    moved.alter("ice", UNCOUNTED, parameters=moved.get("ice").parameters | {"metadata_location": "file:/v2"})
    moved.add("7/us", table="orders")
    ours.drop_partition(db_name, "orders", ["2", "eu"], False)
    ours.drop_table(db_name, "recent", False)
    changed = ours.get_partition(db_name, "orders", ["5", "far"])
    changed.sd.cols = columns("a:bigint")
    ours.alter_partition(db_name, "orders", changed)
    ours.update_table_column_statistics(statistics(moved, "items", nulls=42))
    ours.delete_table_column_statistics(db_name, "items", "c", None)
    ours.alter_function(db_name, "shout", hive.Function("shout", db_name, "org.Loud", "ann", USER, 0, 1, []))
    ours.drop_constraint(hive.DropConstraintRequest(db_name, "items", f"{db_name}_fk"))
    ours.revoke_privileges(grant(db, "CREATE", "bob"))
    ours.revoke_role(f"{db_name}_analyst", "bob", USER)
    files = tree(db.path, scratch)

    move_out()
    move_out.assert_in_step()
    assert db.get("ice").parameters["metadata_location"] == "file:/v2"
    assert db.names("orders") == moved.names("orders")
    assert "recent" not in theirs.get_all_tables(db_name)
    assert theirs.get_table_column_statistics(db_name, "items", "a").statsObj[0].statsData.longStats.numNulls == 42
    assert tree(db.path, scratch) == files


def test_moving_out_spares_a_table_that_hives_own_foreign_key_needs(theirs, ours, move_out, db_name):
    db = Database(ours, db_name)
    db.create("needed")
    move_out()
    flags = (True, False, True)
    theirs.add_primary_key(hive.AddPrimaryKeyRequest([hive.SQLPrimaryKey(db_name, "needed", "a", 1, db_name, *flags)]))
    attach(theirs, db_name).create("own")
    key = hive.SQLForeignKey(db_name, "needed", "a", db_name, "own", "a", 1, 0, 0, f"{db_name}_fk", None, *flags)
    theirs.add_foreign_key(hive.AddForeignKeyRequest([key]))
    ours.add_primary_key(hive.AddPrimaryKeyRequest([hive.SQLPrimaryKey(db_name, "needed", "a", 1, db_name, *flags)]))
    move_out()
    ours.drop_table(db_name, "needed", False)

    assert f"foreign key {db_name}.own/" in move_out(status=1).findings["conflict", "table", f"{db_name}.needed"]
    assert theirs.get_all_tables(db_name) == ["needed", "own"]
