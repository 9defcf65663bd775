"""Floors: the least SQL that each call needs, run by a bare libpq client on tables that hold nothing more.

A floor reads every row of its reply, and commits every write. It keeps no versions or events, and makes no directory.
"""

import functools
import json
import random
import subprocess
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from bench import sample_catalog as sample
from bench.lab import Lab, call_times
from bench.sample_catalog import SHARDS, WIDE_DATABASES, WORK, Values, partition_name
from support.environment import SKEP
from support.postgres import query
from support.process import unique_name

SCHEMA = """
    CREATE TABLE databases (name text COLLATE "C" PRIMARY KEY, definition text);
    CREATE TABLE tables (
        database text COLLATE "C", name text COLLATE "C", definition text, PRIMARY KEY (database, name)
    ) WITH (toast_tuple_target = 8160);
    CREATE TABLE partitions (
        table_id int, name text COLLATE "C", shard int, parameters text, PRIMARY KEY (table_id, name)
    );
    CREATE INDEX ON partitions (table_id, shard)
"""
ADD_PARTITIONS = (
    "INSERT INTO partitions SELECT $1, name, shard, 'transient_lastDdlTime=1700000000'"
    " FROM unnest($2::text[], $3::int[]) given (name, shard)"
)
READ_PARTITIONS = "SELECT name, parameters FROM partitions WHERE table_id = $1"
ADD_TABLE = "INSERT INTO tables VALUES ($1, $2, $3)"
BIG_TABLE_IDS = (1, 2)

Arguments = Sequence[object]


def _array(items: Iterable[object]) -> str:
    return "{" + ",".join(map(str, items)) + "}"


def _names(values: Iterable[Values]) -> str:
    return _array(map(partition_name, values))


def _batch(table_id: int, values: list[Values]) -> Arguments:
    return table_id, _names(values), _array(shard for _, shard in values)


def _table(database: str, name: str, width: int = 10) -> Arguments:
    return database, name, json.dumps([(each.name, each.type, each.comment) for each in sample.columns(name, width)])


def _run(lab: Lab, uri: str, sql: str, calls: Sequence[Arguments], rows: int, connections: int = 1) -> list[float]:
    """Each call must read or write that many rows."""
    arguments = lab.scratch / "arguments"
    arguments.write_text("\n".join("\t".join(map(str, each)) for each in (calls[0], *calls)))
    printed = subprocess.check_output([SKEP.with_name("skep-floor"), uri, str(connections), sql, arguments], text=True)
    sent, received, counts = zip(*(map(int, line.split()) for line in printed.splitlines()), strict=True)
    assert counts == (rows,) * len(calls), sql
    return call_times(sent, received, connections)


@functools.cache
def _database(lab: Lab) -> str:
    """Holds what sample_catalog.load() gives the servers."""
    uri, values = lab.postgres.create_database(), sample.partition_values(sample.big_size(lab))
    query(uri, SCHEMA)
    _run(lab, uri, "INSERT INTO databases VALUES ($1, $2)", [(name, f"about {name}") for name in sample.DATABASES], 1)
    tables = [_table(database, name, 50) for database in WIDE_DATABASES for name in sample.wide_tables(lab)]
    _run(lab, uri, ADD_TABLE, tables, 1)
    _run(lab, uri, ADD_PARTITIONS, [_batch(table_id, values) for table_id in BIG_TABLE_IDS], len(values))
    query(uri, "VACUUM ANALYZE")
    query(uri, f"ALTER DATABASE {uri.rpartition('/')[2]} SET enable_seqscan = off")
    return uri


