"""Spark goes by its own copy of a table's columns and location, so an edit must reach that too."""

import json

import pytest

from lakes.writers import parquet
from rest.crawling import crawl, put

SCHEMA = "spark.sql.sources.schema"


def field(name, kind, **metadata):
    return {"name": name, "type": kind, "nullable": True, "metadata": metadata}


def struct(*fields):
    return {"type": "struct", "fields": list(fields)}


def columns(**types):
    return [{"name": name, "type": kind} for name, kind in types.items()]


def spark_fields(table):
    parameters = table["parameters"]
    parts = (parameters[f"{SCHEMA}.part.{i}"] for i in range(int(parameters.get(f"{SCHEMA}.numParts", 0))))
    return json.loads(parameters.get(SCHEMA, "") + "".join(parts))["fields"]


@pytest.fixture
def make(api, database):
    """make(columns, *spark_fields) gives the path of a new table `t`."""

    def create(hive, *fields, provider="json"):
        parameters = {SCHEMA: json.dumps(struct(*fields)), "spark.sql.sources.provider": provider}
        api.ok("POST", f"{database}/tables", {"name": "t", "columns": hive, "parameters": parameters})
        return f"{database}/tables/t"

    return create


@pytest.fixture
def visits(api, scratch, db_name):
    """The paths of a crawler, and of the CSV table that it has made."""
    put(scratch / "visits/day=1/a.csv", "zip,page\n01234,home\n")
    api.ok("POST", "/crawlers", {"name": db_name, "targets": [str(scratch / "visits")], "database": db_name})
    assert crawl(api, f"/crawlers/{db_name}")["state"] == "succeeded"
    return f"/crawlers/{db_name}", f"/databases/{db_name}/tables/visits"


def test_spark_sees_its_own_table_edited_over_rest(api, spark, db_name, scratch):
    (scratch / "new").mkdir()
    (scratch / "new/a.parquet").write_bytes(parquet({"userId": [7], "price": [1.5], "old": ["x"]}))
    spark(
        f"CREATE DATABASE {db_name}",
        f"CREATE TABLE {db_name}.t (userId bigint, old string) USING parquet LOCATION '{scratch}/old'",
    )
    edited = columns(userid="bigint", price="double")
    edited[0]["comment"] = "Who"
    api.ok("PATCH", f"/databases/{db_name}/tables/t", {"columns": edited, "location": f"{scratch}/new"})

    described = spark(f"REFRESH TABLE {db_name}.t", f"DESCRIBE {db_name}.t")
    assert described == [("userId", "bigint", "Who"), ("price", "double", None)]
    assert spark(f"SELECT * FROM {db_name}.t") == [(7, 1.5)]


def test_spark_sees_a_crawled_table_edited_over_glue(api, glue, spark, visits, scratch, db_name):
    edit_over_glue(glue, db_name, "visits", [{"Name": "zip", "Type": "string"}, {"Name": "path", "Type": "string"}])
    put(scratch / "visits/day=2/a.csv", "zip,page,hits\n05678,help,3\n")
    crawl(api, visits[0])
    found = spark(f"SELECT zip, path, hits FROM {db_name}.visits ORDER BY day")
    assert found == [("01234", "home", None), ("05678", "help", 3)]


def edit_over_glue(glue, database, name, new_columns):
    table = glue.get_table(DatabaseName=database, Name=name)["Table"]
    given = {key: table[key] for key in ("Name", "TableType", "Parameters", "PartitionKeys", "StorageDescriptor")}
    given["StorageDescriptor"]["Columns"] = new_columns
    glue.update_table(DatabaseName=database, TableInput=given)


def test_glue_stores_the_copy_of_other_tables_as_given(api, glue, make, db_name):
    table = make(columns(a="int"), field("a", "integer"))
    edit_over_glue(glue, db_name, "t", [{"Name": "b", "Type": "string"}])
    assert spark_fields(api.get(table)) == [field("a", "integer")]


def test_a_crawl_keeps_a_renamed_column_and_has_nothing_to_change(api, visits):
    crawler, path = visits
    table = api.get(path)
    table["columns"][1] |= {"name": "path", "comment": "Where"}
    edited = api.ok("PUT", path, table)
    assert [each["name"] for each in spark_fields(edited)] == ["zip", "path", "day"]

    run = crawl(api, crawler)
    assert (run["state"], run["changes"], run["warnings"]) == ("succeeded", [], [])
    assert api.get(path) == edited


def test_what_only_spark_knows_outlasts_an_edit(api, make):
    def items(*fields):
        return field("Items", {"type": "array", "elementType": struct(*fields), "containsNull": False})

    kept = field("seenAt", "timestamp_ntz", EXISTS_DEFAULT="NULL")
    table = make(
        columns(seenat="timestamp", items="array<struct<itemid:int,gone:int>>", code="char(2)"),
        kept,
        items(field("itemId", "integer"), field("gone", "integer")),
        field("code", "string", __CHAR_VARCHAR_TYPE_STRING="char(2)"),
    )
    edited = columns(code="int", seenat="timestamp", items="array<struct<itemid:bigint,unitPrice:double>>")
    assert spark_fields(api.ok("PATCH", table, {"columns": edited})) == [
        field("code", "integer"),
        kept,
        items(field("itemId", "long"), field("unitPrice", "double")),
    ]


def test_the_stand_in_column_does_not_replace_the_real_ones(api, make):
    table = make(columns(col="array<string>"), field("a", "long"), field("b", "string"))
    edited = api.ok("PATCH", table, {"columns": columns(col="array<string>", c="int")})
    assert spark_fields(edited) == [field("a", "long"), field("b", "string"), field("c", "integer")]


def test_keys_and_long_schemas_are_written_as_spark_writes_them(api, make):
    table = make(columns(a="int"), field("a", "integer"))
    names = ["a", *(f"column_{i}" for i in range(200))]
    wide = api.ok(
        "PATCH", table, {"columns": columns(**dict.fromkeys(names, "int")), "partition_keys": columns(d="date")}
    )
    assert [each["name"] for each in spark_fields(wide)] == [*names, "d"]
    assert wide["parameters"].items() >= {f"{SCHEMA}.numPartCols": "1", f"{SCHEMA}.partCol.0": "d"}.items()
    assert SCHEMA not in wide["parameters"]

    narrow = api.ok("PATCH", table, {"columns": columns(a="int"), "partition_keys": []})
    assert [key for key in narrow["parameters"] if key.startswith(SCHEMA)] == [SCHEMA]


def test_a_copy_that_comes_with_the_edit_stands(api, make):
    own = json.dumps(struct(field("Z", "long")))
    table = make(columns(a="int"), field("a", "integer"))
    assert (
        api.ok("PATCH", table, {"columns": columns(b="int"), "parameters": {SCHEMA: own}})["parameters"][SCHEMA] == own
    )


def test_the_copy_of_a_delta_table_stays(api, make):
    table = make(columns(a="int"), field("a", "integer"), provider="delta")
    assert spark_fields(api.ok("PATCH", table, {"columns": columns(b="int")})) == [field("a", "integer")]
