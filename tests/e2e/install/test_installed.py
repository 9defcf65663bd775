"""What `cmake --install` and the package hold, run from outside the checkout."""

import contextlib
import os
import pwd
import re
import select
import shutil
import socket
import subprocess

import pytest

from support import metastore
from support.environment import ROOT
from support.help import commands, flags_of, help_of
from support.process import Daemon, free_port, scratch_directory
from support.skep import assert_no_report, environment

# As root, the server and its client are two more users. Anyone else has only themselves.
SERVICE, VISITOR = ("nobody", "daemon") if os.geteuid() == 0 else (None, None)
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as several users")


def as_user(name):
    return {"user": name, "group": pwd.getpwnam(name).pw_gid, "extra_groups": []} if name else {}


def run(*argv, status=0, user=None, env=None):
    done = subprocess.run(argv, env=environment(env), cwd="/", capture_output=True, text=True, **as_user(user))
    assert_no_report(done.stderr)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def unpacked(package):
    with scratch_directory() as path:
        run("dpkg-deb", "--raw-extract", package, path / "root")
        yield path / "root"


class Service:
    """An installed skep with the package's config file, its /var/lib/skep being `home`."""

    def __init__(self, prefix, home):
        self.program, self.home, self.port = prefix / "bin/skep", home, free_port()
        self.uri = f"thrift://127.0.0.1:{self.port}"
        config = (ROOT / "packaging/skep.conf").read_text().replace("/var/lib/skep", str(home))
        config += f"thrift = 127.0.0.1:{self.port}\nhttp = 127.0.0.1:{free_port()}\nmetastore = {self.uri}\n"
        (home / "skep.conf").write_text(config)
        for made_by_postinst in (home / "catalog", home / "warehouse"):
            made_by_postinst.mkdir(0o700)
            shutil.chown(made_by_postinst, SERVICE or os.geteuid())
        self.variables = {"SKEP_CONFIG": home / "skep.conf", "XDG_CACHE_HOME": home / "cache"}

    def __call__(self, *arguments, **options):
        return run(self.program, *arguments, env=self.variables, **options)

    @contextlib.contextmanager
    def running(self):
        """Waits as systemd does."""
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.bind(f"\0skep-test-notify-{self.port}")
            variables = environment(self.variables | {"NOTIFY_SOCKET": f"@skep-test-notify-{self.port}"})
            argv = [self.program, "serve"]
            with Daemon(argv, self.home / "log", env=variables, cwd="/", **as_user(SERVICE)) as daemon:
                daemon.wait_until(lambda: select.select([systemd], [], [], 0)[0])
                assert systemd.recv(100) == b"READY=1"
                yield
            assert_no_report(daemon.log())
            assert daemon.process.returncode == 0


@pytest.mark.parametrize("origin", ["cmake", "package"])
def test_it_crawls_and_serves(origin, prefix, unpacked, scratch):
    installed = prefix if origin == "cmake" else unpacked / "usr"
    skep = Service(installed, scratch)
    with skep.running():
        skep("crawl", installed / "share/doc/skep/examples/lake", "--database", "lake", user=VISITOR)
        with metastore.connect(skep.uri) as client:
            assert client.get_all_tables("lake") == ["clicks", "orders", "products"]


@needs_root
def test_a_service_and_the_other_users_of_its_machine(prefix, scratch):
    skep = Service(prefix, scratch)
    assert f"sudo -u {SERVICE}" in skep("tokens", "create", "ann", user=VISITOR, status=1)
    skep("tokens", "list")  # by root, before the service's first start

    shutil.copytree(ROOT / "examples/lake", scratch / "private/lake")
    shutil.chown(scratch / "private", VISITOR)
    (scratch / "private").chmod(0o700)
    with skep.running():
        skep("crawl", scratch / "private/lake", "--database", "lake", user=VISITOR)
        with metastore.connect(skep.uri) as client:
            assert len(client.get_partition_names("lake", "orders", -1)) == 3
        skep("tokens", "create", "made_by_root")
        assert "made_by_root" in skep("tokens", "list", user=SERVICE)


