"""Crawls, registration included, beside tools that only read the same files' schemas.

The last file of each lake has one more column, so whoever reports it has read that far.
"""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.fs
import pyarrow.json
import pyarrow.parquet

from bench import floors
from bench.lab import Lab, Stopwatch
from bench.report import Result
from bench.slow_link import slow_link
from support.process import scratch_directory, unique_name
from support.rest import Api
from support.skep import Server, run_skep
from support.spark import run_spark

LATE_COLUMN = "late"
S3_THREADS = 64
LINKS_TO_ONE_FILE = 1000

Rows = list[dict[str, Any]]


def make_rows(count: int) -> Rows:
    draw = random.Random(count)
    return [
        {
            "id": n,
            "customer": f"customer {draw.randrange(10**6)}",
            "amount": round(draw.random() * 1000, 2),
            "paid": draw.random() < 0.5,
            "ordered": f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02} 12:{draw.randrange(60):02}:00",
            "quantity": draw.randrange(100),
            "note": " ".join(draw.choices(["fast", "gift", "fragile", "bulk", "repeat"], k=4)),
        }
        for n in range(count)
    ]


def as_parquet(rows: Rows) -> bytes:
    pyarrow.parquet.write_table(pa.Table.from_pylist(rows), sink := pa.BufferOutputStream())
    return bytes(sink.getvalue())


def as_csv(rows: Rows) -> bytes:
    return "".join(",".join(map(str, line)) + "\n" for line in (rows[0], *(row.values() for row in rows))).encode()


def as_json(rows: Rows) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


WRITERS = {"parquet": as_parquet, "csv": as_csv, "json": as_json}


def paths_of(kind: str, partitions: int, files_each: int = 2) -> list[str]:
    return [
        f"batch={1000 + n // 100}/shard={100 + n % 100}/part-{part}.{kind}"
        for n in range(partitions)
        for part in range(files_each)
    ]


def contents(kind: str, rows_a_file: int) -> tuple[bytes, bytes]:
    """Of the usual file, and of the last."""
    rows = make_rows(rows_a_file)
    return WRITERS[kind](rows), WRITERS[kind]([row | {LATE_COLUMN: 1} for row in rows])


def write_lake(root: Path, paths: list[str], usual: bytes, last: bytes, links: int = 1) -> Path:
    """With `links`, that many paths in a row share one file on the disk."""
    for n, path in enumerate(root / path for path in paths):
        if path.stem == "part-0":
            path.parent.mkdir(parents=True)
        if n == len(paths) - 1:
            path.write_bytes(last)
        elif n % links == 0:
            (original := path).write_bytes(usual)
        else:
            path.hardlink_to(original)
    return root


def make_lake(lab: Lab, kind: str, partitions: int, rows_a_file: int) -> Path:
    return write_lake(lab.directory() / "orders", paths_of(kind, partitions), *contents(kind, rows_a_file))


def check_table(server: Server, database: str, partitions: int) -> None:
    with server.client() as client:
        assert LATE_COLUMN in [column.name for column in client.get_table(database, "orders").sd.cols]
        assert len(client.get_partition_names(database, "orders", -1)) == partitions


def crawl(lab: Lab, lake: Path | str, partitions: int, again: bool = False, endpoint: str | None = None) -> float:
    """Into a new database, with nothing remembered of the files; or, with `again`, the crawl after that one."""
    database = unique_name()
    arguments = ("crawl", lake, "--database", database, "--metastore", lab.skep.thrift_uri, "--read-all")
    with scratch_directory() as cache:
        variables = {"XDG_CACHE_HOME": cache, "AWS_ENDPOINT_URL_S3": endpoint}
        for _ in range(1 + again):
            with Stopwatch() as watch:
                run_skep(*arguments, env=variables)
    check_table(lab.skep, database, partitions)
    return watch.ms


