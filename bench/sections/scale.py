"""Scale: a large catalog beside a small one, neither of them analysed."""

import contextlib
import random
import resource
import select
import socket
import statistics
import struct
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from hive_metastore import ttypes

from bench import sample_catalog as sample
from bench import seed, usage
from bench.lab import Lab, Stopwatch
from bench.report import Cells, figure, times
from bench.sample_catalog import LAKE, SHARDS, Values, directory_of, partition_name
from bench.sections.calls import check_partitions, logs_events
from bench.thrift_race import Turn, encode
from support.postgres import Postgres, query, run_postgres
from support.process import unique_name, wait_until
from support.skep import Server

TABLE = "visits"
FEW_PARTITIONS, FEW_TABLES = 10_000, 100
CALLS, SLOW_READERS, CONNECTIONS = 100, 64, 5000


@dataclass
class Catalog:
    """`size` counts the partitions of its one table, or its tables."""

    server: Server
    size: int

    @property
    def shards(self) -> int:
        """So that one value of either key selects 100 partitions, at any size."""
        return self.size // SHARDS


Case = Callable[[Turn, Catalog], None]


@contextlib.contextmanager
def new_server(lab: Lab, postgres: Postgres) -> Iterator[Server]:
    with Server(lab.directory(), postgres=postgres.create_database()) as server:
        with server.client() as client:
            client.create_database(ttypes.Database(LAKE))
        yield server


def fill_partitions(server: Server, size: int) -> Catalog:
    catalog = Catalog(server, size)
    sample.create_seeded(server, sample.new_table(LAKE, TABLE, partitioned=True), size, catalog.shards)
    return catalog


def fill_tables(server: Server, size: int) -> Catalog:
    with server.client() as client:
        client.create_table(like_seeded("t0000000"))
        seed.skep_tables(str(server.postgres_uri), LAKE, range(1, size))
    return Catalog(server, size)


def like_seeded(name: str) -> Any:
    table = sample.new_table(LAKE, name)
    table.sd.cols = sample.columns("shared", 10)
    return table


def some_values(turn: Turn, catalog: Catalog, count: int) -> list[Values]:
    return [sample.nth_values(n, catalog.shards) for n in turn.random.sample(range(catalog.size), count)]


def by_name(turn: Turn, catalog: Catalog) -> None:
    picks = some_values(turn, catalog, 5 * CALLS)
    replies = turn.time("get_partition_by_name", [(LAKE, TABLE, partition_name(values)) for values in picks])
    for values, reply in zip(picks, replies, strict=True):
        check_partitions([reply], TABLE, [values])


def by_filter(
    turn: Turn, catalog: Catalog, template: str, matches: Callable[[int], range], among: int | None = None
) -> None:
    """`matches` gives the partitions that are selected by the values of partition n."""
    picks = turn.random.sample(range(among or catalog.size), CALLS)
    filters = [template.format(*sample.nth_values(n, catalog.shards)) for n in picks]
    replies = turn.time("get_partitions_by_filter", [(LAKE, TABLE, each, -1) for each in filters])
    for n, reply in zip(picks, replies, strict=True):
        check_partitions(reply, TABLE, [sample.nth_values(each, catalog.shards) for each in matches(n)])


def by_first_key(turn: Turn, catalog: Catalog) -> None:
    by_filter(turn, catalog, 'day = "{0}"', lambda n: range(n - n % SHARDS, n - n % SHARDS + SHARDS))


def by_second_key(turn: Turn, catalog: Catalog, among: int | None = None) -> None:
    """Each partition found is on a page of its own."""
    by_filter(turn, catalog, "shard = {1}", lambda n: range(n % catalog.shards, catalog.size, catalog.shards), among)


def by_both_keys(turn: Turn, catalog: Catalog) -> None:
    by_filter(turn, catalog, 'day = "{0}" and shard = {1}', lambda n: range(n, n + 1))


def add_partition(turn: Turn, catalog: Catalog) -> None:
    """Each lands at a random place in every index."""
    values = [[day + unique_name("_"), shard] for day, shard in some_values(turn, catalog, CALLS)]
    partitions = sample.new_partitions(turn.client.get_table(LAKE, TABLE), values)
    with logs_events(turn, "ADD_PARTITION", CALLS):
        turn.time("add_partition", [(each,) for each in partitions])
    stored = turn.client.get_partitions_by_names(LAKE, TABLE, [*map(partition_name, values)])
    check_partitions(stored, TABLE, values)
    assert all(directory_of(each).is_dir() for each in stored)


