"""The same work through Thrift, REST and Glue."""

import json
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

from hive_metastore import ttypes

from bench import sample_catalog as sample
from bench.lab import Lab
from bench.report import Cells, figure
from bench.sample_catalog import LAKE, SHARDS
from bench.sections.calls import logs_events
from bench.thrift_race import Turn, replay
from support.process import unique_name
from support.skep import Server

DOORS = ("Thrift", "REST", "Glue")
CALLS, TABLES, PARTITIONS, PAGE, BATCH = 100, 100, 10_000, 1000, 100
DATABASE = f"/databases/{LAKE}"


def http_request(method: str, path: str, body: object = None, headers: str = "Content-Type: application/json") -> bytes:
    text = "" if body is None else json.dumps(body)
    head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{headers}\r\nContent-Length: {len(text)}"
    return f"{head}\r\n\r\n{text}".encode()


def time_http(turn: Turn, requests: Sequence[bytes]) -> list[Any]:
    assert isinstance(turn.server, Server)
    samples, replies = replay(turn.lab, turn.server.http_port, [http_request("GET", "/health"), *requests])
    turn.samples += samples
    assert all(reply.startswith(b"HTTP/1.1 2") for reply in replies), replies[0]
    return [json.loads(reply.partition(b"\r\n\r\n")[2]) for reply in replies]


def rest_get(turn: Turn, paths: Sequence[str]) -> list[Any]:
    return time_http(turn, [http_request("GET", f"/api/v1{path}") for path in paths])


def rest_post(turn: Turn, path: str, bodies: Sequence[object]) -> list[Any]:
    return time_http(turn, [http_request("POST", f"/api/v1{path}", body) for body in bodies])


def glue(turn: Turn, operation: str, bodies: Sequence[object]) -> list[Any]:
    headers = f"Content-Type: application/x-amz-json-1.1\r\nX-Amz-Target: AWSGlue.{operation}"
    return time_http(turn, [http_request("POST", "/", body, headers) for body in bodies])


def get_database(turn: Turn, door: str) -> None:
    if door == "Thrift":
        found = [reply.name for reply in turn.time("get_database", [(LAKE,)] * CALLS)]
    elif door == "REST":
        found = [reply["name"] for reply in rest_get(turn, [DATABASE] * CALLS)]
    else:
        found = [reply["Database"]["Name"] for reply in glue(turn, "GetDatabase", [{"Name": LAKE}] * CALLS)]
    assert found == [LAKE] * CALLS


def get_table(turn: Turn, door: str) -> None:
    names = [f"t{n}" for n in turn.random.choices(range(TABLES), k=CALLS)]
    if door == "Thrift":
        found = [reply.sd.cols[-1].name for reply in turn.time("get_table", [(LAKE, name) for name in names])]
    elif door == "REST":
        found = [reply["columns"][-1]["name"] for reply in rest_get(turn, [f"{DATABASE}/tables/{n}" for n in names])]
    else:
        replies = glue(turn, "GetTable", [{"DatabaseName": LAKE, "Name": name} for name in names])
        found = [reply["Table"]["StorageDescriptor"]["Columns"][-1]["Name"] for reply in replies]
    assert found == [f"{name}_c49" for name in names]


def read_partitions(turn: Turn, door: str, filters: Sequence[str]) -> list[list[list[str]]]:
    """The values of the first page that each filter selects."""
    if door == "Thrift":
        replies = turn.time("get_partitions_by_filter", [(LAKE, "visits", each, PAGE) for each in filters])
        return [[partition.values for partition in reply] for reply in replies]
    if door == "REST":
        queries = [urlencode({"limit": PAGE, "filter": each}) for each in filters]
        replies = rest_get(turn, [f"{DATABASE}/tables/visits/partitions?{each}" for each in queries])
        return [[partition["values"] for partition in reply["items"]] for reply in replies]
    bodies = [{"DatabaseName": LAKE, "TableName": "visits", "Expression": each, "MaxResults": PAGE} for each in filters]
    return [[partition["Values"] for partition in reply["Partitions"]] for reply in glue(turn, "GetPartitions", bodies)]


def first_page(turn: Turn, door: str) -> None:
    assert read_partitions(turn, door, [""] * 10) == [sorted(sample.partition_values(PAGE))] * 10


