"""The model's operations as calls of Thrift, Glue and REST. Plain HTTP, since boto3 would be most of the load.

A door has a method for each operation that it can express. `offers` gives the arguments that its way of asking
implies, or None if it has no such call.
"""

import contextlib
import http.client
import json
import re
import time
from urllib.parse import quote

from hive_metastore import ttypes as hive
from thrift.Thrift import TException
from thrift.transport.TTransport import TTransportException

from faults import model
from faults.history import DECLINED, UNKNOWN, Call
from support import metastore

VERDICTS = [
    (UNKNOWN, r"PostgreSQL(?!: (duplicate key|insert or update))|database does not answer|database sessions"),
    (DECLINED, r"the new location \S+ already exists|refusing to move|took the new location"),
    (model.CHANGED, r"has been modified|has changed since|is at version"),
    (model.NOT_EMPTY, r"is not empty"),
    (model.EXISTS, r"already exists|duplicate key"),
    (model.MISSING, r"not found|no database|no partition|No partition|doesn't exist|does not exist"),
]
COLUMNS = [("a", "int")]


class FailedError(Exception):
    """The server answered with this message."""


def verdict_of(message):
    for verdict, pattern in VERDICTS:
        if re.search(pattern, message):
            return verdict
    raise AssertionError(f"no call should fail with: {message}")


def value_of(path, parameters):
    stamp = parameters["stamp"]
    return (stamp, frozenset(key[5:] for key in parameters if key.startswith("mark_"))) if len(path) == 2 else stamp


class Door:
    """One connection, made again after it breaks."""

    def __init__(self, server, prefix=""):
        self.server, self.prefix = server, prefix
        self.links = contextlib.ExitStack()
        self.link = None
        self.last_failure = None
        self.conditions = {}  # by path: what this client last read there, and how to say so in a conditional write

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.link = None
        self.links.close()

    def call(self, operation, **arguments):
        start = time.monotonic()
        try:
            self.link = self.link or self.links.enter_context(self.connect())
            answer = getattr(self, operation.__name__)(**arguments)
        except FailedError as failure:
            self.last_failure = str(failure)
            answer = verdict_of(self.last_failure)
        except (OSError, EOFError, http.client.HTTPException, TTransportException) as failure:
            self.last_failure = repr(failure)
            self.close()
            answer = UNKNOWN
        except TException as failure:
            self.last_failure = failure.message
            answer = verdict_of(self.last_failure)
        answer = model.DONE if answer is None else answer
        return Call(operation, arguments, answer, start, time.monotonic(), type(self).__name__)

    def location(self, path):
        levels = [f"{path[0]}.db", *path[1:2], *(f"p={name}" for name in path[2:])]
        return "/".join([f"file:{self.server.warehouse}", *levels])

    def names(self, path, **options):
        return sorted(self.contents(path, **options))


