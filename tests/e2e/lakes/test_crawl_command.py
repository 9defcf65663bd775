"""What `skep crawl` and `skep infer` print, and how they fail."""

import json
import os
import pty
import subprocess

import pytest

from lakes.writers import jsonl, lines, orders, parquet
from support.environment import SKEP
from support.process import free_port


def test_the_summary_names_each_table_and_change(crawling):
    crawling.put("orders/day=1/a.parquet", parquet(orders(1)))
    first = crawling.run(crawling.root, "--database", crawling.database).stdout.splitlines()
    assert first[0].split() == ["TABLE", "FORMAT", "COLUMNS", "PARTITIONS", "FILES", "SIZE", "ROWS", "OUTCOME"]
    assert first[1].split()[:5] == [f"{crawling.database}.orders", "parquet", "3", "1", "1"]

    crawling.put("orders/day=2/a.parquet", parquet(orders(1) | {"paid": [True] * 3}))
    second = crawling.run(crawling.root, "--database", crawling.database).stdout
    assert "updated, 1 partition added" in second
    assert "orders: new column paid boolean" in second


def test_explain_says_why_and_which_file(crawling, skep):
    crawling.put("usage/month=01/a.csv", lines("account,hours", "a,1"))
    crawling.put("usage/month=02/b.csv", lines("account,hours,plan", "b,2.5,gold"))
    for name in ("orders", "orders_backup", "left_out"):
        crawling.put(f"shop/{name}/a.parquet", parquet(orders(1)))
    crawling.put("junk/notes", "nothing\n")
    report = json.loads(skep("infer", crawling.root, "--explain", "--json", "--exclude", "left_out").stdout)
    said = {f"{e['path'].split('/lake')[-1]} {e['decision']}: {e['reason']}" for e in report["explanations"]}

    for start in [
        "/usage table: usage, because the folders in it are named like partitions",
        "/usage/month=01 partitions: month=01 of usage; 2 folders",
        "/usage/month=01/a.csv column: brought usage.hours as bigint",
        "/usage/month=02/b.csv column: widened usage.hours from bigint to double",
        "/usage/month=02/b.csv column: brought usage.plan as string",
        "/shop nothing: the folders in it are crawled by themselves: they are alike, but not named like values",
        "/shop/left_out nothing: the crawl's patterns leave it out",
        "/junk nothing: it holds no usable files",
    ]:
        assert any(line.startswith(start) for line in said), (start, said)


def test_infer_takes_single_files_and_several_targets(crawling, skep):
    crawling.put("a/people.csv", lines("name,age", "Ann,41"))
    crawling.put("b/people.json", jsonl({"name": "Bo"}))
    printed = skep("infer", "a/people.csv", "b", "b/people.json", cwd=crawling.root).stdout
    assert [line.split()[:2] for line in printed.splitlines() if line] == [
        ["b:", "json,"],
        ["name", "string"],
        ["people:", "csv,"],
        ["name", "string"],
        ["age", "bigint"],
    ]


@pytest.mark.parametrize("dialect", ["hive", "athena"])
def test_infer_prints_hive_ddl(crawling, skep, dialect):
    crawling.put("t/day=1/a.csv", lines("id\ttext", "1\tx"))
    ddl = skep("infer", crawling.root, "--ddl", dialect).stdout
    assert ddl.startswith(
        "CREATE EXTERNAL TABLE `t` (\n  `id` bigint,\n  `text` string\n)\nPARTITIONED BY (\n  `day` int\n)"
    )
    assert "'field.delim' = '\\u0009'" in ddl and "'skip.header.line.count' = '1'" in ddl
    assert "skep.crawler" not in ddl


