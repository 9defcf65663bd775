"""A PostgreSQL that a test may kill, freeze and start again."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import psycopg

from support.postgres import Postgres, query
from support.process import Daemon, free_port, wait_until

PROGRAMS = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
AS_OWNER = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}


def children_of(pid):
    with contextlib.suppress(OSError):
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return []


def send_signal(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def has_ended(pid):
    """A zombie has."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def freeze(postmaster):
    """Stops it and all its processes, and returns their ids. It goes first, so that it starts no more."""
    send_signal([postmaster], signal.SIGSTOP)
    family = [postmaster, *children_of(postmaster)]
    send_signal(family, signal.SIGSTOP)
    return family


class Cluster(Postgres):
    """In `home`, which the caller removes. With `primary`, it is that cluster's standby."""

    def __init__(self, home, primary=None, **settings):
        super().__init__(free_port())
        self.home, self.settings, self.daemon = home, {"shared_buffers": "16MB", "fsync": "off", **settings}, None
        if primary:
            create = ["pg_basebackup", "-d", primary.uri(), "--write-recovery-conf", "--checkpoint=fast"]
        else:
            create = ["initdb", "-U", "postgres", "-A", "trust", "--locale=C.UTF-8", "--wal-segsize=1"]
        argv = [PROGRAMS / create[0], *create[1:], "-D", "data", "--no-sync"]
        subprocess.run(argv, check=True, stdout=subprocess.DEVNULL, cwd=home, **AS_OWNER)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    @property
    def pid(self):
        return self.daemon.process.pid

    def answers(self):
        with contextlib.suppress(psycopg.OperationalError):
            return query(self.uri(), "SELECT 1")

    def start(self):
        argv = [PROGRAMS / "postgres", "-D", "data", "-p", self.port, "-k", "", "-h", "127.0.0.1"]
        argv += [f"--{name}={value}" for name, value in self.settings.items()]
        self.daemon = Daemon(argv, self.home / "log", signal.SIGINT, cwd=self.home, **AS_OWNER)
        self.daemon.wait_until(self.answers)
        return self

    def stop(self):
        self.daemon.stop()

    def kill(self):
        family = freeze(self.pid)
        send_signal(family, signal.SIGKILL)
        self.daemon.process.wait()
        wait_until(lambda: all(map(has_ended, family)), "PostgreSQL to end")

    @contextlib.contextmanager
    def frozen(self):
        family = freeze(self.pid)
        try:
            yield
        finally:
            send_signal(family, signal.SIGCONT)
