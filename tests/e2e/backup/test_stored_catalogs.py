"""Every release opens what every earlier one stored. stored/NNN holds a catalog of schema version NNN, as PostgreSQL
dumped it and as skep exported it, with the answers that it gave then."""

import json
import os
import re
import socket
import subprocess
from pathlib import Path

import pytest

from backup.answers import ask_everything, differences
from backup.filling import KEEP_EVENTS, WAREHOUSE
from backup.sealing import reseal
from support.postgres import query

STORED = Path(__file__).parent / "stored"
MAKE = "STORE_CATALOG=1 scripts/pytest tests/e2e/backup -k current_schema"


def by_version(pattern):
    return pytest.mark.parametrize("stored", sorted(STORED.glob(pattern)), ids=lambda path: path.parent.name)


def store(filled, skep, folder):
    def write(name, text):
        text = re.sub(rf"\b{re.escape(socket.gethostname())}(?=:\d)", "host", text)  # a run names its server
        (folder / name).write_text(reseal(text) if name.endswith(".skep") else text)

    folder.mkdir(parents=True, exist_ok=True)
    dump = subprocess.check_output(["pg_dump", "--no-owner", filled.server.postgres_uri], text=True)
    write("catalog.sql", re.sub(r"^(--.*|\\(un)?restrict .*|)\n", "", dump, flags=re.M))
    lines = (json.dumps(pair, ensure_ascii=False, separators=(",", ":")) for pair in filled.answers.items())
    write("answers.jsonl", "\n".join(lines) + "\n")
    if "export" in skep("--help").stdout:
        write("catalog.skep", skep("export", "--server", filled.server.http_url).stdout)


def test_the_current_schema_has_a_stored_catalog(filled, skep):
    [(version,)] = query(filled.server.postgres_uri, "SELECT max(version) FROM skep.migrations")
    folder = STORED / f"{version:03}"
    if os.environ.get("STORE_CATALOG"):
        store(filled, skep, folder)
    assert (folder / "catalog.sql").exists(), f"schema {version} has no stored catalog; run: {MAKE}"


def assert_answers_as_recorded(server, folder):
    with (folder / "answers.jsonl").open() as lines:
        recorded = dict(map(json.loads, lines))
    assert len(recorded) > 200
    assert list(differences(recorded, ask_everything(server), exact=False)) == []


@by_version("*/catalog.sql")
def test_a_stored_database_opens(stored, postgres, start_server):
    uri = postgres.create_database()
    subprocess.run(["psql", "-Xq1", "-v", "ON_ERROR_STOP=1", "-f", stored, uri], check=True, stdout=subprocess.DEVNULL)
    assert_answers_as_recorded(start_server(*KEEP_EVENTS, postgres=uri, warehouse=WAREHOUSE), stored.parent)


@by_version("*/catalog.skep")
def test_a_stored_backup_restores(stored, start_server, skep):
    server = start_server(*KEEP_EVENTS, warehouse=WAREHOUSE)
    skep("import", stored, "--server", server.http_url)
    assert_answers_as_recorded(server, stored.parent)
