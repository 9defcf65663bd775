import json
import time

import pytest
from hive_metastore import ttypes as hive

from hms_api.objects import columns, context, described, descriptor, path_of, raises, values_of, write_file


@pytest.fixture
def table(db):
    return db.create(keys="y:int m:int")


def get(db, values, table="t"):
    return db.client.get_partition(db.name, table, values.split("/"))


def test_add_stores_the_descriptor_given_and_inherits_the_location(db, table, scratch):
    write_file(path_of(table) / "y=1" / "m=1")
    added = db.client.add_partition(db.partition("1/1", cols="x:date", createTime=5, lastAccessTime=6))
    assert added == get(db, "1/1")
    assert (described(added.sd.cols), path_of(added), added.lastAccessTime) == ("x:date", path_of(table) / "y=1/m=1", 6)
    assert abs(added.createTime - time.time()) < 600
    assert (added.parameters["numFiles"], added.parameters["totalSize"]) == ("1", "3")
    assert "transient_lastDdlTime" in added.parameters

    elsewhere = db.partition("1/2", location=f"file://{scratch}/2023//04/")
    assert (
        db.client.add_partition_with_environment_context(elsewhere, context()).sd.location == f"file:{scratch}/2023/04"
    )
    assert (scratch / "2023" / "04").is_dir()
    assert db.client.add_partition(hive.Partition(["1", "3"], db.name, "t")).sd.cols == table.sd.cols


def test_add_mistakes_change_nothing(db, table):
    db.create("other", keys="y:int m:int")
    db.add("1/1")
    fresh = db.partition("2/2")
    for kind, batch in (
        ("AlreadyExists", [fresh, db.partition("1/1")]),
        ("Meta", [fresh, fresh]),
        ("Meta", [fresh, db.partition("3")]),
        ("Meta", [fresh, db.partition("3/3", "other")]),
        ("Meta", [hive.Partition(["3", "3"])]),
        ("InvalidObject", [db.partition("3/3", "absent")]),
    ):
        with raises(kind):
            db.client.add_partitions(batch)
    assert db.names() == ["y=1/m=1"]
    assert [each.name for each in path_of(table).iterdir()] == ["y=1"]
    assert db.client.add_partitions([]) == 0


def test_partitions_of_a_view_have_no_location(db, scratch):
    db.create(keys="k:int", tableType="VIRTUAL_VIEW")
    assert db.client.add_partition(db.partition("1")).sd.location is None
    with raises("Meta"):
        db.client.add_partition(db.partition("2", location=scratch))


def test_add_request(db, table):
    def add(*values, **options):
        request = hive.AddPartitionsRequest(db.name, "t", [db.partition(each) for each in values], **options)
        return db.client.add_partitions_req(request).partitions

    assert add("1/2", "1/1", ifNotExists=False, catName="hive") == [get(db, "1/2"), get(db, "1/1")]
    assert values_of(add("1/1", "1/3", ifNotExists=True)) == ["1/3"]
    assert add("1/1", ifNotExists=True) == add(ifNotExists=True) == []
    assert add("1/4", ifNotExists=False, needResult=False) is None
    with raises("AlreadyExists"):
        add("1/1", ifNotExists=False)
    assert len(db.names()) == 4


def test_columns_sent_once_for_a_batch(db, table, call, idl):
    bare = [db.partition(values, cols="") for values in ("1/1", "1/2")]
    request = idl.AddPartitionsRequest(db.name, "t", bare, False, True, "hive", True, columns("x:int"))
    assert described(call("add_partitions_req", request).partitionColSchema) == "x:int"
    assert described(get(db, "1/2").sd.cols) == "x:int"
    call("alter_partitions_req", idl.AlterPartitionsRequest(None, db.name, "t", bare, None, -1, True, columns("z:int")))
    assert described(get(db, "1/2").sd.cols) == "z:int"


def test_add_specs(db, table, scratch):
    bare = [hive.PartitionWithoutSD(["1", m], relativePath=f"/{m}", parameters={"m": m}) for m in "12"]
    shared = hive.PartitionSpecWithSharedSD(bare, descriptor("x:int", scratch))
    listed = hive.PartitionListComposingSpec([db.partition("2/1")])
    specs = [hive.PartitionSpec(db.name, "t", "", shared), hive.PartitionSpec(db.name, "t", partitionList=listed)]
    assert db.client.add_partitions_pspec(specs) == 3
    second = get(db, "1/2")
    assert (path_of(second), described(second.sd.cols), second.parameters["m"]) == (scratch / "2", "x:int", "2")
    assert path_of(get(db, "2/1")) == path_of(table) / "y=2/m=1"
    with raises("AlreadyExists"):
        db.client.add_partitions_pspec(specs)


