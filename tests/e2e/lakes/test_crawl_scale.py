"""Large lakes and interrupted crawls. `scripts/test --long` runs the largest."""

import json
import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from lakes.reports import assert_settled, warnings
from lakes.writers import gz, jsonl, lines, orders, parquet
from storage_rig import run_relay
from support.environment import SKEP
from support.process import wait_until
from support.skep import assert_no_report


def link_partitions(table, partitions, files):
    """Hard links, which take no room. Some file systems allow one file only 65,000."""
    data = parquet(orders(1))
    for number in range(partitions):
        folder = table / f"group={number // 1000}/part={number % 1000}"
        folder.mkdir(parents=True)
        if number % 1000 == 0:
            original = folder / "_original"
            original.write_bytes(data)
        for i in range(files):
            os.link(original, folder / f"part-{i:05}-3f2a9c1e-77b4-4d0a-9b1f-{number:012}.c000.snappy.parquet")


def start_crawl(crawling, server):
    command = [SKEP, "crawl", crawling.root, "--database", crawling.database, "--metastore", server.thrift_uri]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def snapshot(crawling):
    def partitions(name):
        found = crawling.client.get_partitions(crawling.database, name, -1)
        return [(p.values, p.sd, p.parameters["numRows"]) for p in found]

    return {name: (crawling.table(name).sd, partitions(name)) for name in crawling.tables()}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_next_crawl_completes_one_that_was_stopped(crawling, server, stop):
    for table in range(60):
        for day in range(3):
            crawling.put(f"t{table}/kind=a/day={day}/a.csv", lines(f"a{table},b{table}", "1,2"))
    with start_crawl(crawling, server) as crawl:
        wait_until(lambda: crawling.database in crawling.client.get_all_databases(), "the first write")
        crawl.send_signal(stop)
        assert_no_report(crawl.communicate()[1])
    assert crawl.returncode in (0, -stop if stop == signal.SIGKILL else 130)

    crawling.crawl()
    completed = snapshot(crawling)
    crawling.client.drop_database(crawling.database, False, True)
    crawling.crawl("--no-cache")
    assert len(completed) == 60 and completed == snapshot(crawling)


def test_a_crawl_mends_partitions_that_an_earlier_one_did_not_reach(crawling):
    """The state that a kill leaves between the table's change and its partitions'."""
    for day in (1, 2, 3):
        crawling.put(f"t/day={day}/a.csv", lines("a,b", "1,2"))
    crawling.crawl()
    whole = snapshot(crawling)
    crawling.client.drop_partition(crawling.database, "t", ["1"], False)
    stale = crawling.client.get_partition(crawling.database, "t", ["2"])
    del stale.sd.cols[1], stale.sd.serdeInfo.parameters["field.delim"]
    crawling.client.alter_partition(crawling.database, "t", stale)

    crawling.crawl()
    assert snapshot(crawling) == whole


def test_two_crawls_at_once_agree(crawling):
    for table in range(10):
        link_partitions(crawling.root / f"t{table}_x", 20, 1)
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: crawling.crawl("--table-depth", "1"), range(2)))
    assert_settled(crawling.crawl())
    assert [len(crawling.partitions(name)) for name in crawling.tables()] == [20] * 10


def test_more_partitions_than_one_batch_and_more_files_than_one_task(crawling):
    link_partitions(crawling.root / "wide", 10_500, 1)
    link_partitions(crawling.root / "deep", 1, 500)
    rows = {table["name"]: table["rows"] for table in crawling.crawl()["tables"]}
    assert rows == {"wide": 31_500, "deep": 1_500}
    assert len(crawling.partitions("wide")) == 10_500


def test_a_column_in_one_file_of_thousands_is_found(crawling):
    for i in range(2000):
        crawling.put(
            f"t/{i:04}.json", jsonl({"a": 1, "b": 2, "c": 3} | ({"a": "x", "rare": True} if i == 1234 else {}))
        )
    crawling.crawl()
    assert crawling.columns("t") == {"a": "string", "b": "bigint", "c": "bigint", "rare": "boolean"}


