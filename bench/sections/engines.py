"""Whole Spark and Trino statements, on a table of 100,000 partitions."""

import contextlib
import itertools
import multiprocessing
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet
from hive_metastore import ttypes

from bench import sample_catalog as sample
from bench.lab import Lab, Stopwatch
from bench.report import Result
from bench.sample_catalog import SHARDS, directory_of, partition_name
from support.hms import Hms
from support.postgres import query
from support.process import unique_name
from support.skep import Server
from support.spark import Spark, run_spark
from support.trino import run_trino

DATABASE, TABLE = "engines", "engines.visits"
DAYS_WITH_FILES = 10
SUM = f"SELECT sum(visits_c0) FROM {TABLE} WHERE "

# Runs a statement, and gives its milliseconds, its number of rows, and the first of them.
Engine = Callable[[str], tuple[float, int, tuple[Any, ...]]]


@dataclass
class Statement:
    """In `sql`, {n} is the round, {day} a day with files, and {new} a day that is not there yet."""

    sql: str
    first_row: tuple[Any, ...] | None = None
    rows: int | None = None
    adds_partition: bool = False
    slow: bool = False


READS = {
    "sum one partition": Statement(SUM + "day = '{day}' AND shard = {n}", (1,)),
    f"sum one day, {SHARDS} partitions": Statement(SUM + "day = '{day}'", (SHARDS,)),
    "sum one shard of ten days": Statement(
        SUM + f"day < 'd{DAYS_WITH_FILES:04}' AND shard = {{n}}", (DAYS_WITH_FILES,)
    ),
    "a filter that it cannot pass on": Statement(
        SUM + "concat(day, '') = '{day}' AND shard % 100 = 7", (1,), slow=True
    ),
}


def load(server: Server | Hms, count: int) -> None:
    """Only the first days have files: one row in each partition."""
    with server.client() as client:
        client.create_database(ttypes.Database(DATABASE))
    table = sample.create_seeded(server, sample.new_table(DATABASE, "visits", partitioned=True), count)
    for values in sample.partition_values(DAYS_WITH_FILES * SHARDS):
        (folder := directory_of(table) / partition_name(values)).mkdir(parents=True, exist_ok=True)
        pyarrow.parquet.write_table(pa.table({"visits_c0": [1]}), folder / "part-0.parquet")


def timed(run: Callable[[str], list[tuple[Any, ...]]], sql: str) -> tuple[float, int, tuple[Any, ...]]:
    with Stopwatch() as watch:
        rows = run(sql)
    return watch.ms, len(rows), rows[0] if rows else ()


class OwnSpark:
    """The one Spark of a worker process."""

    stack = contextlib.ExitStack()
    spark: Spark

    @classmethod
    def start(cls, uri: str, warehouse: Path) -> None:
        cls.spark = cls.stack.enter_context(run_spark(uri, warehouse, {"spark.master": "local[*]"}))

    @classmethod
    def run(cls, sql: str) -> tuple[float, int, tuple[Any, ...]]:
        return timed(cls.spark, sql)

    @classmethod
    def stop(cls) -> None:
        cls.stack.close()


@contextlib.contextmanager
def spark_on(server: Server | Hms) -> Iterator[Engine]:
    """In a process of its own, since Python can hold only one Spark, and a Spark only one metastore."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as worker:
        worker.submit(OwnSpark.start, server.thrift_uri, server.warehouse)
        try:
            yield lambda sql: worker.submit(OwnSpark.run, sql).result()
        finally:
            worker.submit(OwnSpark.stop).result()


def runner(server: Server | Hms, engine: Engine, statement: Statement) -> Callable[[], float]:
    rounds = itertools.count()

    def run() -> float:
        n, new = next(rounds), unique_name("new")
        ms, rows, first_row = engine(statement.sql.format(n=n, day=f"d{n % DAYS_WITH_FILES:04}", new=new))
        assert statement.first_row in (None, first_row) and statement.rows in (None, rows), (rows, first_row)
        if statement.adds_partition:
            with server.client() as client:
                assert directory_of(client.get_partition(DATABASE, "visits", [new, "0"])).is_dir()
                client.drop_partition(DATABASE, "visits", [new, "0"], False)
        return ms

    return run


def race(
    lab: Lab, label: str, on_skep: Engine, on_hms: Engine, statements: Mapping[str, Statement]
) -> Iterator[Result]:
    for name, statement in statements.items():
        ours, theirs = runner(lab.skep, on_skep, statement), runner(lab.hms, on_hms, statement)
        warm_up, rounds = (1, 3) if statement.slow or lab.quick else (3, 7)
        yield from lab.race(f"{label}: {name}", ours, {"HMS": theirs}, warm_up, rounds)


def with_spark(lab: Lab, count: int) -> Iterator[Result]:
    new = "PARTITION (day = '{new}', shard = 0)"
    statements = READS | {
        "list the partitions": Statement(f"SHOW PARTITIONS {TABLE}", ("day=d0000/shard=0",), count, slow=True),
        "add a partition": Statement(f"ALTER TABLE {TABLE} ADD {new}", adds_partition=True),
        "insert a new partition": Statement(f"INSERT INTO {TABLE} {new} (visits_c0) VALUES (1)", adds_partition=True),
    }
    if any(lab.wants(f"Spark: {name}") for name in statements):
        with spark_on(lab.skep) as on_skep, spark_on(lab.hms) as on_hms:
            yield from race(lab, "Spark", on_skep, on_hms, statements)


def with_trino(lab: Lab, count: int) -> Iterator[Result]:
    insert = f"INSERT INTO {TABLE} (visits_c0, day, shard) VALUES (1, '{{new}}', 0)"
    statements = READS | {
        "count the partitions": Statement(f'SELECT count(*) FROM {DATABASE}."visits$partitions"', (count,), slow=True),
        "insert a new partition": Statement(insert, (1,), adds_partition=True),
    }
    hive = {"connector.name": "hive", "hive.non-managed-table-writes-enabled": "true", "hive.metastore-timeout": "60s"}
    uris = {"on_skep": lab.skep.thrift_uri, "on_hms": lab.hms.thrift_uri}
    if any(lab.wants(f"Trino: {name}") for name in statements):
        with run_trino({name: hive | {"hive.metastore.uri": uri} for name, uri in uris.items()}) as trino:
            on_skep, on_hms = (partial(timed, partial(trino, catalog=name)) for name in uris)
            yield from race(lab, "Trino", on_skep, on_hms, statements)


def run(lab: Lab) -> Iterator[Result]:
    count = lab.scaled(100_000)
    for server in lab.skep, lab.hms:
        load(server, count)
    query(lab.hms.postgres_uri, "ANALYZE")
    yield from with_spark(lab, count)
    yield from with_trino(lab, count)
