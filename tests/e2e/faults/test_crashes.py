"""kill -9 on the server, on PostgreSQL or on both, amid writes, renames, drops and crawls."""

import contextlib
import itertools
import random
import shutil
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from faults import model
from faults.cluster import Cluster, children_of, freeze, has_ended, send
from faults.doors import Rest, Thrift
from faults.ledger import Ledger
from scheduler.rig import write_json
from support.process import scratch_directory, wait_until
from support.rest import Api

WRITERS = 4


class Lake:
    """A folder that gains a partition and loses one in each round, and the saved crawler that follows it."""

    def __init__(self, server, root):
        self.server, self.root, self.days = server, root, []
        self.grow(0)
        crawler = {"name": "lake", "database": "lake", "targets": [str(root)], "on_delete": "delete"}
        Api(server.http_url).ok("POST", "/crawlers", crawler)

    def grow(self, day):
        self.days.append(str(day))
        for table in ("clicks", "views"):
            write_json(self.root / f"{table}/p={day}/rows.json", day=day)
            for old in self.days[:-20]:
                shutil.rmtree(self.root / f"{table}/p={old}")
        del self.days[:-20]

    def start_crawl(self):
        """It is refused while the run that a crash cut short waits for its lease to end."""
        with Rest(self.server) as door, door.connect() as link:
            link.request("POST", "/api/v1/crawlers/lake/runs")
            return link.getresponse().status == 202

    def is_crawled(self):
        self.start_crawl()
        with Thrift(self.server) as door:
            found = [door.call(model.names, path=("lake", table)).answer for table in ("clicks", "views")]
        return found == [sorted(self.days)] * 2


class OwnPostgres:
    """The ways to crash a server on a PostgreSQL that the operator runs."""

    def __init__(self, server, cluster):
        self.server, self.cluster = server, cluster
        self.crashes = [self.kill_server, self.kill_postgres, self.kill_both]

    def kill_server(self, stopped):
        self.server.kill()
        stopped()
        self.server.start()

    def kill_postgres(self, stopped):
        self.cluster.kill()
        stopped()
        self.cluster.start()

    def kill_both(self, stopped):
        send([self.server.pid], signal.SIGKILL)
        self.cluster.kill()
        self.server.kill()
        stopped()
        self.cluster.start()
        self.server.start()


class PrivatePostgres:
    """The same for a server that runs its own, which nothing but skep starts again."""

    def __init__(self, server):
        self.server = server
        self.crashes = [self.kill_server, self.kill_postgres, self.kill_both, self.kill_postmaster_and_server]

    kill_server = OwnPostgres.kill_server

    def _postmaster(self):
        (pid,) = children_of(self.server.pid)
        return pid

    def kill_postgres(self, stopped):
        send(freeze(self._postmaster()), signal.SIGKILL)
        stopped()

    def kill_both(self, stopped):
        send([*freeze(self._postmaster()), self.server.pid], signal.SIGKILL)
        self.kill_server(stopped)

    def kill_postmaster_and_server(self, stopped):
        """Its other processes are left to notice."""
        postmaster = self._postmaster()
        send([postmaster, self.server.pid], signal.SIGKILL)
        wait_until(lambda: has_ended(postmaster), "the postmaster to end")
        self.kill_server(stopped)


def crash_amid_writes(ledgers, lake, crash, pause):
    crashed = threading.Event()

    def write(ledger):
        while not crashed.is_set() and ledger.write():
            pass

    with ThreadPoolExecutor(len(ledgers)) as threads:
        writers = [threads.submit(write, ledger) for ledger in ledgers]

        def stopped():
            crashed.set()
            for writer in writers:
                writer.result()

        try:
            time.sleep(pause)
            lake.start_crawl()
            time.sleep(pause / 4)
            crash(stopped)
        finally:
            crashed.set()


def survive(setup, root, rounds):
    server, pauses, tally = setup.server, random.Random(rounds), Counter()
    lake = Lake(server, root)
    with contextlib.ExitStack() as stack:
        ledgers = [stack.enter_context(Ledger(server, f"w{number}")) for number in range(WRITERS)]
        for number, crash in zip(range(1, rounds + 1), itertools.cycle(setup.crashes)):
            lake.grow(number)
            crash_amid_writes(ledgers, lake, crash, pauses.uniform(0.03, 0.12))
            for ledger in ledgers:
                wait_until(ledger.audit, f"the server to answer after round {number}, {crash.__name__}")
            tally[crash.__name__] += 1
            if number % 50 == 0:
                wait_until(lake.is_crawled, "the crawler to catch up")
                print(f"round {number}", flush=True)
    wait_until(lake.is_crawled, "the crawler to catch up")
    server.stop()
    server.start()
    assert [file for ledger in ledgers for file in ledger.stray_files()] == []
    acknowledged, doubts = sum(each.acknowledged for each in ledgers), sum(each.doubts for each in ledgers)
    assert acknowledged > 0 and doubts > 0
    print(f"{dict(tally)}: {acknowledged} writes acknowledged, {doubts} calls cut off")


ROUNDS = pytest.mark.parametrize("rounds", [8, pytest.param(500, marks=[pytest.mark.long, pytest.mark.timeout(7200)])])


@pytest.fixture
def cluster():
    with scratch_directory() as home, Cluster(home) as running:
        yield running


@ROUNDS
def test_crashes_lose_nothing(cluster, start_server, scratch, rounds):
    server = start_server("--crawl-root", scratch, "--crawl-lease", "1s", postgres=cluster.create_database())
    survive(OwnPostgres(server, cluster), scratch, rounds)


@ROUNDS
def test_crashes_lose_nothing_on_the_private_postgres(start_server, scratch, rounds):
    server = start_server("--crawl-root", scratch, "--crawl-lease", "1s", postgres=None)
    survive(PrivatePostgres(server), scratch, rounds)
