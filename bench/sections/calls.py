"""Metastore calls."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from hive_metastore import ttypes

from bench import floors
from bench import sample_catalog as sample
from bench.lab import Lab
from bench.report import Result
from bench.sample_catalog import BIG_TABLES, LAKE, WIDE_DATABASES, WORK, Values, directory_of, partition_name
from bench.thrift_race import Case, Turn, race_calls
from support.process import unique_name
from support.skep import Server


@contextlib.contextmanager
def logs_events(turn: Turn, kind: str, at_least: int) -> Iterator[None]:
    """Only skep is held to this: the Java server runs without its notification listener, and is spared that work."""
    before = turn.client.get_current_notificationEventId().eventId
    yield
    if isinstance(turn.server, Server):
        events = turn.client.get_next_notification(ttypes.NotificationEventRequest(before, at_least)).events
        assert [event.eventType for event in events] == [kind] * at_least


def check_partitions(found: list[Any], table: str, wanted: list[Values]) -> None:
    assert sorted(partition.values for partition in found) == sorted(wanted)
    assert all(each.sd.location.endswith(f"/{table}/{partition_name(each.values)}") for each in found)
    assert found[0].sd.cols == found[-1].sd.cols == sample.columns(table, 10)


def big_values(turn: Turn) -> list[Values]:
    return sample.partition_values(sample.big_size(turn.lab))


def get_database(turn: Turn) -> None:
    names = turn.random.choices(sample.DATABASES, k=turn.lab.scaled(3000))
    replies = turn.time("get_database", [(name,) for name in names])
    assert [(reply.name, reply.parameters) for reply in replies] == [(name, {"team": name}) for name in names]


def get_table(turn: Turn, connections: int = 1) -> None:
    names = turn.random.choices(sample.wide_tables(turn.lab), k=turn.lab.scaled(1000))
    requests = [ttypes.GetTableRequest(turn.random.choice(WIDE_DATABASES), name) for name in names]
    replies = turn.time("get_table_req", [(request,) for request in requests], connections)
    for request, reply in zip(requests, replies, strict=True):
        assert (reply.table.dbName, reply.table.sd.cols) == (request.dbName, sample.columns(request.tblName, 50))


def get_all_tables(turn: Turn) -> None:
    replies = turn.time("get_all_tables", [(name,) for name in turn.random.choices(WIDE_DATABASES, k=300)])
    wanted = sample.wide_tables(turn.lab)
    assert all(reply == wanted for reply in replies)


def get_partition_names(turn: Turn) -> None:
    replies = turn.time("get_partition_names", [(LAKE, name, -1) for name in turn.random.choices(BIG_TABLES, k=30)])
    wanted = sorted(map(partition_name, big_values(turn)))
    assert all(reply == wanted for reply in replies)


def get_partitions_by_names(turn: Turn, count: int) -> None:
    values = big_values(turn)
    picks = [(turn.random.choice(BIG_TABLES), turn.random.sample(values, count)) for _ in range(6 + 4000 // count)]
    calls = [(LAKE, table, [partition_name(each) for each in wanted]) for table, wanted in picks]
    for (table, wanted), reply in zip(picks, turn.time("get_partitions_by_names", calls), strict=True):
        check_partitions(reply, table, wanted)


def get_partitions_by_filter(turn: Turn, key: int, template: str) -> None:
    values = big_values(turn)
    picks = [(turn.random.choice(BIG_TABLES), turn.random.choice(values)[key]) for _ in range(40)]
    calls = [(LAKE, table, template.format(value), -1) for table, value in picks]
    for (table, value), reply in zip(picks, turn.time("get_partitions_by_filter", calls), strict=True):
        check_partitions(reply, table, [each for each in values if each[key] == value])


def get_partitions(turn: Turn) -> None:
    tables = BIG_TABLES * 2
    for table, reply in zip(tables, turn.time("get_partitions", [(LAKE, name, -1) for name in tables]), strict=True):
        check_partitions(reply, table, big_values(turn))


def new_tables(turn: Turn) -> list[Any]:
    return [sample.new_table(WORK, unique_name("t")) for _ in range(turn.lab.scaled(100))]


def stored_tables(turn: Turn) -> list[Any]:
    tables = new_tables(turn)
    for table in tables:
        turn.client.create_table(table)
    return [turn.client.get_table(WORK, table.tableName) for table in tables]


def create_table(turn: Turn) -> None:
    tables = new_tables(turn)
    with logs_events(turn, "CREATE_TABLE", len(tables)):
        turn.time("create_table", [(table,) for table in tables])
    for table in tables:
        stored = turn.client.get_table(WORK, table.tableName)
        assert stored.sd.cols == table.sd.cols and directory_of(stored).is_dir()


def alter_table(turn: Turn) -> None:
    tables = stored_tables(turn)
    for table in tables:
        table.parameters["revision"] = str(turn.random.random())
    with logs_events(turn, "ALTER_TABLE", len(tables)):
        turn.time("alter_table", [(WORK, table.tableName, table) for table in tables])
    for table in tables:
        assert turn.client.get_table(WORK, table.tableName).parameters["revision"] == table.parameters["revision"]


def drop_table(turn: Turn) -> None:
    tables = stored_tables(turn)
    with logs_events(turn, "DROP_TABLE", len(tables)):
        turn.time("drop_table", [(WORK, table.tableName, True) for table in tables])
    assert not {table.tableName for table in tables} & set(turn.client.get_all_tables(WORK))
    assert not any(directory_of(table).exists() for table in tables)


def partitioned_table(turn: Turn, count: int) -> Any:
    return sample.create_partitioned(turn.client, WORK, unique_name("t"), count)


def check_added(turn: Turn, table: Any, values: list[Values]) -> None:
    stored = turn.client.get_partitions(WORK, table.tableName, -1)
    check_partitions(stored, table.tableName, values)
    assert all(directory_of(partition).is_dir() for partition in stored)


def add_partition(turn: Turn) -> None:
    table, values = partitioned_table(turn, 0), sample.partition_values(turn.lab.scaled(100))
    with logs_events(turn, "ADD_PARTITION", len(values)):
        turn.time("add_partition", [(each,) for each in sample.new_partitions(table, values)])
    check_added(turn, table, values)


def add_partitions(turn: Turn, count: int) -> None:
    table, values = partitioned_table(turn, 0), sample.partition_values(count)
    with logs_events(turn, "ADD_PARTITION", 1):
        assert turn.time("add_partitions", [(sample.new_partitions(table, values),)]) == [count]
    check_added(turn, table, values)


def three_hundreds(turn: Turn) -> tuple[str, list[list[Any]]]:
    name = partitioned_table(turn, 300).tableName
    partitions = turn.client.get_partitions(WORK, name, -1)
    return name, [partitions[start : start + 100] for start in (0, 100, 200)]


def alter_partitions(turn: Turn) -> None:
    name, batches = three_hundreds(turn)
    wanted = {}
    for partition in (each for batch in batches for each in batch):
        partition.parameters["revision"] = wanted[partition.sd.location] = str(turn.random.random())
    with logs_events(turn, "ALTER_PARTITION", len(batches)):
        turn.time("alter_partitions", [(WORK, name, batch) for batch in batches])
    stored = turn.client.get_partitions(WORK, name, -1)
    assert {each.sd.location: each.parameters["revision"] for each in stored} == wanted


def drop_partitions(turn: Turn) -> None:
    name, batches = three_hundreds(turn)
    specs = [ttypes.RequestPartsSpec(names=[partition_name(each.values) for each in batch]) for batch in batches]
    calls = [(ttypes.DropPartitionsRequest(WORK, name, spec, deleteData=True, needResult=False),) for spec in specs]
    with logs_events(turn, "DROP_PARTITION", len(batches)):
        turn.time("drop_partitions_req", calls)
    assert turn.client.get_partition_names(WORK, name, -1) == []
    assert all(directory_of(each).is_dir() for batch in batches for each in batch), "the table is external"


def run(lab: Lab) -> Iterator[Result]:
    sample.load(lab)
    big, thousand = f"{sample.big_size(lab):,}", lab.scaled(1000)
    by_filter = f"get_partitions_by_filter of {big}"
    cases: dict[str, tuple[Case, floors.Floor]] = {
        "get_database": (get_database, floors.get_database),
        "get_table_req, 50 columns": (get_table, floors.get_table),
        "get_table_req on 16 connections (time / calls)": (
            partial(get_table, connections=16),
            partial(floors.get_table, connections=16),
        ),
        f"get_all_tables, {thousand:,}": (get_all_tables, floors.get_all_tables),
        f"get_partition_names, {big}": (get_partition_names, floors.get_partition_names),
        f"get_partitions_by_names, {lab.scaled(100)}": (
            partial(get_partitions_by_names, count=lab.scaled(100)),
            partial(floors.get_partitions_by_names, count=lab.scaled(100)),
        ),
        f"get_partitions_by_names, {thousand:,}": (
            partial(get_partitions_by_names, count=thousand),
            partial(floors.get_partitions_by_names, count=thousand),
        ),
        f"{by_filter}, first key": (
            partial(get_partitions_by_filter, key=0, template='day = "{}"'),
            floors.filter_on_first_key,
        ),
        f"{by_filter}, second key": (
            partial(get_partitions_by_filter, key=1, template="shard = {}"),
            floors.filter_on_second_key,
        ),
        f"get_partitions, {big}": (get_partitions, floors.get_partitions),
        "create_table": (create_table, floors.create_table),
        "alter_table": (alter_table, floors.alter_table),
        "drop_table": (drop_table, floors.drop_table),
        "add_partition": (add_partition, floors.add_partition),
        f"add_partitions, {thousand:,}": (
            partial(add_partitions, count=thousand),
            partial(floors.add_partitions, count=thousand),
        ),
        "alter_partitions, 100": (alter_partitions, floors.alter_partitions),
        "drop_partitions_req, 100": (drop_partitions, floors.drop_partitions),
    }
    return race_calls(lab, cases)
