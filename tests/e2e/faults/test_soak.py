"""A steady load through every door, with crawls and short connections, under which nothing may grow."""

import itertools
import os
import socket
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from faults.doors import DOORS
from faults.history import UNKNOWN
from faults.lake import Lake
from faults.workload import Caller
from support.process import wait_until
from support.rest import send

CLIENTS = 4
CALLS_A_CONNECTION = 30
SECONDS_A_CALL = 0.04
SIDE_ROUTES = ("/health", "/metrics", "/", "/api/v1/search?q=clicks", "/api/v1/events?order=newest", "/api/v1/overview")


def usage(pid):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return {
        "kB": int(status["RssAnon"].split()[0]),
        "descriptors": len(os.listdir(f"/proc/{pid}/fd")),
        "threads": int(status["Threads"]),
    }


def check_flat(samples, allowed):
    """The first quarter is for warming up. The last may exceed the second by `allowed`, comparing medians."""
    quarter = len(samples) // 4
    for name, most in allowed.items():
        early, late = (
            statistics.median(s[name] for s in part) for part in (samples[quarter : -2 * quarter], samples[-quarter:])
        )
        print(f"{name}: {early} in the second quarter, {late} in the last")
        assert late - early <= most, f"{name} grew from {early} to {late}"


def call_steadily(server, number, stopped):
    calls = 0
    for visit in itertools.count():
        with Caller(f"{number}_{visit}", [door(server, "s_") for door in DOORS], ("s_x", "s_y")) as caller:
            for _ in range(CALLS_A_CONNECTION):
                if stopped.wait(SECONDS_A_CALL):
                    return calls
                call = caller.call()
                assert call.answer != UNKNOWN, str(call)
                calls += 1


def do_the_rest(server, lake, stopped):
    """Crawls, the routes that people and monitors use, and clients that hang up in the middle of a message."""
    for day in itertools.count(1):
        lake.grow(day)
        lake.start_crawl()
        assert {send(server.http_url, "GET", route).status for route in SIDE_ROUTES} == {200}
        for port, start in ((server.thrift_port, b"\x80\x01\x00\x01\x00\x00"), (server.http_port, b"GET /hea")):
            with socket.create_connection(("127.0.0.1", port)) as link:
                link.sendall(start)
        if stopped.wait(1):
            return day


def soak(start_server, scratch, seconds):
    """Returns what the server used, each second. History expires quickly, as it would after a day."""
    server = start_server("--crawl-root", scratch, "--event-retention=30s", "--maintenance-interval=5s", "--sessions=8")
    lake, stopped, samples = Lake(server, scratch), threading.Event(), []
    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        callers = [threads.submit(call_steadily, server, number, stopped) for number in range(CLIENTS)]
        rest = threads.submit(do_the_rest, server, lake, stopped)
        try:
            end = time.monotonic() + seconds
            while time.monotonic() < end and not any(load.done() for load in (*callers, rest)):
                samples.append(usage(server.pid))
                time.sleep(1)
        finally:
            stopped.set()
    print(f"{sum(caller.result() for caller in callers)} calls and {rest.result()} crawls in {seconds} s")
    wait_until(lake.is_crawled, "the crawler to catch up")
    return samples


def test_a_short_soak_leaks_nothing(start_server, scratch):
    """The sanitizer reports what is not freed when the server stops."""
    assert soak(start_server, scratch, 5)


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_memory_and_descriptors_stay_flat(start_server, scratch):
    check_flat(soak(start_server, scratch, 20 * 60), {"kB": 2048, "descriptors": 4, "threads": 2})
