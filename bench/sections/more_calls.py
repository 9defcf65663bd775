"""Other metastore work."""

import functools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from hive_metastore import ttypes

from bench import sample_catalog as sample
from bench.lab import HMS_SETTINGS, Lab
from bench.report import Result
from bench.sample_catalog import BIG_TABLES, LAKE, WIDE_DATABASES, WORK, directory_of, partition_name
from bench.sections import calls
from bench.thrift_race import Case, Turn, race_calls
from support.hms import Hms, run_hms
from support.process import unique_name
from support.skep import Server

LISTENER = {"hive.metastore.transactional.event.listeners": "org.apache.hive.hcatalog.listener.DbNotificationListener"}
BATCH = 100


def connect_and_get_table(turn: Turn) -> None:
    names = turn.random.sample(sample.wide_tables(turn.lab), 30)
    requests = [(ttypes.GetTableRequest(WIDE_DATABASES[0], name),) for name in names]
    replies = turn.time("get_table_req", requests, connections=0)
    assert [reply.table.sd.cols for reply in replies] == [sample.columns(name, 50) for name in names]


def get_all_databases(turn: Turn) -> None:
    assert all(set(reply) >= set(sample.DATABASES) for reply in turn.time("get_all_databases", [()] * 300))


def get_tables(turn: Turn) -> None:
    picks = [turn.random.sample(sample.wide_tables(turn.lab), BATCH) for _ in range(2)]
    replies = turn.time("get_table_objects_by_name", [(WIDE_DATABASES[0], names) for names in picks])
    for names, reply in zip(picks, replies, strict=True):
        assert {each.tableName: each.sd.cols for each in reply} == {name: sample.columns(name, 50) for name in names}


def get_partition(turn: Turn) -> None:
    picks = turn.random.sample(calls.big_values(turn), 30)
    replies = turn.time("get_partition", [(LAKE, BIG_TABLES[0], values) for values in picks])
    assert [reply.values for reply in replies] == picks


def get_names_by_second_key(turn: Turn) -> None:
    values, shards = calls.big_values(turn), [str(shard) for shard in turn.random.sample(range(sample.SHARDS), 20)]
    replies = turn.time("get_partition_names_ps", [(LAKE, BIG_TABLES[0], ["", shard], -1) for shard in shards])
    for shard, reply in zip(shards, replies, strict=True):
        assert sorted(reply) == [partition_name(each) for each in values if each[1] == shard]


def statistics_of(table: Any, highest: int, partition: str | None = None) -> Any:
    """For four columns, of two kinds."""
    numbers = ttypes.ColumnStatisticsData(longStats=ttypes.LongColumnStatsData(0, highest, 1, 2))
    texts = ttypes.ColumnStatisticsData(stringStats=ttypes.StringColumnStatsData(highest, 8.0, 1, 2))
    kinds = {"bigint": numbers, "string": texts}
    columns = [ttypes.ColumnStatisticsObj(c.name, c.type, kinds[c.type]) for c in table.sd.cols if c.type in kinds]
    return ttypes.ColumnStatistics(
        ttypes.ColumnStatisticsDesc(not partition, WORK, table.tableName, partition), columns
    )


def figures(columns: Sequence[Any]) -> dict[str, int]:
    """What statistics_of() varies, by column."""
    data = {column.colName: column.statsData for column in columns}
    return {name: d.longStats.highValue if d.longStats else d.stringStats.maxColLen for name, d in data.items()}


def table_request(statistics: Any) -> Any:
    return ttypes.TableStatsRequest(WORK, statistics.statsDesc.tableName, list(figures(statistics.statsObj)))


def partitions_request(chosen: Sequence[Any]) -> Any:
    names = [each.statsDesc.partName for each in chosen]
    return ttypes.PartitionsStatsRequest(WORK, chosen[0].statsDesc.tableName, list(figures(chosen[0].statsObj)), names)


def check_partition_statistics(reply: Any, wanted: Sequence[Any]) -> None:
    found = {name: figures(columns) for name, columns in reply.partStats.items()}
    assert found == {each.statsDesc.partName: figures(each.statsObj) for each in wanted}


def write_statistics(turn: Turn) -> None:
    written = [statistics_of(table, turn.random.randrange(10**9)) for table in some_tables(turn)]
    turn.time("update_table_column_statistics", [(each,) for each in written])
    for each in written:
        assert figures(turn.client.get_table_statistics_req(table_request(each)).tableStats) == figures(each.statsObj)


def read_statistics(turn: Turn) -> None:
    written = [statistics_of(table, turn.random.randrange(10**9)) for table in some_tables(turn)]
    for each in written:
        turn.client.update_table_column_statistics(each)
    replies = turn.time("get_table_statistics_req", [(table_request(each),) for each in written])
    assert [figures(reply.tableStats) for reply in replies] == [figures(each.statsObj) for each in written]


def partition_statistics(server: Server | Hms, count: int) -> list[Any]:
    """For each partition of a new table; not yet written."""
    table = sample.create_seeded(server, sample.new_table(WORK, unique_name("t"), partitioned=True), count)
    return [statistics_of(table, n, partition_name(values)) for n, values in enumerate(sample.partition_values(count))]


