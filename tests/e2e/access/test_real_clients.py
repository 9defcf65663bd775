"""Real clients, over TLS and with each kind of credential. The engines run on the settings that skep prints."""

import json
import subprocess
import sys

import boto3
import pyarrow as pa
import pytest
from hive_metastore import ttypes as hive
from playwright.sync_api import expect
from pyiceberg.catalog.glue import GlueCatalog
from trino.exceptions import TrinoQueryError

from access.rig import make_token, thrift
from engines.hive_java import HiveProgram
from support.browser import run_browser
from support.environment import REGION
from support.glue import fails
from support.jvm import QUICK_START, classpath, spark_jars
from support.printed import parse_settings
from support.skep import environment
from support.trino import run_trino

LONG = pytest.mark.long


@pytest.fixture(scope="module")
def truststore(authority):
    """Made with the command that skep prints."""
    path = authority.home / "truststore.p12"
    if not path.exists():
        importing = ["-importcert", "-file", authority.cert, "-keystore", path, "-storepass", "changeit", "-noprompt"]
        subprocess.run(["keytool", *(f"-J{o}" for o in QUICK_START), *importing], check=True, capture_output=True)
    return path


def trusting(truststore):
    return (
        f"hive.metastore.use.SSL=true hive.metastore.truststore.path={truststore} "
        "hive.metastore.truststore.password=changeit"
    )


def visits(version, home, *settings, env=None):
    kind = "hive.conf.HiveConf" if version == "2.3" else "conf.Configuration"
    said = HiveProgram(version, ["Visit.java"], home).run(
        "Visit", f"org.apache.hadoop.{kind}", *settings, env=environment(env)
    )
    return [line.removeprefix("visit ") for line in said.splitlines() if line.startswith("visit ")]


@pytest.mark.parametrize("version", ["4.0", pytest.param("4.1", marks=LONG)])
def test_hive_4(version, secured, truststore, tmp_path):
    server = secured.server
    socket = f"hive.metastore.uris={server.thrift_uri} {trusting(truststore)}"
    login = f"{socket} metastore.client.auth.mode=PLAIN metastore.client.plain.username=ann ann="
    http = (
        f"hive.metastore.uris=thrift://127.0.0.1:{server.http_port} {trusting(truststore)} "
        "metastore.client.thrift.transport.mode=http metastore.truststore.type=PKCS12 "
        "metastore.trustmanagerfactory.algorithm=PKIX"
    )
    wanted = {
        login + secured.writer: ("wrote", ""),
        login + secured.reader: ("read", "read-only"),
        login + "wrong": ("nothing", "unknown or has been revoked"),
        socket: ("nothing", "needs credentials"),
        f"hive.metastore.uris={server.thrift_uri}": ("nothing", "TLS only"),
        f"{http} metastore.client.auth.mode=jwt": ("wrote", ""),
        http: ("nothing", "401"),
    }
    outcomes = visits(version, tmp_path, *wanted, env={"HMS_JWT": secured.writer})
    for outcome, (reached, words) in zip(outcomes, wanted.values(), strict=True):
        assert outcome.startswith(reached), outcome
        assert words in outcome


@LONG
@pytest.mark.parametrize("version", ["2.3", "3.1"])
def test_older_hive_speaks_tls(version, start_server, authority, truststore, tmp_path):
    server = start_server(*authority.issue_server().server_flags)
    assert visits(version, tmp_path, f"hive.metastore.uris={server.thrift_uri} {trusting(truststore)}") == ["wrote"]


def printed(skep, engine, server, flags, files):
    """With each of the files that they name replaced by a real one."""
    place = ("--thrift", f"127.0.0.1:{server.thrift_port}", "--warehouse", server.warehouse)
    settings = parse_settings(skep("engines", engine, *place, *flags, env={"AWS_ENDPOINT_URL": None}).stdout)
    return {name: str(files.get(value, value)) for name, value in settings.items()}


@LONG
def test_trino(secured, authority, skep, tmp_path, db_name):
    def catalog(name):
        identity, both = authority.issue(name), tmp_path / f"{name}.pem"
        both.write_text(identity.key.read_text() + identity.cert.read_text())
        files = {"/etc/skep/ca.pem": authority.cert, "/etc/skep/trino.pem": both}
        return printed(skep, "trino", secured.server, secured.flags, files)

    with run_trino({name: catalog(name) for name in ("writer", "reader", "stranger")}) as trino:
        trino(f"CREATE SCHEMA {db_name}", f"CREATE TABLE {db_name}.t AS SELECT 7 a", catalog="writer")
        assert trino(f"SELECT a FROM {db_name}.t", catalog="reader") == [(7,)]
        with pytest.raises(TrinoQueryError, match="delete operations failed"):
            trino(f"DROP TABLE {db_name}.t", catalog="reader")
        with pytest.raises(TrinoQueryError):
            trino(f"SELECT a FROM {db_name}.t", catalog="stranger")
    assert "no token is named 'stranger'" in secured.server.log()


