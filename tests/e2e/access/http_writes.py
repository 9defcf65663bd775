"""A request that succeeds for each Glue operation and REST route that writes, in an order that works."""

import contextlib

import psycopg

from access.thrift_writes import Long, call
from glue_api.objects import MOMENT, columns
from rest.crawling import METERS, put
from support.postgres import query
from support.process import wait_until
from support.rest import send


def wait_for_runs(server, state):
    """Until the runs that have not ended are all in this state; with None, until there are none."""
    unended = "SELECT skep.run_state(r) FROM skep.crawler_runs r WHERE finished_at IS NULL"
    wait_until(lambda: set(query(server.postgres_uri, unended)) == ({(state,)} if state else set()), f"runs {state}")


@contextlib.contextmanager
def crawls_held(server):
    """No crawl can write, and so none can end, until the block does."""
    with psycopg.connect(server.postgres_uri) as holder:
        holder.execute("LOCK TABLE skep.tables IN SHARE MODE")
        yield
    wait_for_runs(server, None)


def glue_catalog_writes():
    def table(name, **members):
        storage = {"Columns": columns("a:int"), "Location": f"s3://lake/{name}"}
        definition = {"Name": name, "StorageDescriptor": storage, "PartitionKeys": columns("p:string")}
        return {"DatabaseName": "d", "TableInput": definition | members}

    def partition(value, **members):
        return {"Values": [value], "StorageDescriptor": {"Columns": columns("a:int")}, **members}

    in_d = {"DatabaseName": "d"}
    in_t = in_d | {"TableName": "t"}
    yield "CreateDatabase", {"DatabaseInput": {"Name": "d"}}
    yield "UpdateDatabase", {"Name": "d", "DatabaseInput": {"Name": "d", "Description": "changed"}}
    for name in "tu":
        yield "CreateTable", table(name)
    for owner in ("ann", "bob"):
        yield "UpdateTable", table("t", Owner=owner)
    yield "DeleteTableVersion", in_t | {"VersionId": "0"}
    yield "BatchDeleteTableVersion", in_t | {"VersionIds": ["1"]}
    yield "CreatePartitionIndex", in_t | {"PartitionIndex": {"IndexName": "i", "Keys": ["p"]}}
    yield "DeletePartitionIndex", in_t | {"IndexName": "i"}

    yield "CreatePartition", in_t | {"PartitionInput": partition("a")}
    yield "BatchCreatePartition", in_t | {"PartitionInputList": [partition("b")]}
    edits = [{"PartitionValueList": ["a"], "PartitionInput": partition("a", Parameters={key: "v"})} for key in "kl"]
    yield "UpdatePartition", in_t | edits[0]
    yield "BatchUpdatePartition", in_t | {"Entries": edits[1:]}
    data = {"Type": "LONG", "LongColumnStatisticsData": {"NumberOfNulls": 0, "NumberOfDistinctValues": 1}}
    column = {"ColumnName": "a", "ColumnType": "int", "AnalyzedTime": MOMENT, "StatisticsData": data}
    for level, owner in (("Table", in_t), ("Partition", in_t | {"PartitionValues": ["a"]})):
        yield f"UpdateColumnStatisticsFor{level}", owner | {"ColumnStatisticsList": [column]}
        yield f"DeleteColumnStatisticsFor{level}", owner | {"ColumnName": "a"}
    yield "DeletePartition", in_t | {"PartitionValues": ["a"]}
    yield "BatchDeletePartition", in_t | {"PartitionsToDelete": [{"Values": ["b"]}]}

    named = in_d | {"FunctionName": "f"}
    yield "CreateUserDefinedFunction", in_d | {"FunctionInput": {"FunctionName": "f", "ClassName": "a.Class"}}
    yield "UpdateUserDefinedFunction", named | {"FunctionInput": {"FunctionName": "f", "ClassName": "b.Class"}}
    yield "DeleteUserDefinedFunction", named
    resource = {"ResourceArn": "arn:aws:glue:us-east-1:123456789012:database/d"}
    yield "TagResource", resource | {"TagsToAdd": {"team": "a"}}
    yield "UntagResource", resource | {"TagsToRemove": ["team"]}
    yield "DeleteTable", in_d | {"Name": "t"}
    yield "BatchDeleteTable", in_d | {"TablesToDelete": ["u"]}
    yield "DeleteDatabase", {"Name": "d"}


