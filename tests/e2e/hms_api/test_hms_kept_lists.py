"""Servers keep lists of tables and partitions. No change, wherever it is made, may leave one in use."""

import random
import threading

import pytest
from hive_metastore import ttypes as hive

from hms_api.objects import Database, context, described, raises, values_of
from support.postgres import query

WARM_UP = 12  # reads that are enough for a small table's partitions to be kept


@pytest.fixture
def reader(start_server, server):
    """A client of a second server."""
    with start_server(postgres=server.postgres_uri, warehouse=server.warehouse).client() as client:
        yield client


def unstamped(server, statement):
    """Changes rows with the triggers off, which only a server that reads them again can notice."""
    query(server.postgres_uri, f"SET session_replication_role = replica; SET search_path = skep; {statement}")


def test_lists_are_kept(db, server, client):
    table = db.create(keys="k:int")
    db.add("1", "2")
    for _ in range(WARM_UP):
        assert db.names() == ["k=1", "k=2"] and client.get_all_tables(db.name) == ["t"]

    of_table = f"(SELECT id FROM tables WHERE database = '{db.name}')"
    unstamped(server, f"DELETE FROM partitions WHERE name = 'k=1' AND table_id = {of_table}")
    assert db.names() == ["k=1", "k=2"]
    assert values_of(client.get_partitions_by_names(db.name, "t", ["K=2", "k=1", "k=2", "k=3"])) == ["1", "2"]
    assert client.get_partition(db.name, "t", ["1"]).sd.location == f"{table.sd.location}/k=1"
    assert values_of(client.get_partitions(db.name, "t", 1000)) == ["2"]
    unstamped(server, f"UPDATE partitions SET create_time = 1 WHERE table_id = {of_table}")
    assert [found.createTime > 1 for found in client.get_partitions_by_filter(db.name, "t", "k = 2", -1)] == [True]
    unstamped(server, f"UPDATE tables SET name = 'u' WHERE id = {of_table}")
    assert client.get_all_tables(db.name) == ["t"]


def test_a_change_in_plain_sql_is_seen(db, server, client):
    """As is one by an older skep, which knows nothing of stamps."""
    db.create(keys="k:int")
    db.add("1", "2")
    for _ in range(WARM_UP):
        db.names(), client.get_all_tables(db.name)
    of_table = f"(SELECT id FROM skep.tables WHERE database = '{db.name}')"
    query(server.postgres_uri, f"DELETE FROM skep.partitions WHERE name = 'k=1' AND table_id = {of_table}")
    assert db.names() == ["k=2"]
    query(server.postgres_uri, f"UPDATE skep.tables SET name = 'u' WHERE id = {of_table}")
    assert client.get_all_tables(db.name) == ["u"]


def test_every_kind_of_write_is_seen_at_once(db, client, reader):
    draw, fresh = random.Random(7), iter(range(10**6))
    db.create(keys="k:int")
    db.create("other", keys="k:int")

    def some(table="t"):
        db.add(str(next(fresh)), table=table)
        return draw.choice(client.get_partitions(db.name, table, 1000))

    def alter():
        partition = some()
        warm_up()
        partition.parameters["n"] = str(next(fresh))
        client.alter_partition(db.name, "t", partition)

    def rename():
        partition = some()
        warm_up()
        old, partition.values = partition.values, [str(next(fresh))]
        client.rename_partition(db.name, "t", old, partition)

    def remake():
        client.drop_table(db.name, "t", True)
        db.create(keys="k:int")

    def relocate():
        table = db.get()
        table.sd.location = f"{db.path}/moved{next(fresh)}"
        client.alter_table(db.name, "t", table)

    def mark_statistics():
        name = f"k={some().values[0]}"
        warm_up()
        data = hive.ColumnStatisticsData(longStats=hive.LongColumnStatsData(0, 1, 0, 2))
        about = hive.ColumnStatisticsDesc(False, db.name, "t", name)
        statistics = hive.ColumnStatistics(about, [hive.ColumnStatisticsObj("a", "int", data)])
        client.update_partition_column_statistics(statistics)

    def drop():
        values = some().values
        warm_up()
        client.drop_partition(db.name, "t", values, True)

    def exchange():
        db.alter("other", cols=described(db.get().sd.cols))
        client.exchange_partitions({"k": some("other").values[0]}, db.name, "other", db.name, "t")

    def cascade():
        db.alter(cols=f"a:int b{next(fresh)}:string", with_context=context(CASCADE="true"))

    def warm_up():
        for _ in range(WARM_UP):
            reader.get_partitions(db.name, "t", -1)

    for write in draw.sample([some, alter, rename, remake, relocate, mark_statistics, drop, exchange, cascade] * 4, 36):
        warm_up()
        write()
        stored = client.get_partitions(db.name, "t", 1000)  # a page is always read from PostgreSQL
        names = [f"k={partition.values[0]}" for partition in stored]
        reads = [
            (reader.get_partitions, [-1], stored),
            (reader.get_partition_names, [-1], names),
            (reader.get_partitions_by_names, [names], stored),
            (reader.get_partitions_by_filter, ["k >= 0", -1], stored),
        ]
        for read, arguments, wanted in draw.sample(reads, 4) * 3:
            assert read(db.name, "t", *arguments) == wanted, write.__name__


@pytest.mark.parametrize("reads", [1, WARM_UP])
def test_a_read_made_for_an_old_version_starts_again(db, client, reader, reads):
    db.create(keys="k:int")
    for _ in range(reads):
        assert reader.get_partitions_by_filter(db.name, "t", "k = 1", -1) == []
    client.drop_table(db.name, "t", True)
    db.create(keys="a1:string a2:string")
    db.add("x/y")
    assert values_of(reader.get_partitions_by_filter(db.name, "t", "a2 = 'y'", -1)) == ["x/y"]
    client.drop_table(db.name, "t", True)
    with raises("NoSuchObject", "table not found"):
        reader.get_partitions_by_filter(db.name, "t", "a2 = 'y'", -1)


def test_table_names_follow_creates_renames_and_drops(db, client, reader):
    other = Database(client, db.name + "_other")

    def seen():
        return [reader.get_all_tables(name) for name in (db.name, other.name)]

    assert seen() == [[], []]
    db.create("a")
    other.create("b")
    assert seen() == [["a"], ["b"]]
    db.alter("a", tableName="c")
    assert seen() == [["c"], ["b"]]
    db.alter("c", dbName=other.name)
    assert seen() == [[], ["b", "c"]]
    client.drop_table(other.name, "b", True)
    assert seen() == [[], ["c"]]
    client.drop_database(other.name, True, True)
    assert seen() == [[], []]
    Database(client, other.name).create("d")
    assert seen() == [[], ["d"]]


def test_writers_to_one_database_see_their_own_tables_elsewhere(db, server, reader):
    missed, turn = [], threading.Lock()

    def write(number):
        with server.client() as client:
            for name in (f"t{number}_{n}" for n in range(25)):
                client.create_table(db.define(name))
                with turn:
                    missed.extend({name} - set(reader.get_all_tables(db.name)))

    writers = [threading.Thread(target=write, args=[number]) for number in range(6)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert not missed and len(reader.get_all_tables(db.name)) == 150
    [(slots,)] = query(
        server.postgres_uri, "SELECT count(*) FROM skep.table_name_stamps WHERE database = %s", [db.name]
    )
    assert 1 <= slots <= len(writers)
