"""Spark, Trino and PyIceberg fill a real Hive Metastore, and go on after the import with only its URI changed."""

import functools
import time

import pyarrow as pa
import pytest
from pyiceberg.catalog.hive import HiveCatalog

from migration.moving import Move, tree
from support.postgres import query

FIRST_ID = 10**9  # above any that Hive gives out here

# Hive adds a few hundred partitions a second, so most are copies of one that Spark made, written into its database.
COPIES = """
WITH model AS (
    SELECT * FROM "PARTITIONS" JOIN "SDS" USING ("SD_ID") JOIN "SERDES" USING ("SERDE_ID")
    WHERE "PART_NAME" = 'day=1' AND "LOCATION" LIKE %(pattern)s
), copies AS (
    SELECT %(first)s + day AS id, day, model.* FROM model, generate_series(1000, 999 + %(count)s) day
), serdes AS (
    INSERT INTO "SERDES" ("SERDE_ID", "NAME", "SLIB") SELECT id, "NAME", "SLIB" FROM copies
), serde_parameters AS (
    INSERT INTO "SERDE_PARAMS" ("SERDE_ID", "PARAM_KEY", "PARAM_VALUE")
    SELECT id, "PARAM_KEY", "PARAM_VALUE" FROM copies JOIN "SERDE_PARAMS" USING ("SERDE_ID")
), descriptors AS (
    INSERT INTO "SDS" ("SD_ID", "SERDE_ID", "LOCATION", "CD_ID", "INPUT_FORMAT", "OUTPUT_FORMAT", "IS_COMPRESSED",
        "IS_STOREDASSUBDIRECTORIES", "NUM_BUCKETS")
    SELECT id, id, rtrim("LOCATION", '1') || day, "CD_ID", "INPUT_FORMAT", "OUTPUT_FORMAT", "IS_COMPRESSED",
        "IS_STOREDASSUBDIRECTORIES", "NUM_BUCKETS" FROM copies
), partitions AS (
    INSERT INTO "PARTITIONS" ("PART_ID", "SD_ID", "PART_NAME", "TBL_ID", "CREATE_TIME", "LAST_ACCESS_TIME")
    SELECT id, id, 'day=' || day, "TBL_ID", 1500000000 + day, 0 FROM copies
), parameters AS (
    INSERT INTO "PARTITION_PARAMS" ("PART_ID", "PARAM_KEY", "PARAM_VALUE")
    SELECT id, "PARAM_KEY", "PARAM_VALUE" FROM copies JOIN "PARTITION_PARAMS" USING ("PART_ID")
)
INSERT INTO "PARTITION_KEY_VALS" ("PART_ID", "PART_KEY_VAL", "INTEGER_IDX") SELECT id, day, 0 FROM copies
"""


