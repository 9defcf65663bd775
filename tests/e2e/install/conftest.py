import subprocess

import pytest

from support.environment import SKEP
from support.process import scratch_directory


@pytest.fixture(scope="session")
def package():
    """The package of the build under test."""
    with scratch_directory() as out:
        argv = ["cpack", "--config", SKEP.with_name("CPackConfig.cmake"), "-B", out]
        subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, cwd=SKEP.parent)
        yield out / "skep.deb"


@pytest.fixture(scope="session")
def prefix():
    """Where `cmake --install` has put the build under test."""
    with scratch_directory() as path:
        subprocess.run(["cmake", "--install", SKEP.parent, "--prefix", path], check=True, stdout=subprocess.DEVNULL)
        yield path
