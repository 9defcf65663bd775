"""docker/, without Docker: the Dockerfile's steps run in clean Debian roots, and the compose file's settings and
commands run in the result, beside the PostgreSQL, MinIO and Trino of the other tests."""

import contextlib
import json
import re
import shutil
import subprocess
from dataclasses import dataclass, field

import pytest
import yaml

from install.roots import Root, clean_root, finish
from support.environment import ROOT, S3_KEY, S3_SECRET
from support.printed import parse_settings
from support.process import Daemon, free_port
from support.trino import run_trino

SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
CATALOG = (ROOT / "docker/skep.properties").read_text()


@dataclass
class Image:
    root: Root
    settings: dict = field(default_factory=lambda: {"WORKDIR": "/"})

    def command(self, argv, variables, *options):
        own = dict(pair.split("=") for pair in self.settings["ENV"].split())
        user = self.settings["USER"].partition(":")[0]
        return self.root.command(f"--user={user}", "--kill-signal=TERM", *options, *argv, variables=own | variables)


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git"))
    else:
        shutil.copy(source, target)


@pytest.fixture
def image():
    text = re.sub(r"(?m)^#.*|\\\n", "", (ROOT / "docker/Dockerfile").read_text())
    with contextlib.ExitStack() as cleanup:
        context, stages = cleanup.enter_context(clean_root()), {}
        context.clone("/context")
        for instruction, rest in re.findall(r"(?m)^(\w+) (.*)", text):
            if instruction == "FROM":
                assert rest.startswith("debian:12-slim")
                stage = stages[rest.split()[-1]] = Image(cleanup.enter_context(clean_root()))
            elif instruction == "RUN":
                stage.root.run(f"mkdir -p {stage.settings['WORKDIR']}; cd {stage.settings['WORKDIR']}; {rest}")
            elif instruction == "COPY":
                *origin, source, target = rest.split()
                found = (
                    stages[origin[0].removeprefix("--from=")].root / source if origin else context / "/context" / source
                )
                copy(found, stage.root / target)
            else:
                stage.settings[instruction] = rest
        yield stage


def test_trino_has_the_settings_that_skep_prints(skep):
    variables = SERVICES["skep"]["environment"]
    printed = skep("engines", "trino", "--thrift", "skep:9083", env=variables).stdout
    assert parse_settings(CATALOG) == parse_settings(printed)


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_from_the_dockerfile_to_the_query(image, postgres, minio, scratch):
    thrift, http = free_port(), free_port()
    addresses = {
        SERVICES["skep"]["environment"]["SKEP_POSTGRES"]: postgres.create_database(),
        "http://minio:9000": minio.endpoint,
        "skep:9083": f"127.0.0.1:{thrift}",
        SERVICES["minio"]["environment"]["MINIO_ROOT_PASSWORD"]: S3_SECRET,
        SERVICES["minio"]["environment"]["MINIO_ROOT_USER"]: S3_KEY,
    }

    def here(text):
        return re.sub("|".join(map(re.escape, addresses)), lambda old: addresses[old[0]], text)

    def variables(service):
        return {name: here(value) for name, value in SERVICES[service]["environment"].items()}

    served = variables("skep") | {"SKEP_THRIFT": f"0.0.0.0:{thrift}", "SKEP_HTTP": f"0.0.0.0:{http}"}
    start = json.loads(image.settings["ENTRYPOINT"]) + json.loads(image.settings["CMD"])
    check = image.command(json.loads(image.settings["HEALTHCHECK"].partition(" CMD ")[2]), served)
    mounts = [f"--bind-ro={ROOT}/docker/{volume.removesuffix(':ro')}" for volume in SERVICES["load"]["volumes"]]
    load = image.command(SERVICES["load"]["entrypoint"], variables("load"), *mounts)
    print("The image takes", subprocess.check_output(["du", "-sh", image.root.path], text=True))

    assert finish(image.command(["id", "-un"], {}), 0) == "skep\n"
    finish(check, 7)
    with Daemon(image.command(start, served), scratch / "log") as server:
        server.wait_for_port(thrift)
        assert '"ok"' in finish(check, 0)
        finish(load, 0)
        finish(load, 0)
        finish(image.command(["skep", "tokens", "create", "ann", "--admin"], served), 0)
        with run_trino({"skep": parse_settings(here(CATALOG))}) as trino:
            assert trino(SERVICES["query"]["environment"]["QUERY"], catalog="skep") == [(2024, 8), (2025, 4)]
    assert server.process.returncode == 0, server.log()