def saved_crawl(server: Server, lake: Path, partitions: int) -> float:
    """The first run of a new crawler, from asking for it to its end by the server's clock, which is this one."""
    api, name = Api(server.http_url), unique_name()
    api.ok("POST", "/crawlers", {"name": name, "targets": [str(lake)], "database": name})
    asked_ms = time.time() * 1000
    path = f"/crawlers/{name}/runs/{api.ok('POST', f'/crawlers/{name}/runs')['id']}"
    while "finished_at" not in (ended := api.get(path)):
        time.sleep(0.5)  # seldom, since checking a reply takes from the crawl's processors
    check_table(server, name, partitions)
    return float(ended["finished_at"] - asked_ms)


def with_duckdb(lake: Path, kind: str) -> float:
    every_row = "" if kind == "parquet" else ", sample_size = -1"
    every_file = {"parquet": "", "csv": ", files_to_sniff = -1", "json": ", maximum_sample_files = -1"}[kind]
    source = f"read_{kind}('{lake}/**/*.{kind}', union_by_name = true, hive_partitioning = true{every_row}{every_file})"
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection, Stopwatch() as watch:
        columns = connection.execute(f"DESCRIBE SELECT * FROM {source}").fetchall()
    assert LATE_COLUMN in [column[0] for column in columns]
    return watch.ms


def with_pyarrow(list_files: Callable[[], Iterable[Any]], read_schema: Callable[[Any], Any], threads: int) -> float:
    with ThreadPoolExecutor(threads) as pool, Stopwatch() as watch:
        schema = pa.unify_schemas(list((pool.map if threads > 1 else map)(read_schema, list_files())))
    assert LATE_COLUMN in schema.names
    return watch.ms


def parquet_with_pyarrow(path: str, filesystem: Any, threads: int) -> float:
    def fragments() -> Any:
        return pyarrow.dataset.dataset(path, filesystem=filesystem, partitioning="hive").get_fragments()

    return with_pyarrow(fragments, lambda fragment: fragment.physical_schema, threads)


def text_with_pyarrow(lake: Path, kind: str) -> float:
    read = pyarrow.csv.read_csv if kind == "csv" else pyarrow.json.read_json
    return with_pyarrow(lambda: lake.rglob(f"*.{kind}"), lambda path: read(path).schema, pa.cpu_count())


def with_spark_and_hms(lab: Lab, lake: Path, partitions: int) -> float:
    with run_spark(lab.hms.thrift_uri, lab.hms.warehouse, {"spark.master": "local[*]"}, jvm_options=()) as spark:
        spark("SHOW TABLES")
        table = unique_name("orders")
        with Stopwatch() as watch:
            spark(f"CREATE TABLE {table} USING parquet OPTIONS (mergeSchema true) LOCATION '{lake}'")
            spark(f"MSCK REPAIR TABLE {table}")
        assert LATE_COLUMN in spark.session.table(table).columns
        assert len(spark(f"SHOW PARTITIONS {table}")) == partitions
    return watch.ms


def only_listing(lake: Path, files: int) -> float:
    with Stopwatch() as watch:
        found = pyarrow.fs.LocalFileSystem().get_file_info(pyarrow.fs.FileSelector(str(lake), recursive=True))
    assert sum(each.is_file for each in found) == files
    return watch.ms


def parquet_readers(lake: Path) -> dict[str, Callable[[], float]]:
    return {
        "DuckDB": partial(with_duckdb, lake, "parquet"),
        "pyarrow": partial(parquet_with_pyarrow, str(lake), None, threads=1),
    }