def write_partition_statistics(turn: Turn) -> None:
    written = partition_statistics(turn.server, BATCH)
    turn.time("set_aggr_stats_for", [(ttypes.SetPartitionsStatsRequest(written),)])
    check_partition_statistics(turn.client.get_partitions_statistics_req(partitions_request(written)), written)


@functools.cache
def analysed_partitions(server: Server | Hms) -> list[Any]:
    written = partition_statistics(server, 3 * BATCH)
    with server.client() as client:
        client.set_aggr_stats_for(ttypes.SetPartitionsStatsRequest(written))
    return written


def read_partition_statistics(turn: Turn) -> None:
    picks = [turn.random.sample(analysed_partitions(turn.server), BATCH) for _ in range(10)]
    replies = turn.time("get_partitions_statistics_req", [(partitions_request(chosen),) for chosen in picks])
    for chosen, reply in zip(picks, replies, strict=True):
        check_partition_statistics(reply, chosen)


def aggregate_statistics(turn: Turn) -> None:
    picks = [turn.random.sample(analysed_partitions(turn.server), BATCH) for _ in range(10)]
    replies = turn.time("get_aggr_stats_for", [(partitions_request(chosen),) for chosen in picks])
    for chosen, reply in zip(picks, replies, strict=True):
        highest = max((figures(each.statsObj) for each in chosen), key=lambda by_column: max(by_column.values()))
        assert (reply.partsFound, figures(reply.colStats)) == (BATCH, highest)


def some_tables(turn: Turn) -> list[Any]:
    tables = [sample.new_table(WORK, unique_name("t")) for _ in range(20)]
    for table in tables:
        turn.client.create_table(table)
    return [turn.client.get_table(WORK, table.tableName) for table in tables]


def time_locks(turn: Turn, names: Sequence[str]) -> list[tuple[Any]]:
    """Gives the arguments that unlock them."""
    parts = [ttypes.LockComponent(ttypes.LockType.EXCLUSIVE, ttypes.LockLevel.TABLE, WORK, name) for name in names]
    replies = turn.time("lock", [(ttypes.LockRequest([part], user="bench", hostname="here"),) for part in parts])
    assert all(reply.state == ttypes.LockState.ACQUIRED for reply in replies)
    return [(ttypes.UnlockRequest(reply.lockid),) for reply in replies]


def time_unlocks(turn: Turn, unlocks: Sequence[tuple[Any]]) -> None:
    turn.time("unlock", unlocks)
    assert not turn.client.show_locks(ttypes.ShowLocksRequest()).locks


def add_up_steps(turn: Turn, count: int) -> None:
    """After several batches of `count` calls each, adds up the first calls, the second calls, and so on."""
    turn.samples = [sum(turn.samples[n::count]) for n in range(count)]


def lock_and_unlock(turn: Turn) -> None:
    time_unlocks(turn, time_locks(turn, [unique_name("t") for _ in range(20)]))
    add_up_steps(turn, 20)


def iceberg_commit(turn: Turn, under_lock: bool) -> None:
    """The calls of Iceberg's HiveTableOperations, which takes a lock unless it is told to send a condition."""
    tables = [sample.new_table(WORK, unique_name("t")) for _ in range(20)]
    names, context = [table.tableName for table in tables], {"DO_NOT_UPDATE_STATS": "true"}
    for table in tables:
        table.tableType = "EXTERNAL_TABLE"
        table.parameters = {"EXTERNAL": "TRUE", "table_type": "ICEBERG", "metadata_location": "v0"}
        turn.client.create_table(table)
    if under_lock:
        unlocks = time_locks(turn, names)
    else:
        context |= {"expected_parameter_key": "metadata_location", "expected_parameter_value": "v0"}
    tables = [reply.table for reply in turn.time("get_table_req", [(ttypes.GetTableRequest(WORK, n),) for n in names])]
    for table in tables:
        table.parameters |= {"metadata_location": "v1", "previous_metadata_location": "v0"}
    alters = [(WORK, table.tableName, table, ttypes.EnvironmentContext(context)) for table in tables]
    turn.time("alter_table_with_environment_context", alters)
    if under_lock:
        time_unlocks(turn, unlocks)
    assert all(turn.client.get_table(WORK, name).parameters["metadata_location"] == "v1" for name in names)
    add_up_steps(turn, len(names))


def managed_table(turn: Turn, count: int) -> Any:
    table = sample.new_table(WORK, unique_name("t"), partitioned=True)
    table.tableType, table.parameters = "MANAGED_TABLE", {}
    table = sample.create_seeded(turn.server, table, count)
    for values in sample.partition_values(count):
        (directory_of(table) / partition_name(values)).mkdir(parents=True, exist_ok=True)
    return table


