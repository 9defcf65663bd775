"""Runs the skep binary. A sanitizer report or a crash is always a failure."""

import contextlib
import os
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from support import metastore
from support.environment import SKEP
from support.process import Daemon, free_port

SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: |-CRITICAL \*\*")

Variables = Mapping[str, object]


def environment(changes: Variables | None = None) -> dict[str, str]:
    """This process's variables with the changes, in which None unsets one."""
    merged = {**os.environ, **(changes or {})}
    return {name: str(value) for name, value in merged.items() if value is not None}


def assert_no_report(output: str) -> None:
    report = SANITIZER_REPORT.search(output)
    assert not report, output[max(report.start() - 500, 0) :][:8000]


def run_skep(
    *arguments: object, check: bool = True, env: Variables | None = None, timeout: float = 180, **run: Any
) -> subprocess.CompletedProcess[str]:
    """Runs one command to its end. With check=False it may exit non-zero, but still may not crash."""
    argv = [str(word) for word in (SKEP, *arguments)]
    done = subprocess.run(
        argv, env=environment(env), timeout=timeout, capture_output=True, text=True, errors="replace", **run
    )
    assert_no_report(done.stderr)
    assert done.returncode == 0 if check else done.returncode >= 0, f"{argv} gave {done.returncode}:\n{done.stderr}"
    return done


class Server:
    """`skep serve` on ports of its own, with its files below `home`.

    With postgres=None it runs its private PostgreSQL. `arguments` follow the standard flags.
    """

    def __init__(
        self,
        home: Path,
        *arguments: object,
        postgres: str | None,
        warehouse: Path | str | None = None,
        env: Variables | None = None,
        http_port: int | None = None,
    ) -> None:
        self.home, self.data_dir, self.postgres_uri = home, home / "data", postgres
        self.warehouse: Any = warehouse or home / "warehouse"
        self.thrift_port, self.http_port = free_port(), http_port or free_port()
        self.thrift_uri = f"thrift://127.0.0.1:{self.thrift_port}"
        self._argv = [SKEP, "serve", "--data-dir", self.data_dir, "--warehouse", self.warehouse]
        self._argv += ["--thrift", f"127.0.0.1:{self.thrift_port}", "--http", f"127.0.0.1:{self.http_port}"]
        self._argv += [*(["--postgres", postgres] if postgres else []), *arguments]
        self._env = env
        self._scheme = "https" if "--tls-cert" in arguments and "--no-http-tls" not in arguments else "http"
        self._daemon: Daemon | None = None

    def __enter__(self) -> "Server":
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def daemon(self) -> Daemon:
        assert self._daemon, "the server is not running"
        return self._daemon

    @property
    def pid(self) -> int:
        return self.daemon.process.pid

    @property
    def http_url(self) -> str:
        self.daemon.wait_for_port(self.http_port)
        return f"{self._scheme}://127.0.0.1:{self.http_port}"

    def log(self) -> str:
        """What the server has printed, over all its starts."""
        return (self.home / "log").read_text(errors="replace")

    def client(self) -> contextlib.AbstractContextManager[Any]:
        return metastore.connect(self.thrift_uri)

    def start(self, wait: bool = True) -> "Server":
        """Also starts it again, on the same ports and data, after stop() or kill()."""
        self._daemon = Daemon(self._argv, self.home / "log", env=environment(self._env))
        if wait:
            try:
                self.wait_ready()
            except BaseException:
                self.kill()
                raise
        return self

    def wait_ready(self) -> None:
        self.daemon.wait_for_port(self.thrift_port)

    def assert_running(self) -> None:
        assert self.daemon.process.poll() is None, f"the server died:\n{self.log()[-8000:]}"

    def stop(self) -> None:
        """SIGTERM, after which it must exit with 0 and without leaks."""
        if daemon := self._daemon:
            self._daemon = None
            status = daemon.stop()
            assert_no_report(self.log())
            assert status == 0, f"the server exited with {status}:\n{self.log()[-8000:]}"

    def kill(self) -> None:
        """SIGKILL. Also forgets a server that was meant to exit by itself."""
        process, self._daemon = self.daemon.process, None
        process.kill()
        process.wait()
        assert_no_report(self.log())