class Bare:
    """The bare client's turn at a call."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.random = lab, random.Random()
        self.big_values = sample.partition_values(sample.big_size(lab))

    def time(self, sql: str, calls: Sequence[Arguments], rows: int = 1, connections: int = 1) -> list[float]:
        return _run(self.lab, _database(self.lab), sql, calls, rows, connections)

    def big_table(self) -> int:
        return self.random.choice(BIG_TABLE_IDS)

    def new_table_id(self) -> int:
        return self.random.randrange(3, 2**31)


Floor = Callable[[Bare], list[float]]


def get_database(bare: Bare) -> list[float]:
    names = bare.random.choices(sample.DATABASES, k=bare.lab.scaled(3000))
    return bare.time("SELECT definition FROM databases WHERE name = $1", [(name,) for name in names])


def get_table(bare: Bare, connections: int = 1) -> list[float]:
    names = bare.random.choices(sample.wide_tables(bare.lab), k=bare.lab.scaled(1000))
    calls = [(bare.random.choice(WIDE_DATABASES), name) for name in names]
    return bare.time("SELECT definition FROM tables WHERE database = $1 AND name = $2", calls, 1, connections)


def get_all_tables(bare: Bare) -> list[float]:
    calls = [(name,) for name in bare.random.choices(WIDE_DATABASES, k=300)]
    return bare.time("SELECT name FROM tables WHERE database = $1", calls, len(sample.wide_tables(bare.lab)))


def get_partition_names(bare: Bare) -> list[float]:
    calls = [(bare.big_table(),) for _ in range(30)]
    return bare.time("SELECT name FROM partitions WHERE table_id = $1", calls, len(bare.big_values))


def get_partitions_by_names(bare: Bare, count: int) -> list[float]:
    calls = [(bare.big_table(), _names(bare.random.sample(bare.big_values, count))) for _ in range(6 + 4000 // count)]
    return bare.time(READ_PARTITIONS + " AND name = ANY ($2)", calls, count)


def filter_on_first_key(bare: Bare) -> list[float]:
    days = [day for day, _ in bare.random.choices(bare.big_values, k=40)]
    calls = [(bare.big_table(), f"day={day}/", f"day={day}0") for day in days]
    return bare.time(READ_PARTITIONS + " AND name > $2 AND name < $3", calls, SHARDS)


def filter_on_second_key(bare: Bare) -> list[float]:
    calls = [(bare.big_table(), bare.random.randrange(SHARDS)) for _ in range(40)]
    return bare.time(READ_PARTITIONS + " AND shard = $2", calls, len(bare.big_values) // SHARDS)


def get_partitions(bare: Bare) -> list[float]:
    return bare.time(READ_PARTITIONS, [(table_id,) for table_id in BIG_TABLE_IDS * 2], len(bare.big_values))


def _new_tables(bare: Bare) -> list[Arguments]:
    return [_table(WORK, unique_name("t")) for _ in range(bare.lab.scaled(100))]


def create_table(bare: Bare) -> list[float]:
    return bare.time(ADD_TABLE, _new_tables(bare))


def alter_table(bare: Bare) -> list[float]:
    bare.time(ADD_TABLE, tables := _new_tables(bare))
    return bare.time("UPDATE tables SET definition = $3 WHERE database = $1 AND name = $2", tables)


def drop_table(bare: Bare) -> list[float]:
    bare.time(ADD_TABLE, tables := _new_tables(bare))
    return bare.time("DELETE FROM tables WHERE database = $1 AND name = $2", [table[:2] for table in tables])


def add_partition(bare: Bare) -> list[float]:
    table_id, values = bare.new_table_id(), sample.partition_values(bare.lab.scaled(100))
    calls = [(table_id, partition_name(each), each[1], "transient_lastDdlTime=1700000000") for each in values]
    return bare.time("INSERT INTO partitions VALUES ($1, $2, $3, $4)", calls)


def add_partitions(bare: Bare, count: int) -> list[float]:
    return bare.time(ADD_PARTITIONS, [_batch(bare.new_table_id(), sample.partition_values(count))], count)


def _three_hundreds(bare: Bare) -> list[Arguments]:
    table_id, values = bare.new_table_id(), sample.partition_values(300)
    bare.time(ADD_PARTITIONS, [_batch(table_id, values)], 300)
    return [(table_id, _names(values[start : start + 100])) for start in (0, 100, 200)]


def alter_partitions(bare: Bare) -> list[float]:
    sql = "UPDATE partitions SET parameters = 'revision=2' WHERE table_id = $1 AND name = ANY ($2)"
    return bare.time(sql, _three_hundreds(bare), 100)


def drop_partitions(bare: Bare) -> list[float]:
    return bare.time("DELETE FROM partitions WHERE table_id = $1 AND name = ANY ($2)", _three_hundreds(bare), 100)


def crawl(lab: Lab, lake: Path, partitions: int) -> float:
    """Listing a local lake and reading every Parquet footer, on one thread, and then storing the partitions."""
    nanoseconds, files = map(int, subprocess.check_output([SKEP.with_name("skep-footers"), lake]).split())
    assert files >= partitions
    return nanoseconds / 1e6 + add_partitions(Bare(lab), partitions)[0]
