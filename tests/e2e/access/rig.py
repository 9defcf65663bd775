"""A server with credentials, and clients that show them."""

import contextlib
import socket
import struct

from hive_metastore import ThriftHiveMetastore
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport import TSocket, TTransport
from thrift.transport.THttpClient import THttpClient

from support.skep import run_skep


class LoginRefusedError(Exception):
    pass


def manage(server, *arguments, **options):
    """Runs `skep tokens ...` or `skep keys ...` on the server's catalog."""
    place = ("--postgres", server.postgres_uri, "--data-dir", server.data_dir)
    return run_skep(*arguments, *place, **options).stdout.strip()


def make_token(server, name, *flags):
    return manage(server, "tokens", "create", name, *flags)


def make_key(server, name, *flags, **options):
    lines = manage(server, "keys", "create", name, *flags, **options).split()
    return tuple(line.partition("=")[2] for line in lines)


def sasl_step(status, payload):
    return struct.pack(">BI", status, len(payload)) + payload


def log_in(link, password):
    link.sendall(sasl_step(1, b"PLAIN") + sasl_step(2, f"\0anyone\0{password}".encode()))
    with link.makefile("rb") as answer:
        status, size = struct.unpack(">BI", answer.read(5))
        if status != 5:
            raise LoginRefusedError(answer.read(size).decode())


def open_link(server, context=None, link=None):
    link = link or socket.socket()
    link.settimeout(60)
    link.connect(("127.0.0.1", server.thrift_port))
    return context.wrap_socket(link, server_hostname="127.0.0.1") if context else link


@contextlib.contextmanager
def thrift(server, token=None, context=None, link=None, protocol=TBinaryProtocolAccelerated):
    """A client of the Thrift port: over TLS with an ssl `context`, and logged in with a `token`."""
    with open_link(server, context, link) as opened:
        if token is not None:
            log_in(opened, token)
        plain = TSocket.TSocket()
        plain.setHandle(opened)
        wrap = TTransport.TBufferedTransport if token is None else TTransport.TFramedTransport
        yield ThriftHiveMetastore.Client(protocol(wrap(plain)))


def thrift_over_http(server, authorization=None, context=None):
    transport = THttpClient(f"{server.http_url}/metastore", ssl_context=context)
    transport.setCustomHeaders({"Authorization": authorization} if authorization else {})
    return ThriftHiveMetastore.Client(TBinaryProtocolAccelerated(transport))
