"""kill -9 on the server, on PostgreSQL or on both, amid writes, renames, drops and crawls."""

import contextlib
import itertools
import random
import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from faults.cluster import children_of, freeze, has_ended, send_signal
from faults.lake import Lake
from faults.ledger import Ledger
from support.process import wait_until

WRITERS = 4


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
        send_signal([self.server.pid], signal.SIGKILL)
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
        send_signal(freeze(self._postmaster()), signal.SIGKILL)
        stopped()

    def kill_both(self, stopped):
        send_signal([*freeze(self._postmaster()), self.server.pid], signal.SIGKILL)
        self.kill_server(stopped)

    def kill_postmaster_and_server(self, stopped):
        """Its other processes are left to notice."""
        postmaster = self._postmaster()
        send_signal([postmaster, self.server.pid], signal.SIGKILL)
        wait_until(lambda: has_ended(postmaster), "the postmaster to end")
        self.kill_server(stopped)


def crash_amid_writes(ledgers, lake, crash, chance):
    crashed = threading.Event()

    def let_write(count):
        goal = sum(ledger.acknowledged for ledger in ledgers) + count
        wait_until(lambda: sum(each.acknowledged for each in ledgers) >= goal or writers[0].done(), "some writes")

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
            let_write(chance.randint(1, 20))
            lake.start_crawl()
            let_write(chance.randint(0, 10))
            crash(stopped)
        finally:
            crashed.set()


def survive(setup, root, rounds):
    server, chance, tally = setup.server, random.Random(rounds), Counter()
    lake = Lake(server, root)
    with contextlib.ExitStack() as stack:
        ledgers = [stack.enter_context(Ledger(server, f"w{number}")) for number in range(WRITERS)]
        for number, crash in zip(range(1, rounds + 1), itertools.cycle(setup.crashes)):
            lake.grow(number)
            crash_amid_writes(ledgers, lake, crash, chance)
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


@ROUNDS
def test_crashes_lose_nothing(cluster, start_server, scratch, rounds):
    server = start_server("--crawl-root", scratch, "--crawl-lease", "1s", postgres=cluster.create_database())
    survive(OwnPostgres(server, cluster), scratch, rounds)


@ROUNDS
def test_crashes_lose_nothing_on_the_private_postgres(start_server, scratch, rounds):
    server = start_server("--crawl-root", scratch, "--crawl-lease", "1s", postgres=None)
    survive(PrivatePostgres(server), scratch, rounds)