def test_append_copies_the_tables_descriptor(db, table, call, idl):
    client = db.client
    appended = [
        client.append_partition(db.name, "t", ["1", "1"]),
        client.append_partition_with_environment_context(db.name, "t", ["1", "2"], context()),
        client.append_partition_by_name(db.name, "t", "m=3/y=1"),
        client.append_partition_by_name_with_environment_context(db.name, "t", "y=1/m=4", context()),
    ]
    assert appended == client.get_partitions(db.name, "t", -1)
    assert (appended[2].sd.cols, path_of(appended[2])) == (table.sd.cols, path_of(table) / "y=1/m=3")
    assert call("append_partition_req", idl.AppendPartitionsRequest(None, db.name, "t", "y=1/m=5")).values == ["1", "5"]
    assert (
        call("append_partition_req", idl.AppendPartitionsRequest(None, db.name, "t", None, ["1", "6"])).values[1] == "6"
    )
    with raises("AlreadyExists"):
        client.append_partition(db.name, "t", ["1", "1"])
    with raises("InvalidObject"):
        client.append_partition(db.name, "absent", ["1", "1"])
    with raises("InvalidObject"):
        client.append_partition_by_name(db.name, "t", "y=1")
    with raises("Meta"):
        client.append_partition(db.name, "t", ["1"])


def test_nothing_is_appended_to_a_view(db, table):
    table.tableName, table.tableType, table.sd.location = "v", "VIRTUAL_VIEW", None
    db.client.create_table(table)
    with raises("Meta", "to a view"):
        db.client.append_partition(db.name, "v", ["1", "1"])
    with raises("Meta", "to a view"):
        db.client.append_partition_by_name(db.name, "v", "y=1")
    assert db.client.get_partition_names(db.name, "v", -1) == []


def test_every_way_to_alter(db, table):
    client, name = db.client, db.name
    db.add("1/1")
    for step, alter in enumerate(
        (
            lambda new: client.alter_partition(name, "t", new),
            lambda new: client.alter_partition_with_environment_context(name, "t", new, context()),
            lambda new: client.alter_partitions(f"@hive#{name}", "t", [new]),
            lambda new: client.alter_partitions_with_environment_context(name, "t", [new], context()),
            lambda new: client.alter_partitions_req(hive.AlterPartitionsRequest("hive", name, "t", [new])),
            lambda new: client.rename_partition(name, "t", [], new),
        )
    ):
        partition = get(db, "1/1")
        partition.parameters = {f"step{step}": "done"}
        alter(partition)
        assert [key for key in get(db, "1/1").parameters if key.startswith("step")] == [f"step{step}"]


def test_alter_is_all_or_nothing(db, table):
    db.add("1/1")
    changed = db.partition("1/1", parameters={"changed": "yes"})
    with raises("InvalidOperation"):
        db.client.alter_partitions(db.name, "t", [changed, db.partition("9/9")])
    with raises("InvalidOperation"):
        db.client.alter_partition(db.name, "absent", changed)
    with raises("Meta", "in a batch for"):
        db.client.alter_partition(db.name, "t", db.partition("1/1", "other"))
    assert "changed" not in get(db, "1/1").parameters


def test_alter_counts_files_unless_told_not_to(db, table):
    db.add("1/1")
    partition = get(db, "1/1")
    write_file(path_of(partition))
    partition.parameters = {}
    db.client.alter_partition_with_environment_context(db.name, "t", partition, context(DO_NOT_UPDATE_STATS="true"))
    assert "numFiles" not in get(db, "1/1").parameters
    db.client.alter_partition(db.name, "t", partition)
    assert get(db, "1/1").parameters["numFiles"] == "1"


def test_rename(db, table):
    db.add("1/1", "3/3")
    partition = get(db, "1/1")
    write_file(path_of(partition))
    partition.values = ["2", "2"]
    db.client.rename_partition(db.name, "t", ["1", "1"], partition)
    assert path_of(get(db, "2/2")) == path_of(table) / "y=2/m=2"
    assert (path_of(table) / "y=2/m=2/data").exists()
    for old in (["3", "3"], ["1", "1"]):
        with raises("InvalidOperation"):
            db.client.rename_partition(db.name, "t", old, partition)

    db.create_external("e", keys="k:int")
    external = db.client.add_partition(db.partition("1", "e"))
    external.values = ["2"]
    db.client.rename_partition_req(hive.RenamePartitionRequest("hive", db.name, "e", ["1"], external))
    assert (db.names("e"), get(db, "2", "e").sd.location) == (["k=2"], external.sd.location)


