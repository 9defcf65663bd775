"""The manual's pages, and a shell in which their commands run. docs/testing.md gives the rules."""

import os
import re
import shutil
import subprocess
import sysconfig
from dataclasses import dataclass

from support.environment import ROOT, SKEP
from support.skep import assert_no_report, environment

PAGES = sorted(str(path.relative_to(ROOT)) for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))
FENCE = re.compile(r"^(?:<!-- (?P<mark>.*) -->\n)?```(?P<language>\w*)\n(?P<code>(?:.*\n)*?)```\n", re.MULTILINE)

# A server would never end, so it is stopped once it is ready. The last of two flags counts.
SKEP_THAT_ENDS = f"""#!/bin/bash
[[ $1 == serve ]] || exec "{SKEP}" "$@"
coproc {{ exec "{SKEP}" "$@" --thrift 127.0.0.1:0 --http 127.0.0.1:0; }}
server=$!
while read -r line && [[ $line != *"is ready"* ]]; do :; done <&"${{COPROC[0]}}"
kill $server
wait $server
"""
PRELUDE = 'set -euo pipefail\ncurl() { command curl --fail-with-body -sS "$@"; }\n'


@dataclass
class Block:
    mark: str | None
    language: str
    code: str
    following: str  # the rest of the page

    @property
    def runs(self):
        return self.language in ("sh", "python") and not self.mark

    @property
    def commands(self):
        return self.code if self.language == "sh" else f"python <<'END_OF_BLOCK'\n{self.code}END_OF_BLOCK\n"


def text_of(page):
    return (ROOT / page).read_text()


def blocks_of(page):
    text = text_of(page)
    return [Block(**found.groupdict(), following=text[found.end() :]) for found in FENCE.finditer(text)]


def prose_of(page):
    return FENCE.sub("", text_of(page))


class Reader:
    """Someone who types the manual's commands in the folder `home`, with `server` in place of the default one."""

    def __init__(self, server, home):
        self.home = home
        shutil.copytree(ROOT / "examples", home / "examples")
        shutil.copytree(ROOT / "examples/lake", home / "data/lake")
        (home / "bin").mkdir()
        (home / "bin/skep").write_text(SKEP_THAT_ENDS)
        (home / "bin/skep").chmod(0o755)
        self.places = {
            "127.0.0.1:9080": server.http_url.removeprefix("http://"),
            "127.0.0.1:9083": server.thrift_uri.removeprefix("thrift://"),
            "/data/": f"{home}/data/",
        }
        self.variables = {
            "PATH": f"{home}/bin:{sysconfig.get_path('scripts')}:{os.environ['PATH']}",
            "HOME": home,
            "SKEP_SERVER": server.http_url,
            "SKEP_METASTORE": server.thrift_uri,
            "SKEP_POSTGRES": server.postgres_uri,
            "SKEP_DATA_DIR": server.data_dir,
            "no_proxy": "*",
        }

    def types(self, commands):
        """Returns what they print."""
        for shown, real in self.places.items():
            commands = commands.replace(shown, real)
        argv = ["bash", "-c", PRELUDE + commands]
        done = subprocess.run(argv, env=environment(self.variables), cwd=self.home, capture_output=True, text=True)
        assert_no_report(done.stderr)
        assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-4000:]
        return done.stdout
