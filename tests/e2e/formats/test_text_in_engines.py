"""Each engine returns a text table's true rows or, where the crawl said that it would, an error."""

import json

import pytest
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from trino.exceptions import TrinoQueryError

from formats.files import put
from formats.text_cases import CASES
from support.process import scratch_directory, unique_name
from support.spark import Spark


@pytest.fixture(scope="module")
def crawl(skep, server):
    """crawl(name) writes and crawls that case, once for the module, and gives two crawls' reports."""
    database, reports = unique_name(), {}
    with scratch_directory() as lake:

        def run(name):
            if name not in reports:
                case = CASES[name]
                for file, content in case.files.items():
                    put(lake / name / file, content)
                flags = ["--classifier", json.dumps({"name": name, **case.classifier})] if case.classifier else []
                flags += [*case.flags, "--database", database, "--metastore", server.thrift_uri, "--json"]
                reports[name] = [json.loads(skep("crawl", lake / name, *flags).stdout) for _ in range(2)]
            return reports[name]

        yield run


def is_all_text(client, table):
    return client.get_table(table["database"], table["name"]).sd.serdeInfo.serializationLib.endswith("OpenCSVSerde")


@pytest.mark.parametrize("name", CASES)
def test_table(crawl, name):
    case, (first, second) = CASES[name], crawl(name)
    [table] = first["tables"]
    assert ", ".join(f"{column['name']} {column['type']}" for column in table["columns"]) == case.columns
    assert (table["action"], table["rows"], tuple(table["readable_by"])) == ("created", len(case.rows), case.readers)
    said = " ".join(warning["message"] for warning in first["warnings"])
    assert case.says in said if case.says else not said
    assert [each["action"] for each in second["tables"]] == ["unchanged"]
    assert second["changes"] == []


def plain(value):
    if isinstance(value, tuple):
        return tuple(plain(item) for item in value)
    return value


def from_text(text, like):
    """What a user's cast would make of it."""
    if not text or isinstance(like, str):
        return text or None
    return type(like).fromisoformat(text) if hasattr(like, "fromisoformat") else json.loads(text)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("reader", ["spark", "trino"])
def test_rows(request, crawl, client, reader, name):
    engine, case, [table] = request.getfixturevalue(reader), CASES[name], crawl(name)[0]["tables"]
    source = f"FROM {table['database']}.{table['name']}"
    if reader not in case.readers:
        for query in (f"SELECT * {source}", f"SELECT count(*) {source}"):
            with pytest.raises((Py4JJavaError, PySparkException, TrinoQueryError)):
                engine(query)
        return

    rows, key = engine(f"SELECT * {source}"), case.rows[0][0]
    if reader == "trino" and is_all_text(client, table):
        rows, key = [tuple(map(from_text, row, case.rows[0])) for row in rows], str(key)
    assert sorted(map(plain, rows), key=repr) == sorted(case.rows, key=repr)
    assert engine(f"SELECT count(*) {source}") == [(len(case.rows),)]
    matching = sum(row[0] == case.rows[0][0] for row in case.rows)
    assert engine(f"SELECT count(*) {source} WHERE {table['columns'][0]['name']} = {key!r}") == [(matching,)]


def test_spark_reads_all_of_windows_1252_with_the_setting_that_the_warning_names(crawl, spark):
    [table] = crawl("csv_euro_sign")[0]["tables"]
    legacy = Spark(spark.session.newSession())
    rows = legacy("SET spark.sql.legacy.javaCharsets=true", f"SELECT * FROM {table['database']}.{table['name']}")
    assert rows == CASES["csv_euro_sign"].rows
