"""After each kind of change, under each policy, both engines get the right rows or an error."""

import json

import pyarrow as pa
import pytest

from lakes.queries import ENGINE_ERRORS, name_of, query
from lakes.reports import actions, assert_settled, changes, warnings
from lakes.writers import jsonl, lines, parquet


@pytest.fixture
def rows(crawling, engine):
    return lambda table, columns, where="true": sorted(query(engine, f"{crawling.database}.{table}", columns, where))


def test_safe_changes_are_applied_and_carried_to_the_partitions(crawling, rows):
    crawling.put("users/v=1/a.parquet", parquet({"id": pa.array([1], pa.int32()), "home": [{"city": "Oslo"}]}))
    crawling.put("usage/v=1/a.csv", lines("account,hours", "a,1"))
    crawling.put("events/v=1/a.json", jsonl({"userId": 1, "tag": None}))
    crawling.crawl()
    crawling.put("users/v=2/a.parquet", parquet({"home": [{"zip": "0150", "city": "Bodo"}], "id": [2**40]}))
    crawling.put("usage/v=2/a.csv", lines("account,hours,plan", "b,2.5,gold"))
    crawling.put("events/v=0/a.json", jsonl({"userId": "u2", "tag": "x", "Seen": True}))

    assert changes(crawling.crawl()) == {("column_added", True), ("column_changed", True), ("partitions_added", True)}
    assert_settled(crawling.crawl())
    assert rows("users", "id, home.city, home.zip", "id > 0") == [(1, "Oslo", None), (2**40, "Bodo", "0150")]
    assert rows("usage", "account, hours, plan", "hours < 2 OR v = 2") == [("a", 1.0, None), ("b", 2.5, "gold")]
    assert rows("events", "userid, tag, seen") == [("1", None, None), ("u2", "x", True)]


def test_other_changes_hold_back_their_partitions_until_they_are_applied(crawling, rows, engine):
    crawling.put("tickets/v=1/a.parquet", parquet({"id": [1], "seat": [14]}))
    crawling.crawl()
    crawling.put("tickets/v=2/a.parquet", parquet({"id": [2], "seat": ["14C"]}))
    crawling.put("tickets/v=3/a.parquet", parquet({"id": [3], "seat": [15]}))

    report = crawling.crawl()
    assert ("column_changed", False) in changes(report)
    assert "v=2" in warnings(report) and "on-change to apply" in warnings(report)
    assert rows("tickets", "v, seat", "seat > 1") == [(1, 14), (3, 15)]

    crawling.crawl("--on-change", "apply")
    assert_settled(crawling.crawl())
    assert rows("tickets", "v, seat", "v = 2") == [(2, "14C")]
    if name_of(engine) == "trino":
        assert rows("tickets", "seat") == [("14",), ("14C",), ("15",)]
    else:
        with pytest.raises(ENGINE_ERRORS):
            rows("tickets", "seat")


def test_a_new_partition_may_not_cost_the_table_an_engine(crawling, rows):
    crawling.put("notes/v=1/a.csv", lines("id,body", '1,"fine, thanks"'))
    crawling.put("logins/v=1/a.json", jsonl({"userId": 1}))
    crawling.crawl()
    crawling.put("notes/v=2/a.csv", lines("id,body", '2,"two\nlines"'))
    crawling.put("logins/v=2/a.json", jsonl({"USERID": 2}))
    crawling.put("logins/v=3/a.json", jsonl({"userId": 3}))

    assert crawling.crawl()["counts"]["partitions_held_back"] == 2
    assert rows("notes", "body") == [("fine, thanks",)]
    assert rows("logins", "userid") == [(1,), (3,)]


def test_a_table_that_is_only_logged_takes_the_partitions_that_fit(crawling, rows):
    crawling.put("usage/v=1/a.csv", lines("account,hours", "a,1"))
    crawling.crawl()
    before = crawling.table("usage")
    crawling.put("usage/v=2/a.csv", lines("account,hours,plan", "b,2,gold"))
    crawling.put("usage/v=3/a.csv", lines("account,hours", "c,2.5"))

    assert changes(crawling.crawl("--on-change", "log")) == {
        ("column_added", False),
        ("column_changed", False),
        ("partitions_added", True),
    }
    assert crawling.table("usage") == before
    assert rows("usage", "*", "hours >= 1") == [("a", 1, 1), ("b", 2, 2)]


def test_what_would_now_be_misread_is_withdrawn_until_it_is_mended(crawling, rows):
    good, swapped = lines("account,plan", "a,gold"), lines("plan,account", "free,b")
    for folder in ("whole", "parts/v=1", "parts/v=2"):
        crawling.put(f"{folder}/a.csv", good)
    crawling.crawl()
    for folder in ("whole", "parts/v=2"):
        crawling.put(f"{folder}/0.csv", swapped)

    assert actions(crawling.crawl()) == {"whole": "held_back", "parts": "updated"}
    assert_settled(crawling.crawl())
    assert rows("parts", "account, v") == [("a", 1)]
    with pytest.raises(ENGINE_ERRORS):
        rows("whole", "account")

    for folder in ("whole", "parts/v=2"):
        crawling.put(f"{folder}/0.csv", lines("account,plan", "b,free"))
    crawling.crawl()
    assert rows("whole", "account") == [("a",), ("b",)]
    assert rows("parts", "account", "v = 2") == [("a",), ("b",)]


