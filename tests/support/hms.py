"""Apache Hive Metastore 2.3.10, run from the jars that PySpark ships."""

import contextlib
import re
import signal
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from support import metastore
from support.jvm import QUICK_START, classpath, spark_jars
from support.postgres import Postgres, query
from support.process import Daemon, free_port, scratch_directory

LOGGING = """\
rootLogger.level=warn
rootLogger.appenderRef.out.ref=out
appender.out.type=Console
appender.out.name=out
"""


class Hms:
    def __init__(self, home: Path, argv: Sequence[str], postgres_uri: str, port: int) -> None:
        self.warehouse, self.postgres_uri, self.thrift_port = home / "warehouse", postgres_uri, port
        self.thrift_uri = f"thrift://127.0.0.1:{self.thrift_port}"
        self._home, self._argv = home, [*argv, "-p", self.thrift_port]

    def start(self) -> "Hms":
        self._daemon = Daemon(self._argv, self._home / "log", signal.SIGKILL, cwd=self._home)
        self.pid = self._daemon.process.pid
        self._daemon.wait_for_port(self.thrift_port, timeout=400)
        return self

    def stop(self) -> None:
        self._daemon.stop()

    def client(self) -> contextlib.AbstractContextManager[Any]:
        return metastore.connect(self.thrift_uri)


def _jar_entry(name: str) -> bytes:
    with zipfile.ZipFile(next(spark_jars().glob("hive-metastore-*.jar"))) as jar:
        return jar.read(name)


def _lock_table_ddl() -> str:
    """Hive does not create its lock tables by itself; its jar holds their DDL as string constants."""
    constants = _jar_entry("org/apache/hadoop/hive/metastore/txn/TxnDbUtil.class")
    ddl = b";".join(re.findall(rb"(?:CREATE|INSERT INTO) [ -~]+\)", constants)).decode()
    return ddl.replace(" for bit data", "").replace("varchar(2048) FOR BIT DATA", "bytea")


def _model_classes() -> str:
    """Named at start, so that Hive creates all its tables then: doing so in mid-call, it can deadlock with itself."""
    names = re.findall(r'<class name="(\w+)"(?! embedded-only)', _jar_entry("package.jdo").decode())
    return ",".join(f"org.apache.hadoop.hive.metastore.model.{name}" for name in names)


@contextlib.contextmanager
def run_hms(
    postgres: Postgres,
    settings: Mapping[str, str] | None = None,
    jvm_options: Sequence[str] = QUICK_START,
    port: int | None = None,
) -> Iterator[Hms]:
    """On a new database and a new warehouse. It has no S3 driver, and no setting to listen on loopback alone."""
    driver = classpath("hms")
    database = postgres.create_database()
    query(database, _lock_table_ddl())
    with scratch_directory() as home:
        site = {
            "javax.jdo.option.ConnectionURL": "jdbc:" + database.replace("postgres@", ""),
            "javax.jdo.option.ConnectionDriverName": "org.postgresql.Driver",
            "javax.jdo.option.ConnectionUserName": "postgres",
            "javax.jdo.option.ConnectionPassword": "unused",
            "datanucleus.connectionPoolingType": "HikariCP",
            "datanucleus.schema.autoCreateAll": "true",
            "datanucleus.autoStartMechanism": "Classes",
            "datanucleus.autoStartClassNames": _model_classes(),
            "hive.metastore.schema.verification": "false",
            "hive.hmshandler.retry.interval": "20ms",  # or some refused calls take 20 seconds
            "hive.metastore.warehouse.dir": f"file:{home}/warehouse",
            **(settings or {}),
        }
        properties = (f"<property><name>{k}</name><value>{escape(v)}</value></property>" for k, v in site.items())
        (home / "hive-site.xml").write_text(f"<configuration>{''.join(properties)}</configuration>")
        (home / "log4j2.properties").write_text(LOGGING)
        argv = ["java", "-Xmx2g", *jvm_options, f"-Dlog4j.configurationFile={home}/log4j2.properties"]
        argv += ["--add-opens=java.base/java.net=ALL-UNNAMED", "-cp", f"{home}:{spark_jars()}/*:{driver}"]
        hms = Hms(home, [*argv, "org.apache.hadoop.hive.metastore.HiveMetaStore"], database, port or free_port())
        try:
            yield hms.start()
        finally:
            hms.stop()
