"""Gives skep and the Java Hive Metastore the same calls in turns."""

import random
import statistics
import struct
import subprocess
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from hive_metastore.ThriftHiveMetastore import Client
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TTransport import TMemoryBuffer

from bench.floors import Bare, Floor
from bench.lab import Lab, call_times
from bench.report import Result
from support.environment import SKEP
from support.hms import Hms
from support.postgres import query
from support.skep import Server

RECORD = struct.Struct("4q")  # as in replay.c


def encode(method: str, arguments: Sequence[object]) -> bytes:
    buffer = TMemoryBuffer()
    getattr(Client(TBinaryProtocolAccelerated(buffer)), f"send_{method}")(*arguments)
    return bytes(buffer.getvalue())


def decode(method: str, message: bytes) -> Any:
    """Raises the exception that the message holds, if it holds one."""
    return getattr(Client(TBinaryProtocolAccelerated(TMemoryBuffer(message))), f"recv_{method}")()


def _read_records(path: Path) -> Iterator[tuple[int, int, int, bytes]]:
    with path.open("rb") as records:
        while header := records.read(RECORD.size):
            index, sent, received, size = RECORD.unpack(header)
            yield index, sent, received, records.read(size)


def replay(lab: Lab, port: int, messages: Sequence[bytes], connections: int = 1) -> tuple[list[float], list[bytes]]:
    """Gives the times and the replies. The first message only warms up each connection, and has neither."""
    requests, replies = lab.scratch / "requests", lab.scratch / "replies"
    requests.write_bytes(b"".join(RECORD.pack(i, 0, 0, len(each)) + each for i, each in enumerate(messages)))
    subprocess.run([SKEP.with_name("skep-replay"), str(port), str(connections), requests, replies], check=True)
    _, sent, received, answers = zip(*sorted(_read_records(replies)), strict=True)
    replies.unlink()  # before the kernel spends the disk's time on it
    assert len(answers) == len(messages) - 1
    return call_times(sent, received, connections), list(answers)


class Turn:
    """One server's turn at a case. Both servers' turns draw the same random numbers."""

    def __init__(self, lab: Lab, server: Server | Hms, client: Any, seed: str) -> None:
        self.lab, self.server = lab, server
        self.client = client  # for preparing and checking; not timed
        self.random = random.Random(seed)
        self.samples: list[float] = []
        self.reply_bytes = 0

    def time(self, method: str, calls: Iterable[Sequence[object]], connections: int = 1) -> list[Any]:
        """Makes a call for each tuple of arguments, and returns the replies in that order.

        With several connections the sample is the whole time over the number of calls. With 0, each call connects.
        """
        messages = [encode("get_database", ["default"]), *(encode(method, arguments) for arguments in calls)]
        samples, answers = replay(self.lab, self.server.thrift_port, messages, connections)
        self.samples += samples
        self.reply_bytes += sum(map(len, answers))
        decoded = {answer: decode(method, answer) for answer in set(answers)}
        return [decoded[answer] for answer in answers]


Case = Callable[[Turn], None]


def race_calls(
    lab: Lab, cases: Mapping[str, Case | tuple[Case, Floor]], hms: Hms | None = None, slow: bool = False
) -> Iterator[Result]:
    """A case times a batch of calls and checks what they answered and did. The result is the median call.

    A case's floor takes its turn too. Slow cases, of which HMS takes seconds, get few rounds.
    """
    hms = hms or lab.hms
    warm_up, rounds = 1 if lab.quick or slow else 4, min(lab.rounds, 3) if slow else lab.rounds
    with lab.skep.client() as to_skep, hms.client() as to_hms:
        for name, entry in cases.items():
            if not lab.wants(name):
                continue
            case, floor = entry if isinstance(entry, tuple) else (entry, None)
            ours: list[float] = []
            theirs: list[float] = []
            least: list[float] = []
            for number in range(-warm_up, rounds):
                if number in (-warm_up, 0):
                    query(hms.postgres_uri, "ANALYZE")
                for server, client, samples in (lab.skep, to_skep, ours), (hms, to_hms, theirs):
                    turn = Turn(lab, server, client, f"{name} {number}")
                    case(turn)
                    samples += turn.samples if number >= 0 else []
                if floor and number >= 0:
                    least += floor(Bare(lab))
            floor_ms = statistics.median(least) if floor else None
            yield Result(name, statistics.median(ours), "HMS", statistics.median(theirs), floor=floor_ms)
