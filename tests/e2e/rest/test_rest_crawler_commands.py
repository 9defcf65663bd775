"""skep crawlers and skep classifiers."""

import json
import re

import pytest

from rest.crawling import METERS, put, rows


@pytest.fixture
def run(skep, rooted):
    return lambda *words, **options: skep(*words, "--server", rooted.url, **options)


def test_a_crawler_from_start_to_end(run, lake, db_name):
    made = run(
        "crawlers", "create", db_name, lake.name, "--database", db_name, "--schedule", "@yearly", cwd=lake.parent
    )
    assert ["Targets", f"file:{lake}"] in rows(made)
    assert {"Schedule", "Next run"} <= {row[0] for row in rows(made)}

    done = rows(run("crawlers", "run", db_name, "--wait", "--strict"))
    assert ["Outcome", "1 table created, 2 partitions added"] in done
    assert [f"{db_name}.orders", "json", "2", "2", "2"] in [row[:5] for row in done]
    put(lake / "orders/day=3/a.json", '{"id": 1, "price": 2.5, "note": "x"}\n')
    second = json.loads(run("crawlers", "run", db_name, "--wait", "--json").stdout)

    listed = rows(run("crawlers", "runs", db_name))
    assert [row[1:3] for row in listed[1:]] == [["succeeded", "manual"]] * 2
    assert (listed[1][0], listed[1][-1]) == (str(second["id"]), "1 table updated, 1 partition added")
    assert "new column note string" in run("crawlers", "runs", db_name, second["id"]).stdout
    assert re.search(
        rf"^Last run +{second['id']}, succeeded", run("crawlers", "describe", db_name).stdout, re.MULTILINE
    )
    assert [db_name, "ready", db_name] in [row[:3] for row in rows(run("crawlers"))]

    run("crawlers", "delete", db_name)
    assert run("crawlers", "describe", db_name, check=False).returncode == 1


def test_every_option_of_a_crawl_can_be_saved(skep, run, lake, db_name):
    def flags(*command):
        return set(re.findall(r"^  --([\w-]+)", skep(*command, "--help").stdout, re.MULTILINE))

    of_thrift = {
        "metastore",
        "metastore-tls",
        "metastore-user",
        "metastore-password",
        "tls-client-cert",
        "tls-client-key",
    }
    assert flags("crawl") - flags("crawlers", "create") == {"folder", "cache", *of_thrift}
    inline = {"name": "inline", **METERS}
    words = "--database d --table a.b --include *.json --exclude x --exclude y --table-prefix p_ --table-depth 1"
    words += " --combine --partition-names a,b --max-tables 5 --on-change log --on-delete deprecate --allow-misreads"
    words += " --sample-mb 3 --read-all --workers 2 --description text --schedule @daily --paused --json"
    saved = json.loads(
        run("crawlers", "create", db_name, lake, *words.split(), "--classifier", json.dumps(inline)).stdout
    )
    assert {
        "database": "d",
        "tables": ["a.b"],
        "include": ["*.json"],
        "exclude": ["x", "y"],
        "table_prefix": "p_",
        "table_depth": 1,
        "combine": True,
        "partition_names": ["a", "b"],
        "max_tables": 5,
        "on_change": "log",
        "on_delete": "deprecate",
        "allow_misreads": True,
        "sample_mb": 3,
        "read_all": True,
        "workers": 2,
        "description": "text",
        "schedule": "@daily",
        "paused": True,
        "classifiers": [inline],
    }.items() <= saved.items()


def test_a_change_touches_only_what_its_flags_name(run, rooted, crawler, lake, db_name):
    def change(*words, **options):
        return json.loads(run("crawlers", "change", db_name, *words, "--json", **options).stdout)

    changed = change("--exclude", "tmp", "--table-depth", 1, "--watch", env={"SKEP_DATABASE": "other"})
    assert (changed["database"], changed["exclude"], changed["events"]["watch"]) == (db_name, ["tmp"], True)
    changed = change(lake / "orders", "--unset", "table-depth", "--unset", "watch")
    assert (changed["targets"], changed["exclude"]) == ([f"file:{lake}/orders"], ["tmp"])
    assert "table_depth" not in changed
    assert not changed.get("events", {}).get("watch")
    for words, cause in [((), "say what to change"), (("--unset", "shedule"), "did you mean schedule?")]:
        refused = run("crawlers", "change", db_name, *words, check=False)
        assert (refused.returncode, cause in refused.stderr) == (2, True)
    rooted.ok("DELETE", crawler)


def test_dry_runs_save_and_change_nothing(run, rooted, crawler, lake, db_name):
    unsaved = run("crawlers", "create", "unsaved", lake, "--database", db_name, "--dry-run", "--explain").stdout
    saved = run("crawlers", "run", db_name, "--dry-run").stdout
    assert ("table: orders, because" in unsaved, "because" in saved) == (True, False)
    assert all(f"{db_name}.orders" in text and "nothing was changed" in text for text in (unsaved, saved))
    assert rows(run("crawlers", "create", "unsaved", lake, "--dry-run"))[1][:2] == ["orders", "json"]
    rooted.refused(404, "GET", "/crawlers/unsaved")
    rooted.refused(404, "GET", f"/databases/{db_name}")


def test_waiting_gives_the_outcome_as_the_exit_status(run, rooted, crawler, lake, db_name):
    put(lake / "orders/day=2/b.parquet", "PAR1 and no more")
    assert "needs --wait" in run("crawlers", "run", db_name, "--strict", check=False).stderr
    warned = run("crawlers", "run", db_name, "--wait", "--strict", check=False)
    assert (warned.returncode, "b.parquet" in warned.stderr) == (1, True)
    rooted.ok("PATCH", crawler, {"targets": [f"{lake}/mistyped"]})
    failed = run("crawlers", "run", db_name, "--wait", check=False)
    assert (failed.returncode, "mistyped does not exist" in failed.stderr) == (1, True)


def test_stopping(skep, stalled):
    variables = {"SKEP_SERVER": stalled().url}
    skep("crawlers", "create", "slow", "s3://stalled/lake", "--database", "slow", env=variables)
    assert ["State", "queued"] in rows(skep("crawlers", "run", "slow", env=variables))
    assert ["State", "stopped"] in rows(skep("crawlers", "stop", "slow", "--wait", env=variables))
    assert skep("crawlers", "stop", "slow", env=variables, check=False).returncode == 1


def test_classifiers(run, rooted, crawler, scratch, db_name):
    (scratch / "meters.json").write_text(json.dumps({"name": db_name, **METERS}))
    assert ["Names", "meter, reading"] in rows(run("classifiers", "create", scratch / "meters.json"))
    run("classifiers", "change", db_name, '{"delimiter": "^", "names": null}')
    shown = dict(rows(run("classifiers", "describe", db_name)))
    assert (shown["Delimiter"], "Names" in shown) == ("^", False)
    assert [db_name, "csv"] in [row[:2] for row in rows(run("classifiers"))]

    inline = json.dumps({"name": "inline", **METERS})
    changed = run("crawlers", "change", db_name, "--classifier", inline, "--saved-classifier", db_name)
    assert ["Classifiers", f"{db_name}, inline"] in rows(changed)
    assert run("classifiers", "delete", db_name, check=False).returncode == 1
    run("crawlers", "change", db_name, "--unset", "saved-classifier")
    run("classifiers", "delete", db_name)
    rooted.refused(404, "GET", f"/classifiers/{db_name}")
    assert run("classifiers", "create", "{not json", check=False).returncode == 2
