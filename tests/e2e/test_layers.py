"""Holds the C sources to the layers of docs/architecture.md."""

import graphlib
import re
from pathlib import Path

import pytest

from support.environment import ROOT

BELOW_SERVER = {"common", "crawler", "thrift"}
DOOR = BELOW_SERVER | {"server/catalog", "server/access", "server/shared"}
HTTP_DOOR = DOOR | {"server/http", "server/scheduler"}

# What each layer may include, besides itself.
MAY_INCLUDE = {
    "common": set(),
    "crawler": {"common"},
    "thrift": {"common"},
    "server/catalog": {"common", "crawler"},
    "server/access": BELOW_SERVER | {"server/catalog"},
    "server/shared": BELOW_SERVER | {"server/catalog", "server/access"},
    "server/scheduler": DOOR - {"thrift"},
    "server/http": DOOR,
    "server/console": {"common", "server/http"},
    "server/hms": DOOR,
    "server/glue": HTTP_DOOR,
    "server/transfer": DOOR | {"server/hms", "server/glue"},
    "server/rest": HTTP_DOOR | {"server/transfer"},
    "server/assembly": HTTP_DOOR | {"server/hms", "server/glue", "server/rest", "server/console"},
    "server/doctor": DOOR | {"server/scheduler"},
    "cli": DOOR | {"server/assembly", "server/doctor", "server/transfer"},
}

# The files of server/ itself that put the doors together. The doors share the others.
ASSEMBLY = {"server", "monitoring", "thrift_over_http"}

INCLUDE = re.compile(r'^#include "((?:cli|common|crawler|server|thrift)/.*)"', re.MULTILINE)
PRIVATE = re.compile(r"Private\s+(?:\* )?to\s+(?:\* )?(?:the\s+(?:\* )?catalog|this directory|server/)")
POSTGRES = re.compile(
    r"<libpq|\bPQ[a-z]\w+\(|\bskep_(?:sql|script)_\w+\("
    r'|"[^"\n]*\b(?:SELECT .* FROM \w|INSERT INTO \w|UPDATE \w+ SET |DELETE FROM \w)'
)


def layer_of(path):
    top, second, *deeper = Path(path).parts
    if top != "server":
        return top
    if deeper:
        return f"server/{second}"
    return "server/assembly" if Path(second).stem in ASSEMBLY else "server/shared"


def faults_in(sources):
    for path, text in sources.items():
        layer = layer_of(path)
        for header in INCLUDE.findall(text):
            if layer_of(header) == layer:
                continue
            if layer_of(header) not in MAY_INCLUDE[layer]:
                yield f"{path} includes {header}, against the layers"
            elif PRIVATE.search(sources.get(header, "")):
                yield f"{path} includes {header}, which is private"
        if layer != "server/catalog" and (found := POSTGRES.search(text)):
            yield f"{path} speaks to PostgreSQL: {found[0]}"


@pytest.fixture(scope="module")
def sources():
    tops = {layer.split("/")[0] for layer in MAY_INCLUDE}
    return {str(path.relative_to(ROOT)): path.read_text() for top in tops for path in (ROOT / top).rglob("*.[ch]")}


def test_the_layers_have_no_cycle():
    assert set(graphlib.TopologicalSorter(MAY_INCLUDE).static_order()) == set(MAY_INCLUDE)


def test_the_sources_keep_to_them(sources):
    assert {layer_of(path) for path in sources} == set(MAY_INCLUDE)
    assert list(faults_in(sources)) == []


@pytest.mark.parametrize(
    ("path", "line", "words"),
    [
        ("common/new.c", '#include "crawler/crawl.h"', "against the layers"),
        ("server/glue/new.c", '#include "server/rest/rest.h"', "against the layers"),
        ("server/new.c", '#include "server/hms/call.h"', "against the layers"),
        ("server/hms/new.c", '#include "server/catalog/sql.h"', "private"),
        ("server/rest/new.c", '#include "server/scheduler/internal.h"', "private"),
        ("cli/new.c", "#include <libpq-fe.h>", "PostgreSQL"),
        ("server/rest/new.c", 'run("SELECT name FROM tables");', "PostgreSQL"),
    ],
)
def test_a_breach_is_found(sources, path, line, words):
    assert any(path in fault and words in fault for fault in faults_in(sources | {path: line}))
