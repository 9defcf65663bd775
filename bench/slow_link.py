"""A loopback proxy that makes a near server answer like a far one."""

import contextlib
import subprocess
from collections.abc import Iterator

from support.environment import SKEP


@contextlib.contextmanager
def slow_link(port: int, delay_ms: int) -> Iterator[str]:
    """Yields the URL of a way to the port on which each request, if it is sent in one piece, waits that long."""
    argv = [str(SKEP.with_name("skep-delay")), str(port), str(delay_ms)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as relay:
        try:
            assert relay.stdout
            yield f"http://127.0.0.1:{int(relay.stdout.readline())}"
        finally:
            relay.terminate()
