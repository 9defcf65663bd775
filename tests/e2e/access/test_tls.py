"""TLS on both ports, and client certificates."""

import shutil
import socket
import ssl
import subprocess

import pytest
from hive_metastore import ttypes as hive
from thrift.transport.TTransport import TTransportException

from access.pki import RSA, Authority, Identity, openssl
from access.rig import LoginRefusedError, make_token, manage, open_link, thrift, thrift_over_http
from hms_api.objects import Database, raises
from support.printed import parse_settings
from support.process import free_port

LAKE = "examples/lake"


def shown_certificate(port, context):
    with (
        socket.create_connection(("127.0.0.1", port), timeout=60) as link,
        context.wrap_socket(link, server_hostname="localhost") as secure,
    ):
        return secure.getpeercert(binary_form=True)


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_large_and_pipelined_calls(secured, authority, db_name, version):
    context = authority.context()
    context.minimum_version = context.maximum_version = version
    with thrift(secured.server, secured.writer, context) as client:
        db = Database(client, db_name)
        # Sizes on both sides of a record's and a buffer's end, then more than a socket holds.
        for size in (*range(16050, 16400, 50), 32700, 3_000_000):
            assert db.create(f"t{size}", parameters={"k": "x" * size}).parameters["k"] == "x" * size
        for _ in range(3):
            client.send_get_table(db_name, "t3000000")
        assert [len(client.recv_get_table().parameters["k"]) for _ in range(3)] == [3_000_000] * 3
    assert db_name in thrift_over_http(secured.server, f"Bearer {secured.reader}", context).get_all_databases()


def test_many_calls_in_one_record(secured, authority):
    """The second record starts within a call and ends past the buffer's room, so the socket shows nothing more."""
    call = b"\x80\x01\0\x01\0\0\0\x07getName\0\0\0\x01\0"
    reply = b"\x80\x01\0\x02\0\0\0\x07getName\0\0\0\x01\x0b\0\0\0\0\0\x04skep\0"
    count = 2 * 16384 // len(call)
    with (
        open_link(secured.server, authority.context(authority.issue("reader"))) as link,
        link.makefile("rb") as replies,
    ):
        link.sendall(call * count)
        assert replies.read(len(reply) * count) == reply * count


@pytest.mark.parametrize("port", ["thrift_port", "http_port"])
@pytest.mark.parametrize(
    ("offer", "accepted"),
    [
        ("-tls1_2", True),
        ("-tls1_1 -cipher ALL@SECLEVEL=0", False),
        ("-tls1_2 -cipher ECDHE-ECDSA-AES128-SHA", False),
    ],
)
def test_old_versions_and_ciphers_are_refused(secured, port, offer, accepted):
    argv = ["openssl", "s_client", "-connect", f"127.0.0.1:{getattr(secured.server, port)}", *offer.split()]
    said = subprocess.run(argv, input="", capture_output=True, text=True, timeout=60).stdout
    assert "CONNECTED" in said
    assert ("Cipher is (NONE)" not in said) == accepted


def test_a_plain_client_is_told_about_tls(secured):
    with thrift(secured.server) as client, raises("TApplication", "TLS only"):
        client.get_all_databases()
    with pytest.raises(LoginRefusedError, match="TLS only"), thrift(secured.server, secured.writer):
        pass


def test_a_certificate_has_the_rights_of_its_token(secured, authority, db_name):
    server = secured.server
    with thrift(server, context=authority.context(authority.issue("etl"))) as client:
        with raises("TApplication", "no token is named 'etl'"):
            client.get_all_databases()
        make_token(server, "etl", "--admin")
        client.set_ugi("someone-else", [])
        Database(client, db_name)
        manage(server, "tokens", "revoke", "etl")
        with raises("TApplication", "no token is named 'etl'"):
            client.drop_database(db_name, False, False)
    assert any(db_name in line and "etl" in line for line in server.log().splitlines())

    reader = authority.context(authority.issue("reader"))
    with thrift(server, context=reader) as client, raises("Meta", "read-only"):
        client.drop_database(db_name, False, False)
    with thrift(server, context=authority.context()) as client, raises("TApplication", "needs credentials"):
        client.get_all_databases()
    with thrift(server, secured.writer, reader) as client:
        client.drop_database(db_name, False, False)


@pytest.mark.parametrize("flaw", ["another authority", "expired", "for a server"])
def test_bad_client_certificates(secured, authority, tmp_path, db_name, flaw):
    identity = {
        "another authority": lambda: Authority(tmp_path).issue("writer"),
        "expired": lambda: authority.issue("writer", days=-1),
        "for a server": lambda: authority.issue("writer", "serverAuth"),
    }[flaw]()
    with (
        pytest.raises((ssl.SSLError, TTransportException)),
        thrift(secured.server, context=authority.context(identity)) as client,
    ):
        client.create_database(hive.Database(db_name))
    with thrift(secured.server, secured.reader, authority.context()) as client:
        assert db_name not in client.get_all_databases()


