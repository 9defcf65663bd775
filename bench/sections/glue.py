"""The Glue API: the server's CPU time for each byte of reply, and paging.

The first rows meet their target at a ratio of 0.5, and the last at 1. PostgreSQL's own time is not in the first rows.
"""

import contextlib
import http.client
import json
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from hive_metastore import ttypes

from bench import sample_catalog as sample
from bench.lab import Lab, Stopwatch
from bench.report import Result
from bench.sample_catalog import LAKE
from bench.thrift_race import Turn
from bench.usage import cpu_nanoseconds
from support.environment import REGION, S3_KEY, S3_SECRET
from support.skep import Server, run_skep

PAGE, BATCH = 1000, 100


class Glue:
    """One kept-alive connection. Requests are signed, and replies decoded, outside the time."""

    def __init__(self, server: Server) -> None:
        self._url = f"{server.http_url}/"
        self.connection = http.client.HTTPConnection("127.0.0.1", server.http_port)

    def prepare(self, operation: str, **members: object) -> Callable[[], bytes]:
        body = json.dumps({"DatabaseName": LAKE, **members}).encode()
        headers = {"Content-Type": "application/x-amz-json-1.1", "X-Amz-Target": f"AWSGlue.{operation}"}
        request = AWSRequest("POST", self._url, headers, body)
        SigV4Auth(Credentials(S3_KEY, S3_SECRET), "glue", REGION).add_auth(request)
        headers = dict(request.headers)

        def send() -> bytes:
            self.connection.request("POST", "/", body, headers)
            response = self.connection.getresponse()
            reply = response.read()
            assert response.status == 200, reply
            return reply

        return send


def glue_cost(server: Server, calls: Sequence[Callable[[], bytes]], check: Callable[[Any], bool]) -> float:
    start = cpu_nanoseconds(server.pid)
    replies = [call() for call in calls]
    spent = cpu_nanoseconds(server.pid) - start
    assert all(check(json.loads(reply)) for reply in set(replies))
    return spent / sum(map(len, replies))


def thrift_cost(turn: Turn, server: Server, method: str, calls: Sequence[Sequence[object]]) -> float:
    start = cpu_nanoseconds(server.pid)
    turn.time(method, calls)
    return (cpu_nanoseconds(server.pid) - start) / turn.reply_bytes


def compare_with_thrift(lab: Lab, server: Server, glue: Glue, label: str) -> Iterator[Result]:
    tables, pages = sample.wide_tables(lab), lab.scaled(200)

    def get_table() -> float:
        calls = [glue.prepare("GetTable", Name=name) for name in tables] * 3
        return glue_cost(server, calls, lambda reply: len(reply["Table"]["StorageDescriptor"]["Columns"]) == 50)

    def get_partitions() -> float:
        calls = [glue.prepare("GetPartitions", TableName="visits")] * pages
        return glue_cost(server, calls, lambda reply: len(reply["Partitions"]) == PAGE)

    def twin(method: str, calls: Sequence[Sequence[object]]) -> dict[str, Callable[[], float]]:
        return {"Thrift": lambda: thrift_cost(Turn(lab, server, None, ""), server, method, calls)}

    requests = [(ttypes.GetTableRequest(LAKE, name),) for name in tables] * 3
    for result in (
        *lab.race(f"GetTable, {label}", get_table, twin("get_table_req", requests)),
        *lab.race(f"GetPartitions, {label}", get_partitions, twin("get_partitions", [(LAKE, "visits", PAGE)] * pages)),
    ):
        result.unit = "ns/B"
        yield result


def compare_pages(lab: Lab, glue: Glue) -> Iterator[Result]:
    count = lab.scaled(1_000_000)
    name = f"GetPartitions, the last page of {count:,}"
    if not lab.wants(name):
        return
    values = sample.partition_values(count)
    for start in range(0, count, BATCH):
        inputs = [{"Values": each} for each in values[start : start + BATCH]]
        glue.prepare("BatchCreatePartition", TableName="many", PartitionInputList=inputs)()

    tokens = [""]
    while token := json.loads(glue.prepare("GetPartitions", TableName="many", NextToken=tokens[-1])()).get("NextToken"):
        tokens.append(token)
    assert len(tokens) == count // PAGE

    def time_page(token: str) -> float:
        call, times = glue.prepare("GetPartitions", TableName="many", NextToken=token), []
        for _ in range(20):
            with Stopwatch() as watch:
                reply = call()
            times.append(watch.ms)
        assert len(json.loads(reply)["Partitions"]) == PAGE
        return statistics.median(times)

    yield from lab.race(name, lambda: time_page(tokens[-1]), {"1st page": lambda: time_page(tokens[0])})


def run(lab: Lab) -> Iterator[Result]:
    """On a server of its own, since a key closes the HTTP port to the other sections."""
    with Server(lab.directory(), postgres=lab.postgres.create_database()) as server:
        with server.client() as client:
            client.create_database(ttypes.Database(LAKE))
            for name in sample.wide_tables(lab):
                client.create_table(sample.new_table(LAKE, name, width=50))
            sample.create_partitioned(client, LAKE, "visits", PAGE)
            sample.create_partitioned(client, LAKE, "many", 0)
        glue = Glue(server)
        with contextlib.closing(glue.connection):
            yield from compare_with_thrift(lab, server, glue, "on open loopback")
            place = ("--postgres", server.postgres_uri, "--data-dir", server.data_dir)
            run_skep("keys", "create", "bench", "--admin", "--register", "env", *place)
            yield from compare_with_thrift(lab, server, glue, "checking signatures")
            yield from compare_pages(lab, glue)
