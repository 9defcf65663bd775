"""Help, mistakes and settings."""

import json
import os
import pty
import re
import subprocess

import pytest

from support.environment import ROOT, SKEP
from support.help import commands, flags_of, help_of, mistakes_in
from support.process import free_port
from support.skep import environment, run_skep

SETTINGS_PAGE = ROOT / "docs/settings.md"


def settings_page():
    """The page, with its tables made from what the program says."""
    takers = {}
    for command in commands():
        for flag in flags_of(command):
            takers.setdefault(flag.removeprefix("--"), {})[command.split()[0]] = None
    everyone = len(takers["config"])

    def cells(row):
        takes = f"`{row['takes']}`".replace("|", "\\|") if row["takes"] else "switch"
        default = f"`{row['default']}`" if row["default"] else ""
        return [f"`{row['name']}`", takes + (", list" if row["repeats"] else ""), default, row["help"]]

    def table(headings, rows):
        return "".join(f"| {' | '.join(row)} |\n" for row in (headings, ["---"] * len(headings), *rows))

    def taken_by(row):
        return "all" if len(takers[row["name"]]) == everyone else ", ".join(takers[row["name"]])

    described = json.loads(run_skep("settings", "--json").stdout)
    headings = ["Setting", "Takes", "Default", "Meaning"]
    tables = {
        "Setting": table([*headings, "Commands"], ([*cells(row), taken_by(row)] for row in described["settings"])),
        "Key": table(["Key", *headings[1:]], map(cells, described["bucket_keys"])),
    }
    return re.sub(
        r"^\| (Setting|Key) \|.*\n(\|.*\n)*", lambda old: tables[old[1]], SETTINGS_PAGE.read_text(), flags=re.M
    )


def test_the_settings_page_is_current():
    if os.environ.get("REWRITE_DOCS"):
        SETTINGS_PAGE.write_text(settings_page())
    assert SETTINGS_PAGE.read_text() == settings_page(), "to rewrite it, see the end of docs/settings.md"


def test_every_command_has_examples_that_use_its_own_flags():
    for command in commands():
        examples = help_of(command).partition("Examples:\n")[2]
        assert f"skep {command}" in examples
        assert not mistakes_in(examples)
    assert mistakes_in("skep serve --filter x\nskep srve") == ["skep serve --filter", "skep srve"]


@pytest.mark.parametrize("words", ["help crawl", "crawl -h", "crawl /lake --nonsense --help"])
def test_ways_to_ask_for_help(skep, words):
    assert skep(*words.split()).stdout == help_of("crawl")


def test_every_command_refuses_an_unknown_flag_before_it_acts(skep):
    for command in commands():
        done = skep(*command.split(), "--log-levl=info", check=False)
        assert (done.returncode, done.stdout) == (2, ""), command
        assert done.stderr == "skep: unknown flag --log-levl; did you mean --log-level?\n"