def get_table(turn: Turn, catalog: Catalog, among: int | None = None) -> None:
    numbers = range(0, catalog.size, catalog.size // (among or catalog.size))
    names = [f"t{n:07}" for n in turn.random.choices(numbers, k=5 * CALLS)]
    replies = turn.time("get_table_req", [(ttypes.GetTableRequest(LAKE, name),) for name in names])
    for name, table in zip(names, (reply.table for reply in replies), strict=True):
        assert (table.tableName, directory_of(table).name, table.sd.cols) == (name, name, like_seeded(name).sd.cols)


def change_tables(turn: Turn, catalog: Catalog, timed: str) -> None:
    """Creates, alters and drops tables whose names lie among the others, and keeps the times of one step."""
    tables = [like_seeded(unique_name(f"t{n:07}_")) for n in turn.random.choices(range(catalog.size), k=CALLS)]

    def step(method: str, calls: list[tuple[Any, ...]]) -> None:
        kept = list(turn.samples)
        with logs_events(turn, method.upper(), CALLS):
            turn.time(method, calls)
        turn.samples = turn.samples if method == timed else kept

    step("create_table", [(table,) for table in tables])
    tables = turn.client.get_table_objects_by_name(LAKE, [table.tableName for table in tables])
    assert len(tables) == CALLS and all(directory_of(table).is_dir() for table in tables)
    for table in tables:
        table.owner = "another"
    step("alter_table", [(LAKE, table.tableName, table) for table in tables])
    assert all(turn.client.get_table(LAKE, table.tableName).owner == "another" for table in tables)
    step("drop_table", [(LAKE, table.tableName, True) for table in tables])
    assert not any(directory_of(table).exists() for table in tables)


def samples_of(lab: Lab, catalog: Catalog, case: Case) -> list[float]:
    with catalog.server.client() as client:
        turn = Turn(lab, catalog.server, client, str(random.random()))
        case(turn, catalog)
    return turn.samples


def compare(lab: Lab, unit: str, small: Catalog, large: Catalog, cases: Mapping[str, Case]) -> Iterator[Cells]:
    for name, case in cases.items():
        if not lab.wants(name):
            continue
        rounds = [[samples_of(lab, each, case) for each in (small, large)] for _ in range(1 + min(lab.rounds, 5))][1:]
        few, many = (statistics.median(ms for turn in side for ms in turn) for side in zip(*rounds, strict=True))
        sizes = {f"{small.size:,} {unit}": figure(few, "ms"), f"{large.size:,} {unit}": figure(many, "ms")}
        yield {"Call": name, **sizes, "Slower by": times(many / few)}
    analysed = "SELECT FROM pg_stats WHERE schemaname = 'skep'"
    assert not query(str(large.server.postgres_uri), analysed)


def stored_bytes(catalog: Catalog) -> Iterator[Cells]:
    sizes = query(
        str(catalog.server.postgres_uri),
        "SELECT oid::regclass::text, pg_table_size(oid) FROM pg_class WHERE oid = 'skep.partitions'::regclass"
        " OR oid IN (SELECT indexrelid FROM pg_index WHERE indrelid = 'skep.partitions'::regclass) ORDER BY oid",
    )
    for name, size in sizes:
        if size > catalog.size:
            yield {f"Stored, for {catalog.size:,} partitions": name, "Bytes for each": figure(size / catalog.size)}


def outcome(name: str, text: str) -> Cells:
    return {"Load": name, "Result": text}


def huge_reply(catalog: Catalog, method: str) -> Cells:
    """Decoding the reply would take the client gigabytes, so it counts names as they pass."""
    catalog.server.stop()
    catalog.server.start()
    request, mark = encode(method, [LAKE, TABLE, -1]), b"/shard="
    with (
        socket.create_connection(("127.0.0.1", catalog.server.thrift_port)) as link,
        usage.PeakGrowth(catalog.server.pid) as growth,
    ):
        link.sendall(request)
        block = link.recv(len(method) + 20, socket.MSG_WAITALL)
        assert struct.unpack(">i", block[-4:]) == (catalog.size,)
        found = size = 0
        while found < catalog.size:
            arrived = link.recv(1 << 20)
            assert arrived
            block = block[1 - len(mark) :] + arrived
            found, size = found + block.count(mark), size + len(arrived)
    name = f"{method} of {catalog.size:,}: a reply of {size / 1e6:,.0f} MB"
    return outcome(name, f"adds {figure(growth.megabytes, 'MB')} to the server")


def one_lookup(lab: Lab, catalog: Catalog) -> str:
    return figure(statistics.median(ms for _ in range(3) for ms in samples_of(lab, catalog, by_name)), "ms")


def beside_slow_readers(lab: Lab, catalog: Catalog) -> Cells:
    """They are more than the server has workers or sessions, and each reply is more than its socket holds."""
    alone = one_lookup(lab, catalog)
    with contextlib.ExitStack() as stack, usage.PeakGrowth(catalog.server.pid) as growth:
        links = [stack.enter_context(socket.socket()) for _ in range(SLOW_READERS)]
        for link in links:
            link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            link.connect(("127.0.0.1", catalog.server.thrift_port))
            link.sendall(encode("get_partitions", [LAKE, TABLE, 30_000]))
            wait_until(partial(has_input, link), "a reply to begin")
        beside = one_lookup(lab, catalog)
    name = f"{SLOW_READERS} clients stop reading replies of 30,000 partitions"
    return outcome(name, f"a lookup takes {beside}, and {alone} alone; they add {figure(growth.megabytes, 'MB')}")


def has_input(link: socket.socket) -> bool:
    poller = select.poll()
    poller.register(link, select.POLLIN)
    return bool(poller.poll(0))


def among_many_connections(lab: Lab, catalog: Catalog) -> Cells:
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    catalog.server.stop()
    catalog.server.start()
    alone = one_lookup(lab, catalog)
    with contextlib.ExitStack() as stack, usage.PeakGrowth(catalog.server.pid) as growth:
        clients = [stack.enter_context(catalog.server.client()) for _ in range(CONNECTIONS)]
        wanted = [sample.nth_values(n, catalog.shards) for n in range(CONNECTIONS)]
        with Stopwatch() as watch:
            for client, values in zip(clients, wanted, strict=True):
                client.send_get_partition(LAKE, TABLE, values)
            assert [client.recv_get_partition().values for client in clients] == wanted
        beside = one_lookup(lab, catalog)
    return outcome(
        f"{CONNECTIONS:,} open connections",
        f"a call on each at once is answered in {figure(watch.ms, 'ms')}; a lookup takes {beside}, and {alone} alone;"
        f" they add {figure(growth.megabytes, 'MB')}",
    )


def many_partitions(lab: Lab, postgres: Postgres) -> Iterator[Cells]:
    cases: dict[str, Case] = {
        "get_partition_by_name": by_name,
        f"Filter on the first key, {SHARDS} found": by_first_key,
        f"Filter on the second key, {SHARDS} found": by_second_key,
        f"The same, among {SHARDS} values in use": partial(by_second_key, among=SHARDS),
        "Filter on both keys, one found": by_both_keys,
        "add_partition": add_partition,
    }
    if any(map(lab.wants, cases)):
        with new_server(lab, postgres) as one, new_server(lab, postgres) as other:
            small, large = fill_partitions(one, FEW_PARTITIONS), fill_partitions(other, lab.scaled(10_000_000))
            query(postgres.uri(), "CHECKPOINT")
            yield from compare(lab, "partitions", small, large, cases)
            yield from stored_bytes(large)


def many_tables(lab: Lab, postgres: Postgres) -> Iterator[Cells]:
    cases: dict[str, Case] = {
        f"get_table_req, among {FEW_TABLES} in use": partial(get_table, among=FEW_TABLES),
        "get_table_req, among all": get_table,
        **{method: partial(change_tables, timed=method) for method in ("create_table", "alter_table", "drop_table")},
    }
    if any(map(lab.wants, cases)):
        with new_server(lab, postgres) as one, new_server(lab, postgres) as other:
            small, large = fill_tables(one, FEW_TABLES), fill_tables(other, lab.scaled(1_000_000))
            query(postgres.uri(), "CHECKPOINT")
            yield from compare(lab, "tables", small, large, cases)


def heavy_clients(lab: Lab, postgres: Postgres) -> Iterator[Cells]:
    if lab.wants("Load"):
        with new_server(lab, postgres) as server:
            catalog = fill_partitions(server, lab.scaled(1_000_000))
            yield huge_reply(catalog, "get_partitions")
            yield huge_reply(catalog, "get_partition_names")
            yield beside_slow_readers(lab, catalog)
            yield among_many_connections(lab, catalog)


def run(lab: Lab) -> Iterator[Cells]:
    """On a PostgreSQL of its own, with memory for the large catalogs, and without autovacuum, which would analyse."""
    with run_postgres(fsync="on", shared_buffers="6GB", max_wal_size="8GB", autovacuum="off") as postgres:
        for part in many_partitions, many_tables, heavy_clients:
            yield from part(lab, postgres)
