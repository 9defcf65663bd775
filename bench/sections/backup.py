"""Backing up and restoring a million partitions."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from hive_metastore import ttypes

from bench import sample_catalog, usage
from bench.lab import Lab, Stopwatch
from bench.report import Cells, Result, figure
from support.environment import SKEP
from support.postgres import query
from support.skep import Server


def timed(*argv: object, output: Path | None = None) -> float:
    with open(output or "/dev/null", "wb") as file, Stopwatch() as watch:
        subprocess.run([str(word) for word in argv], stdout=file, check=True)
    return watch.ms


def run(lab: Lab) -> Iterator[Result | Cells]:
    """Every restore goes into a new database, which is counted and then dropped."""
    count, backup, dump = lab.scaled(1_000_000), lab.scratch / "catalog.skep", lab.scratch / "catalog.sql"
    growth = {}

    def restored(uri: str, ms: float) -> float:
        assert query(uri, "SELECT count(*) FROM skep.partitions") == [(count,)]
        query(lab.postgres.uri(), f"DROP DATABASE {uri.rpartition('/')[2]} WITH (FORCE)")
        return ms

    def restore_backup() -> float:
        uri = lab.postgres.create_database()
        with Server(lab.directory(), postgres=uri) as target, usage.PeakGrowth(target.pid) as peak:
            ms = timed(SKEP, "import", backup, "--server", target.http_url)
        growth["Restore"] = peak.megabytes
        return restored(uri, ms)

    def restore_dump() -> float:
        uri = lab.postgres.create_database()
        return restored(uri, timed("psql", "-Xq1", "-v", "ON_ERROR_STOP=1", "-f", dump, uri))

    uri = lab.postgres.create_database()
    with Server(lab.directory(), postgres=uri) as source:
        with source.client() as client:
            client.create_database(ttypes.Database(sample_catalog.LAKE))
        sample_catalog.create_seeded(
            source, sample_catalog.new_table(sample_catalog.LAKE, "t", partitioned=True), count
        )

        def export() -> float:
            return timed(SKEP, "export", "--server", source.http_url, output=backup)

        def pg_dump() -> float:
            return timed("pg_dump", uri, output=dump)

        with usage.PeakGrowth(source.pid) as peak:
            export()
        growth["Export"] = peak.megabytes
        pg_dump()
        yield from lab.race(f"Export {count:,} partitions", export, {"pg_dump": pg_dump}, warm_up=0, rounds=3)
    yield from lab.race("Restore them", restore_backup, {"psql": restore_dump}, warm_up=0, rounds=3)
    for name, megabytes in growth.items():
        size = figure(backup.stat().st_size / 1e6, "MB")
        yield {"": name, "File": size, "Growth of the server's memory": figure(megabytes, "MB")}
