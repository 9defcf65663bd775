"""Clean Debian systems, run by systemd-nspawn. They need root, and the packages in scripts/packages/long.txt."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from support.environment import PEERS, ROOT
from support.process import Daemon, scratch_directory, unique_name, wait_until

PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
VARIABLES = {"PATH": PATH, "DEBIAN_FRONTEND": "noninteractive", "AWS_EC2_METADATA_DISABLED": "true"}


def pristine():
    """The least that debootstrap installs. It is made once and then only copied."""
    path = PEERS / "debian-root"
    if not path.exists():
        unfinished = path.with_name(unique_name("debian-root."))
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", unfinished], check=True, capture_output=True)
        unfinished.rename(path)
    return path


def finish(argv, status):
    """Returns both outputs together."""
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == status, f"{argv[-1]} gave {done.returncode}:\n{done.stdout[-6000:]}"
    # systemd-nspawn says this as it ends, where /run is on a disk.
    return re.sub(r"(?m)^Attempted to remove disk file system under.*\n", "", done.stdout)


class Root:
    def __init__(self, path):
        self.path = path

    def __truediv__(self, inside):
        return self.path / inside.lstrip("/")

    def command(self, *options, variables=None):
        """systemd-nspawn, up to the program that it should run. The network is the host's."""
        # Without its lock, several may run on one root, as containers do on one image. /tmp is the root's own.
        argv = ["env", "SYSTEMD_NSPAWN_LOCK=0", "SYSTEMD_NSPAWN_TMPFS_TMP=0"]
        argv += ["systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "--link-journal=no", "--timezone=off"]
        argv += ["--resolv-conf=copy-host", "--console=pipe", f"--machine={unique_name('skep')}", "-D", self.path]
        settings = VARIABLES | (variables or {})
        return [*argv, *(f"--setenv={name}={value}" for name, value in settings.items()), *options]

    def run(self, script, *options, variables=None, status=0):
        """Whatever the script leaves running ends with it."""
        return finish(self.command("--as-pid2", *options, "sh", "-ec", script, variables=variables), status)

    def clone(self, inside):
        """The project as it is committed, through a git URL."""
        subprocess.run(["git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), self / inside], check=True)

    @contextlib.contextmanager
    def booted(self, *options):
        """Under its own systemd, with only loopback for a network. Yields shell(script, user=, status=)."""
        argv = self.command("--boot", "--private-network", *options)
        with Daemon(argv, self.path.with_name("boot.log"), signal.SIGTERM) as daemon:
            children = Path(f"/proc/{daemon.process.pid}/task/{daemon.process.pid}/children")

            def init():
                with contextlib.suppress(OSError):
                    pids = children.read_text().split()
                    return next((pid for pid in pids if os.path.exists(f"/proc/{pid}/root/run/systemd/private")), None)

            daemon.wait_until(init)
            enter = ["nsenter", "--all", "--target", wait_until(init, "systemd"), "env", "-i"]
            enter += [f"{name}={value}" for name, value in VARIABLES.items()]

            def shell(script, user="root", status=0):
                return finish([*enter, "runuser", "-u", user, "--", "sh", "-ec", f"cd; {script}"], status)

            shell("systemctl is-system-running --wait || true")
            yield shell


@contextlib.contextmanager
def clean_root():
    with scratch_directory() as home:
        subprocess.run(["cp", "--archive", "--reflink=auto", pristine(), home / "root"], check=True)
        root = Root(home / "root")
        (root / "/etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
        # A site's own authorities, which its mirrors may need.
        authorities = "/usr/local/share/ca-certificates"
        shutil.copytree(authorities, root / authorities, dirs_exist_ok=True)
        yield root
