"""A local Spark whose catalog is a metastore."""

import contextlib
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pyspark.sql import SparkSession

from support.jvm import NO_LOGGING, QUICK_START, classpath
from support.printed import printed_settings
from support.process import scratch_directory


class Spark:
    """Call it with statements; it returns the last one's rows, as tuples. `session` is the SparkSession."""

    def __init__(self, session: Any) -> None:
        self.session = session

    def __call__(self, *statements: str) -> list[tuple[Any, ...]]:
        results = [self.session.sql(statement).collect() for statement in statements]
        return [tuple(row) for row in results[-1]]

    def _extended(self, extension: Any) -> "Spark":
        """Another session of the same Spark. The first stays stock, since extensions replace its parser."""
        builder = self.session._jvm.org.apache.spark.sql.classic.SparkSession.builder()
        return Spark(SparkSession(self.session.sparkContext, builder.withExtensions(extension).create()))

    def with_metastore(self, uri: str) -> "Spark":
        """Another session, which differs in its metastore's URI alone."""
        builder = self.session._jvm.org.apache.spark.sql.classic.SparkSession.builder()
        builder = builder.config("hive.metastore.uris", uri).config("spark.sql.catalog.iceberg.uri", uri)
        return Spark(SparkSession(self.session.sparkContext, builder.create()))

    def with_iceberg(self) -> "Spark":
        """Adds Iceberg's own statements, such as those for views."""
        return self._extended(self.session._jvm.org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions())

    def with_delta(self) -> "Spark":
        delta = self._extended(self.session._jvm.io.delta.sql.DeltaSparkSessionExtension())
        delta.session.conf.set("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        delta.session.conf.set("spark.databricks.delta.snapshotPartitions", "1")
        return delta

    def partitions_fetched(self) -> int:
        """How many partitions the metastore has sent so far."""
        counters = self.session._jvm.org.apache.spark.metrics.source.HiveCatalogMetrics
        return int(counters.METRIC_PARTITIONS_FETCHED().getCount())


@contextlib.contextmanager
def run_spark(
    metastore_uri: str,
    warehouse: object,
    settings: Mapping[str, object] | None = None,
    jvm_options: Sequence[str] = QUICK_START,
) -> Iterator[Spark]:
    """At most one in a Python process. Its catalog `iceberg` is the same metastore, through Iceberg's runtime."""
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    printed = printed_settings("spark", metastore_uri, warehouse)
    del printed["spark.jars.packages"]  # already fetched
    with scratch_directory() as home:
        (home / "log4j2.properties").write_text(NO_LOGGING)
        java = [*jvm_options, f"-Djava.io.tmpdir={home}", f"-Dlog4j2.configurationFile={home}/log4j2.properties"]
        config = {
            **printed,
            "spark.master": "local[1]",
            "spark.driver.extraClassPath": classpath("spark"),
            "spark.hadoop.hive.exec.scratchdir": home / "scratch",
            "spark.local.dir": home / "local",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "2g",
            "spark.driver.extraJavaOptions": " ".join(java),
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": 1,
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.catalog.iceberg": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.iceberg.type": "hive",
            "spark.sql.catalog.iceberg.cache-enabled": "false",
            **(settings or {}),
        }
        builder = SparkSession.builder
        session: Any = builder.config(map={name: str(value) for name, value in config.items()}).getOrCreate()
        jvm = session.sparkContext._gateway.proc
        try:
            yield Spark(session)
        finally:
            session.stop()
            jvm.kill()
            jvm.wait()