def glue_writes(server, lake):
    """Yields each operation's name and input."""
    yield from glue_catalog_writes()
    yield "CreateClassifier", {"JsonClassifier": {"Name": "k", "JsonPath": "$.a"}}
    yield "UpdateClassifier", {"JsonClassifier": {"Name": "k", "JsonPath": "$.b"}}
    yield "DeleteClassifier", {"Name": "k"}

    put(lake / "orders/a.json")
    crawler, targets = {"Name": "c"}, {"S3Targets": [{"Path": f"file:{lake}"}]}
    yield "CreateCrawler", crawler | {"Role": "any", "DatabaseName": "default", "Targets": targets}
    yield "UpdateCrawler", crawler | {"Description": "changed"}
    yield "TagResource", {"ResourceArn": "arn:aws:glue:us-east-1:123456789012:crawler/c", "TagsToAdd": {"team": "a"}}
    yield "UpdateCrawlerSchedule", {"CrawlerName": "c", "Schedule": "cron(30 12 29 2 ? *)"}
    yield "StopCrawlerSchedule", {"CrawlerName": "c"}
    yield "StartCrawlerSchedule", {"CrawlerName": "c"}
    with crawls_held(server):
        yield "StartCrawler", crawler
        wait_for_runs(server, "running")
        yield "StopCrawler", crawler
    yield "DeleteCrawler", crawler


def rest_catalog_writes(api, thrift):
    table = {"name": "t", "format": "parquet", "columns": [{"name": "a", "type": "int"}]}
    table |= {"partition_keys": [{"name": "p", "type": "string"}]}
    t = "/databases/d/tables/t"
    yield "POST", "/databases", {"name": "d"}
    yield "POST", "/databases/d/tables", table
    yield "POST", f"{t}/partitions", {"values": ["a"]}
    yield "POST", f"{t}/partitions/batch", {"partitions": [{"values": ["b"]}]}
    for path in ("/databases/d", t, f"{t}/partitions/p=a"):
        yield "PUT", path, api.get(path) | {"parameters": {"by": "put"}}
        yield "PATCH", path, {"parameters": {"by": "patch"}}
    first = min(version["version"] for version in api.items(f"{t}/versions"))
    yield "POST", f"{t}/versions/{first}/restore", None
    yield "DELETE", f"{t}/versions/{first}", None

    statistics = (True, "d", "t"), [("a", "int", (None, (None, None, Long(0), Long(1))))]
    call(thrift, "update_table_column_statistics", statistics)
    yield "DELETE", f"{t}/statistics", None
    call(thrift, "lock", ([(3, 2, "d", "t")], None, "ann", "host"))
    yield "DELETE", f"/locks/{api.get('/locks')['items'][0]['id']}", None
    yield "DELETE", f"{t}/partitions/p=a?delete_data=true", None
    yield "DELETE", f"{t}/partitions?filter=p%3D%27b%27", None
    yield "DELETE", f"{t}?delete_data=true", None


def rest_writes(server, api, thrift, lake):
    """Yields each request's method, target below /api/v1, and body."""
    yield from rest_catalog_writes(api, thrift)
    backup = send(api.url, "GET", "/api/v1/backup", None, {"Authorization": f"Bearer {api.token}"}).text.encode()
    yield "GET", "/backup?credentials=true", None
    yield "DELETE", "/databases/d", None
    yield "PUT", "/backup", backup
    yield "GET", "/transfer", None
    yield "POST", "/transfer/count", {"kind": "table", "catalog": "hive", "database": "d"}
    yield "POST", "/transfer/read", {"kind": "database", "catalog": "hive"}
    yield "POST", "/transfer/write", {"kind": "database", "catalog": "hive", "records": {"copied": {"name": "copied"}}}
    yield "POST", "/transfer/write-marks", {"scope": "s", "kind": "database", "marks": {"copied": "0123456789abcdef"}}
    yield "POST", "/transfer/read-marks", {"scope": "s", "kind": "database"}

    yield "POST", "/classifiers", {"name": "k", **METERS}
    yield "PUT", "/classifiers/k", {"name": "k", **METERS, "delimiter": "|"}
    yield "PATCH", "/classifiers/k", {"delimiter": ";"}
    yield "DELETE", "/classifiers/k", None

    put(lake / "orders/a.json")
    crawler = {"name": "c", "targets": [str(lake)], "database": "default"}
    yield "POST", "/preview", crawler
    yield "POST", "/crawlers", crawler
    yield "PUT", "/crawlers/c", crawler | {"description": "put"}
    yield "PATCH", "/crawlers/c", {"description": "patch"}
    with crawls_held(server):
        yield "POST", "/crawlers/c/runs", None
        wait_for_runs(server, "running")
        yield "POST", "/crawlers/c/stop", None
    yield "DELETE", "/crawlers/c", None
    event = {"eventName": "ObjectCreated:Put", "s3": {"bucket": {"name": "lake"}, "object": {"key": "a"}}}
    yield "POST", "/s3-events", {"Records": [event]}