def test_bad_files_stop_the_start(skep, authority, tmp_path):
    good, other = authority.issue_server(), authority.issue_server()
    locked, der, cut = tmp_path / "locked.key", tmp_path / "cert.der", tmp_path / "cut.pem"
    openssl("pkey", "-in", good.key, "-aes128", "-passout", "pass:word", "-out", locked)
    der.write_bytes(good.der)
    lines = good.cert.read_text().splitlines(keepends=True)
    cut.write_text("".join(lines[:2] + lines[4:]))
    for flags, words in [
        (("--tls-cert", good.cert), "must be given together"),
        (("--tls-key", good.key), "must be given together"),
        (Identity(tmp_path / "absent", good.key).server_flags, "No such file"),
        (Identity(good.key, good.cert).server_flags, "holds no certificate in PEM form"),
        (Identity(der, good.key).server_flags, "holds no certificate in PEM form"),
        (Identity(good.cert, good.cert).server_flags, "holds no private key"),
        (Identity(cut, good.key).server_flags, "is damaged"),
        (Identity(good.cert, other.key).server_flags, "does not belong to"),
        (Identity(good.cert, locked).server_flags, "has a passphrase"),
        (authority.issue_server(days=-1).server_flags, "expired at"),
        (("--thrift-client-ca", authority.cert), "needs TLS"),
        ((*good.server_flags, "--thrift-client-ca", cut), "are damaged"),
        ((*good.server_flags, "--thrift-client-ca", authority.cert, "--thrift-auth", "none"), "only one of the two"),
    ]:
        ports = ("--thrift", f"127.0.0.1:{free_port()}", "--http", f"127.0.0.1:{free_port()}")
        done = skep("serve", "--data-dir", tmp_path / "data", *ports, *flags, check=False)
        assert done.returncode != 0
        assert words in done.stderr
    assert not (tmp_path / "data").exists()


def test_a_renewed_certificate_needs_no_restart(start_server, authority, tmp_path):
    old, new, context = authority.issue_server(), authority.issue_server(kind=RSA), authority.context()
    live = Identity(shutil.copy(old.cert, tmp_path), shutil.copy(old.key, tmp_path))
    server = start_server(*live.server_flags)

    def shown():
        return {shown_certificate(port, context) for port in (server.thrift_port, server.http_port)}

    with thrift(server, context=context) as client:
        shutil.copy(new.cert, live.cert)
        assert shown() == {old.der}
        assert "does not belong to" in server.log()
        shutil.copy(new.key, live.key)
        assert shown() == {new.der}
        assert client.get_all_databases() == ["default"]


def test_one_file_with_windows_line_ends_on_one_port(start_server, authority, tmp_path):
    identity, both = authority.issue_server(), tmp_path / "both.pem"
    text = identity.key.read_text() + identity.cert.read_text() + authority.cert.read_text()
    both.write_text(f"\ufeffBag Attributes\n{text}", newline="\r\n")
    server = start_server(*Identity(both, both).server_flags, "--no-thrift-tls")
    assert shown_certificate(server.http_port, authority.context()) == identity.der
    with server.client() as client:
        assert client.get_all_databases() == ["default"]
    curl = ["curl", "-sf", "--cacert", authority.cert, "-H", f"Origin: {server.http_url}"]
    subprocess.run([*curl, f"{server.http_url}/api/v1/databases"], check=True, capture_output=True)


def test_a_stranger_cannot_linger(start_server, authority):
    server = start_server(*authority.issue_server().server_flags, "--thrift-auth=required", "--thrift-stall-timeout=1s")
    with thrift(server, make_token(server, "reader"), authority.context()) as known:
        with open_link(server) as silent, open_link(server) as slow, open_link(server, authority.context()) as nameless:
            slow.sendall(b"\x16\x03\x01")
            assert (silent.recv(1), slow.recv(1), nameless.recv(1)) == (b"", b"", b"")
        assert known.get_all_databases() == ["default"]


def test_skep_crawl(secured, authority, skep, db_name, tmp_path):
    def crawl(*flags, token=None, uri=secured.server.thrift_uri):
        done = skep(
            "crawl", LAKE, "--database", db_name, "--metastore", uri, *flags, env={"SKEP_TOKEN": token}, check=False
        )
        return done.stderr if done.returncode else "done"

    trusting = ("--metastore-tls", "--tls-ca", authority.cert)
    assert "--metastore-tls" in crawl(token=secured.writer)
    assert "issuer is unknown" in crawl("--metastore-tls", token=secured.writer)
    assert "needs credentials" in crawl(*trusting)
    assert "unknown or has been revoked" in crawl(*trusting, token="skep_guess")
    assert "read-only" in crawl(*trusting, token=secured.reader)
    assert "--tls-client-cert" in crawl(*trusting, *Authority(tmp_path).issue("writer").client_flags)
    assert crawl(*trusting, token=secured.writer) == "done"
    assert crawl(*trusting, "--metastore-password", secured.writer) == "done"
    assert crawl("--tls-ca", authority.cert, *authority.issue("writer").client_flags) == "done"

    call = ("tables", db_name, "--server", secured.server.http_url)
    assert "orders" in skep(*call, "--tls-ca", authority.cert, env={"SKEP_TOKEN": secured.reader}).stdout
    assert "certificate" in skep(*call, env={"SKEP_TOKEN": secured.reader}, check=False).stderr


def test_skep_checks_the_servers_name(start_server, authority, skep):
    server = start_server(*authority.issue_server(hosts="DNS:catalog.example").server_flags)
    trusting = ("--tls-ca", authority.cert)
    crawl = ("crawl", LAKE, "--database", "d", "--metastore", server.thrift_uri, "--metastore-tls")
    assert "name in the certificate does not match" in skep(*crawl, *trusting, check=False).stderr
    assert "subject name" in skep("databases", "--server", server.http_url, *trusting, check=False).stderr


def test_the_banner_has_the_settings_and_no_secret(secured):
    log = secured.server.log()
    assert f"{secured.server.thrift_uri} (TLS)" in log
    assert f"https://127.0.0.1:{secured.server.http_port}" in log
    assert parse_settings(log)["hive.metastore.thrift.client.ssl.enabled"] == "true"
    assert not any(secret in log for secret in (secured.writer, secured.reader, "PRIVATE KEY"))
