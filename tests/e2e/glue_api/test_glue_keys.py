"""Access keys and signatures."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from botocore import auth, xform_name
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from glue_api.objects import Database, names
from glue_api.shapes import OPERATIONS
from support.environment import REGION, S3_KEY, S3_SECRET
from support.glue import fails, glue_client
from support.process import free_port
from support.rest import Api, send

BODY = b'{"Name": "default"}'
HEADERS = {"Content-Type": "application/x-amz-json-1.1", "X-Amz-Target": "AWSGlue.GetDatabase"}


@pytest.fixture
def own_server(start_server):
    return start_server()


@pytest.fixture
def run(skep, own_server):
    place = ("--postgres", own_server.postgres_uri, "--data-dir", own_server.data_dir)
    return lambda *arguments, **options: skep(*arguments, *place, **options)


def issue(run, *arguments):
    variables = dict(line.split("=") for line in run("keys", "create", *arguments).stdout.split())
    return variables["AWS_ACCESS_KEY_ID"], variables["AWS_SECRET_ACCESS_KEY"]


def answer(url, body, headers):
    """The error's type, or None."""
    return send(url, "POST", "/", body, headers).json.get("__type")


def test_the_life_of_an_issued_key(run, own_server):
    url = own_server.http_url
    stranger = glue_client(url)
    stranger.get_databases()
    key, secret = issue(run, "ann", "--admin")
    with fails("UnrecognizedClient"):
        stranger.get_databases()
    with fails("InvalidSignature", "secret key"):
        glue_client(url, key, "wrong").get_databases()
    assert answer(url, BODY, HEADERS) == "MissingAuthenticationTokenException"
    Api(url).refused(401, "GET", "/databases")

    db = Database(glue_client(url, key, secret), "shop")
    db.create()
    assert db.get()["CreatedBy"] == "ann"
    listed = run("keys", "list").stdout
    assert re.search(rf"ann +admin .* {key}", listed)
    assert secret not in listed + run("keys", "list", "--json").stdout + own_server.log()
    assert "exists" in run("keys", "create", "ann", check=False).stderr

    run("keys", "revoke", "ann")
    with fails("UnrecognizedClient", "revoked"):
        db.get()
    assert "no key" in run("keys", "revoke", "ann", check=False).stderr


def test_a_reset_revokes_keys_too(run, own_server):
    pair = issue(run, "ann")
    run("tokens", "reset")
    glue_client(own_server.http_url).get_databases()
    assert json.loads(run("keys", "list", "--json").stdout) == []

    token = run("tokens", "create", "bob").stdout.strip()
    with fails("UnrecognizedClient"):
        glue_client(own_server.http_url, *pair).get_databases()
    bearer = HEADERS | {"Authorization": f"Bearer {token}"}
    assert answer(own_server.http_url, BODY, bearer) is None
    deletion = bearer | {"X-Amz-Target": "AWSGlue.DeleteDatabase"}
    assert answer(own_server.http_url, BODY, deletion) == "AccessDeniedException"


def test_a_pair_is_registered_from_variables_or_input(run, own_server):
    done = run("keys", "create", "mine", "--register", "env", "--json")
    assert json.loads(done.stdout) == {"name": "mine", "admin": False, "access_key": S3_KEY}
    assert run("keys", "create", "piped", "--register", "stdin", input="\ufeffAKIA1\r\nse/cret+ key\r\n").stdout == ""
    for pair in (S3_KEY, S3_SECRET), ("AKIA1", "se/cret+ key"):
        assert names(glue_client(own_server.http_url, *pair).get_databases()["DatabaseList"]) == ["default"]

    for source, options, cause in (
        ("env", {}, "exists"),
        ("env", {"env": {"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}}, "needs both"),
        ("stdin", {"input": ""}, "two lines"),
        ("stdin", {"input": "a/b\nlong enough\n"}, "an access key is"),
        ("stdin", {"input": "abc\nshort\n"}, "a secret key is"),
    ):
        assert cause in run("keys", "create", "other", "--register", source, check=False, **options).stderr


def test_a_read_only_key_is_refused_every_write(run, own_server):
    glue = glue_client(own_server.http_url, *issue(run, "board"))
    for operation in OPERATIONS:
        try:
            getattr(glue, xform_name(operation))()
            code = None
        except glue.exceptions.ClientError as error:
            code = error.response["Error"]["Code"]
        reads = operation.startswith(("Get", "BatchGet", "List", "Search"))
        assert code in ((None, "ValidationException") if reads else ("AccessDeniedException",)), operation


def test_a_signature_holds_only_for_its_request(run, own_server, monkeypatch):
    url, credentials = own_server.http_url, Credentials(*issue(run, "ann", "--admin"), token="a session's token")

    def signed(service="glue", minutes=0, headers=HEADERS):
        now = datetime.now(UTC) + timedelta(minutes=minutes)
        monkeypatch.setattr(auth, "get_current_datetime", lambda: now)
        request = AWSRequest("POST", f"{url}/", headers, BODY)
        auth.SigV4Auth(credentials, service, REGION).add_auth(request)
        return dict(request.headers)

    for minutes in -10, 0, 10:
        assert answer(url, BODY, signed(minutes=minutes)) is None
    for body, headers in (
        (b'{"Name": "another"}', signed()),
        (BODY, signed() | {"X-Amz-Target": "AWSGlue.DeleteDatabase"}),
        (BODY, signed() | {"Host": "elsewhere"}),
        (BODY, signed(minutes=-20)),
        (BODY, signed(minutes=20)),
        (BODY, signed(service="s3")),
        (BODY, signed(headers={}) | HEADERS),
        (BODY, signed() | {"X-Amz-Date": "2"}),
    ):
        assert answer(url, body, headers) == "InvalidSignatureException", headers
    for header in "Digest a", "AWS4-HMAC-SHA256 Credential=a", "AWS4-HMAC-SHA256 ":
        assert answer(url, BODY, HEADERS | {"Authorization": header}) == "IncompleteSignatureException"
    # The password is taken for a token.
    assert answer(url, BODY, HEADERS | {"Authorization": "Basic YTpi"}) == "AccessDeniedException"


def test_keys_are_required_wherever_tokens_are(server, start_server):
    assert answer(server.http_url, BODY, HEADERS | {"Via": "proxy"}) == "MissingAuthenticationTokenException"
    assert answer(server.http_url, BODY, HEADERS | {"Origin": "http://site.example"}) == "AccessDeniedException"
    port = free_port()
    start_server("--http", f"0.0.0.0:{port}")
    with fails("UnrecognizedClient"):
        glue_client(f"http://127.0.0.1:{port}").get_databases()