def cascade(turn: Turn, count: int) -> None:
    table = managed_table(turn, count)
    table.sd.cols.append(ttypes.FieldSchema("added", "int"))
    turn.time("alter_table_with_cascade", [(WORK, table.tableName, table, True)])
    partitions = turn.client.get_partitions(WORK, table.tableName, -1)
    assert [each.sd.cols[-1].name for each in partitions] == ["added"] * count


def rename(turn: Turn, count: int) -> None:
    table = managed_table(turn, count)
    old_name, table.tableName = table.tableName, unique_name("t")
    turn.time("alter_table", [(WORK, old_name, table)])
    moved = [directory_of(each) for each in turn.client.get_partitions(WORK, table.tableName, -1)]
    assert len(moved) == count and all(path.is_dir() and table.tableName in path.parts for path in moved)


def drop(turn: Turn, count: int) -> None:
    table = managed_table(turn, count)
    turn.time("drop_table", [(WORK, table.tableName, True)])
    assert table.tableName not in turn.client.get_all_tables(WORK) and not directory_of(table).exists()


def newest_event(turn: Turn) -> None:
    wanted = turn.client.get_current_notificationEventId()
    assert turn.time("get_current_notificationEventId", [()] * 200) == [wanted] * 200


def poll_in_vain(turn: Turn) -> None:
    request = ttypes.NotificationEventRequest(turn.client.get_current_notificationEventId().eventId, BATCH)
    assert not any(reply.events for reply in turn.time("get_next_notification", [(request,)] * 200))


def create_tables(turn: Turn) -> None:
    for _ in range(BATCH):
        turn.client.create_table(sample.new_table(WORK, unique_name("t")))


def add_partitions_singly(turn: Turn, table: Any) -> None:
    for partition in sample.new_partitions(table, sample.partition_values(BATCH)):
        turn.client.add_partition(partition)


def read_events(turn: Turn, kind: str, write: Callable[[], None]) -> None:
    """Just once, as a reader that keeps up does: skep numbers and renders events when they are first read."""
    before = turn.client.get_current_notificationEventId().eventId
    write()
    [reply] = turn.time("get_next_notification", [(ttypes.NotificationEventRequest(before, BATCH),)])
    assert [(each.eventId, each.eventType) for each in reply.events] == [(before + 1 + n, kind) for n in range(BATCH)]
    assert all(each.tableName in each.message for each in reply.events)


def read_table_events(turn: Turn) -> None:
    read_events(turn, "CREATE_TABLE", partial(create_tables, turn))


def read_partition_events(turn: Turn) -> None:
    read_events(turn, "ADD_PARTITION", partial(add_partitions_singly, turn, calls.partitioned_table(turn, 0)))


def read_alter_events(turn: Turn) -> None:
    tables = some_tables(turn)

    def alter() -> None:
        for n in range(BATCH):
            table = tables[n % len(tables)]
            table.parameters["revision"] = str(n)
            turn.client.alter_table(WORK, table.tableName, table)

    read_events(turn, "ALTER_TABLE", alter)


def notifications(lab: Lab) -> Iterator[Result]:
    """Beside another HMS, which has its notification listener."""
    cases: dict[str, Case] = {
        "create_table, with its event": calls.create_table,
        "get_current_notificationEventId": newest_event,
        "get_next_notification, with nothing new": poll_in_vain,
        f"get_next_notification, {BATCH} new tables": read_table_events,
        f"get_next_notification, {BATCH} altered tables": read_alter_events,
        f"get_next_notification, {BATCH} new partitions": read_partition_events,
    }
    if any(map(lab.wants, cases)):
        with run_hms(lab.postgres, HMS_SETTINGS | LISTENER, jvm_options=()) as hms:
            with hms.client() as client:
                client.create_database(ttypes.Database(WORK))
            yield from race_calls(lab, cases, hms)


def run(lab: Lab) -> Iterator[Result]:
    sample.load(lab)
    cases: dict[str, Case] = {
        "get_table_req, on a new connection each": connect_and_get_table,
        "get_all_databases": get_all_databases,
        f"get_table_objects_by_name, {BATCH}": get_tables,
        "get_partition": get_partition,
        f"get_partition_names_ps of {sample.big_size(lab):,}, second key": get_names_by_second_key,
        "update_table_column_statistics": write_statistics,
        "get_table_statistics_req": read_statistics,
        f"get_partitions_statistics_req, {BATCH}": read_partition_statistics,
        f"get_aggr_stats_for, {BATCH}": aggregate_statistics,
        "lock and unlock": lock_and_unlock,
        "An Iceberg commit under a lock, four calls": partial(iceberg_commit, under_lock=True),
        "An Iceberg commit with a condition, two calls": partial(iceberg_commit, under_lock=False),
    }
    yield from race_calls(lab, cases)
    count = lab.scaled(1000)
    cases = {
        f"set_aggr_stats_for, {BATCH}": write_partition_statistics,
        f"Add a column to {count:,} partitions": partial(cascade, count=count),
        f"Rename a managed table of {count:,} partitions": partial(rename, count=count),
        f"Drop a managed table of {count:,} partitions": partial(drop, count=count),
    }
    yield from race_calls(lab, cases, slow=True)
    yield from notifications(lab)