def test_version(skep):
    assert re.fullmatch(r"skep \d+\.\d+\.\d+\n", skep("--version").stdout)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("srve", "unknown command 'srve'; did you mean skep serve?"),
        ("tokens craete", "did you mean skep tokens create?"),
        ("crawlers craete x", "unknown command 'crawlers craete'; did you mean skep crawlers create?"),
        ("--verison", "did you mean skep --version?"),
        ("help srve", "did you mean skep serve?"),
        ("--config x serve", "flags come after the command"),
        ("tokens --json", "say which 'tokens' command to run"),
        ("tokens", "say which 'tokens' command to run"),
        ("serve --datadir x", "unknown flag --datadir; did you mean --data-dir?"),
        ("serve --filter x", "--filter belongs to another command"),
        ("serve --sessions 0", "--sessions must be at least 1, not '0'"),
        ("serve extra", "unexpected argument 'extra'"),
        ("tables", "usage: skep tables DATABASE"),
        ("partitions orders", "name the table as DATABASE.TABLE"),
    ],
)
def test_mistakes_exit_with_2(skep, words, message):
    done = skep(*words.split(), check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr.splitlines()[-1]


def test_a_mistyped_variable_or_key_gets_a_suggestion(skep, scratch):
    (scratch / "skep.conf").write_text("warehuose = /x\n")
    for variables, message in (
        ({"SKEP_WAREHUOSE": "/x"}, "did you mean SKEP_WAREHOUSE?"),
        ({"SKEP_CONFIG": scratch / "skep.conf"}, "skep.conf: unknown key warehuose; did you mean warehouse?"),
    ):
        done = skep("settings", env=variables, check=False)
        assert done.returncode == 2
        assert message in done.stderr


@pytest.mark.parametrize(
    "words",
    [
        "databases --server 127.0.0.1:{closed}",
        "crawl {lake} --database lake --metastore thrift://127.0.0.1:{closed}",
        "infer {lake}/absent",
        "serve --thrift 127.0.0.1:0 --http 127.0.0.1:0 --data-dir /dev/null/below",
    ],
)
def test_failures_exit_with_1_and_one_line(skep, words):
    done = skep(*(word.format(closed=free_port(), lake=ROOT / "examples/lake") for word in words.split()), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.fullmatch(r"skep: .+\n", done.stderr)


def test_output_that_cannot_be_written_is_a_failure():
    with open("/dev/full", "w") as full:
        for word in ("--version", "--manual"):  # within stdio's buffer, and beyond it
            assert subprocess.run([SKEP, word], stdout=full, stderr=subprocess.DEVNULL).returncode == 1


def test_a_flag_beats_a_variable_beats_the_usual_config_file(skep, scratch):
    (scratch / "skep").mkdir()
    (scratch / "skep/skep.conf").write_text("log-level = error\nhttp = a:1\nthrift = a:2\npostgres = hunter2\n")
    variables = {"XDG_CONFIG_HOME": scratch, "SKEP_LOG_LEVEL": "warning", "SKEP_HTTP": "b:1"}
    shown = skep("settings", "--log-level=debug", env=variables).stdout
    for line in (
        "log-level +debug +flag",
        "http +b:1 +environment",
        "thrift +a:2 +file",
        r"postgres +\(hidden\) +file",
    ):
        assert re.search(f"^{line}$", shown, re.MULTILINE)


@pytest.mark.parametrize(
    ("variables", "own_file", "used"),
    [
        ({}, False, True),
        ({}, True, False),
        ({"SKEP_DATA_DIR": "/a"}, False, False),
        ({"SKEP_POSTGRES": "a"}, False, False),
    ],
)
def test_the_machines_config_file_is_for_those_who_name_no_other_catalog(variables, own_file, used, scratch):
    """Two catalogs with one warehouse would delete each other's tables."""
    if own_file:
        (scratch / "skep").mkdir()
        (scratch / "skep/skep.conf").touch()
    script = "mount -t tmpfs none /etc; mkdir /etc/skep; echo warehouse = /shared >/etc/skep/skep.conf; $0 settings"
    argv = ["unshare", "--mount", "--map-root-user", "sh", "-ec", script, SKEP]
    shown = subprocess.check_output(argv, env=environment(variables | {"XDG_CONFIG_HOME": scratch}), text=True)
    assert ("/shared" in shown) == used


@pytest.mark.parametrize("words", [["nonsense"], ["locks", "--help"]])
@pytest.mark.parametrize(
    ("no_color", "term", "coloured"),
    [(None, "xterm", True), ("", "xterm", True), ("1", "xterm", False), (None, "dumb", False)],
)
def test_colour_on_a_terminal_unless_refused(words, no_color, term, coloured):
    assert (b"\033[" in shown_on_a_terminal(words, NO_COLOR=no_color, TERM=term)) == coloured


@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_progress_is_redrawn_only_where_a_terminal_can(term):
    assert (b"\033[K" in shown_on_a_terminal(["infer", ROOT / "examples/lake/products"], TERM=term)) == (term != "dumb")


@pytest.mark.parametrize("term", ["xterm", "dumb"])
def test_an_imports_progress_is_redrawn_likewise(term, server):
    words = ["import", server.thrift_uri, "--server", server.http_url, "--databases", "default", "--verify"]
    assert (b"\033[K" in shown_on_a_terminal(words, TERM=term)) == (term != "dumb")


def shown_on_a_terminal(words, **variables):
    reader, terminal = pty.openpty()
    try:
        subprocess.run([SKEP, *words], stdout=terminal, stderr=terminal, env=environment(variables))
        return os.read(reader, 4096)
    finally:
        os.close(reader)
        os.close(terminal)