@pytest.mark.parametrize("partitions", [1200, pytest.param(100_000, marks=pytest.mark.long)])
def test_engines_carry_on(hms, server, client, spark, trino, db_name, partitions):
    db, old_spark = db_name, spark.with_metastore(hms.thrift_uri)
    old_trino = functools.partial(trino, catalog="hms_hive")
    old_spark(
        f"CREATE DATABASE {db}",
        f"CREATE TABLE {db}.sales (id BIGINT, day INT) USING parquet PARTITIONED BY (day)",
        f"INSERT INTO {db}.sales VALUES (1, 1), (2, 2)",
        f"CREATE TABLE {db}.notes (id BIGINT) STORED AS ORC",
        f"INSERT INTO {db}.notes VALUES (3)",
        f"CREATE VIEW {db}.spark_view AS SELECT id FROM {db}.notes",
    )
    old_trino(
        f"CREATE TABLE {db}.visits WITH (partitioned_by = ARRAY['k']) AS SELECT BIGINT '4' id, 'a/b' k",
        f"CREATE VIEW {db}.trino_view AS SELECT BIGINT '4' id",  # a table would be bound to hms_hive
    )
    rows = pa.table({"id": [5]})
    HiveCatalog("old", uri=hms.thrift_uri).create_table(f"{db}.ice", rows.schema).append(rows)
    seed = {"pattern": f"%/{db}.db/sales/%", "first": FIRST_ID + partitions * 10, "count": partitions - 3}
    query(hms.postgres_uri, COPIES, seed)
    query(hms.postgres_uri, "ANALYZE")

    def read(in_spark, in_trino, iceberg_in_trino, uri):
        hive = [f"{db}.sales WHERE day < 9", f"{db}.notes", f"{db}.visits"]
        of_spark = " UNION ALL ".join(
            f"SELECT id FROM {each}" for each in (*hive, f"{db}.spark_view", f"iceberg.{db}.ice")
        )
        of_trino = " UNION ALL ".join(
            f"SELECT id FROM {each}" for each in (*hive, f"{db}.trino_view", f"{iceberg_in_trino}.{db}.ice")
        )
        scanned = HiveCatalog("any", uri=uri).load_table(f"{db}.ice").scan().to_arrow()["id"].to_pylist()
        return [sorted(row[0] for row in found) for found in (in_spark(of_spark), in_trino(of_trino))], sorted(scanned)

    before = read(old_spark, old_trino, "hms_iceberg", hms.thrift_uri)
    figures = old_trino(f"SHOW STATS FOR {db}.visits")
    assert before == ([[1, 2, 3, 3, 4, 5], [1, 2, 3, 4, 4, 5]], [5])
    assert db not in client.get_all_databases()
    home = server.warehouse / f"{db}.db"
    files = tree(home)

    move_in = Move("import", hms.thrift_uri, server, db)
    start = time.monotonic()
    assert move_in(timeout=3000).counts["partitions"] == {"added": partitions}
    imported = time.monotonic()
    report = move_in("--verify", timeout=3000)
    print(f"imported in {imported - start:.1f} s, verified in {time.monotonic() - imported:.1f} s")
    assert (report.outcomes(), report.counts["partitions"], report.roots) == ({"same"}, {"same": partitions}, [])
    assert tree(home) == files

    new_trino = functools.partial(trino, catalog="hive")
    assert read(spark, new_trino, "iceberg", server.thrift_uri) == before
    assert new_trino(f"SHOW STATS FOR {db}.visits") == figures

    spark(
        f"INSERT OVERWRITE {db}.sales PARTITION (day = 1) VALUES (10)",
        f"INSERT INTO {db}.notes VALUES (30)",
        f"INSERT INTO iceberg.{db}.ice VALUES (50)",
    )
    new_trino(
        f"INSERT INTO {db}.visits VALUES (40, 'a/b')", session={"hive.insert_existing_partitions_behavior": "OVERWRITE"}
    )
    new_trino(f"INSERT INTO {db}.visits VALUES (41, 'c')")
    catalog = HiveCatalog("new", uri=server.thrift_uri)
    catalog.load_table(f"{db}.ice").overwrite(pa.table({"id": [51]}), "id = 5")
    spark(f"REFRESH TABLE {db}.visits")  # Spark keeps its list of files
    assert read(spark, new_trino, "iceberg", server.thrift_uri) == (
        [[2, 3, 3, 10, 30, 30, 40, 41, 50, 51], [2, 3, 4, 10, 30, 40, 41, 50, 51]],
        [50, 51],
    )

    spark(f"ALTER TABLE {db}.sales RENAME TO {db}.sold")
    new_trino(f"ALTER TABLE {db}.visits RENAME TO {db}.seen")
    catalog.rename_table(f"{db}.ice", f"{db}.cold")
    assert new_trino(f"SELECT id FROM {db}.sold WHERE day = 1 UNION ALL SELECT max(id) FROM {db}.seen ORDER BY 1") == [
        (10,),
        (41,),
    ]
    assert {path.name for path in home.iterdir()} == {"sold", "seen", "notes", "ice"}

    spark(f"DROP TABLE {db}.sold", f"DROP TABLE {db}.notes", f"DROP VIEW {db}.spark_view")
    new_trino(f"DROP TABLE {db}.seen", f"DROP VIEW {db}.trino_view")
    catalog.drop_table(f"{db}.cold")
    assert client.get_all_tables(db) == []
    assert {path.name for path in home.iterdir()} == {"ice"}
