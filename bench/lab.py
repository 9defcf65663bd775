"""What the sections share: the servers, each started on first use, and the way to take turns."""

import contextlib
import os
import re
import statistics
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from bench.report import Result
from support import environment
from support.hms import Hms, run_hms
from support.minio import Minio, run_minio
from support.postgres import Postgres, run_postgres
from support.process import free_port, scratch_directory
from support.skep import Server

HMS_SETTINGS = {
    "hive.warehouse.subdir.inherit.perms": "false",  # which costs it several processes for each directory
    "hive.metastore.aggregate.stats.cache.enabled": "false",  # which answers with the figures of other partitions
}


class Stopwatch:
    """Times its `with` block."""

    def __enter__(self) -> "Stopwatch":
        self._start = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.ms = (time.perf_counter() - self._start) * 1000


def call_times(sent: Sequence[int], received: Sequence[int], connections: int) -> list[float]:
    """Milliseconds, from nanoseconds. Several connections give one sample: the whole time over the number of calls."""
    if connections > 1:
        return [(max(received) - min(sent)) / len(sent) / 1e6]
    return [(end - start) / 1e6 for start, end in zip(sent, received, strict=True)]


class Lab(contextlib.ExitStack):
    def __init__(self, quick: bool, only: str) -> None:
        super().__init__()
        self.quick, self._only, self._s3_port = quick, only, free_port()
        self.rounds = 2 if quick else 7
        environment.isolate(f"http://127.0.0.1:{self._s3_port}")
        os.environ["XDG_CONFIG_HOME"] = str(self.directory())

    def wants(self, row_name: str) -> bool:
        return bool(re.search(self._only, row_name))

    def scaled(self, full_size: int) -> int:
        return max(full_size // 10, 1) if self.quick else full_size

    def directory(self) -> Path:
        return self.enter_context(scratch_directory())

    @cached_property
    def scratch(self) -> Path:
        """For files that the next turn may overwrite."""
        return self.directory()

    @cached_property
    def postgres(self) -> Postgres:
        return self.enter_context(run_postgres(fsync="on", shared_buffers="512MB"))

    @cached_property
    def skep(self) -> Server:
        return self.enter_context(Server(self.directory(), postgres=self.postgres.create_database()))

    @cached_property
    def hms(self) -> Hms:
        """With the JVM's full compiler."""
        return self.enter_context(run_hms(self.postgres, HMS_SETTINGS, jvm_options=()))

    @cached_property
    def minio(self) -> Minio:
        return self.enter_context(run_minio(self._s3_port))

    def race(
        self,
        name: str,
        skep: Callable[[], float],
        peers: Mapping[str, Callable[[], float]],
        warm_up: int = 1,
        rounds: int = 7,
    ) -> Iterator[Result]:
        """Each runner does the job, checks it, and returns its milliseconds. They take turns, first to warm up."""
        if not self.wants(name):
            return
        turns = [[runner() for runner in (skep, *peers.values())] for _ in range(warm_up + min(rounds, self.rounds))]
        ours, *theirs = (statistics.median(times) for times in zip(*turns[warm_up:], strict=True))
        for peer_name, median in zip(peers, theirs, strict=True):
            yield Result(name, ours, peer_name, median)
