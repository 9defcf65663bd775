"""skep beside the Java Hive Metastore: the same random calls must give the same answers, errors and directories."""

import os
import re
from pathlib import Path

import pytest

from differential.episodes import compare
from differential.known import KNOWN
from differential.sides import HiveSide, Side
from support.hms import run_hms
from support.process import unique_name

SEED = os.environ.get("DIFFERENTIAL_SEED", "1")


def check(hms, server, seed, calls):
    tally = compare(HiveSide(hms), Side(server), seed, calls, unique_name())
    print(f"{tally.calls.total()} calls of {len(tally.calls)} methods; explained: {dict(tally.explained)}")
    assert not tally.unexplained, "\n\n".join(map(str, tally.unexplained[:5]))
    assert calls / 20 < tally.refused < calls / 2, "the mix of right and wrong calls is off"


def test_random_calls_differ_only_as_documented(hms, server):
    check(hms, server, SEED, 1200)


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("part", range(10))
def test_a_hundred_thousand_random_calls_differ_only_as_documented(postgres, server, part):
    """Each part has a new Hive, which runs out of memory after about 20,000 of these calls."""
    with run_hms(postgres, {"hive.hmshandler.retry.attempts": "2"}) as hms:
        check(hms, server, f"{SEED}-{part}", 10_000)


def test_every_accepted_difference_is_in_the_docs():
    page = (Path(__file__).parents[2] / "docs/hive-differences.md").read_text()
    documented = set(re.findall(r"^\| (.+?) \|", page, re.MULTILINE))
    assert {title for title, _ in KNOWN} <= documented