class Thrift(Door):
    def connect(self):
        return metastore.connect(self.server.thrift_uri)

    @staticmethod
    def offers(operation, path):
        if operation in (model.names, model.contents) and len(path) == 1:
            return {"lenient": True}
        return None if operation is model.patch else {}

    @staticmethod
    def _storage():
        return hive.StorageDescriptor([hive.FieldSchema(*column) for column in COLUMNS], serdeInfo=hive.SerDeInfo())

    def _define(self, path, stamp):
        if len(path) == 1:
            return hive.Database(path[0], parameters={"stamp": stamp})
        if len(path) == 3:
            return hive.Partition([path[2]], *path[:2], sd=self._storage(), parameters={"stamp": stamp})
        keys, parameters = [hive.FieldSchema("p", "string")], {"stamp": stamp}
        return hive.Table(path[1], path[0], sd=self._storage(), partitionKeys=keys, parameters=parameters)

    def get(self, path):
        if len(path) == 1:
            return value_of(path, self.link.get_database(*path).parameters)
        if len(path) == 3:
            return value_of(path, self.link.get_partition(*path[:2], [path[2]]).parameters)
        value = value_of(path, self.link.get_table(*path).parameters)
        self.conditions[path] = ({"stamp": value[0]}, None)
        return value

    def names(self, path, lenient=False):
        if not path:
            return self.link.get_databases(f"{self.prefix}*")
        if len(path) == 1:
            return self.link.get_all_tables(*path)
        return [name.removeprefix("p=") for name in self.link.get_partition_names(*path, -1)]

    def contents(self, path, among=None, lenient=False):
        if len(path) == 1:
            request = hive.GetTablesRequest(path[0], among, tablesPattern=None if among else "*")
            try:
                tables = self.link.get_table_objects_by_name_req(request).tables
            except hive.UnknownDBException:
                tables = []
            return {table.tableName: value_of((*path, ""), table.parameters) for table in tables}
        if not among:
            found = self.link.get_partitions(*path, -1)
        elif len(among) % 2:
            found = self.link.get_partitions_by_names(*path, [f"p={name}" for name in among])
        else:
            found = self.link.get_partitions_by_filter(*path, " or ".join(f'p = "{name}"' for name in among), -1)
        return {partition.values[0]: partition.parameters["stamp"] for partition in found}

    def create(self, path, stamp):
        (self.link.create_database, self.link.create_table, self.link.add_partition)[len(path) - 1](
            self._define(path, stamp)
        )

    def replace(self, path, stamp, expected=None):
        if len(path) == 1:
            self.link.alter_database(*path, self._define(path, stamp))
        elif len(path) == 3:
            self.link.alter_partition(*path[:2], self._define(path, stamp))
        else:
            condition = expected and {"expected_parameter_key": "stamp", "expected_parameter_value": expected["stamp"]}
            context = hive.EnvironmentContext(condition or {})
            self.link.alter_table_with_environment_context(*path, self._define(path, stamp), context)

    def drop(self, path, cascade=True):
        if len(path) == 1:
            self.link.drop_database(*path, True, cascade)
        elif len(path) == 2:
            self.link.drop_table(*path, True)
        else:
            self.link.drop_partition(*path[:2], [path[2]], True)

    def rename(self, path, target, stamp):
        if len(path) == 2:
            self.link.alter_table(*path, self._define(target, stamp))
        else:
            self.link.rename_partition(*path[:2], [path[2]], self._define(target, stamp))

    def exchange(self, path, target):
        self.link.exchange_partitions({"p": path[2]}, *path[:2], *target[:2])

    def add_partitions(self, path, among, stamp):
        self.link.add_partitions([self._define((*path, name), stamp) for name in among])

    def alter_partitions(self, path, among, stamp):
        self.link.alter_partitions(*path, [self._define((*path, name), stamp) for name in among])

    def drop_partitions(self, path, among):
        parts = hive.RequestPartsSpec(names=[f"p={name}" for name in among])
        self.link.drop_partitions_req(hive.DropPartitionsRequest(*path, parts, deleteData=True, ifExists=False))


class HttpDoor(Door):
    def connect(self):
        return contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.server.http_port, timeout=120))

    def send(self, method, target, body, headers, message_key):
        self.link.request(method, target, None if body is None else json.dumps(body).encode(), headers)
        reply = self.link.getresponse()
        content = json.loads(reply.read() or "null")
        if reply.status >= 400:
            raise FailedError(content[message_key])
        return content, reply.headers


class Glue(HttpDoor):
    @staticmethod
    def offers(operation, path):
        if operation in (model.patch, model.rename, model.exchange):
            return None
        return {"lenient": True} if operation.__name__.endswith("_partitions") else {}

    def _ask(self, action, path, **body):
        named = dict(zip(("DatabaseName", "TableName"), path, strict=False))
        headers = {"X-Amz-Target": f"AWSGlue.{action}", "Content-Type": "application/x-amz-json-1.1"}
        return self.send("POST", "/", named | body, headers, "Message")[0]

    def _input(self, path, stamp):
        if len(path) == 1:
            return {"Name": path[0], "Parameters": {"stamp": stamp}}
        storage = {"Columns": [{"Name": name, "Type": kind} for name, kind in COLUMNS], "Location": self.location(path)}
        common = {"Parameters": {"stamp": stamp}, "StorageDescriptor": storage}
        if len(path) == 3:
            return common | {"Values": [path[2]]}
        keys = [{"Name": "p", "Type": "string"}]
        return common | {"Name": path[1], "PartitionKeys": keys, "TableType": "MANAGED_TABLE"}

    def _act(self, verb, path):
        if len(path) == 3:
            return self._ask(f"{verb}Partition", path[:2], PartitionValues=[path[2]])
        return self._ask(verb + ("Database", "Table")[len(path) - 1], path[:-1], Name=path[-1])

    def get(self, path):
        (found,) = self._act("Get", path).values()
        if len(path) == 2:
            self.conditions[path] = ({"version": int(found["VersionId"])}, None)
        return value_of(path, found["Parameters"])

    def contents(self, path, among=None):
        if not path:
            found = self._ask("GetDatabases", ())["DatabaseList"]
            return {each["Name"]: each["Parameters"]["stamp"] for each in found if each["Name"].startswith(self.prefix)}
        if len(path) == 1:
            found = self._ask("GetTables", path, Expression="|".join(among or [".*"]))["TableList"]
            return {each["Name"]: value_of((*path, ""), each["Parameters"]) for each in found}
        if among and len(among) % 2:
            found = self._ask("BatchGetPartition", path, PartitionsToGet=[{"Values": [name]} for name in among])
        else:
            found = self._ask("GetPartitions", path, Expression=" OR ".join(f"p = '{name}'" for name in among or ()))
        return {each["Values"][0]: each["Parameters"]["stamp"] for each in found["Partitions"]}

    def create(self, path, stamp):
        kind = ("Database", "Table", "Partition")[len(path) - 1]
        self._ask(f"Create{kind}", path[:-1], **{f"{kind}Input": self._input(path, stamp)})

    def replace(self, path, stamp, expected=None):
        new = self._input(path, stamp)
        if len(path) == 1:
            self._ask("UpdateDatabase", (), Name=path[0], DatabaseInput=new)
        elif len(path) == 3:
            self._ask("UpdatePartition", path[:2], PartitionValueList=[path[2]], PartitionInput=new)
        else:
            condition = {"VersionId": str(expected["version"])} if expected else {}
            self._ask("UpdateTable", path[:1], TableInput=new, **condition)

    def drop(self, path):
        self._act("Delete", path)

    def add_partitions(self, path, among, stamp, lenient):
        inputs = [self._input((*path, name), stamp) for name in among]
        errors = self._ask("BatchCreatePartition", path, PartitionInputList=inputs)["Errors"]
        return sorted(error["PartitionValues"][0] for error in errors)

    def alter_partitions(self, path, among, stamp, lenient):
        entries = [
            {"PartitionValueList": [name], "PartitionInput": self._input((*path, name), stamp)} for name in among
        ]
        errors = self._ask("BatchUpdatePartition", path, Entries=entries)["Errors"]
        return sorted(error["PartitionValueList"][0] for error in errors)

    def drop_partitions(self, path, among, lenient):
        reply = self._ask("BatchDeletePartition", path, PartitionsToDelete=[{"Values": [name]} for name in among])
        return sorted(error["PartitionValues"][0] for error in reply["Errors"])


