"""Fills a catalog with something of every kind, through all three APIs. A new kind of object belongs here."""

import shutil
from pathlib import Path

from hive_metastore import ttypes as hive

from glue_api import objects as glue_objects
from hms_api import objects as hms_objects
from hms_api.test_hms_constraints import primary, six_kinds
from hms_api.test_hms_functions_and_catalogs import function
from hms_api.test_hms_roles import GRANT, GROUP, ROLE, USER, change, change_role, privilege
from hms_api.test_hms_statistics import EVERY_KIND, longs, put
from support.glue import glue_client
from support.postgres import query
from support.process import wait_until
from support.rest import Api

LAKE = Path(__file__).parents[3] / "examples" / "lake"
WAREHOUSE = "hdfs://namenode/warehouse"
KEEP_EVENTS = ("--event-retention", "36500d")
ARN = "arn:aws:glue:us-east-1:000000000000:"
# Python's Thrift stubs cannot read a map of skewed values' locations.
STORAGE = glue_objects.STORAGE | {"SkewedInfo": {"SkewedColumnNames": ["id"], "SkewedColumnValues": ["1", "2"]}}
# All that a line-based format could trip over.
AWKWARD = "tab\t line\n return\r\n \\. \\N \"quoted\" 'single' {a,b} größe 🐝 \n#end\t0\n"


def _fill_tables(client):
    db = hms_objects.Database(client, "sales", description=AWKWARD, parameters={"k": AWKWARD}, ownerName="ann")
    client.create_table_with_constraints(db.define("parent"), primary(db, "parent", "a"), *[None] * 5)
    client.create_table_req(hive.CreateTableRequest(db.define(keys="p:int"), None, *six_kinds(db)))
    db.add("1", "2", "10", "-3", "__HIVE_DEFAULT_PARTITION__")
    client.add_partition(
        db.partition("7", location="hdfs://elsewhere/7", cols="a:bigint", parameters={"k": AWKWARD, "e": ""})
    )
    put(db, longs(1, 5), partition="p=1")
    for comment in ("first", "second", AWKWARD):
        db.alter(parameters={"comment": comment})

    db.create_external("measured", cols=" ".join(f"c{n}:string" for n in range(10)), location="hdfs://lake/measured")
    db.create_external("days", keys="day:date region:string", location="hdfs://lake/days")
    db.add(["2024-01-02", "a/b=c"], ["2024-01-10", "größe \\ 🐝"], ["2023-12-31", "NULL"], table="days")
    client.drop_partition("sales", "days", ["2023-12-31", "NULL"], False)
    description = hive.ColumnStatisticsDesc(True, "sales", "measured")
    assert client.update_table_column_statistics(hive.ColumnStatistics(description, EVERY_KIND))
    db.create("recent", tableType="VIRTUAL_VIEW", viewOriginalText="SELECT\n\t1", viewExpandedText="SELECT 1")
    db.create_external("dropped", location="hdfs://lake/dropped")
    client.drop_table("sales", "dropped", False)
    client.create_function(function(db, "shout", "s3://b/f.jar", "file:/f.zip"))

    client.create_catalog(hive.CreateCatalogRequest(hive.Catalog("archive", AWKWARD, "hdfs://namenode/archive")))
    client.create_database(hive.Database(name="old", catalogName="archive"))
    client.create_table(hive.Table("kept", "old", sd=hms_objects.descriptor(), catName="archive"))


def _fill_roles(client):
    for role in ("analysts", "auditors"):
        client.create_role(hive.Role(role, 0, "ann"))
    change_role(client, GRANT, "analysts", "ann", USER, option=True)
    change_role(client, GRANT, "analysts", "auditors", ROLE)
    change_role(client, GRANT, "admin", "ann", USER)
    kinds = hive.HiveObjectType
    change(
        client,
        GRANT,
        privilege(hive.HiveObjectRef(kinds.GLOBAL), "staff", GROUP, "SELECT"),
        privilege(hive.HiveObjectRef(kinds.DATABASE, "sales"), "ann", USER, "CREATE"),
        privilege(hive.HiveObjectRef(kinds.TABLE, "sales", "t"), "analysts", ROLE, "SELECT", option=True),
        privilege(hive.HiveObjectRef(kinds.COLUMN, "sales", "t", None, "a"), "ann", USER, "UPDATE"),
    )


def _fill_glue(glue):
    db = glue_objects.Database(glue, "web")
    db.create("clicks", keys="day:string", StorageDescriptor=STORAGE, LastAccessTime=glue_objects.MOMENT)
    for description in ("one", "two"):
        db.edit("clicks", Description=description)
    db.delete_table_version(TableName="clicks", VersionId="1")
    db.add("a", "b", table="clicks")
    db.create_partition(
        TableName="clicks",
        PartitionInput={
            "Values": ["c"],
            "StorageDescriptor": STORAGE,
            "LastAnalyzedTime": glue_objects.MOMENT,
        },
    )
    db.create_partition_index(TableName="clicks", PartitionIndex={"IndexName": "by_day", "Keys": ["day"]})
    glue.tag_resource(ResourceArn=f"{ARN}database/web", TagsToAdd={"team": "data"})
    glue.create_classifier(CsvClassifier={"Name": "pipes", "Delimiter": "|"})
    glue.create_crawler(
        Name="nightly",
        Role="crawling",
        DatabaseName="web",
        Targets={"S3Targets": [{"Path": "s3://lake/web"}]},
        Classifiers=["pipes"],
        Tags={"cost": "low"},
    )


def _crawl(api, lake):
    """The last run holds a change back, which leaves an alert."""
    shutil.copytree(LAKE, lake)
    crawler = {"name": "lake", "database": "lake", "targets": [str(lake)], "on_change": "log"}
    api.ok("POST", "/crawlers", crawler | {"schedule": "@daily", "paused": True})
    for _ in range(2):
        run = api.ok("POST", "/crawlers/lake/runs")["id"]
        wait_until(lambda run=run: api.get(f"/crawlers/lake/runs/{run}")["state"] == "succeeded", "the run")
        (lake / "clicks/2025/01/15/more.json").write_text('{"added": 1}\n')


def fill(server):
    """`server` runs on WAREHOUSE, and may crawl its own home."""
    with server.client() as client:
        _fill_tables(client)
        _fill_roles(client)
    _fill_glue(glue_client(server.http_url))
    _crawl(Api(server.http_url), server.home / "lake")
    wait_until(lambda: query(server.postgres_uri, "SELECT 1 FROM skep.crawl_alerts"), "the alert")
