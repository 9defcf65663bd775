"""Starting and idling."""

import time
from collections.abc import Iterator

from bench import usage
from bench.lab import Lab, Stopwatch
from bench.report import Cells, Result, figure
from support.hms import Hms, run_hms
from support.skep import Server

IDLE_SECONDS = 5


def restart(server: Server | Hms) -> float:
    server.stop()
    with Stopwatch() as watch, server.start().client() as client:
        assert client.get_all_databases() == ["default"]
    return watch.ms


def idle_with_private_postgres(lab: Lab) -> Iterator[Cells]:
    """Both as they are by default."""
    with Server(lab.directory(), postgres=None) as skep:
        with skep.client() as client:
            assert client.get_all_databases() == ["default"]
        time.sleep(1)
        postmaster = int(next(skep.data_dir.rglob("postmaster.pid")).read_text().split()[0])
        groups = {"skep": [skep.pid], "Its private PostgreSQL": usage.with_children(postmaster)}
        before = {name: sum(map(usage.cpu_nanoseconds, pids)) for name, pids in groups.items()}
        time.sleep(IDLE_SECONDS)
        for name, pids in groups.items():
            seconds = (sum(map(usage.cpu_nanoseconds, pids)) - before[name]) / 1e9
            yield {
                "Idle": name,
                "Processes": str(len(pids)),
                "Memory (PSS)": figure(sum(map(usage.proportional_megabytes, pids)), "MB"),
                "Of one core": figure(100 * seconds / IDLE_SECONDS) + "%",
            }


def run(lab: Lab) -> Iterator[Result | Cells]:
    """On catalogs of their own, which the other sections have not filled."""
    with (
        Server(lab.directory(), postgres=lab.postgres.create_database()) as skep,
        run_hms(lab.postgres, None, ()) as hms,
    ):
        name = "From a restart to the first answer"
        yield from lab.race(name, lambda: restart(skep), {"HMS": lambda: restart(hms)}, rounds=3)
        name = "Resident memory when idle, without PostgreSQL"
        yield Result(name, usage.resident_megabytes(skep.pid), "HMS", usage.resident_megabytes(hms.pid), "MB")
    yield from idle_with_private_postgres(lab)