def test_the_package_depends_on_each_library_and_on_postgresql(package, unpacked):
    depends = {each.split()[0] for each in run("dpkg-deb", "--field", package, "Depends").split(", ")}
    libraries = re.findall(r"NEEDED +(\S+)", run("objdump", "--private-headers", unpacked / "usr/bin/skep"))
    owners = run("dpkg-query", "--search", *(f"*-linux-gnu/{library}" for library in libraries))
    assert {"postgresql", "libpq5", *re.findall(r"^[^:\n]+", owners, re.MULTILINE)} <= depends
    assert (unpacked / "DEBIAN/conffiles").read_text().split() == ["/etc/skep/skep.conf"]


def test_systemd_accepts_the_unit_and_finds_it_confined(unpacked, scratch):
    unit = scratch / "skep.service"
    unit.write_text((unpacked / "lib/systemd/system/skep.service").read_text().replace("=/usr/", f"={unpacked}/usr/"))
    assert "skep.service" not in run("systemd-analyze", "verify", "--man=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=25", unit)


def test_each_key_that_the_config_file_suggests_is_valid(skep, scratch):
    (scratch / "all.conf").write_text(re.sub(r"(?m)^#(?=\w)", "", (ROOT / "packaging/skep.conf").read_text()))
    assert re.search(r"^crawl +/srv/lake +file$", skep("settings", "--config", scratch / "all.conf").stdout, re.M)


def test_the_manual_page_has_every_command_flag_and_example(prefix):
    argv = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=2000n", prefix / "share/man/man1/skep.1"]
    page = subprocess.run(argv, capture_output=True, text=True, check=True)
    assert not page.stderr
    lines = {line.strip() for line in page.stdout.splitlines()}
    for command in commands():
        assert " ".join(["Flags:", *flags_of(command)]) in lines
        assert {line.strip() for line in help_of(command).partition("Examples:\n")[2].splitlines()} <= lines
    assert "--sessions N" in lines


def complete_in_bash(prefix, line):
    words = " ".join(f"'{word}'" for word in re.split(" |(=)", line) if word is not None)
    script = f"""source {prefix}/share/bash-completion/completions/skep
        COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _skep skep; echo "${{COMPREPLY[@]}}" """
    return run("bash", "-c", script).split()


def complete_in_fish(prefix, line):
    script = f"source {prefix}/share/fish/vendor_completions.d/skep.fish; complete --do-complete '{line}'"
    return [each.split("\t")[0].split("=")[-1] for each in run("fish", "--no-config", "-c", script).splitlines()]


def complete_in_zsh(prefix, line):
    """zsh completes only on a terminal. Here Tab inserts every candidate, and Enter prints them."""
    setup = f"""PS1=; fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -uD
        zstyle ':completion:*' completer _all_matches _complete; zstyle ':completion:*' insert true
        show() {{ print -r -- "<""<$BUFFER>"">"; exit }}; zle -N show; bindkey '^B' show"""
    script = 'zmodload zsh/zpty; zpty z zsh -f; zpty -w z $1; zpty -wn z $2; zpty -r z out "*>>*"; print -r -- $out'
    typed = run("zsh", "-fc", script, "zsh", setup.replace("\n", ";"), f"{line}\t\x02", env={"TERM": "vt100"})
    words = re.search("<<(.*)>>", typed)[1].split()[line.count(" ") :]
    return [word.replace("\\", "").split("=")[-1] for word in words]


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completions(complete, prefix, monkeypatch, scratch):
    monkeypatch.setenv("PATH", f"{prefix}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(scratch))
    for line, expected in {
        "skep craw": ["crawl", "crawlers"],
        "skep tokens re": ["reset", "revoke"],
        "skep serve --data-d": ["--data-dir"],
        "skep crawl /lake --no-ca": ["--no-cache"],
        "skep crawl --on-delete de": ["delete", "deprecate"],
        "skep infer --ddl=tr": ["trino"],
        "skep engines tr": ["trino"],
    }.items():
        assert sorted(complete(prefix, line)) == expected, line
    if complete is not complete_in_bash:  # which leaves files to readline
        (scratch / "only.csv").touch()
        assert complete(prefix, f"skep infer {scratch}/on") == [f"{scratch}/only.csv"]
