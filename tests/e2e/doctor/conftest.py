import json
import os
import subprocess
import sys

import pytest

from support.environment import SKEP
from support.process import free_port
from support.skep import assert_no_report, environment, run_skep


class Doctor:
    """skep doctor in a shell's environment, which the commands that it prints may change."""

    def __init__(self, home, *arguments, **settings):
        defaults = {"data_dir": home / "data", "thrift": f"127.0.0.1:{free_port()}", "http": f"127.0.0.1:{free_port()}"}
        self.arguments = arguments
        self.env = {f"SKEP_{name.upper()}": value for name, value in (defaults | settings).items()}
        self.env["PATH"] = f"{SKEP.parent}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}"

    def run(self, *flags):
        return run_skep("doctor", *self.arguments, *flags, env=self.env, check=False)

    def findings(self):
        done = self.run("--json")
        report = json.loads(done.stdout)
        assert done.returncode == (report["problems"] > 0)
        return report["findings"]

    def faults(self):
        return [finding for finding in self.findings() if finding["level"] != "ok"]

    def fix(self, finding):
        script = f"set -e; {{ {finding['fix']}; }} >&2; env -0"
        done = subprocess.run(["bash", "-c", script], env=environment(self.env), capture_output=True, text=True)
        assert_no_report(done.stderr)
        assert done.returncode == 0, (finding, done.stderr)
        after = dict(pair.split("=", 1) for pair in done.stdout.split("\0") if pair.startswith("SKEP_"))
        self.env = {name: None for name in self.env if name.startswith("SKEP_")} | after | {"PATH": self.env["PATH"]}

    def cure(self, *expected):
        """Finds just these (kind, subject), runs their fixes, and then finds nothing. Returns the messages."""
        found = self.faults()
        assert sorted((each["kind"], each["subject"]) for each in found) == sorted(expected), found
        for finding in found:
            self.fix(finding)
        assert self.faults() == []
        return " | ".join(finding["message"] for finding in found)


@pytest.fixture
def doctor_with(scratch):
    return lambda *arguments, **settings: Doctor(scratch, *arguments, **settings)
