"""Many clients on two servers, through every door, on the same few objects."""

import itertools
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from faults import model
from faults.doors import DOORS, Thrift
from faults.history import DECLINED, UNKNOWN, check_linearizable
from faults.proxy import Proxy
from faults.workload import Caller, read_everything
from support.postgres import query

CLIENTS, CALLS = 6, 40

ORPHANS = """
SELECT 'partition', name FROM skep.partitions WHERE table_id NOT IN (SELECT id FROM skep.tables)
UNION ALL SELECT 'table', name FROM skep.tables
    WHERE (id, version) NOT IN (SELECT table_id, version FROM skep.table_versions)
UNION ALL SELECT 'file work', places::text FROM skep.file_intents"""


def record(servers, seed):
    """One history, in databases of its own. The last calls read everything, then drop it."""
    prefix = f"r{seed}_"
    databases = (f"{prefix}x", f"{prefix}y")[: 1 + seed % 2]

    def run(number):
        doors = [door(server, prefix) for door in DOORS for server in servers]
        with Caller(f"{seed}_{number}", doors, databases) as caller:
            return [caller.call() for _ in range(CALLS)]

    with Thrift(servers[0]) as one, Thrift(servers[1]) as other, ThreadPoolExecutor(CLIENTS) as threads:
        calls = [one.call(model.create, path=(database,), stamp="first") for database in databases]
        calls += [one.call(model.create, path=(database, "t"), stamp="first") for database in databases]
        calls += itertools.chain(*threads.map(run, range(CLIENTS)))
        calls += read_everything(one, databases) + read_everything(other, databases)
        return calls + [one.call(model.drop, path=(database,)) for database in databases]


def check_histories(start_server, uri, seeds):
    """One server is far from the database, which opens up the gaps between its statements."""
    with Proxy(uri) as proxy:
        near = start_server(postgres=uri)
        far = start_server(postgres=proxy.uri, warehouse=near.warehouse)
        delays = random.Random(0)
        proxy.delay = lambda: delays.choice((0, 0, 0, 0.001, 0.008))
        answers = Counter()
        for seed in seeds:
            calls = record((near, far), seed)
            assert not [str(call) for call in calls if call.answer == UNKNOWN]
            check_linearizable(calls)
            assert query(uri, ORPHANS) == []
            answers.update(call.answer if call.answer in (model.DONE, DECLINED) else "other" for call in calls)
        far.stop()
    assert query(uri, "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()") == [(0,)]
    assert answers[model.DONE] > answers.total() / 10 > answers[DECLINED], answers
    print(f"{len(seeds)} histories, {answers.total()} calls, {answers[model.DONE]} writes applied")


def test_histories_are_linearizable(start_server, postgres):
    check_histories(start_server, postgres.create_database(), range(12))


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_many_histories_are_linearizable(start_server, postgres):
    check_histories(start_server, postgres.create_database(), range(200))
