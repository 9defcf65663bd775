"""The walk-throughs, step by step: each command prints what the page shows, and each query gives the page's rows."""

import re

import pytest

from manual.pages import Reader, blocks_of
from support.environment import ROOT


def table_after(block):
    lines = re.match(r"\n((?:\|.*\n)+)", block.following)[1].splitlines()[2:]
    return [tuple(cell.strip() for cell in line.strip("|").split("|")) for line in lines]


@pytest.mark.parametrize(("page", "engine_name"), [("docs/firehose.md", "trino"), ("docs/github-timeline.md", "spark")])
def test_from_files_to_rows(page, engine_name, server, scratch, request):
    engine, reader = request.getfixturevalue(engine_name), Reader(server, scratch)
    printed, queries = "", 0
    for block in blocks_of(page):
        if block.runs:
            printed = reader.types(block.commands)
        elif block.language == "text":
            assert set(block.code.splitlines()) <= set(printed.replace(str(scratch), "...").splitlines())
        elif block.language == "sql":
            # The tests' Trino calls the catalog with skep's printed settings "printed".
            rows = engine(block.code.rstrip(";\n").replace("skep.", "printed."))
            assert [tuple("NULL" if cell is None else str(cell) for cell in row) for row in rows] == table_after(block)
            queries += 1
    assert queries >= 2


def test_the_query_in_the_readme(engine, skep, server, db_name):
    skep("crawl", ROOT / "examples/lake", "--database", db_name, "--metastore", server.thrift_uri)
    query = next(block.code for block in blocks_of("README.md") if block.language == "sql").partition(";")[0]
    assert sorted(engine(query.replace("lake.", f"{db_name}."))) == [(2024, 8), (2025, 4)]
