"""Every call of the three APIs, made from its description with any text in any one of its strings.

A door's `calls()` gives each call's name and a function that builds its request. That function takes `text`, which
gives each string from the names that lead to it, or None to leave it out. `send()` gives a refusal's words, or None.
"""

import contextlib
import functools
import http.client
import json
import re
from urllib.parse import quote

from hive_metastore import ThriftHiveMetastore as service
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TMessageType
from thrift.transport.TTransport import TMemoryBuffer

from glue_api.shapes import OPERATIONS, members_of, resolve
from support.rest import Api
from support.thrift_samples import sample, served_methods

# Python's encoders write no invalid UTF-8, so this character stands for some until the request is bytes.
NOT_UTF8 = "\uf8ff"


def damaged(request):
    return request.replace(NOT_UTF8.encode(), b"\xed\xa0\xff")


class ThriftDoor:
    def __init__(self, server):
        self.server = server

    def calls(self):
        return {name: functools.partial(sample, getattr(service, f"{name}_args")) for name in served_methods()}

    def send(self, name, arguments):
        buffer = TMemoryBuffer()
        TBinaryProtocol(buffer).writeMessageBegin(name, TMessageType.CALL, 0)
        arguments.write(TBinaryProtocol(buffer))
        with self.server.client() as client:
            protocol = client._iprot
            protocol.trans.write(damaged(buffer.getvalue()))
            protocol.trans.flush()
            if protocol.readMessageBegin()[1] != TMessageType.EXCEPTION:
                # A result is left unread, since Python cannot hold the lists that key a skewed table's locations.
                _, _, exception_field = protocol.readFieldBegin()
                if not exception_field:
                    return None
            protocol.readFieldBegin()  # any exception starts with its message
            return protocol.readString()


class Http:
    def __init__(self, server):
        self.port = server.http_port

    def exchange(self, method, target, headers, body):
        content = None if body is None else damaged(json.dumps(body, ensure_ascii=False).encode())
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, target, content, headers)
            reply = connection.getresponse()
            words = reply.read().decode()
        if "json" in reply.headers.get("Content-Type", "") and "ndjson" not in reply.headers["Content-Type"]:
            json.loads(words)
        return f"{reply.status} {words}" if reply.status >= 300 else None


def structure(members, required):
    """Leaves out what has no string of its own, unless it is required."""
    kept = {name: value for name, value in members.items() if has_text(value) or (value and name in required)}
    return kept or None


def has_text(value):
    if isinstance(value, dict | list):
        return any(map(has_text, value.values() if isinstance(value, dict) else value))
    return type(value) is str


class Choice(str):
    """A member of an enum, which is no text of the test's."""


def entry(key, value):
    return {key or "k": value or "v"} if key or value else None


class GlueDoor(Http):
    def calls(self):
        return {name: functools.partial(self.build, name, ()) for name in OPERATIONS}

    def build(self, shape, path, text):
        shape = resolve(shape)
        if isinstance(shape, dict):
            members = {key.rstrip("!"): member for key, member in members_of(shape).items()}
            required = [key.rstrip("!") for key in members_of(shape) if key.endswith("!")]
            built = {name: self.build(members[name], (*path, name), text) for name in members}
            # Statistics hold only numbers, and need the member that their type names.
            return structure(built, [*required, "BooleanColumnStatisticsData"])
        if shape[0] == "list":
            item = self.build(shape[3], path, text)
            return item and [item]
        if shape[0] == "map":
            return entry(text((*path, "key")), text((*path, "value")))
        if shape[0] in ("text", "line"):
            return text(path)
        return Choice(shape[1]) if shape[0] == "enum" else True if shape[0] == "boolean" else 1

    def send(self, name, body):
        headers = {"X-Amz-Target": f"AWSGlue.{name}", "Content-Type": "application/x-amz-json-1.1"}
        return self.exchange("POST", "/", headers, body or {})


class RestDoor(Http):
    def __init__(self, server):
        super().__init__(server)
        self.api = Api(server.http_url)

    def calls(self):
        return {
            f"{method} {template}": functools.partial(self.build, method, template, operation)
            for method, template, operation in self.api.operations()
        }

    def follow(self, node):
        while "$ref" in node:
            node = functools.reduce(dict.get, node["$ref"].split("/")[1:], self.api.document)
        return node

    def build(self, method, template, operation, text):
        def encoded(path):
            return quote(damaged((text(path) or "").encode()), safe="")

        target = re.sub(r"\{(\w+)\}", lambda match: encoded((match[1],)) or "1", template)
        shared = self.api.document["paths"][template].get("parameters", [])
        parameters = [self.follow(parameter) for parameter in shared + operation.get("parameters", [])]
        query = {each["name"]: encoded(("?", each["name"])) for each in parameters if each["in"] == "query"}
        target += "?" + "&".join(f"{name}={value}" for name, value in query.items() if value)
        # A patch may hold whatever the whole may.
        described = self.api.document["paths"][template]["put"] if method == "PATCH" else operation
        content = self.follow(described.get("requestBody", {})).get("content", {}).get("application/json")
        return method, target, self.value(content["schema"], ("body",), text) if content else None

    def value(self, schema, path, text):
        schema = self.follow(schema)
        kind = schema.get("type")
        if schema.get("readOnly"):
            return None
        if "enum" in schema:
            return text(path) or Choice(schema["enum"][0])
        if kind == "array":
            item = self.value(schema.get("items", {}), path, text)
            return item and [item]
        if "properties" in schema:
            members = {name: self.value(member, (*path, name), text) for name, member in schema["properties"].items()}
            return structure(members, schema.get("required", ()))
        if kind == "object":
            return entry(text((*path, "key")), text((*path, "value")))
        return text(path) if kind == "string" else 1

    def send(self, name, request):
        method, target, body = request
        return self.exchange(method, target, {"Content-Type": "application/json"}, body)
