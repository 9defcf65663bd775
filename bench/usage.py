"""What processes use, as Linux reports it."""

import re
import time
from pathlib import Path


def _megabytes(pid: int, file: str, field: str) -> float:
    found = re.search(rf"^{field}:\s+(\d+) kB", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE)
    assert found
    return int(found[1]) * 1024 / 1e6


def resident_megabytes(pid: int) -> float:
    return _megabytes(pid, "status", "VmRSS")


def proportional_megabytes(pid: int) -> float:
    """A page that several processes share is divided among them, so these figures can be added."""
    return _megabytes(pid, "smaps_rollup", "Pss")


class PeakGrowth:
    """How far a process's resident memory rises during the `with` block."""

    def __init__(self, pid: int) -> None:
        self._pid = pid

    def __enter__(self) -> "PeakGrowth":
        Path(f"/proc/{self._pid}/clear_refs").write_text("5")  # forgets the peak so far
        self._before = resident_megabytes(self._pid)
        return self

    def __exit__(self, *_: object) -> None:
        self.megabytes = _megabytes(self._pid, "status", "VmHWM") - self._before


def cpu_nanoseconds(pid: int) -> int:
    """Of all its threads, past ones too. The clock is the one that clock_getcpuclockid(3) gives."""
    return time.clock_gettime_ns((~pid << 3) | 2)


def with_children(pid: int) -> list[int]:
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]
