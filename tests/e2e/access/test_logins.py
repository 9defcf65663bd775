"""Who is let in, on the Thrift port and over HTTP."""

import base64
import contextlib
import os
import random
import socket
import stat
import struct

import psycopg
import pytest
from hive_metastore import ttypes as hive
from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TApplicationException

from access.rig import LoginRefusedError, make_key, make_token, manage, open_link, sasl_step, thrift, thrift_over_http
from hms_api.objects import Database, raises
from support.glue import fails, glue_client
from support.process import free_port, wait_until
from support.rest import Api, send

NOBODY = 65534


@pytest.fixture
def strict(start_server):
    return start_server("--thrift-auth", "required")


def socket_of_nobody():
    os.seteuid(NOBODY)
    try:
        return socket.socket()
    finally:
        os.seteuid(0)


def is_let_in(client):
    try:
        return bool(client.get_all_databases())
    except TApplicationException:
        return False


def answer_to(server, *pieces):
    with open_link(server) as link, link.makefile("rb") as answer:
        for piece in pieces:
            link.sendall(piece)
        link.shutdown(socket.SHUT_WR)
        return answer.read()


def test_a_revocation_holds_on_an_open_connection(strict, start_server):
    token = make_token(strict, "ann", "--admin")
    second = start_server(postgres=strict.postgres_uri)
    with thrift(strict, token) as one, thrift(second, token, protocol=TCompactProtocol) as other:
        one.set_ugi("someone-else", [])
        Database(one, "shop").create()
        assert other.get_all_tables("shop") == ["t"]
        api = Api(strict.http_url, token)
        assert api.get("/databases/shop/tables/t/versions")["items"][0]["author"] == "ann"
        manage(strict, "tokens", "revoke", "ann")
        for client in (one, other):
            with raises("TApplication", "revoked"):
                client.get_all_databases()
    with pytest.raises(LoginRefusedError, match="revoked"), thrift(strict, token):
        pass


def test_logins_as_they_arrive(strict):
    token = make_token(strict, "ann").encode()
    start, complete = sasl_step(1, b"PLAIN"), sasl_step(5, b"")
    login = start + sasl_step(5, b"boss\0ann\0" + token)
    assert answer_to(strict, *(bytes([byte]) for byte in login)) == complete
    for sent, words in [
        (sasl_step(1, b"GSSAPI"), b"does not support Kerberos"),
        (sasl_step(1, b"DIGEST-MD5"), b"does not support delegation tokens"),
        (sasl_step(1, b"ANONYMOUS"), b"SASL ANONYMOUS"),
        (start + sasl_step(2, token), b"no user and password"),
        (start + sasl_step(2, b"\0ann\0"), b"unknown"),
        (start + sasl_step(2, b"\0ann\0\xff" + token), b"unknown"),
        (start + sasl_step(3, b"\0ann\0" + token), b"no user and password"),
        (start + b"\x02\x7f\xff\xff\xff", b"larger than the limit"),
    ]:
        answer = answer_to(strict, sent)
        assert answer[0] == 3
        assert words in answer

    # No login with a byte of its token changed or missing succeeds.
    chance = random.Random(1)
    for _ in range(15):
        at = chance.randrange(len(login) - len(token), len(login))
        assert answer_to(strict, login[:at] + bytes([login[at] ^ 1]) + login[at + 1 :])[0] == 3
        assert answer_to(strict, login[:at]) == b""


def test_a_stranger_cannot_fill_memory(strict):
    with thrift(strict) as client:
        with raises("TApplication", "needs credentials"):
            client.create_database(hive.Database("large", description="x" * 100_000))
        assert "closing a thrift connection" in strict.log()


def test_callers_who_were_denied_give_way(start_server):
    server = start_server("--thrift-auth", "required", "--max-connections", "4")
    token = make_token(server, "ann")

    def ann_gets_in():
        with contextlib.suppress(ConnectionError, struct.error), thrift(server, token) as client:
            return is_let_in(client)

    with contextlib.ExitStack() as stack:
        revoked = make_token(server, "gone")
        denied = [stack.enter_context(thrift(server, revoked)) for _ in range(4)]
        manage(server, "tokens", "revoke", "gone")
        assert not any(is_let_in(client) for client in denied)
        wait_until(ann_gets_in, "a seat", timeout=25)


@pytest.mark.usefixtures("_as_root")
def test_the_first_token_closes_loopback_to_other_users(start_server):
    server = start_server()
    with thrift(server, link=socket_of_nobody()) as other, thrift(server) as owner:
        assert is_let_in(other)
        token = make_token(server, "ann")
        wait_until(lambda: not is_let_in(other), "the port to close")
        assert is_let_in(owner)

        # A socket that is closed by the time its call is read belongs to user 0, as far as the kernel tells.
        for number in range(20):
            with thrift(server, link=socket_of_nobody()) as hasty:
                hasty.send_create_database(hive.Database(f"hasty{number}"))
        wait_until(lambda: server.log().count("denied a thrift call") == 21, "the hasty calls to be denied")
        with thrift(server, token, link=socket_of_nobody()) as guest:
            assert guest.get_all_databases() == ["default"]

        manage(server, "tokens", "reset")
        wait_until(lambda: is_let_in(other), "the port to open")


