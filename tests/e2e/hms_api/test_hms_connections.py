"""Transports, bad messages, many clients and the calls about the server itself."""

import contextlib
import random
import signal
import socket
import struct
import time
import urllib.error
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from hive_metastore import ThriftHiveMetastore as stubs
from hive_metastore import ttypes as hive
from thrift.protocol.TBinaryProtocol import TBinaryProtocol, TBinaryProtocolAccelerated
from thrift.protocol.TCompactProtocol import TCompactProtocolAccelerated
from thrift.Thrift import TApplicationException, TMessageType
from thrift.transport import THttpClient, TSocket, TTransport

from hms_api.objects import Database, raises, values_of
from support.process import is_listening, unique_name, wait_until

BIG = 3000
WIDE = " ".join(f"column_with_a_long_name_{i}:string" for i in range(100))


@pytest.fixture(scope="module")
def big(server):
    with server.client() as client:
        yield fill_big_table(client)


def fill_big_table(client):
    """Its partitions make a reply of 15 MB, which no socket can hold."""
    db = Database(client, unique_name())
    table = db.create_external(keys="k:string", cols=WIDE, location="hdfs://nowhere/t")
    bare = [hive.PartitionWithoutSD([f"{i:05}"], relativePath=f"/{i}") for i in range(BIG)]
    client.add_partitions_pspec([hive.PartitionSpec(db.name, "t", "", hive.PartitionSpecWithSharedSD(bare, table.sd))])
    return db


def encoded(method, *arguments, kind=TMessageType.CALL):
    buffer = TTransport.TMemoryBuffer()
    protocol = TBinaryProtocol(buffer)
    protocol.writeMessageBegin(method, kind, 0)
    getattr(stubs, f"{method}_args", stubs.flushCache_args)(*arguments).write(protocol)
    return buffer.getvalue()


@contextlib.contextmanager
def raw(server):
    """A socket to write any bytes to, and a client that reads replies from it."""
    with socket.create_connection(("127.0.0.1", server.thrift_port), timeout=120) as link:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        wrapped = TSocket.TSocket()
        wrapped.setHandle(link)
        yield link, stubs.Client(TBinaryProtocolAccelerated(TTransport.TBufferedTransport(wrapped, 65536)))


def read_to_end(link):
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while chunk := link.recv(1 << 20):
            received += chunk
    return received


def open_connections(server):
    with urllib.request.urlopen(f"{server.http_url}/metrics") as page:
        [line] = [line for line in page.read().decode().splitlines() if line.startswith("skep_thrift_connections ")]
    return int(line.split()[1])


@pytest.mark.parametrize("protocol", [TBinaryProtocolAccelerated, TCompactProtocolAccelerated])
@pytest.mark.parametrize("carrier", ["unframed", "framed", "http"])
def test_every_transport_gives_the_same_answers(server, big, db_name, protocol, carrier):
    if carrier == "http":
        transport = TTransport.TBufferedTransport(THttpClient.THttpClient(f"{server.http_url}/metastore"), 65536)
    else:
        wrap = TTransport.TFramedTransport if carrier == "framed" else TTransport.TBufferedTransport
        transport = wrap(TSocket.TSocket("127.0.0.1", server.thrift_port))
    transport.open()
    with contextlib.closing(transport):
        client = stubs.Client(protocol(transport))
        db = Database(client, db_name)
        assert db.create(keys="k:int", cols=WIDE, rewriteEnabled=True) == big.client.get_table(db_name, "t")
        with raises("NoSuchObject"):
            db.get("absent")
        with raises("TApplication", "ACID"):
            client.get_open_txns()
        partitions = client.get_partitions(big.name, "t", 300)
        assert values_of(partitions) == [f"{i:05}" for i in range(300)]
        assert partitions[-1] == big.client.get_partition(big.name, "t", ["00299"])


def test_http_refuses_what_is_no_message(server):
    for body in (b"", b"not thrift", encoded("get_all_databases")[:-1], encoded("get_all_databases") * 2):
        request = urllib.request.Request(f"{server.http_url}/metastore", body, {"Content-Type": "application/x-thrift"})
        with pytest.raises(urllib.error.HTTPError) as refusal:
            urllib.request.urlopen(request)
        assert 400 <= refusal.value.code < 500


