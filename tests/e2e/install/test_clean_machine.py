"""The README's two commands, on a Debian with nothing installed."""

import os
import re

import pytest

from install.roots import clean_root
from support.process import free_port

pytestmark = [pytest.mark.long, pytest.mark.timeout(7200)]

# Set the variable to nothing to run them all.
FEW_TESTS = "tests/e2e/test_quickstart.py tests/e2e/install/test_installed.py"
TESTS = os.environ.get("CLEAN_MACHINE_TESTS", FEW_TESTS)


@pytest.fixture(scope="module")
def machine():
    with clean_root() as root:
        root.clone("/root/skep")
        yield root


def test_quickstart_then_install(machine):
    thrift, http = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    script = """
        cd /root/skep; scripts/quickstart; scripts/quickstart --stop
        cmake --install build; cd /; mv /root/skep /root/gone; trap 'mv /root/gone /root/skep' EXIT
        skep serve >/tmp/log 2>&1 &
        until grep -q 'is ready' /tmp/log; do kill -0 $!; sleep 0.1; done
        skep crawl /usr/local/share/doc/skep/examples/lake --database installed
        skep partitions lake.orders; skep partitions installed.clicks
        kill $!; wait $!
    """
    variables = {"SKEP_THRIFT": thrift, "SKEP_HTTP": http, "SKEP_SERVER": http, "SKEP_METASTORE": f"thrift://{thrift}"}
    output = machine.run(script, variables=variables)
    assert f"hive.metastore.uri=thrift://{thrift}" in output
    assert "year=2025/month=01" in output
    assert "clicks/2025/01/15" in output


def test_the_tests_pass_and_say_what_they_left_out(machine):
    output = machine.run(f"cd /root/skep; scripts/test {TESTS}")
    print(output[-3000:])
    assert re.search(r"\d+ passed, \d+ skipped", output)
    assert "NOT TESTED: anything that needs trino" in output
