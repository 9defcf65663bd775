"""The commands that call the REST API, and the curl commands of the docs."""

import json

import pytest
from hive_metastore import ttypes as hive

from rest.crawling import rows
from support.process import free_port


@pytest.fixture
def run(skep, server):
    return lambda *words, **options: skep(*words, env={"SKEP_SERVER": server.http_url}, **options)


def test_lists_and_descriptions(api, run, db_name, orders):
    api.ok(
        "POST", f"{orders}/partitions", {"values": ["1", "a/b"], "parameters": {"totalSize": "1500", "numRows": "7"}}
    )
    name = f"{db_name}.orders"
    assert db_name in [row[0] for row in rows(run("databases"))]
    assert rows(run("tables", db_name))[1][:4] == ["orders", "parquet", "2", "day, region"]
    assert rows(run("partitions", name))[1][:3] == ["day=1/region=a%2Fb", "7", "1.5 kB"]
    assert rows(run("search", db_name, "euros"))[1] == [name, "price", "One row an order"]
    assert ["price", "double", "in euros"] in rows(run("describe", name))
    assert ["Database", db_name] in rows(run("describe", db_name))
    assert ["Rows", "7"] in rows(run("describe", name, "day=1/region=a%2Fb"))
    assert json.loads(run("describe", name, "--json").stdout) == api.get(orders)
    assert [row[2] for row in rows(run("events", name))] == ["CHANGE", "ADD_PARTITION", "CREATE_TABLE"]


def test_a_long_list_is_read_page_by_page(api, run, db_name, orders):
    api.ok("POST", f"{orders}/partitions/batch", {"partitions": [{"values": [str(day), "eu"]} for day in range(1100)]})

    def days(*flags):
        listed = json.loads(run("partitions", f"{db_name}.orders", "--json", *flags).stdout)
        return sorted(int(item["values"][0]) for item in listed)

    assert days() == list(range(1100))
    assert days("--filter", "day >= 1098") == [1098, 1099]
    assert days("--filter", "day < 0") == []
    assert len(days("--limit", "1001")) == 1001


def test_history(api, run, db_name, orders):
    api.ok("PATCH", orders, {"comment": "\033[2Jtwo\nlines"})
    name = f"{db_name}.orders"
    assert [(row[0], row[-1]) for row in rows(run("versions", name))[1:]] == [("1", "comment"), ("0", "rest")]
    assert rows(run("diff", name, 1))[1] == ["changed", "comment", "One row an order", "\\x1b[2Jtwo lines"]
    assert run("restore", name, 0).stdout == "Restored as version 2.\n"
    assert json.loads(run("diff", name, 0, 2, "--json").stdout)["changes"] == []


def test_locks(run, client, db_name):
    part = hive.LockComponent(hive.LockType.EXCLUSIVE, hive.LockLevel.TABLE, db_name, "t")
    lock = client.lock(hive.LockRequest([part], user="ann", hostname="h")).lockid
    assert [str(lock), "acquired", f"EXCLUSIVE {db_name}.t", "ann"] in [row[:4] for row in rows(run("locks"))]
    run("locks", "release", lock)
    assert db_name not in run("locks").stdout


def test_failures_name_their_cause(run, db_name, orders):
    missing = run("describe", f"{db_name}.none", check=False)
    assert (missing.returncode, missing.stdout) == (1, "")
    assert "none" in missing.stderr
    assert run("partitions", f"{db_name}.orders", "--filter", "day = ", check=False).returncode == 2
    absent = run("databases", "--server", f"127.0.0.1:{free_port()}", check=False)
    assert absent.returncode == 1
    assert "start 'skep serve'" in absent.stderr
