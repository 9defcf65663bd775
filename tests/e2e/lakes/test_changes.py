"""What a crawl does when files change after the first one."""

import json
import shutil

import pyarrow as pa
import pytest
from hive_metastore.ttypes import FieldSchema, Partition, SerDeInfo, StorageDescriptor, Table

from lakes.reports import actions, assert_settled, changes, warnings
from lakes.writers import delta_commit, gz, iceberg_version, jsonl, lines, orders, parquet

HIVE = "org.apache.hadoop.hive.ql.io.parquet"


def put_days(crawling, *days, table="orders"):
    for day in days:
        crawling.put(f"{table}/day={day}/a.parquet", parquet(orders(day)))


def create_foreign(crawling, name, keys, location):
    """A Parquet table as a person would make it."""
    crawling.put("other/a.csv", lines("a,b", "1,2"))
    crawling.crawl(path="other")
    storage = StorageDescriptor(
        cols=[FieldSchema("order_id", "bigint")],
        location=f"file:{crawling.root / location}",
        inputFormat=f"{HIVE}.MapredParquetInputFormat",
        outputFormat=f"{HIVE}.MapredParquetOutputFormat",
        serdeInfo=SerDeInfo(serializationLib=f"{HIVE}.serde.ParquetHiveSerDe", parameters={}),
    )
    partition_keys = [FieldSchema(key, kind) for key, kind in keys.items()]
    crawling.client.create_table(
        Table(
            name,
            crawling.database,
            sd=storage,
            partitionKeys=partition_keys,
            parameters={"EXTERNAL": "TRUE"},
            tableType="EXTERNAL_TABLE",
        )
    )


def test_only_new_and_rewritten_files_are_read(crawling):
    put_days(crawling, 1, 2, 3)
    assert crawling.crawl()["counts"]["files_read"] == 3
    put_days(crawling, 4)
    crawling.put("orders/day=1/a.parquet", parquet(orders(1, 5)))

    counts = crawling.crawl()["counts"]
    assert (counts["files_read"], counts["partitions_added"], counts["partitions_updated"]) == (2, 1, 1)
    assert crawling.crawl("--no-cache")["counts"]["files_read"] == 4


def test_a_dry_run_reports_and_writes_nothing(crawling):
    put_days(crawling, 1)
    assert actions(crawling.crawl("--dry-run")) == {"orders": "created"}
    assert crawling.database not in crawling.client.get_all_databases()


def test_statistics_are_under_both_names_and_exact_only_when_they_are(crawling):
    put_days(crawling, 1, 2)
    crawling.put("log/a.csv", lines("id,text", *(f"{i:x},{'x' * 50}" for i in range(60_000))))
    crawling.crawl("--sample-mb", "1")

    size = str(sum(path.stat().st_size for path in crawling.root.glob("orders/*/*")))
    hive, glue = ("numFiles", "totalSize", "numRows"), ("objectCount", "sizeKey", "recordCount")
    table = crawling.table("orders").parameters
    assert [table[key] for key in hive] == [table[key] for key in glue] == ["2", size, "6"]
    assert crawling.client.get_partition(crawling.database, "orders", ["1"]).parameters["numRows"] == "3"

    sampled = crawling.table("log").parameters
    assert "numRows" not in sampled
    assert int(sampled["recordCount"]) == pytest.approx(60_000, rel=0.1)
    crawling.crawl("--read-all")
    assert crawling.table("log").parameters["numRows"] == "60000"


def test_what_people_set_survives(crawling):
    crawling.put("visits/day=1/a.csv", lines("1,home"))
    crawling.crawl()
    table = crawling.table("visits")
    table.parameters |= {"comment": "Page views", "team": "web", "numRows": "1000"}
    table.sd.cols[0].comment, table.sd.cols[1].name = "A count", "page"
    table.sd.serdeInfo.parameters["mine"] = "yes"
    crawling.client.alter_table(crawling.database, "visits", table)
    partition = crawling.client.get_partition(crawling.database, "visits", ["1"])
    partition.parameters["checked"] = "by Ann"
    crawling.client.alter_partition(crawling.database, "visits", partition)

    crawling.put("visits/day=1/b.csv", lines("2.5,help,true"))
    crawling.crawl()

    table = crawling.table("visits")
    assert [(c.name, c.type, c.comment) for c in table.sd.cols] == [
        ("col0", "double", "A count"),
        ("page", "string", None),
        ("col2", "boolean", None),
    ]
    assert table.parameters.items() >= {"comment": "Page views", "team": "web", "numRows": "1000"}.items()
    assert table.sd.serdeInfo.parameters["mine"] == "yes"
    partition = crawling.client.get_partition(crawling.database, "visits", ["1"])
    assert (partition.parameters["checked"], partition.parameters["numRows"]) == ("by Ann", "2")
    assert_settled(crawling.crawl())