def local_parquet(lab: Lab) -> Iterator[Result]:
    partitions = lab.scaled(10_000)
    lake = make_lake(lab, "parquet", partitions, 10)
    peers = parquet_readers(lake) | {"floor": partial(floors.crawl, lab, lake, partitions)}
    name = f"{2 * partitions:,} Parquet files in {partitions:,} partitions"
    yield from lab.race(name, partial(crawl, lab, lake, partitions), peers)
    if lab.wants(name := "The same Parquet, by a saved crawler"):
        flags = ("--crawl-root", tempfile.gettempdir())
        with Server(lab.directory(), *flags, postgres=lab.postgres.create_database()) as server:
            yield from lab.race(name, partial(saved_crawl, server, lake, partitions), {"DuckDB": peers["DuckDB"]})
    if lab.wants(name := "The same Parquet; Spark with MSCK on HMS, once"):
        yield Result(name, crawl(lab, lake, partitions), "Spark", with_spark_and_hms(lab, lake, partitions))
    listing = {"listing": partial(only_listing, lake, 2 * partitions)}
    yield from lab.race("The same Parquet again, unchanged", partial(crawl, lab, lake, partitions, True), listing)


def local_text(lab: Lab, kind: str) -> Iterator[Result]:
    partitions = lab.scaled(100)
    lake = make_lake(lab, kind, partitions, 10_000)
    megabytes = sum(path.stat().st_size for path in lake.rglob(f"*.{kind}")) // 10**6
    peers = {"DuckDB": partial(with_duckdb, lake, kind), "pyarrow": partial(text_with_pyarrow, lake, kind)}
    name = f"{2 * partitions} {kind.upper()} files, every row of {megabytes} MB"
    yield from lab.race(name, partial(crawl, lab, lake, partitions), peers)


def small_lake(lab: Lab) -> Iterator[Result]:
    lake = make_lake(lab, "parquet", 100, 10)
    yield from lab.race("200 Parquet files in 100 partitions", partial(crawl, lab, lake, 100), parquet_readers(lake))


def microseconds_a_file(lab: Lab, files: int) -> float:
    """Ten files to a partition, hard-linked so that a million fit in memory. The better of two crawls."""
    with scratch_directory() as home:
        paths = paths_of("parquet", files // 10, 10)
        lake = write_lake(home / "orders", paths, *contents("parquet", 10), LINKS_TO_ONE_FILE)
        return min(crawl(lab, lake, files // 10) for _ in range(2)) * 1000 / files


def growth(lab: Lab) -> Iterator[Result]:
    smallest, *larger = (lab.scaled(files) for files in (10_000, 100_000, 1_000_000))
    wanted = {name: files for files in larger if lab.wants(name := f"For each file, among {files:,}")}
    baseline = microseconds_a_file(lab, smallest) if wanted else 0
    for name, files in wanted.items():
        yield Result(name, microseconds_a_file(lab, files), f"{smallest:,}", baseline, "µs")


def parquet_on_minio(lab: Lab, delay_ms: int) -> Iterator[Result]:
    partitions = lab.scaled(1000)
    name = f"{2 * partitions:,} Parquet files on MinIO" + (f", {delay_ms} ms away" if delay_ms else "")
    if not lab.wants(name):
        return
    bucket, (usual, last) = lab.minio.create_bucket(), contents("parquet", 10)
    *keys, last_key = (f"orders/{path}" for path in paths_of("parquet", partitions))
    lab.minio.fill(bucket, keys, usual)
    lab.minio.client.put_object(Bucket=bucket, Key=last_key, Body=last)
    endpoint = lab.enter_context(slow_link(lab.minio.port, delay_ms)) if delay_ms else lab.minio.endpoint
    s3 = pyarrow.fs.S3FileSystem(endpoint_override=endpoint)
    pa.set_io_thread_count(S3_THREADS)
    peers = {"pyarrow": partial(parquet_with_pyarrow, f"{bucket}/orders", s3, S3_THREADS)}
    yield from lab.race(name, partial(crawl, lab, f"s3://{bucket}/orders", partitions, endpoint=endpoint), peers)


def run(lab: Lab) -> Iterator[Result]:
    yield from local_parquet(lab)
    yield from small_lake(lab)
    yield from local_text(lab, "csv")
    yield from local_text(lab, "json")
    yield from parquet_on_minio(lab, 0)
    yield from parquet_on_minio(lab, 20)
    yield from growth(lab)