class Rest(HttpDoor):
    @staticmethod
    def offers(operation, path):
        if operation in (model.exchange, model.alter_partitions, model.drop_partitions):
            return None
        listing_tables = operation is model.contents and len(path) == 1  # their summaries have no parameters
        return None if listing_tables or (operation is model.rename and len(path) == 3) else {}

    def _ask(self, method, path, tail="", body=None, expected=None):
        levels = zip(("/databases/", "/tables/", "/partitions/p="), path, strict=False)
        headers = {"Content-Type": "application/json"} | ({"If-Match": self.conditions[path][1]} if expected else {})
        return self.send(method, "/api/v1" + "".join(map("".join, levels)) + tail, body, headers, "detail")

    @staticmethod
    def _collection(parent):
        return ("/databases", "/tables", "/partitions")[len(parent)]

    def _body(self, path, stamp):
        if len(path) == 3:
            return {"values": [path[2]], "location": self.location(path), "parameters": {"stamp": stamp}}
        body = {"name": path[-1], "parameters": {"stamp": stamp}}
        if len(path) == 1:
            return body
        columns, keys = [{"name": name, "type": kind} for name, kind in COLUMNS], [{"name": "p", "type": "string"}]
        return body | {"database": path[0], "type": "MANAGED_TABLE", "columns": columns, "partition_keys": keys}

    def get(self, path):
        found, headers = self._ask("GET", path)
        value = value_of(path, found["parameters"])
        expected = {"stamp": value[0], "marks": value[1]} if len(path) == 2 else value
        self.conditions[path] = (expected, headers["ETag"])
        return value

    def _items(self, path, query=""):
        return self._ask("GET", path, f"{self._collection(path)}?limit=1000{query}")[0]["items"]

    def names(self, path):
        query = "" if path else f"&contains={self.prefix}"
        return [item["name"].removeprefix("p=") for item in self._items(path, query)]

    def contents(self, path, among=None):
        if not path:
            return {item["name"]: item["parameters"]["stamp"] for item in self._items(path, f"&contains={self.prefix}")}
        query = "&filter=" + quote(" OR ".join(f"p = '{name}'" for name in among)) if among else ""
        return {item["values"][0]: item["parameters"]["stamp"] for item in self._items(path, query)}

    def create(self, path, stamp):
        self._ask("POST", path[:-1], self._collection(path[:-1]), self._body(path, stamp))

    def replace(self, path, stamp, expected=None):
        self._ask("PUT", path, body=self._body(path, stamp), expected=expected)

    def patch(self, path, stamp):
        self._ask("PATCH", path, body={"parameters": {f"mark_{stamp}": ""}})

    def drop(self, path, expected=None, cascade=True):
        query = f"&cascade={json.dumps(cascade)}" if len(path) == 1 else ""
        self._ask("DELETE", path, f"?delete_data=true{query}", expected=expected)

    def rename(self, path, target, stamp):
        self._ask("PUT", path, body=self._body(target, stamp))

    def add_partitions(self, path, among, stamp):
        partitions = [self._body((*path, name), stamp) for name in among]
        self._ask("POST", path, "/partitions/batch", {"partitions": partitions})


DOORS = (Thrift, Glue, Rest)