def test_a_registered_table_keeps_its_name_location_and_keys(crawling):
    crawling.put("raw/orders/a.parquet", parquet(orders(1)))
    crawling.put("flows/us-east-1/a.parquet", parquet(orders(1)))
    put_days(crawling, 1, table="sales")
    crawling.crawl()
    crawling.put("curated/orders/a.json", jsonl({"a": 1}))
    crawling.put("flows/eu-west-1/a.parquet", parquet(orders(1)))
    crawling.put("sales/day=last/a.parquet", parquet(orders(1)))

    report = crawling.crawl()
    assert crawling.tables() == ["curated_orders", "eu_west_1", "orders", "sales", "us_east_1"]
    assert crawling.table("orders").sd.location.endswith("raw/orders")
    assert crawling.partitions("sales") == ["day=1"]
    assert "day=last: held back" in warnings(report)


def test_a_newcomer_among_plain_partitions_must_be_alike(crawling):
    for store in (1, 2):
        crawling.put(f"stores/{store}/a.parquet", parquet(orders(1)))
    crawling.crawl()
    crawling.put("stores/3/a.parquet", parquet(orders(1)))
    crawling.put("stores/audit/a.json", jsonl({"who": "Ann"}))
    assert actions(crawling.crawl()) == {"stores": "updated", "audit": "created"}
    assert crawling.partitions("stores") == [f"partition_0={store}" for store in (1, 2, 3)]


