"""Every write of every API is refused with read-only rights or none, and then changes nothing.

Each request is afterwards sent by an admin, for whom it must succeed. The lists of methods, operations and routes come
from the server's own tables, so a new one fails here until it has a request in thrift_writes.py or http_writes.py.
"""

import contextlib
import json
import re

import psycopg
import pytest
from botocore import UNSIGNED, xform_name
from botocore.config import Config
from botocore.exceptions import ClientError

from access.http_writes import glue_writes, rest_writes
from access.rig import make_key, make_token, thrift, thrift_over_http
from access.thrift_writes import RefusedError, call, writes
from glue_api.shapes import OPERATIONS
from support.environment import ROOT
from support.glue import checked_session, fails, glue_client
from support.rest import Api, send

# This page is made from the dispatch tables, and a unit test holds it to them.
THRIFT_METHODS = re.findall(r"(?m)^\| `(\w+)` \|", (ROOT / "docs/thrift-methods.md").read_text())
THRIFT_READS = (
    r"(get|list|show|fetch|partition_name)_.*|get[A-Z].*|aliveSince|translate_table_dryrun"
    r"|set_ugi|setMetaConf|flushCache|reinitialize|shutdown"
)
GLUE_READS = r"(Get|BatchGet|List|Search).*"
# For admins only, though they store nothing here.
STORE_NOTHING = {
    "previewCrawl",
    "exportBackup",
    "receiveS3Events",
    "describeTransfer",
    "readRecords",
    "countRecords",
    "readMarks",
}

# What the server changes in its own time.
UNWATCHED = ("search_notes", "search_entries", "crawl_servers", "crawl_memory", "crawl_alerts", "catalog_state")
WATCHED_IN_PART = {"events": "1", "crawler_runs": "(t.id, skep.run_state(t))"}


class Witness:
    """Sees every row of the catalog and every file of the warehouse."""

    def __init__(self, server, connection):
        self._connection, self._warehouse = connection, server.warehouse
        names = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'skep'").fetchall()
        self._query = " UNION ALL ".join(
            f"SELECT '{name}', {WATCHED_IN_PART.get(name, 't')}::text FROM skep.{name} t"
            for (name,) in names
            if name not in UNWATCHED
        )

    def _state(self):
        return sorted(self._connection.execute(self._query).fetchall()), sorted(self._warehouse.rglob("*"))

    @contextlib.contextmanager
    def sees(self, name, change):
        before = self._state()
        yield
        assert (self._state() != before) == change, f"{name} changed {'nothing' if change else 'something'}"


@pytest.fixture
def guarded(start_server, authority, scratch):
    tls = (*authority.issue_server().server_flags, "--no-http-tls", "--thrift-client-ca", authority.cert)
    server = start_server(*tls, "--crawl-root", scratch)
    server.writer, server.reader = make_token(server, "writer", "--admin"), make_token(server, "reader")
    return server


@pytest.fixture
def witness(guarded):
    with psycopg.connect(guarded.postgres_uri, autocommit=True) as connection:
        yield Witness(guarded, connection)


def test_thrift(guarded, witness, authority):
    def status_over_http(method, *arguments):
        transport = (stranger := thrift_over_http(guarded))._oprot.trans
        with contextlib.suppress(Exception):  # it takes the body for Thrift
            call(stranger, method, *arguments)
        return transport.code

    tls, tried = authority.context(), set()
    with (
        thrift(guarded, guarded.writer, tls) as admin,
        thrift(guarded, guarded.reader, tls) as by_login,
        thrift(guarded, context=authority.context(authority.issue("reader"))) as by_certificate,
        thrift(guarded, context=tls) as stranger,
    ):
        with witness.sees("a stranger", change=False):
            for method in THRIFT_METHODS:
                with pytest.raises(RefusedError, match="needs credentials"):
                    call(stranger, method)

        for method, *arguments in writes(admin, guarded.warehouse):
            with witness.sees(method, change=False):
                for reader in (by_login, by_certificate, thrift_over_http(guarded, f"Bearer {guarded.reader}")):
                    with pytest.raises(RefusedError, match="read-only"):
                        call(reader, method, *arguments)
                with thrift(guarded, context=tls) as new, pytest.raises(RefusedError, match="needs credentials"):
                    call(new, method, *arguments)
                assert status_over_http(method, *arguments) == 401
            with witness.sees(method, change=True):
                call(admin, method, *arguments)
            tried.add(method)
    assert tried == {method for method in THRIFT_METHODS if not re.fullmatch(THRIFT_READS, method)}


def test_glue(guarded, witness, scratch):
    url, tried = guarded.http_url, set()
    admin = glue_client(url, *make_key(guarded, "writer", "--admin"))
    reader = glue_client(url, *make_key(guarded, "reader"))
    unsigned = Config(signature_version=UNSIGNED, parameter_validation=False)
    stranger, by_token = (checked_session().client("glue", endpoint_url=url, config=unsigned) for _ in range(2))
    by_token.meta.events.register(
        "before-call", lambda params, **_: params["headers"].update(Authorization=f"Bearer {guarded.reader}")
    )
    refusals = [
        (reader, "AccessDenied"),
        (by_token, "AccessDenied"),
        (glue_client(url), "UnrecognizedClient"),
        (stranger, "MissingAuthenticationToken"),
    ]
    for operation in OPERATIONS:
        with fails("MissingAuthenticationToken"):
            getattr(stranger, xform_name(operation))()
        if re.fullmatch(GLUE_READS, operation):
            with witness.sees(operation, change=False):
                try:
                    getattr(reader, xform_name(operation))()
                except ClientError as refusal:
                    assert "AccessDenied" not in str(refusal)

    for operation, arguments in glue_writes(guarded, scratch):
        with witness.sees(operation, change=False):
            for client, kind in refusals:
                with fails(kind):
                    getattr(client, xform_name(operation))(**arguments)
        with witness.sees(operation, change=True):
            getattr(admin, xform_name(operation))(**arguments)
        tried.add(operation)
    assert tried == {operation for operation in OPERATIONS if not re.fullmatch(GLUE_READS, operation)}


def test_rest(guarded, witness, authority, scratch):
    api, tried = Api(guarded.http_url, guarded.writer), set()
    routes = list(api.operations())

    def request(token, method, target, body):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if body is not None:
            is_json = not isinstance(body, bytes)
            headers["Content-Type"] = "application/json" if is_json else "application/x-skep-backup"
            body = json.dumps(body) if is_json else body
        return send(api.url, method, target, body, headers)

    def name_of(method, target):
        path = target.partition("?")[0]
        return next(
            description["operationId"]
            for verb, template, description in routes
            if verb == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", template), path)
        )

    for method, template, description in routes:
        wanted = 200 if description["operationId"] == "getOpenApi" else 401
        assert request(None, method, re.sub(r"\{\w+\}", "1", template), None).status == wanted, template

    with thrift(guarded, guarded.writer, authority.context()) as client:
        for method, below, body in rest_writes(guarded, api, client, scratch):
            target = f"/api/v1{below}"
            name = name_of(method, target)
            with witness.sees(name, change=False):
                statuses = [request(token, method, target, body).status for token in (guarded.reader, None, "stale")]
                assert statuses == [403, 401, 401], name
            with witness.sees(name, change=name not in STORE_NOTHING):
                reply = request(guarded.writer, method, target, body)
                assert reply.status < 300, (name, reply.text)
            tried.add(name)
    assert tried == {
        description["operationId"]
        for method, _, description in routes
        if method != "GET" or description.get("x-access") == "admin"
    }