SPARK_JOB = """
import json, sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[1]").config(map=json.loads(sys.argv[1])).getOrCreate()
spark.sql(f"CREATE DATABASE {sys.argv[2]}")
spark.sql(f"CREATE TABLE {sys.argv[2]}.t USING parquet PARTITIONED BY (p) AS SELECT 7 a, 'x' p")
print("found", spark.sql(f"SELECT a FROM {sys.argv[2]}.t WHERE p = 'x'").first().a)
"""


def run_spark_job(settings, db_name, home, token=None):
    """In a process of its own, since one holds only one Spark."""
    settings |= {"spark.ui.enabled": "false", "spark.driver.extraJavaOptions": " ".join(QUICK_START)}
    settings |= {"spark.hadoop.hive.exec.scratchdir": str(home / "scratch")}
    variables = environment({"SKEP_TOKEN": token, "SPARK_LOCAL_IP": "127.0.0.1"})
    argv = [sys.executable, "-c", SPARK_JOB, json.dumps(settings), db_name]
    done = subprocess.run(argv, env=variables, cwd=home, capture_output=True, text=True, timeout=600)
    assert "found 7" in done.stdout, done.stderr[-5000:]


@LONG
def test_spark_over_tls(start_server, authority, truststore, skep, tmp_path, db_name):
    flags = authority.issue_server().server_flags
    server = start_server(*flags)
    run_spark_job(printed(skep, "spark", server, flags, {"/etc/skep/truststore.p12": truststore}), db_name, tmp_path)


@LONG
def test_spark_logs_in(secured, authority, truststore, skep, tmp_path, db_name):
    server = secured.server
    settings = printed(skep, "spark", server, secured.flags, {"/etc/skep/truststore.p12": truststore})
    # The jars that Spark would fetch are here already.
    shared = [jar for jar in spark_jars().iterdir() if not jar.name.startswith(("hive-", "libthrift", "spark-"))]
    jars = [f"file://{path}" for path in (classpath("spark-hive-4"), classpath("hive-4.0"), *shared)]
    settings |= {"spark.sql.hive.metastore.jars": "path", "spark.sql.hive.metastore.jars.path": ",".join(jars)}
    run_spark_job(settings, db_name, tmp_path, secured.writer)
    with thrift(server, secured.reader, authority.context()) as client:
        assert client.get_partition_names(db_name, "t", -1) == ["p=x"]


def test_boto3_and_pyiceberg(secured, authority, scratch, db_name, monkeypatch):
    monkeypatch.setenv("AWS_CA_BUNDLE", str(authority.cert))

    def catalog(key, secret):
        pair = {"glue.access-key-id": key, "glue.secret-access-key": secret}
        return GlueCatalog("skep", **pair, **{"glue.endpoint": secured.server.http_url, "glue.region": REGION})

    rows, writer = pa.table({"id": [1, 2]}), catalog(*secured.writer_key)
    writer.create_namespace(db_name, {"location": f"file://{scratch}"})
    writer.create_table((db_name, "t"), rows.schema).append(rows)
    assert catalog(*secured.reader_key).load_table((db_name, "t")).scan().to_arrow() == rows

    glue = boto3.Session(*secured.reader_key, region_name=REGION).client("glue", endpoint_url=secured.server.http_url)
    assert glue.get_table(DatabaseName=db_name, Name="t")["Table"]["CreatedBy"] == "writer"
    with fails("AccessDenied"):
        glue.delete_table(DatabaseName=db_name, Name="t")


def test_curl(secured, authority):
    def session(*flags):
        argv = ["curl", "-s", "--cacert", authority.cert, *flags, f"{secured.server.http_url}/api/v1/session"]
        return json.loads(subprocess.run(argv, check=True, capture_output=True).stdout)

    assert session("--oauth2-bearer", secured.writer)["name"] == "writer"
    assert session("--user", f"anyone:{secured.reader}")["name"] == "reader"
    assert session()["status"] == 401


def test_export_and_import(secured, authority, start_server, skep, tmp_path, db_name):
    """A backup over HTTPS, and a copy from a Thrift port that wants a certificate."""
    target = start_server(*secured.flags)
    source = ("--server", secured.server.http_url, "--tls-ca", authority.cert)
    into = ("--server", target.http_url, "--tls-ca", authority.cert, "--token", make_token(target, "ann", "--admin"))
    assert "admin" in skep("export", *source, "--token", secured.reader, check=False).stderr
    (tmp_path / "backup").write_text(skep("export", *source, "--token", secured.writer).stdout)
    skep("import", tmp_path / "backup", *into)

    with thrift(secured.server, secured.writer, authority.context()) as client:
        client.create_database(hive.Database(db_name))
    skep("import", secured.server.thrift_uri, *authority.issue("writer").client_flags, *into)
    assert db_name in skep("databases", *into).stdout


def test_the_console(secured):
    with run_browser() as browser:
        page = browser.new_page(ignore_https_errors=True)  # Chromium takes no authority from a file
        page.goto(f"{secured.server.http_url}/#/databases")
        page.get_by_label("Token").fill(secured.reader)
        page.keyboard.press("Enter")
        expect(page.get_by_role("link", name="default", exact=True)).to_be_visible(timeout=60_000)
        expect(page.get_by_text("Read-only")).to_be_visible()