def by_filter(turn: Turn, door: str) -> None:
    values, shards = sample.partition_values(PARTITIONS), turn.random.sample(range(SHARDS), 30)
    found = read_partitions(turn, door, [f"shard = {shard}" for shard in shards])
    assert found == [values[shard::SHARDS] for shard in shards]


def create_table(turn: Turn, door: str) -> None:
    tables = [sample.new_table(LAKE, unique_name("t"), partitioned=True) for _ in range(CALLS)]
    with logs_events(turn, "CREATE_TABLE", CALLS):
        if door == "Thrift":
            turn.time("create_table", [(table,) for table in tables])
        elif door == "REST":
            rest_post(turn, f"{DATABASE}/tables", [*map(as_rest, tables)])
        else:
            glue(turn, "CreateTable", [{"DatabaseName": LAKE, "TableInput": as_glue(table)} for table in tables])
    for table in tables:
        stored = turn.client.get_table(LAKE, table.tableName)
        assert (stored.sd.cols, len(stored.partitionKeys)) == (table.sd.cols, 2)


def as_rest(table: Any) -> dict[str, Any]:
    columns = [{"name": each.name, "type": each.type, "comment": each.comment} for each in table.sd.cols]
    keys = [{"name": each.name, "type": each.type} for each in table.partitionKeys]
    return {"name": table.tableName, "format": "parquet", "columns": columns, "partition_keys": keys}


def as_glue(table: Any) -> dict[str, Any]:
    descriptor = {
        "Columns": [{"Name": each.name, "Type": each.type, "Comment": each.comment} for each in table.sd.cols],
        "InputFormat": table.sd.inputFormat,
        "OutputFormat": table.sd.outputFormat,
        "SerdeInfo": {"SerializationLibrary": table.sd.serdeInfo.serializationLib},
    }
    keys = [{"Name": each.name, "Type": each.type} for each in table.partitionKeys]
    return {"Name": table.tableName, "StorageDescriptor": descriptor, "PartitionKeys": keys}


def add_partitions(turn: Turn, door: str) -> None:
    table, values = sample.create_partitioned(turn.client, LAKE, unique_name("t"), 0), sample.partition_values(500)
    batches = [values[start : start + BATCH] for start in range(0, len(values), BATCH)]
    with logs_events(turn, "ADD_PARTITION", len(batches)):
        if door == "Thrift":
            turn.time("add_partitions", [(sample.new_partitions(table, batch),) for batch in batches])
        elif door == "REST":
            bodies = [{"partitions": [{"values": each} for each in batch]} for batch in batches]
            rest_post(turn, f"{DATABASE}/tables/{table.tableName}/partitions/batch", bodies)
        else:
            common = {"StorageDescriptor": as_glue(table)["StorageDescriptor"]}
            inputs = [[{"Values": each, **common} for each in batch] for batch in batches]
            target = {"DatabaseName": LAKE, "TableName": table.tableName}
            glue(turn, "BatchCreatePartition", [{**target, "PartitionInputList": each} for each in inputs])
    assert turn.client.get_partition_names(LAKE, table.tableName, -1) == sorted(map(sample.partition_name, values))


CASES: dict[str, Callable[[Turn, str], None]] = {
    "Get a database": get_database,
    "Get a table of 50 columns": get_table,
    f"Get {PAGE:,} partitions": first_page,
    f"Filter 1% of {PARTITIONS:,} partitions": by_filter,
    "Create a table": create_table,
    f"Add {BATCH} partitions": add_partitions,
}


def run(lab: Lab) -> Iterator[Cells]:
    with Server(lab.directory(), postgres=lab.postgres.create_database()) as server, server.client() as client:
        client.create_database(ttypes.Database(LAKE))
        for n in range(TABLES):
            client.create_table(sample.new_table(LAKE, f"t{n}", width=50))
        sample.create_partitioned(client, LAKE, "visits", PARTITIONS)
        for name, case in CASES.items():
            if not lab.wants(name):
                continue
            samples: dict[str, list[float]] = {door: [] for door in DOORS}
            for number in range(-1, lab.rounds):
                for door in DOORS:
                    case(turn := Turn(lab, server, client, f"{name} {number}"), door)
                    samples[door] += turn.samples if number >= 0 else []
            yield {"Work": name} | {door: figure(statistics.median(samples[door]), "ms") for door in DOORS}
