"""Gives every parser damaged copies of valid input, the same ones each time."""

import subprocess

import pytest

from fuzz.seeds import SEEDS, write_seeds
from support.environment import ROOT, SKEP
from support.skep import environment

PROGRAM = SKEP.with_name("skep-fuzz")
COPIES = 1000


def run(*arguments):
    variables = environment({"ASAN_OPTIONS": "max_allocation_size_mb=130:hard_rss_limit_mb=1000:handle_abort=1"})
    done = subprocess.run([PROGRAM, *arguments], env=variables, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[:8000]
    return done.stdout.split()


def test_every_harness_has_seeds():
    assert run() == list(SEEDS)


@pytest.mark.parametrize("harness", SEEDS)
def test_damaged_input_is_read_or_refused(harness, tmp_path):
    seeds = write_seeds(harness, tmp_path)
    seeds_taken, copies_taken = map(int, run(harness, str(COPIES), *seeds))
    # A harness that takes nothing, or everything, is not reaching its parser.
    assert seeds_taken >= 0.7 * len(seeds)
    assert 0 < copies_taken < COPIES


@pytest.mark.long
@pytest.mark.timeout(0)
def test_a_minute_of_libfuzzer_for_each_parser():
    done = subprocess.run([ROOT / "scripts/fuzz"], stdout=subprocess.PIPE, text=True)
    assert done.returncode == 0, done.stdout