def test_deleted_partitions_leave_the_rest_readable(crawling, rows):
    for version in (1, 2):
        crawling.put(f"t/v={version}/a.json", jsonl({"id": version}))
    crawling.crawl()
    (crawling.root / "t/v=2/a.json").unlink()
    crawling.crawl("--on-delete", "deprecate")
    assert rows("t", "id", "v < 3") == [(1,)]
    crawling.crawl("--on-delete", "delete")
    assert rows("t", "id", "v < 3") == [(1,)]


def test_the_user_may_opt_in_to_misreads(crawling):
    crawling.put("ticks/a.json", jsonl({"n": 1}, {"n": 2}, end=""))
    assert actions(crawling.crawl()) == {"ticks": "held_back"}
    report = crawling.crawl("--allow-misreads")
    assert actions(report) == {"ticks": "created"}
    assert "line break" in warnings(report)


def test_a_lake_that_spark_grows_over_several_days(crawling, spark, trino):
    days = [
        "1 AS id, 'Ann' AS Name, named_struct('city', 'Oslo') AS home",
        "2 AS id, 'Bo' AS Name, named_struct('city', 'Lima', 'zip', '15') AS home, 1.5D AS score",
        "5000000000 AS id, named_struct('zip', '02') AS home, 2.5D AS score, array(1, 2) AS marks",
    ]
    expected = [(1, "Ann", "Oslo", None), (2, "Bo", "Lima", 1.5), (5000000000, None, None, 2.5)]
    formats = ("parquet", "json")
    for number, columns in enumerate(days, 1):
        day = spark.session.sql(f"SELECT {columns}, DATE '2023-04-0{number}' AS dt")
        for kind in formats:
            day.write.mode("append").partitionBy("dt").format(kind).save(str(crawling.root / f"as_{kind}"))
        assert crawling.crawl()["warnings"] == []

        wanted = "id, name, home.city, " + ("score" if number > 1 else "NULL")
        for table in (f"{crawling.database}.as_{kind}" for kind in formats):
            for engine in (spark, trino):
                assert sorted(query(engine, table, wanted, "id > 0")) == expected[:number]
    assert query(trino, f"{crawling.database}.as_json", "id", "dt = DATE '2023-04-02'") == [(2,)]


@pytest.mark.parametrize(
    "write", [parquet, lambda columns: lines(",".join(columns), ",".join("1" * len(columns)))], ids=["parquet", "csv"]
)
def test_what_people_set_through_spark_survives(crawling, spark, trino, write):
    table = f"{crawling.database}.t"
    crawling.put("t/day=1/a", write({"id": [1], "n": [1]}))
    crawling.crawl()
    spark(
        f"COMMENT ON TABLE {table} IS 'Mine'",
        f"ALTER TABLE {table} ALTER COLUMN id COMMENT 'Key'",
        f"ANALYZE TABLE {table} COMPUTE STATISTICS FOR COLUMNS id",
    )
    crawling.put("t/day=2/a", write({"id": [1], "n": [1], "more": [1]}))
    crawling.crawl()

    assert_settled(crawling.crawl())
    assert spark(f"REFRESH TABLE {table}", f"DESCRIBE {table}")[0] == ("id", "bigint", "Key")
    assert crawling.table("t").parameters.items() >= {"comment": "Mine", "spark.sql.statistics.numRows": "1"}.items()
    for engine in (spark, trino):
        assert sorted(query(engine, table, "day, id, more")) == [(1, 1, None), (2, 1, 1)]


def test_the_ddl_of_infer_makes_tables_that_its_engine_reads(crawling, skep, engine):
    crawling.put("carts/day=1/a.parquet", parquet({"id": [1], "it's": [{"select": [2]}]}))
    crawling.put("notes/a.csv", lines("id\ttext", '2\t"a\tb"'))
    crawling.put("logins/a.json", jsonl({"Id": 3, "at": "2023-04-17T12:00:00Z"}))
    crawling.put("alarms/a.csv", lines("id;at", "4;2023-04-17T12:00:00Z"))
    flags = ["--database", crawling.database, "--ddl", name_of(engine), "--json"]
    tables = json.loads(skep("infer", crawling.root, *flags).stdout)["tables"]
    engine(f"CREATE SCHEMA {crawling.database}", *(table["ddl"].rstrip(";\n") for table in tables))
    crawling.run("--table", f"{crawling.database}.carts")

    def only_row(table, where):
        return query(engine, f"{crawling.database}.{table}", "CAST(id AS integer)", where)

    assert only_row("carts", "day = 1") == [(1,)]
    assert only_row("notes", "text = 'a\tb'") == [(2,)]
    assert only_row("logins", "year(at) = 2023") == [(3,)]
    assert only_row("alarms", "year(at) = 2023") == [(4,)]
