"""The databases, tables and partitions that the metastore sections work on."""

import copy
import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from hive_metastore import ttypes

from bench import seed
from bench.lab import Lab
from support.hms import Hms
from support.skep import Server

PARQUET = "org.apache.hadoop.hive.ql.io.parquet."
TYPES = ("bigint", "string", "double", "timestamp", "array<string>")
DATABASES = [f"shop_{n}" for n in range(20)]
WIDE_DATABASES, LAKE, WORK = DATABASES[:2], "lake", "work"
BIG_TABLES = ("visits", "orders")
SHARDS = 100

Values = list[str]


def columns(table_name: str, count: int) -> list[Any]:
    """No two tables have the same ones, so that skep's sharing of descriptors between tables gains it nothing."""
    return [ttypes.FieldSchema(f"{table_name}_c{n}", TYPES[n % len(TYPES)], f"column {n}") for n in range(count)]


def new_table(database: str, name: str, width: int = 10, partitioned: bool = False) -> Any:
    """A partitioned table is external, as in a lake; the others are managed. The server picks the location."""
    descriptor = ttypes.StorageDescriptor(
        cols=columns(name, width),
        inputFormat=PARQUET + "MapredParquetInputFormat",
        outputFormat=PARQUET + "MapredParquetOutputFormat",
        serdeInfo=ttypes.SerDeInfo(serializationLib=PARQUET + "serde.ParquetHiveSerDe", parameters={}),
        numBuckets=-1,
        parameters={},
    )
    table = ttypes.Table(name, database, "bench", sd=descriptor, partitionKeys=[], parameters={})
    table.tableType = "EXTERNAL_TABLE" if partitioned else "MANAGED_TABLE"
    if partitioned:
        table.partitionKeys = [ttypes.FieldSchema("day", "string"), ttypes.FieldSchema("shard", "int")]
        table.parameters["EXTERNAL"] = "TRUE"
    return table


def nth_values(n: int, shards: int = SHARDS) -> Values:
    """Each day has 100 partitions, however many shards there are."""
    return [f"d{n // SHARDS:04}", str(n % shards)]


def partition_values(count: int) -> list[Values]:
    return [nth_values(n) for n in range(count)]


def partition_name(values: Values) -> str:
    return "day={}/shard={}".format(*values)


def new_partitions(table: Any, each_values: Iterable[Values]) -> list[Any]:
    descriptor = copy.copy(table.sd)
    descriptor.location = None
    return [
        ttypes.Partition(values, table.dbName, table.tableName, sd=descriptor, parameters={}) for values in each_values
    ]


def create_partitioned(client: Any, database: str, name: str, count: int) -> Any:
    client.create_table(new_table(database, name, partitioned=True))
    table = client.get_table(database, name)
    partitions = new_partitions(table, partition_values(count))
    for start in range(0, count, 1000):
        client.add_partitions(partitions[start : start + 1000])
    return table


def create_seeded(server: Server | Hms, table: Any, count: int, shards: int = SHARDS) -> Any:
    """The server adds the first partition and the last, and those between are copied by SQL."""
    names, uri, last = (table.dbName, table.tableName), str(server.postgres_uri), count - 1
    with server.client() as client:
        client.create_table(table)
        table = client.get_table(*names)
        client.add_partitions(new_partitions(table, [nth_values(0)]))
        (seed.hms_partitions if isinstance(server, Hms) else seed.skep_partitions)(uri, *names, range(1, last), shards)
        client.add_partitions(new_partitions(table, [nth_values(last, shards)]))
        first, copied = (client.get_partition(*names, nth_values(n, shards)) for n in (0, last - 1))
    first.values = nth_values(last - 1, shards)
    first.sd.location = f"{table.sd.location}/{partition_name(first.values)}"
    assert copied == first
    if isinstance(server, Server):
        seed.check_skep_partition(uri, *names, last, shards)
    return table


def directory_of(table_or_partition: Any) -> Path:
    return Path(urlparse(table_or_partition.sd.location).path)


def wide_tables(lab: Lab) -> list[str]:
    return [f"t{n:04}" for n in range(lab.scaled(1000))]


def big_size(lab: Lab) -> int:
    return lab.scaled(10_000)


@functools.cache
def load(lab: Lab) -> None:
    for server in lab.skep, lab.hms:
        with server.client() as client:
            for name in (*DATABASES, LAKE, WORK):
                client.create_database(ttypes.Database(name, f"about {name}", parameters={"team": name}))
            for database in WIDE_DATABASES:
                for name in wide_tables(lab):
                    client.create_table(new_table(database, name, width=50))
            for name in BIG_TABLES:
                if server is lab.skep:
                    create_partitioned(client, LAKE, name, big_size(lab))
                else:
                    create_seeded(server, new_table(LAKE, name, partitioned=True), big_size(lab))
