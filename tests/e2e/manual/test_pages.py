"""Every page's commands run, or say why they cannot, and every link leads somewhere."""

import re

import pytest

from manual.pages import PAGES, Reader, blocks_of, prose_of, text_of
from support.environment import ROOT
from support.help import commands, flags_of, mistakes_in
from support.printed import printed_settings

COMMAND = r"(\$ |\w+=\S+ )*(skep|sudo|curl|aws|export|cd|cmake|docker|psql|pg_dump|openssl|(scripts|build)/\w+)( |$)"
# What would change this machine, or reach another.
FORBIDDEN = r"\b(sudo|apt|systemctl|docker) |[ =](/var|/etc|/usr|/srv|/mnt)/|\.internal\b|\.com\b|localhost:"
FLAGS_OF_OTHER_PROGRAMS = {"--conf", "--only", "--quick", "--prefix"}
READMES = [str(path.relative_to(ROOT)) for path in (*ROOT.glob("[cst]*/README.md"), *ROOT.glob("server/*/README.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if any(block.runs for block in blocks_of(page))])
def test_the_commands_run(page, start_server, scratch, request):
    script = "".join(block.commands for block in blocks_of(page) if block.runs)
    assert not re.search(FORBIDDEN, script), "mark that block as not run"
    reader = Reader(start_server("--crawl-root", scratch), scratch)
    if "s3://bucket/" in script:
        bucket = request.getfixturevalue("bucket")
        request.getfixturevalue("minio").upload(ROOT / "examples/lake", bucket)
        reader.places["s3://bucket/"] = f"s3://{bucket}/"
    reader.types(script)


def test_a_failing_command_would_be_noticed(server, scratch):
    reader = Reader(server, scratch)
    for command in ("skep tables nowhere", "skep serve --sessions 0", "curl http://127.0.0.1:9080/api/v1/nothing"):
        with pytest.raises(AssertionError):
            reader.types(f"{command}\necho went on\n")


@pytest.mark.parametrize("page", PAGES)
def test_no_command_escapes(page):
    assert not re.search(rf"(?m)^ {{4,}}{COMMAND}.*", prose_of(page)), "put commands in a ```sh block"
    for block in blocks_of(page):
        if block.language in ("", "bash", "console", "shell"):
            assert not re.match(COMMAND, block.code), "put commands in a ```sh block"
        if block.language == "sh":
            assert not mistakes_in(block.code)
        if block.mark:
            kind, _, detail = block.mark.partition(": ")
            assert (kind == "not run" and detail) or (kind == "run by" and (ROOT / detail).is_file()), block.mark


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_and_flags_named_in_the_text_exist(page):
    prose = prose_of(page)
    assert not mistakes_in("\n".join(re.findall(r"`(skep [^`]+)`", prose)))
    own = {flag for command in commands() for flag in flags_of(command)} | {"--help", "--version"}
    named = {re.sub("^--no-", "--", flag) for flag in re.findall(r"`(--[a-z][\w-]+)", prose)}
    assert not named - own - FLAGS_OF_OTHER_PROGRAMS


def test_the_config_files_are_valid(skep, scratch):
    shown = [block.code for page in PAGES for block in blocks_of(page) if block.language == "ini"]
    assert shown
    for text in shown:
        if "[Service]" not in text:
            (scratch / "skep.conf").write_text(text)
            skep("settings", "--config", scratch / "skep.conf")


@pytest.mark.parametrize("engine_name", ["spark", "trino"])
def test_the_engines_page_has_the_settings_that_skep_prints(engine_name):
    printed = printed_settings(engine_name, "thrift://127.0.0.1:9083", "/var/lib/skep/warehouse")
    page = text_of("docs/engines.md")
    assert printed
    for name, value in printed.items():
        depends_on_the_site = name.endswith(("endpoint", "region", "warehouse.dir"))
        assert (name if depends_on_the_site else f"{name}={value}") in page


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    prose = re.sub(r"`[^`\n]*`", "", prose_of(page))
    for link in re.findall(r"\]\(((?!https?:)[^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        yield ((ROOT / page).parent / path).resolve() if path else ROOT / page, anchor


@pytest.mark.parametrize("page", PAGES + READMES)
def test_links_lead_somewhere(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path)


def test_the_readme_lists_every_page():
    assert {ROOT / page for page in PAGES} - {path for path, _ in links_of("README.md")} == {ROOT / "README.md"}