def test_exchange(db, table):
    target = db.create("target", keys="y:int m:int")
    db.create("different", keys="y:int m:int", cols="a:int")
    db.add("1/1", "1/2", "2/1", "3/1")
    db.add("3/1", table="target")
    write_file(path_of(table) / "y=1/m=2")
    moved = db.client.exchange_partitions({"y": "1", "m": ""}, db.name, "t", db.name, "target")
    assert [(each.tableName, path_of(each)) for each in moved] == [
        ("target", path_of(target) / f"y=1/m={m}") for m in "12"
    ]
    assert (path_of(target) / "y=1/m=2/data").exists()
    for spec, into in (
        ({"y": "9"}, "target"),
        ({"y": "3"}, "target"),
        ({"y": "2"}, "different"),
        ({"y": "2"}, "absent"),
    ):
        with raises("Meta"):
            db.client.exchange_partitions(spec, db.name, "t", db.name, into)
    assert db.client.exchange_partition({"y": "2", "m": "1"}, db.name, "t", db.name, "target").values == ["2", "1"]
    assert db.names() == ["y=3/m=1"]


def test_every_way_to_drop_one(db, table, call, idl):
    client, name = db.client, db.name
    db.add(*(f"1/{m}" for m in range(1, 7)), "2/1")
    assert client.drop_partition(name, "t", ["1", "1"], True)
    assert client.drop_partition_with_environment_context(name, "t", ["1", "2"], True, context())
    assert client.drop_partition_by_name(name, "t", "m=3/y=1", True)
    assert client.drop_partition_by_name_with_environment_context(name, "t", "y=1/m=4", True, context())
    assert call("drop_partition_req", idl.DropPartitionRequest("hive", name, "t", "y=1/m=5", None, True))
    assert call("drop_partition_req", idl.DropPartitionRequest("hive", name, "t", None, ["1", "6"], True))
    assert client.drop_partition(name, "t", ["2", "1"], False)
    assert (db.names(), [each.name for each in path_of(table).iterdir()]) == ([], ["y=2"])
    with raises("NoSuchObject"):
        client.drop_partition(name, "t", ["1", "1"], True)
    with raises("NoSuchObject"):
        client.drop_partition_by_name(name, "t", "y=1", True)
    for values in (["1"], []):
        with raises("Meta"):
            client.drop_partition(name, "t", values, True)


def test_drop_request(db):
    def drop(names=None, exprs=None, **options):
        parts = hive.RequestPartsSpec(names, exprs)
        return db.client.drop_partitions_req(
            hive.DropPartitionsRequest(db.name, "t", parts, True, **options)
        ).partitions

    db.create_external(keys="k:int")
    db.add("1", "2", "3")
    data = write_file(db.path / "t" / "k=1")
    with raises("NoSuchObject"):
        drop(["k=1", "k=9"], ifExists=False)
    with raises("Meta", "serialised expressions"):
        drop(exprs=[hive.DropPartitionsExpr(b"\x01\x00")])
    assert drop([]) == drop() == []
    assert values_of(drop(["k=1", "k=9"])) == ["1"]
    assert drop(["k=2"], needResult=False) is None
    assert (db.names(), data.exists()) == (["k=3"], True)


def test_a_large_batch_is_all_or_nothing_and_has_an_event_for_each_thousand(db, client):
    table = db.create(keys="k:int")
    batch = [db.partition([str(n)], cols=f"a:int b{n % 3}:string") for n in range(2100)]
    blocker = write_file(path_of(table), "k=2099")
    with raises("Meta", "is not a directory"):
        client.add_partitions(batch)
    assert db.names() == [] and list(path_of(table).iterdir()) == [blocker]

    blocker.unlink()
    before = client.get_current_notificationEventId().eventId
    assert client.add_partitions(batch) == len(db.names()) == 2100
    events = client.get_next_notification(hive.NotificationEventRequest(before)).events
    assert [len(json.loads(event.message)["partitions"]) for event in events] == [1000, 1000, 100]