def test_progress_shows_only_on_a_terminal(crawling, skep):
    crawling.put("t/a.json", jsonl({"a": 1}))
    assert skep("infer", crawling.root).stderr == ""
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as shown:
        subprocess.run([SKEP, "infer", crawling.root], stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        os.close(terminal)
        assert b"reading: 2 folders, 1 files, 1 read" in shown.read(4096)


def test_names_stay_text(crawling):
    crawling.put("t/a.parquet", parquet(orders(1)))
    crawling.put("t/\x1b[2Jx", "nothing\n")
    os.mkdir(os.fsencode(crawling.root) + b"/caf\xe9")
    done = crawling.run(crawling.root, "--database", crawling.database, "--json")
    assert "\x1b" not in done.stderr and "not UTF-8" in done.stderr
    assert len(json.loads(done.stdout)["tables"]) == 1


def test_strict_makes_warnings_fail_after_the_work_is_done(crawling):
    crawling.put("t/a.parquet", parquet(orders(1)))
    crawling.run(crawling.root, "--database", crawling.database, "--strict")
    crawling.put("u/a.parquet", parquet(orders(1)))
    crawling.put("v/a.parquet", b"PAR1 and no more")
    assert crawling.run(crawling.root, "--database", crawling.database, "--strict", check=False).returncode == 1
    assert crawling.tables() == ["t", "u"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["LAKE"], 2, "--database NAME"),
        (["LAKE", "--database", "no good"], 2, "letters, digits or underscores"),
        (["LAKE", "--database", "DB", "--exclude", "[a"], 2, "has a [ with no ]"),
        (["LAKE", "--database", "DB", "--classifier", "absent.json"], 2, "absent.json"),
        (["LAKE", "--database", "DB", "--max-tables", "1"], 1, "would create 2 tables"),
        (["LAKE", "/no/such/place", "--database", "DB"], 1, "/no/such/place does not exist"),
        (["gs://bucket/a", "--database", "DB"], 1, "gs:"),
        (["--table", "orders"], 2, "DATABASE.TABLE"),
        (["--table", "default.absent"], 1, "absent"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(crawling, arguments, status, cause):
    crawling.put("a/a.json", jsonl({"a": 1}))
    crawling.put("b/a.json", jsonl({"b": 1}))
    words = [{"LAKE": crawling.root, "DB": crawling.database}.get(word, word) for word in arguments]
    done = crawling.run(*words, check=False)
    assert (done.returncode, len(done.stderr.splitlines())) == (status, 1)
    assert cause in done.stderr
    assert crawling.database not in crawling.client.get_all_databases()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_classifier_file_is_read_as_an_editor_saves_it(crawling, skep, tmp_path, encoding):
    crawling.put("t/a.log", b"1\n2\n")
    saved = tmp_path / "classifier.json"
    saved.write_text(json.dumps({"name": "n", "kind": "grok", "pattern": "%{INT:id}"}) + "\r\n", encoding=encoding)
    (table,) = json.loads(skep("infer", crawling.root, "--json", "--classifier", saved).stdout)["tables"]
    assert [column["name"] for column in table["columns"]] == ["id"]


def test_an_unreachable_metastore_is_named(crawling, skep):
    address = f"127.0.0.1:{free_port()}"
    done = skep("crawl", crawling.root, "--database", "d", "--metastore", f"thrift://{address}", check=False)
    assert done.returncode == 1 and address in done.stderr


def test_s3_mistakes_are_named_and_read_only_keys_are_enough(crawling, minio, bucket):
    def crawl(location, **variables):
        return crawling.run(location, "--database", crawling.database, check=False, env=variables)

    minio.client.put_object(Bucket=bucket, Key="lake/t/a.json", Body=jsonl({"a": 1}))
    for done, cause in [
        (crawl(f"s3://{bucket}-absent/lake"), f"{bucket}-absent"),
        (crawl(f"s3://{bucket}/lak"), "does not exist"),
        (crawl(f"s3://{bucket}/lake", AWS_SECRET_ACCESS_KEY="wrong"), bucket),
    ]:
        assert done.returncode == 1 and cause in done.stderr
    assert crawling.database not in crawling.client.get_all_databases()
    assert crawl(f"s3://{bucket}/lake", **minio.read_only_keys()).returncode == 0
    assert crawling.tables() == ["t"]