def test_calls_may_come_in_pieces_or_together(server):
    with raw(server) as (link, client):
        for byte in encoded("get_database", "default"):
            link.send(bytes([byte]))
        assert client.recv_get_database().name == "default"
        link.sendall(b"".join(encoded("get_config_value", "hive.x", str(i)) for i in range(1000)))
        assert [client.recv_get_config_value() for _ in range(1000)] == [str(i) for i in range(1000)]


def test_unknown_and_one_way_methods_keep_the_connection(server):
    with raw(server) as (link, client):
        link.sendall(encoded("no_such_method"))
        with pytest.raises(TApplicationException) as unknown:
            client.recv_flushCache()
        assert (unknown.value.type, unknown.value.message) == (1, "Invalid method name: 'no_such_method'")
        link.sendall(encoded("get_all_databases", kind=TMessageType.REPLY))
        with raises("TApplication", "not a call"):
            client.recv_get_all_databases()
        link.sendall(encoded("shutdown") + encoded("shutdown", kind=TMessageType.ONEWAY) + encoded("reinitialize"))
        assert client.get_database("default").name == "default"


@pytest.mark.parametrize(
    ("method", "feature"),
    [
        ("open_txns", "ACID"),
        ("commit_txn", "ACID"),
        ("compact2", "compactions"),
        ("get_delegation_token", "delegation tokens"),
    ],
)
def test_refusals_name_the_feature(server, method, feature):
    with raw(server) as (link, client):
        link.sendall(encoded(method))
        with raises("TApplication", feature):
            client.recv_flushCache()
        client.flushCache()


def test_kerberos_is_refused_by_name(server):
    with raw(server) as (link, _):
        link.sendall(b"\x01\0\0\0\x06GSSAPI\x02\0\0\0\0")
        answer = read_to_end(link)
    assert struct.unpack(">BI", answer[:5]) == (3, len(answer) - 5)
    assert b"Kerberos" in answer


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (b"\x0b\0\x01\x7f\xff\xff\xff" + b"x" * 1_000_000, "larger than the limit of 256"),
        (b"\x0f\0\x01\x0c\x7f\xff\xff\xff", "larger than the limit"),
        (b"\x0b\0\x01\xff\xff\xff\xff", "impossible"),
        (b"\x0c\0\x01" * 100_000, "nested more than 64"),
    ],
    ids=["long string", "long list", "negative size", "deep"],
)
def test_a_bad_message_costs_only_its_connection(server, client, fields, words):
    with raw(server) as (link, reader):
        link.sendall(encoded("get_database")[:-1] + fields)
        with raises("TApplication", words):
            reader.recv_get_database()
        assert read_to_end(link) == b""
    assert client.get_database("default").name == "default"


def test_strings_that_are_not_text_get_a_clear_error(server):
    with raw(server) as (link, client):
        with raises("Meta", "NUL"):
            client.get_database("default\0x")
        link.sendall(encoded("get_database", "caf?").replace(b"?", b"\xe9"))
        with raises("Meta", "'caf' is not valid UTF-8"):
            client.recv_get_database()


def test_damaged_and_empty_calls_do_no_harm(start_server):
    server = start_server()
    with server.client() as client:
        db = Database(client, "db")
        table = db.create_external(keys="k:int", location="hdfs://nowhere/t")
    samples = [
        encoded("alter_table", "db", "t", table),
        encoded("add_partitions", [db.partition(str(i), location=f"hdfs://nowhere/{i}") for i in range(3)]),
        encoded("get_partitions_by_filter", "db", "t", "k > 1", 5),
    ]
    generator = random.Random(6)
    # Only damage to the framing of values: a changed location could name any directory.
    places = [[i for i, byte in enumerate(sample) if byte < 0x20] for sample in samples]
    for _ in range(300):
        choice = generator.randrange(len(samples))
        damaged = bytearray(samples[choice])
        damaged[generator.choice(places[choice])] = generator.choice([0, 1, 2, 8, 11, 12, 13, 15, 0x7F, 0xFF])
        with raw(server) as (link, _):
            link.sendall(damaged)
            link.shutdown(socket.SHUT_WR)
            read_to_end(link)
    for method in (name.removesuffix("_args") for name in vars(stubs) if name.endswith("_args")):
        with raw(server) as (link, _):
            link.sendall(encoded(method))
            link.shutdown(socket.SHUT_WR)
            assert method.encode() in read_to_end(link)
    server.assert_running()