def test_ten_thousand_columns(crawling):
    names = [f"c{i}" for i in range(10_000)]
    crawling.put("t/day=1/a.csv", lines(",".join(names), ",".join("1" for _ in names)))
    crawling.crawl()
    assert list(crawling.columns("t")) == names
    assert_settled(crawling.crawl())


def test_json_with_a_million_distinct_keys(crawling):
    keys = [[f"k{row}x{i}" for i in range(100)] for row in range(10_000)]
    crawling.put("nested/a.json", jsonl(*({"id": 1, "counts": dict.fromkeys(row, 1)} for row in keys)))
    crawling.put("top/a.json", jsonl(*(dict.fromkeys(row, 1) for row in keys)))
    report = crawling.crawl()
    assert crawling.tables() == ["nested"]
    assert crawling.columns("nested")["counts"] in ("string", "map<string,bigint>")
    assert "top/a.json: skipped" in warnings(report)


def test_keys_that_keep_coming_across_files_are_bounded(crawling):
    def word(number):
        return "".join(chr(ord("g") + int(digit)) for digit in f"{number:06}")

    for i in range(120):
        crawling.put(f"nested/day={i}/a.json", jsonl({"id": i, "counts": {word(i * 50 + j): 1 for j in range(50)}}))
        crawling.put(f"top/day={i}/a.json", jsonl({word(i * 500 + j): 1 for j in range(500)}))
    report = crawling.crawl("--dry-run")
    assert report["tables"][0]["columns"][1]["type"] in ("string", "map<string,bigint>")
    assert "limit of 50000 columns" in warnings(report)


@pytest.mark.long
def test_an_s3_prefix_with_more_files_than_one_deep_listing(crawling, minio, bucket):
    keys = [f"lake/t/day={i % 41}/hour={i % 24}/{i}.json" for i in range(21_000)]
    minio.fill(bucket, keys, b'{"a":1}\n')
    done = crawling.run(f"s3://{bucket}/lake", "--database", crawling.database, "--json")
    assert json.loads(done.stdout)["tables"][0]["rows"] == 21_000
    assert len(crawling.partitions("t")) == 41 * 24


@pytest.mark.long
def test_ten_gigabytes_of_text(crawling, skep):
    """Gzip members follow one another, so the file on disk is small."""
    block = gz(lines(*(f"{i},{'x' * 992}" for i in range(100_000, 110_000))))
    crawling.put("t/a.csv.gz", gz(lines("id,text")) + block * 1000 + gz(lines("1.5,last")))
    (table,) = json.loads(skep("infer", crawling.root, "--read-all", "--json", timeout=800).stdout)["tables"]
    assert (table["rows"], table["rows_exact"], table["columns"][0]["type"]) == (10_000_001, True, "double")


@pytest.mark.long
def test_a_million_files_in_a_hundred_thousand_partitions(crawling):
    link_partitions(crawling.root / "t", 100_000, 10)
    (table,) = crawling.crawl()["tables"]
    assert (table["files"], table["rows"], table["partitions"]["added"]) == (1_000_000, 3_000_000, 100_000)
    again = crawling.crawl()
    assert_settled(again)
    assert again["counts"]["files_read"] == 0


def test_s3_folders_are_listed_together_if_many_and_apart_if_few(crawling, minio, bucket):
    keys = [f"lake/many/day={day}/a.json" for day in range(40)] + [f"lake/few/day={day}/a.json" for day in range(3)]
    minio.fill(bucket, [*keys, "lake/many/loose.json"], jsonl({"id": 1}))
    with run_relay(minio) as relay:
        for name, files, listings in ("many", 41, 2), ("few", 3, 4), ("", 44, 3):
            relay.requests.clear()
            done = crawling.run(
                f"s3://{bucket}/lake/{name}",
                "--database",
                crawling.database,
                "--json",
                env={"AWS_ENDPOINT_URL": relay.url},
            )
            assert json.loads(done.stdout)["counts"]["files"] == files
            assert sum("list-type" in request.fields for request in relay.requests) == listings
    assert (len(crawling.partitions("many")), len(crawling.partitions("few"))) == (40, 3)