@pytest.mark.parametrize(
    ("name", "whole"),
    [
        ("parquet", parquet(orders(1))),
        ("json", jsonl({"id": 1, "name": "Ann"})),
        ("csv.gz", gz(lines("id,name", "1,Ann"))),
        ("csv", lines("id,name", "1,Ann")),
    ],
    ids=["parquet", "json", "gzip", "csv"],
)
def test_a_file_still_being_written_changes_nothing(crawling, name, whole):
    crawling.put(f"t/day=1/a.{name}", whole)
    crawling.crawl()
    before = crawling.table("t").sd
    for length in (5, 6) if name == "csv" else (5, len(whole) // 2, len(whole) - 3):
        crawling.put(f"t/day=1/b.{name}", whole[:length])
        crawling.put(f"t/day=2/a.{name}", whole[:length])
        crawling.crawl("--on-delete", "delete")
        assert (crawling.table("t").sd, crawling.partitions("t")) == (before, ["day=1"])


def test_a_file_being_rewritten_is_not_gone(crawling):
    put_days(crawling, 1, 2)
    crawling.put("refunds/a.parquet", parquet(orders(1)))
    crawling.crawl()
    for length in (0, 100):
        for path in ("orders/day=2/a.parquet", "refunds/a.parquet"):
            crawling.put(path, parquet(orders(1))[:length])
        assert actions(crawling.crawl("--on-delete", "delete")) == {"orders": "unchanged", "refunds": "unchanged"}


def test_vanished_files_are_logged_deprecated_or_deleted(crawling):
    put_days(crawling, 1, 2)
    put_days(crawling, 1, table="refunds")
    crawling.crawl()
    shutil.rmtree(crawling.root / "orders/day=2")
    shutil.rmtree(crawling.root / "refunds")

    def deprecated():
        partition = crawling.client.get_partition(crawling.database, "orders", ["2"])
        return ["DEPRECATED_BY_CRAWLER" in entry.parameters for entry in (partition, crawling.table("refunds"))]

    assert changes(crawling.crawl()) == {("partitions_missing", False), ("table_missing", False)}
    assert deprecated() == [False, False]
    crawling.crawl("--on-delete", "deprecate")
    assert deprecated() == [True, True]
    assert_settled(crawling.crawl("--on-delete", "deprecate"))

    put_days(crawling, 2)
    put_days(crawling, 1, table="refunds")
    crawling.crawl()
    assert deprecated() == [False, False]

    (crawling.root / "orders/day=2/a.parquet").unlink()
    shutil.rmtree(crawling.root / "refunds")
    crawling.crawl("--on-delete", "delete")
    assert (crawling.tables(), crawling.partitions("orders")) == (["orders"], ["day=1"])
    assert (crawling.root / "orders/day=2").is_dir()


def test_what_was_not_seen_is_never_deleted(crawling):
    put_days(crawling, 1, 2)
    put_days(crawling, 1, table="refunds")
    crawling.crawl()
    crawling.crawl("--on-delete", "delete", "--exclude", "refunds", "--exclude", "day=2")
    crawling.crawl("--on-delete", "delete", "--include", "*.csv")
    crawling.crawl("--on-delete", "delete", path="orders/day=1")

    shutil.rmtree(crawling.root)
    missing = crawling.run(crawling.root, "--database", crawling.database, "--on-delete", "delete", check=False)
    assert missing.returncode == 1 and f"{crawling.root} does not exist" in missing.stderr
    crawling.root.mkdir()
    assert "holds no files" in warnings(crawling.crawl("--on-delete", "delete"))
    assert (crawling.tables(), crawling.partitions("orders")) == (["orders", "refunds"], ["day=1", "day=2"])


def test_columns_go_only_when_every_change_is_applied(crawling):
    crawling.put("t/a.parquet", parquet({"a": [1], "b": [2], "c": [3], "d": [4]}))
    crawling.crawl()
    crawling.put("t/a.parquet", parquet({"a": pa.array([1], pa.int32()), "b": [2], "c": [3]}))
    assert changes(crawling.crawl()) == {("column_removed", False), ("column_changed", False)}
    assert crawling.columns("t") == dict.fromkeys("abcd", "bigint")
    assert changes(crawling.crawl("--on-change", "apply")) == {("column_removed", True), ("column_changed", True)}
    assert crawling.columns("t") == {"a": "int", "b": "bigint", "c": "bigint"}


def test_somebody_elses_table_is_left_alone_unless_named(crawling):
    put_days(crawling, 1, 2)
    create_foreign(crawling, "mine", {"day": "int"}, "orders")
    before = crawling.table("mine")
    report = crawling.crawl()
    assert actions(report)["mine"] == "skipped"
    assert f"a crawl of the table {crawling.database}.mine" in warnings(report)
    assert (crawling.tables(), crawling.partitions("mine")) == (["mine", "other"], [])

    crawling.put("orders/day=3/a.json", jsonl({"order_id": 1}))
    crawling.put("orders/error/a.json", jsonl({"cause": "none"}))
    assert "day=3" in crawling.run("--table", f"{crawling.database}.mine").stderr
    assert (crawling.tables(), crawling.partitions("mine")) == (["mine", "other"], ["day=1", "day=2"])
    assert crawling.table("mine") == before

    crawling.run("--table", f"{crawling.database}.mine", "--on-change", "apply")
    assert list(crawling.columns("mine")) == ["order_id", "customer", "total"]


def test_a_named_table_need_not_be_hive_style_and_keeps_partitions_added_by_hand(crawling):
    for folder in ("eu/2023/04", "eu/2023/05", "elsewhere"):
        crawling.put(f"orders/{folder}/a.parquet", parquet(orders(1)))
    create_foreign(crawling, "mine", {"region": "string", "y": "int", "m": "string"}, "orders")
    storage = crawling.table("mine").sd
    storage.location += "/elsewhere"
    crawling.client.add_partition(Partition(["eu", "2023", "05"], crawling.database, "mine", sd=storage, parameters={}))

    crawling.run("--table", f"{crawling.database}.mine", "--on-delete", "delete")
    partitions = crawling.client.get_partitions(crawling.database, "mine", -1)
    assert {p.values[2]: p.sd.location.split("orders/")[1] for p in partitions} == {
        "04": "eu/2023/04",
        "05": "elsewhere",
    }


def test_a_named_folder_is_all_that_is_listed_unless_more_must_change(crawling):
    def crawl(folder):
        return crawling.crawl("--folder", crawling.root / folder)

    put_days(crawling, 1, 2, 3)
    crawling.crawl()
    put_days(crawling, 4, 5)
    assert crawl("orders/day=4")["counts"]["folders"] == 1
    assert crawling.partitions("orders") == ["day=1", "day=2", "day=3", "day=4"]
    assert "numRows" not in crawling.table("orders").parameters
    assert_settled(crawl("orders/day=4/_temporary/0"))
    assert crawl("../outside")["counts"]["folders"] == 0

    crawling.put("orders/day=6/a.parquet", parquet(orders(1) | {"paid": [True] * 3}))
    assert crawl("orders/day=6")["counts"]["files_read"] == 2
    assert "paid" in crawling.columns("orders")
    assert crawling.table("orders").parameters["numRows"] == "18"

    put_days(crawling, 1, table="refunds")
    assert actions(crawl("refunds/day=1"))["refunds"] == "created"

    shutil.rmtree(crawling.root / "orders/day=6")
    crawling.crawl("--folder", crawling.root / "orders/day=6", "--on-delete", "delete")
    assert "day=6" not in crawling.partitions("orders")


def test_an_iceberg_pointer_follows_the_files_until_an_engine_moves_it(crawling):
    def commit(version):
        schema = {"order_id": (1, "long"), "customer": (2, "string"), "total": (3, "double")}
        iceberg_version(crawling.lake, "orders", f"{version:05}-a.metadata.json", version, schema, orders(1))

    def pointer():
        crawling.crawl()
        return crawling.table("orders").parameters["metadata_location"].rsplit("/", 1)[1]

    commit(1)
    assert pointer() == "00001-a.metadata.json"
    commit(2)
    assert pointer() == "00002-a.metadata.json"

    commit(3)
    table = crawling.table("orders")
    table.parameters["metadata_location"] = table.parameters["metadata_location"].replace("00002", "00003")
    crawling.client.alter_table(crawling.database, "orders", table)
    commit(4)  # a commit that lost its race leaves its file behind
    assert pointer() == "00003-a.metadata.json"


def test_a_table_converted_to_delta_is_not_left_as_loose_files(crawling):
    put_days(crawling, 1)
    crawling.crawl()
    delta_commit(crawling.lake, "orders", 0, {"order_id": "long", "day": "integer"}, ["day"])

    assert actions(crawling.crawl()) == {"orders": "held_back"}
    assert "SequenceFile" in crawling.client.get_partition(crawling.database, "orders", ["1"]).sd.inputFormat
    crawling.crawl("--on-change", "apply")
    table = crawling.table("orders")
    assert (table.parameters["classification"], table.partitionKeys) == ("delta", [])
    assert_settled(crawling.crawl())


def test_s3_and_s3a_name_the_same_table(crawling, minio, bucket):
    for day, scheme in ((1, "s3a"), (2, "s3")):
        minio.client.put_object(Bucket=bucket, Key=f"orders/day={day}/a.parquet", Body=parquet(orders(1)))
        report = json.loads(crawling.run(f"{scheme}://{bucket}", "--database", crawling.database, "--json").stdout)
    assert actions(report) == {"orders": "updated"}
    locations = [p.sd.location for p in crawling.client.get_partitions(crawling.database, "orders", -1)]
    assert locations == [f"s3a://{bucket}/orders/day={day}" for day in (1, 2)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,n\n1,2\n\n"),
        ("a.csv", "id,n\n1,2\nTotal,2\n"),
        ("a.csv", "id,n\n1,2\n,\n"),
        ("a.json", '{"n":1}\n\n'),
    ],
)
def test_last_lines_are_skipped_only_on_request_since_a_later_file_would_lose_rows(crawling, name, content):
    def skipped_and_readers(*flags):
        (table,) = crawling.crawl(*flags)["tables"]
        assert crawling.partitions("t") == ["day=1"]
        return crawling.table("t").parameters.get("skip.footer.line.count"), table["readable_by"]

    crawling.put(f"t/day=1/{name}", content)
    assert skipped_and_readers() == (None, ["spark"])
    assert skipped_and_readers("--allow-misreads") == ("1", ["spark", "trino"])
    assert skipped_and_readers() == (None, ["spark"])