def test_slow_and_silent_clients_hold_nothing(start_server):
    server = start_server("--thrift-workers", 1, "--sessions", 1)
    with server.client() as client, contextlib.ExitStack() as stack:
        db = fill_big_table(client)
        for _ in range(500):
            stack.enter_context(socket.create_connection(("127.0.0.1", server.thrift_port)))
        stalled, _ = stack.enter_context(raw(server))
        stalled.sendall(encoded("get_all_databases")[:-3])
        slow, reader = stack.enter_context(raw(server))
        slow.sendall(encoded("get_partitions", db.name, "t", -1))
        slow.recv(1, socket.MSG_PEEK)

        client.drop_table(db.name, "t", False)
        wait_until(lambda: open_connections(server) == 503, "all the connections to be counted")
        assert len(reader.recv_get_partitions()) == BIG
    wait_until(lambda: open_connections(server) == 0, "the connections to close")


def test_limits_on_connections_and_time(start_server):
    server = start_server("--max-connections", 2, "--thrift-stall-timeout", "1ms")
    wait_until(lambda: open_connections(server) == 0, "the probes of the port to close")
    with server.client() as idle, raw(server) as (stalled, second):
        idle.flushCache()
        second.flushCache()
        with raw(server) as (one_too_many, _):
            assert read_to_end(one_too_many) == b""
        stalled.sendall(encoded("get_all_databases")[:-3])
        assert read_to_end(stalled) == b""
        idle.flushCache()
    assert "--max-connections" in server.log()


def test_idle_connections_are_closed_in_the_end(start_server):
    with raw(start_server("--thrift-idle-timeout", "1ms")) as (link, _):
        assert read_to_end(link) == b""


def test_stopping_finishes_the_calls_in_flight(start_server):
    server = start_server()
    with server.client() as client, raw(server) as (link, _):
        link.sendall(encoded("get_partitions", fill_big_table(client).name, "t", -1))
        link.recv(1, socket.MSG_PEEK)
        server.daemon.process.send_signal(signal.SIGTERM)
        wait_until(lambda: not is_listening(server.thrift_port), "the port to close")
        whole = TTransport.TMemoryBuffer(read_to_end(link))
    assert len(stubs.Client(TBinaryProtocolAccelerated(whole)).recv_get_partitions()) == BIG


def test_many_clients_at_once(server, db):
    db.create(keys="k:int")

    def work(number):
        for step in range(5):
            with server.client() as client:
                client.add_partition(db.partition(str(number * 5 + step)))
                assert client.get_partition(db.name, "t", [str(number * 5 + step)]).tableName == "t"

    with ThreadPoolExecutor(40) as pool:
        list(pool.map(work, range(40)))
    assert len(db.names()) == 200


def test_configuration(client, server):
    assert client.set_ugi("ann", ["staff"]) == ["staff", "ann"]
    assert client.get_config_value("hive.metastore.warehouse.dir", "none") == f"file:{server.warehouse}"
    assert client.get_config_value("hive.txn.timeout", "none") == "300s"
    assert client.get_config_value("hive.unknown", "fallback") == "fallback"
    with raises("ConfigValSecurity"):
        client.get_config_value("zz.zz", "fallback")
    with raises("Meta", "hive.unknown"):
        client.getMetaConf("hive.unknown")
    with raises("Meta", "maybe"):
        client.setMetaConf("hive.metastore.try.direct.sql", "maybe")


def test_the_servers_of_one_database_share_its_uuid(client, start_server, postgres):
    database = postgres.create_database()
    found = set()
    for _ in range(2):
        with start_server(postgres=database).client() as other:
            found.add(uuid.UUID(other.get_metastore_db_uuid()))
    assert len(found) == 1
    assert uuid.UUID(client.get_metastore_db_uuid()) not in found


def test_fb303(call):
    assert (call("getName"), call("getVersion"), call("getStatus"), call("getOptions")) == ("skep", "4.0", 2, {})
    assert call("getStatusDetails").startswith("skep ")
    assert 0 <= time.time() + 1 - call("aliveSince") < 7200
    before = call("getCounter", "getName")
    call("getName")
    assert call("getCounters")["getName"] == before + 1