@pytest.mark.usefixtures("_as_root")
def test_maintenance_does_not_keep_loopback_open(start_server):
    server = start_server("--maintenance-interval", "100ms")
    with psycopg.connect(server.postgres_uri) as holder, thrift(server, link=socket_of_nobody()) as other:
        holder.execute("LOCK skep.catalog_state IN SHARE MODE")  # which maintenance updates
        waiting = "SELECT FROM pg_locks WHERE relation = 'skep.catalog_state'::regclass AND NOT granted"
        wait_until(lambda: holder.execute(waiting).rowcount, "maintenance to be held up")
        assert is_let_in(other)
        make_token(server, "ann")
        wait_until(lambda: not is_let_in(other), "the port to close", timeout=20)
        assert holder.execute(waiting).rowcount


def test_an_exposed_port_needs_credentials_or_a_choice(start_server, postgres, skep, scratch):
    database, port = postgres.create_database(), free_port()
    exposed = ("--thrift", f"0.0.0.0:{port}")
    place = ("--postgres", database, "--data-dir", scratch, "--http", f"127.0.0.1:{free_port()}")
    refusal = skep("serve", *exposed, *place, check=False)
    assert refusal.returncode != 0
    assert "--thrift-auth none" in refusal.stderr

    def start(*flags):
        server = start_server(*exposed, *flags, postgres=database, wait=False)
        server.thrift_port = port
        server.wait_ready()
        return server

    trusting = start("--thrift-auth", "none")
    token = make_token(trusting, "ann")
    Api(trusting.http_url).refused(401, "GET", "/databases")
    with thrift(trusting) as client:
        assert is_let_in(client)
    trusting.stop()

    guarded = start()
    with thrift(guarded) as stranger, thrift(guarded, token) as ann:
        assert (is_let_in(stranger), is_let_in(ann)) == (False, True)


def test_a_token_goes_to_no_metastore_that_does_not_ask(server, skep, db_name):
    """The shared server would refuse this token if it saw it."""
    crawl = ("crawl", "examples/lake", "--database", db_name, "--metastore", server.thrift_uri, "--dry-run")
    skep(*crawl, env={"SKEP_TOKEN": "skep_for_another_server"})
    assert "unknown" in skep(*crawl, env={"SKEP_METASTORE_PASSWORD": "skep_for_another_server"}, check=False).stderr


def test_schemes_over_http(strict):
    token = make_token(strict, "ann")

    def basic(pair):
        return f"Basic {base64.b64encode(pair.encode()).decode()}"

    for authorization in (f"Bearer {token}", f"bearer  {token}", basic(f"anyone:{token}"), basic(f":{token}")):
        assert thrift_over_http(strict, authorization).get_all_databases() == ["default"]
    for authorization, words in [
        (basic(f"{token}:"), "unknown"),
        (basic(token), "needs a token"),
        ("Basic ?", "needs a token"),
        ("Negotiate YIIC", "Kerberos"),
    ]:
        reply = send(strict.http_url, "GET", "/api/v1/databases", None, {"Authorization": authorization})
        assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, 'Bearer realm="skep"')
        assert words in reply.text


def test_guessing_is_slowed_and_locks_nobody_out(strict):
    used, fresh = make_token(strict, "used"), make_token(strict, "fresh")
    key, secret = make_key(strict, "ann")
    guesses = (f"skep_{number}" for number in range(10_000))

    def status(token):
        return send(strict.http_url, "GET", "/api/v1/session", None, {"Authorization": f"Bearer {token}"}).status

    def is_slowed_on_thrift():
        with pytest.raises(LoginRefusedError) as refusal, thrift(strict, next(guesses)):
            pass
        return "too many" in str(refusal.value)

    assert status(used) == 200
    assert {status("skep_stale") for _ in range(70)} == {401}
    assert status(fresh) == 200
    assert any(status(next(guesses)) == 429 for _ in range(1000))
    assert any(is_slowed_on_thrift() for _ in range(1000))
    assert status(used) == 200

    def answer_to_forgery():
        with pytest.raises(Exception, match=r"Throttling|InvalidSignature") as refusal:
            forger.get_databases()
        return str(refusal.value)

    strict.stop()
    strict.start()
    glue_client(strict.http_url, key, secret).get_databases()
    forger = glue_client(strict.http_url, key, "wrong")
    with fails("InvalidSignature"):
        forger.get_databases()
    assert any("Throttling" in answer_to_forgery() for _ in range(1000))


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_files_are_private_whatever_the_umask(start_server, skep, scratch):
    data, cache = scratch / "data", scratch / "cache"
    before = os.umask(0)
    try:
        data.mkdir()
        server = start_server("--data-dir", data, postgres=None)
        crawl = ("crawl", "examples/lake", "--database", "lake", "--metastore", server.thrift_uri)
        skep(*crawl, env={"XDG_CACHE_HOME": cache})
    finally:
        os.umask(before)
    kept = [data, *data.iterdir(), cache / "skep", *(cache / "skep").rglob("*")]
    assert len(kept) > 5
    assert {path: mode(path) for path in kept if mode(path) & 0o077} == {}


def test_a_shared_directory_is_not_taken_from_others(start_server, scratch):
    shared = scratch / "tmp"
    shared.mkdir()
    shared.chmod(0o1777)
    server = start_server("--data-dir", shared, "--warehouse", shared / "warehouse", postgres=None)
    assert mode(shared) == 0o1777
    assert "shared by design" in server.log()
    assert [path for path in shared.iterdir() if mode(path) & 0o077 and path.name != "warehouse"] == []
