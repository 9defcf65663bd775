"""From Glue: moto's, which was written without skep in mind, and skep's own, which has all of the API."""

import contextlib
import http.server
import json
import sys
import threading
from collections import Counter

import boto3
import pytest

from glue_api.objects import MOMENT, PARQUET, STORAGE, columns
from migration.moving import Move
from support.glue import glue_client
from support.process import Daemon, free_port, scratch_directory
from support.rest import send

# What moto's Glue lacks.
BEYOND_MOTO = ("--without", "statistics", "--without", "functions")


@pytest.fixture(scope="module")
def moto():
    port = free_port()
    argv = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port]
    with scratch_directory() as home, Daemon(argv, home / "log") as daemon:
        daemon.wait_for_port(port)
        yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def relay(url, interfere):
    """Passes Glue calls on. interfere(operation, request) may return a status and a reply to send instead."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            answer = interfere(self.headers["X-Amz-Target"].removeprefix("AWSGlue."), request)
            if not answer:
                headers = {name: self.headers[name] for name in ("X-Amz-Target", "Content-Type")}
                reply = send(url, "POST", "/", json.dumps(request).encode(), headers)
                answer = reply.status, reply.json
            body = json.dumps(answer[1]).encode()
            self.send_response(answer[0])
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{listener.server_port}"
        finally:
            listener.shutdown()


def add_partitions(glue, database, values):
    storage = {"Columns": columns("id:bigint"), **PARQUET}
    inputs = [{"Values": [v], "StorageDescriptor": storage | {"Location": f"s3://lake/full/{v}"}} for v in values]
    for first in range(0, len(inputs), 100):
        glue.batch_create_partition(DatabaseName=database, TableName="full", PartitionInputList=inputs[first:][:100])


def fill(glue, name, partitions=3):
    glue.create_database(DatabaseInput={"Name": name, "Description": "no location", "Parameters": {"k": "v"}})
    full = {"Name": "full", "Description": "all of it", "Owner": "ann", "Retention": 3, "LastAccessTime": MOMENT}
    full |= {"StorageDescriptor": STORAGE, "PartitionKeys": columns("day:string"), "TableType": "EXTERNAL_TABLE"}
    glue.create_table(DatabaseName=name, TableInput=full | {"Parameters": {"classification": "parquet"}})
    view = {"Name": "view", "TableType": "VIRTUAL_VIEW", "ViewOriginalText": "/* Presto View */"}
    glue.create_table(DatabaseName=name, TableInput=view | {"StorageDescriptor": {"Columns": columns("Loud:int")}})
    add_partitions(glue, name, [f"a/{i}" for i in range(partitions)])


def test_from_moto(moto, home, ours, db_name):
    source, copy = boto3.client("glue", endpoint_url=moto), glue_client(home.http_url)
    fill(source, db_name)
    link = {"CatalogId": "123456789012", "DatabaseName": "shared"}
    source.create_table(DatabaseName=db_name, TableInput={"Name": "link", "TargetTable": link | {"Name": "t"}})
    source.create_database(DatabaseInput={"Name": f"{db_name}_link", "TargetDatabase": link})
    move_in = Move("import", "glue", home, db_name, "--glue-endpoint", moto, *BEYOND_MOTO)

    assert move_in().findings == {
        ("skipped", "database", f"{db_name}_link"): "it is a resource link",
        ("skipped", "table", f"{db_name}.link"): "it is a resource link",
    }
    given, arrived = (glue.get_table(DatabaseName=db_name, Name="full")["Table"] for glue in (source, copy))
    for member in "StorageDescriptor", "PartitionKeys", "Parameters", "Description", "Owner", "LastAccessTime":
        assert arrived[member] == given[member]
    assert arrived["CreateTime"] == given["CreateTime"].replace(microsecond=0)
    assert ours.get_partition_names(db_name, "full", -1) == ["day=a%2F0", "day=a%2F1", "day=a%2F2"]
    assert ours.get_table(db_name, "view").sd.cols[0].name == "loud"
    move_in.assert_in_step()

    source.delete_partition(DatabaseName=db_name, TableName="full", PartitionValues=["a/1"])
    source.delete_table(DatabaseName=db_name, Name="view")
    add_partitions(source, db_name, ["new"])
    move_in()
    assert ours.get_partition_names(db_name, "full", -1) == ["day=a%2F0", "day=a%2F2", "day=new"]
    assert ours.get_all_tables(db_name) == ["full"]
    move_in.assert_in_step()


def test_statistics_and_functions_from_the_standard_variable(glue, server, home, db_name):
    fill(glue, db_name)
    figures = {"MinimumValue": -1, "MaximumValue": 9, "NumberOfNulls": 1, "NumberOfDistinctValues": 2}
    data = {"Type": "LONG", "LongColumnStatisticsData": figures}
    listed = [{"ColumnName": "id", "ColumnType": "bigint", "AnalyzedTime": MOMENT, "StatisticsData": data}]
    table = {"DatabaseName": db_name, "TableName": "full"}
    glue.update_column_statistics_for_table(**table, ColumnStatisticsList=listed)
    glue.update_column_statistics_for_partition(**table, PartitionValues=["a/1"], ColumnStatisticsList=listed)
    function = {"FunctionName": "f", "ClassName": "org.F", "ResourceUris": [{"ResourceType": "JAR", "Uri": "s3://j/f"}]}
    glue.create_user_defined_function(DatabaseName=db_name, FunctionInput=function)
    move_in, env = Move("import", "glue", home, db_name), {"AWS_ENDPOINT_URL_GLUE": server.http_url}

    assert move_in(env=env).counts["statistics"] == {"added": 2}
    assert move_in("--verify", env=env).outcomes() == {"same"}
    for operation, request in {
        "get_database": {"Name": db_name},
        "get_partitions": table,
        "get_column_statistics_for_table": table | {"ColumnNames": ["id"]},
        "get_column_statistics_for_partition": table | {"ColumnNames": ["id"], "PartitionValues": ["a/1"]},
        "get_user_defined_function": {"DatabaseName": db_name, "FunctionName": "f"},
    }.items():
        given, arrived = (getattr(each, operation)(**request) for each in (glue, glue_client(home.http_url)))
        assert arrived | {"ResponseMetadata": 0} == given | {"ResponseMetadata": 0}


def test_pages_segments_and_throttling(glue, server, home, ours, db_name):
    fill(glue, db_name, partitions=120)
    calls, segments = Counter(), set()

    def interfere(operation, request):
        calls[operation] += 1
        if calls[operation] == 1:
            return 400, {"__type": "ThrottlingException", "message": "Rate exceeded"}
        if operation in ("GetTables", "GetPartitions"):
            request["MaxResults"] = 1 if operation == "GetTables" else 5
            segments.add(request.get("Segment", {}).get("SegmentNumber"))
        return None

    with relay(server.http_url, interfere) as url:
        report = Move("import", "glue", home, db_name, "--glue-endpoint", url, "--without", "statistics")()
    assert (report.counts["tables"], report.counts["partitions"]) == ({"added": 2}, {"added": 120})
    assert len(ours.get_partition_names(db_name, "full", -1)) == 120
    assert segments == {None, *range(10)}
    assert all(operation.startswith("Get") for operation in calls)


def test_what_glue_hides_or_refuses_is_not_dropped(glue, server, home, ours, db_name):
    fill(glue, db_name)
    answers = {}
    with relay(server.http_url, lambda operation, _: answers.get(operation)) as url:
        move_in = Move("import", "glue", home, db_name, "--glue-endpoint", url)
        move_in()

        answers["GetPartitions"] = 200, {"Partitions": []}
        assert "does not list 3" in move_in(status=1).findings["failed", "partitions", f"{db_name}.full"]
        answers["GetTables"] = 200, {"TableList": []}
        answers["GetTable"] = 400, {"__type": "AccessDeniedException", "message": "Lake Formation says no"}
        assert "says no" in move_in(status=1).findings["failed", "table", f"{db_name}.full"]
        answers["GetTables"] = answers["GetTable"]
        assert "says no" in move_in(status=1).findings["failed", "tables", db_name]
        answers["GetDatabases"] = 200, {"DatabaseList": [{"Name": f"{db_name}_2", "CatalogId": "111122223333"}]}
        answers["GetTables"] = 200, {"TableList": []}
        assert move_in().counts == {"databases": {"added": 1}}  # another account

    assert ours.get_all_tables(db_name) == ["full", "view"]
    assert len(ours.get_partition_names(db_name, "full", -1)) == 3


def test_a_database_that_glue_stops_listing_is_not_dropped(glue, server, home, ours, db_name):
    """GetDatabases leaves out what the caller has no right to, as after a change of role."""
    fill(glue, db_name)
    answers, account = {}, glue.get_database(Name=db_name)["Database"]["CatalogId"]
    with relay(server.http_url, lambda operation, _: answers.get(operation)) as url:
        move_in = Move("import", "glue", home, db_name, "--glue-endpoint", url)
        move_in()

        answers["GetDatabases"] = 200, {"DatabaseList": [{"Name": "default", "CatalogId": account}]}
        assert "no longer lists" in move_in(status=1).findings["failed", "database", db_name]
        answers["GetDatabase"] = 400, {"__type": "AccessDeniedException", "message": "Lake Formation says no"}
        assert "says no" in move_in("--overwrite", status=1).findings["failed", "database", db_name]
        assert ours.get_all_tables(db_name) == ["full", "view"]

        answers.clear()
        glue.delete_database(Name=db_name)
        assert move_in().counts["databases"] == {"dropped": 1}


def test_a_function_that_glue_stops_listing_is_not_dropped(glue, server, home, db_name):
    glue.create_database(DatabaseInput={"Name": db_name})
    glue.create_user_defined_function(DatabaseName=db_name, FunctionInput={"FunctionName": "f", "ClassName": "org.F"})
    answers = {}
    with relay(server.http_url, lambda operation, _: answers.get(operation)) as url:
        move_in = Move("import", "glue", home, db_name, "--glue-endpoint", url)
        move_in()

        answers["GetUserDefinedFunctions"] = 200, {"UserDefinedFunctions": []}
        assert "no longer lists" in move_in(status=1).findings["failed", "function", f"{db_name}.f"]
        glue.delete_user_defined_function(DatabaseName=db_name, FunctionName="f")
        assert move_in().counts["functions"] == {"dropped": 1}
