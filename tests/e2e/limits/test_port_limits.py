"""Requests past the limits of each port, and clients that hold on to what others need."""

import contextlib
import json
import os
import socket
import struct

import pytest
from hive_metastore import ttypes as hive
from thrift.Thrift import TException

from hms_api.objects import Database, raises
from hms_api.test_hms_connections import encoded, raw, read_to_end
from limits.caps import memory_cap
from support import skep as running
from support.process import scratch_directory, unique_name, wait_until
from support.rest import send

MB = 1 << 20
GLUE = {"X-Amz-Target": "AWSGlue.GetDatabases", "Content-Type": "application/x-amz-json-1.1"}
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def capped(postgres):
    with (
        scratch_directory() as home,
        running.Server(home, postgres=postgres.create_database(), env=memory_cap(400)) as server,
    ):
        with server.client() as client:
            Database(client, "d").create(keys="k:int")
        yield server


def list_of(field, element_type, count, element):
    return struct.pack(">BhBi", 15, field, element_type, count) + element * count


@pytest.mark.parametrize(
    ("method", "fields", "words"),
    [
        ("get_database", lambda: b"\x0b\0\x01" + struct.pack(">i", 256 * MB), "limit of 256"),
        ("get_database", lambda: b"\x0c\0\x09" * 64, "nested more than 64"),
        ("get_partitions_by_names", lambda: list_of(3, 11, 10_000_001, b"\0\0\0\0"), "10000000 elements"),
        ("add_partitions", lambda: list_of(1, 12, 1_000_001, b"\0"), "1000000 structs"),
        (
            "update_table_column_statistics",
            lambda: b"\x0c\0\x01" + list_of(2, 12, 999_000, b"\0") + b"\0",
            "all but empty",
        ),
    ],
    ids=["size", "nesting", "elements", "structs", "structs with defaults"],
)
def test_a_thrift_call_past_a_limit_is_refused(capped, method, fields, words):
    with raw(capped) as (link, reader):
        link.sendall(encoded(method)[:-1] + fields() + b"\0")
        with pytest.raises(TException) as caught:
            getattr(reader, f"recv_{method}")()
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (lambda: "k = 1" + " " * 4 * MB, "longer than"),
        (lambda: "(" * 100_001, "parentheses"),
        (lambda: "(k = 1 or (k = 2 and " * 101 + "k = 3" + "))" * 101, "200"),
    ],
    ids=["size", "parentheses", "nesting"],
)
def test_a_filter_past_a_limit_is_refused(capped, text, words):
    with capped.client() as client, raises("Meta", words):
        client.get_partitions_by_filter("d", "t", text(), -1)


@pytest.mark.parametrize(("target", "headers"), [("/", GLUE), ("/api/v1/databases", JSON)], ids=["glue", "rest"])
@pytest.mark.parametrize(
    ("body", "words"),
    [
        (lambda: " " * (16 * MB + 1), "larger than the limit"),
        (lambda: "[" * 100_000, "depth"),
        (lambda: "[" + "{}," * 5_000_000 + "{}]", "1000000 objects"),
        (lambda: "[" + "1," * 8_000_000 + "1]", "5000000 values"),
    ],
    ids=["size", "nesting", "objects", "values"],
)
def test_an_http_body_past_a_limit_is_refused(capped, target, headers, body, words):
    reply = send(capped.http_url, "POST", target, body(), headers)
    assert reply.status in (400, 413) and words in reply.text


def test_headers_past_the_limit_are_refused(capped):
    with connect(capped.http_port) as link, contextlib.suppress(ConnectionError):
        link.sendall(b"GET /health HTTP/1.1\r\nHost: localhost\r\nX: " + b"x" * 70_000 + b"\r\n\r\n")
        assert read_to_end(link)[:12] in (b"HTTP/1.1 431", b"")
    assert send(capped.http_url, "GET", "/health").status == 200


def connect(port):
    return socket.create_connection(("127.0.0.1", port), timeout=120)


def unread_bytes(port):
    """What has been sent to the server on this port and is still in the kernel."""
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table][1:]
    queues = [(row[1], row[2], *(int(size, 16) for size in row[4].split(":"))) for row in rows if row[3] == "01"]
    ending = f":{port:04X}"
    return sum(
        waiting * here.endswith(ending) + unsent * there.endswith(ending) for here, there, unsent, waiting in queues
    )


def stall(stack, port, count, start):
    """Leaves that many clients in the middle of a request, all of which the server has read."""
    links = [stack.enter_context(connect(port)) for _ in range(count)]
    for link in links:
        link.sendall(start)
    wait_until(lambda: unread_bytes(port) == 0, "the server to read it all")
    return links


def eventually(call, what):
    """A stalled client keeps its room for a moment, and until then a newcomer may be told to try again."""

    def attempt():
        with contextlib.suppress(TException, ConnectionError):
            return call()

    return wait_until(attempt, what, timeout=60)


def test_stalled_thrift_calls_give_way(start_server):
    server = start_server(env=memory_cap(1800))

    def create_large_database():
        with server.client() as client:
            client.create_database(hive.Database(name=unique_name(), description="x" * MB))
            return True

    with contextlib.ExitStack() as stack:
        start = encoded("get_database")[:-1] + b"\x0b\0\x01" + struct.pack(">i", 250 * MB) + bytes(129 * MB)
        stalled = stall(stack, server.thrift_port, 4, start)
        with server.client() as client:
            assert client.get_all_databases() == ["default"]
        eventually(create_large_database, "room for a large call")
        assert read_to_end(stalled[0]) == b""


def test_stalled_http_bodies_give_way(start_server):
    server = start_server(env=memory_cap(1000))
    with contextlib.ExitStack() as stack:
        head = f"POST /api/v1/databases HTTP/1.1\r\nHost: localhost\r\nContent-Length: {16 * MB}\r\n"
        stall(stack, server.http_port, 20, f"{head}Content-Type: application/json\r\n\r\n".encode() + bytes(15 * MB))
        assert send(server.http_url, "POST", "/", "{}", GLUE).status == 200
        large = json.dumps({"name": "large"}) + " " * 15 * MB
        eventually(lambda: send(server.http_url, "POST", "/api/v1/databases", large, JSON).status == 201, "room")


@pytest.mark.parametrize("start", [b"", b"\x80\x01"], ids=["silent", "stalled"])
def test_waiting_connections_give_way_on_both_ports(start_server, monkeypatch, scratch, start):
    """With so few files, either port's crowd could take them all."""
    launcher = scratch / "skep"
    launcher.write_text(f'#!/bin/sh\nulimit -n 200\nexec "{running.SKEP}" "$@"\n')
    os.chmod(launcher, 0o755)
    monkeypatch.setattr(running, "SKEP", launcher)
    server = start_server()

    def call_thrift():
        with server.client() as client:
            return client.get_all_databases()

    with server.client() as regular, contextlib.ExitStack() as stack:
        regular.flushCache()
        for port in [server.thrift_port] * 200 + [server.http_port] * 200:
            with contextlib.suppress(ConnectionError):
                stack.enter_context(connect(port)).sendall(start)
        eventually(call_thrift, "a seat on the Thrift port")
        eventually(lambda: send(server.http_url, "GET", "/health").status == 200, "a seat on the HTTP port")
        assert regular.get_all_databases() == ["default"]
