"""What skep makes of the metadata of Delta, Iceberg and Hudi tables and of Spark's streaming output."""

import datetime
import gzip
import json

import pytest

from formats.files import (
    crawl,
    delta_add,
    delta_checkpoint,
    delta_metadata,
    hudi_table,
    infer,
    json_lines,
    orc,
    parquet,
    put,
    record,
)


def commit(root, version, *actions):
    put(root / f"_delta_log/{version:020}.json", json_lines(*actions))


@pytest.mark.parametrize(
    "options",
    [
        {"compression": "snappy", "data_page_size": 100, "write_batch_size": 7},
        {"compression": "zstd", "data_page_version": "2.0", "row_group_size": 30},
        {"compression": "gzip", "use_dictionary": False},
        {"compression": "none", "data_page_version": "2.0", "use_dictionary": False},
    ],
    ids=lambda options: options["compression"],
)
def test_delta_checkpoint_stands_for_cleaned_commits(skep, tmp_path, options):
    table = tmp_path / "orders"
    adds = [delta_add(f"file{number}", number) for number in range(100)]
    parts = [adds[:10], [*adds[10:90], delta_metadata(id="long", Day="date"), *adds[90:]]]
    for number, actions in enumerate(parts, 1):
        name = f"{10:020}.checkpoint.{number:010}.{2:010}.parquet"
        put(table / "_delta_log" / name, delta_checkpoint(actions, **options))
    commit(table, 11, {"remove": {"path": "file99"}}, delta_add("late", 1000))
    put(table / f"_delta_log/{11:020}.checkpoint.{2:010}.{2:010}.parquet", "a part whose fellow is not written yet")

    found = infer(skep, tmp_path)
    assert found.columns("orders") == {"id": "bigint", "day": "date"}
    assert found.rows("orders") == (sum(range(99)) + 1000, True)


def test_delta_rows_are_unknown_without_statistics(skep, tmp_path):
    commit(tmp_path / "orders", 0, delta_metadata(id="long"), delta_add("a", 1), {"add": {"path": "b"}})
    assert infer(skep, tmp_path).rows("orders") == (None, False)


def test_delta_v2_checkpoint_compacted_log_and_mapped_columns(skep, tmp_path):
    log = tmp_path / "orders/_delta_log"
    metadata = delta_metadata(id="long", nothing="void")
    mapped = '"metadata": {"delta.columnMapping.physicalName": "col-1"}'
    metadata["metaData"]["schemaString"] = metadata["metaData"]["schemaString"].replace('"metadata": {}', mapped, 1)
    actions = [{"checkpointMetadata": {"version": 3}}, metadata, delta_add("a", 1), {"remove": {"path": "a"}}]
    put(log / f"{3:020}.checkpoint.12345678-1111-4222-8333-444444444444.json", json_lines(*actions))
    commit(log.parent, 4, delta_add("b", 10))
    commit(log.parent, 5, delta_add("c", 100))
    put(log / f"{4:020}.{5:020}.compacted.json", json_lines(delta_add("b", 10), delta_add("c", 100)))

    found = infer(skep, tmp_path)
    assert list(found.columns("orders")) == ["id", "nothing"] and found.rows("orders") == (111, True)


def test_delta_table_managed_by_another_catalog(skep, tmp_path):
    def protocol(*features):
        return {"protocol": {"minReaderVersion": 3, "readerFeatures": list(features)}}

    first = [delta_metadata(id="long"), delta_add("a", 1)]
    for name in "declared", "released":
        commit(tmp_path / name, 0, protocol("v2Checkpoint", "catalogManaged"), *first)
    commit(tmp_path / "released", 1, protocol("v2Checkpoint"))
    put(tmp_path / f"staged/_delta_log/{1:020}.checkpoint.parquet", delta_checkpoint(first))
    for name in "staged", "released":
        put(tmp_path / name / f"_delta_log/_staged_commits/{2:020}.x.json", json_lines(delta_add("b", 1)))

    found = infer(skep, tmp_path)
    assert {name: ("another catalog" in found.warnings(name), found.rows(name)) for name in found.tables} == {
        "declared": (True, (1, False)),
        "staged": (True, (1, False)),
        "released": (False, (1, True)),
    }


def iceberg_metadata(root, name, column, **more):
    fields = [{"name": column, "type": {"type": "list", "element": "decimal(9, 2)"}}]
    schemas = [{"schema-id": 0, "type": "struct", "fields": []}, {"schema-id": 1, "type": "struct", "fields": fields}]
    text = json.dumps({"location": str(root), "current-schema-id": 1, "schemas": schemas} | more).encode()
    put(root / "metadata" / name, gzip.compress(text) if ".gz" in name else text)


def test_iceberg_newest_metadata(skep, tmp_path):
    for table in "numbered", "hinted":
        iceberg_metadata(tmp_path / table, "v9.metadata.json", "nine")
        iceberg_metadata(tmp_path / table, "v10.gz.metadata.json", "ten")
    # Iceberg writes its hint after the commit, if it can, and so reads on from there until a number is missing.
    put(tmp_path / "hinted/metadata/version-hint.text", "9\n")
    iceberg_metadata(tmp_path / "hinted", "v12.metadata.json", "twelve")
    iceberg_metadata(tmp_path / "chosen", "00001-a.metadata.json", "a\0z")
    iceberg_metadata(tmp_path / "chosen", "00002-b.metadata.json", "b")
    put(tmp_path / "chosen/metadata/version-hint.text", "00001-a")
    iceberg_metadata(tmp_path / "copied", "v1.metadata.json", "one", location="file:///somewhere/else")
    put(tmp_path / "plain/metadata/data.parquet", parquet({"id": [1]}))

    found = infer(skep, tmp_path)
    assert found.columns("numbered") == {"ten": "array<decimal(9,2)>"}
    assert found.columns("hinted") == {"ten": "array<decimal(9,2)>"}
    assert list(found.columns("chosen")) == ["a\ufffdz"]
    assert "/somewhere/else" in found.warnings("copied") and "places it" not in found.warnings("hinted")
    assert found.tables["metadata"]["format"] == "parquet"


def test_iceberg_file_that_was_never_renamed_is_no_version(skep, tmp_path):
    iceberg_metadata(tmp_path / "events", "v2.metadata.json", "committed")
    iceberg_metadata(tmp_path / "events", "12345678-1111-4222-8333-444444444444.metadata.json", "abandoned")
    assert list(infer(skep, tmp_path).columns("events")) == ["committed"]


FIRST, SECOND = "20230417000000000", "20230418000000000"


@pytest.mark.parametrize("timeline", ["", "timeline", "elsewhere"])
def test_hudi_file_of_an_instant_that_is_not_in_the_timeline(skep, tmp_path, timeline):
    """One from before the timeline's start was archived, and a later one was rolled back."""
    hudi_table(tmp_path / "trips", "", [])
    hoodie = tmp_path / "trips/.hoodie"
    if timeline == "elsewhere":
        put(hoodie / "hoodie.properties", "hoodie.timeline.path=elsewhere\n")
    put(hoodie / timeline / (f"{FIRST}_{FIRST}.deltacommit" if timeline else f"{FIRST}.deltacommit"), "{}")
    put(tmp_path / "trips/a-0_0-1-1_20200101000000.parquet", parquet({"archived": [1]}))
    put(tmp_path / f"trips/a-0_0-1-1_{SECOND}.parquet", parquet({"rolled_back": [1]}))
    assert list(infer(skep, tmp_path).columns("trips")) == ["archived"]


def test_hudi_properties_are_read_from_their_backup_during_an_update(skep, tmp_path):
    hudi_table(tmp_path / "trips", "", [(FIRST, True, "", "a", {"id": [1]})])
    (tmp_path / "trips/.hoodie/hoodie.properties").rename(tmp_path / "trips/.hoodie/hoodie.properties.backup")
    assert "id" in infer(skep, tmp_path).columns("trips")


def test_bootstrapped_hudi_file_holds_none_of_the_columns(skep, tmp_path):
    hudi_table(tmp_path / "trips", "", [("00000000000001", True, "", "a", {"_hoodie_record_key": ["1"]})])
    put(tmp_path / "trips/.hoodie/hoodie.properties", f"hoodie.table.create.schema={json.dumps(record('r', id='int'))}")
    assert "id" in infer(skep, tmp_path).columns("trips")


def test_hudi_definitions(skep, start_server, tmp_path):
    row = {"day": [datetime.date(2023, 4, 17)], "n": [1], "id": [1]}
    hudi_table(tmp_path / "dated", "day,n", [(FIRST, True, path, "a", row) for path in ("2023/04/17/1", "default/2")])
    hudi_table(tmp_path / "striped", "", [])
    put(tmp_path / f"striped/.hoodie/{FIRST}.commit", "{}")
    put(tmp_path / f"striped/a-0_0-1-1_{FIRST}.orc", orc({"id": [1]}))

    server = start_server()
    found = crawl(skep, server, tmp_path, "lake")
    with server.client() as client:
        values = sorted(partition.values for partition in client.get_partitions("lake", "dated", -1))
        striped = client.get_table("lake", "striped")
    assert values == [["2023-04-17", "1"], ["__HIVE_DEFAULT_PARTITION__", "2"]]
    assert "SequenceFile" in striped.sd.inputFormat and striped.parameters["spark.sql.sources.provider"] == "hudi"
    assert "not Parquet" in found.warnings("striped") and "not Parquet" not in found.warnings("dated")


def test_hudi_table_without_base_files_has_its_first_schema(skep, tmp_path):
    schema = json.dumps(record("row", id="long")).replace(":", "\\:")
    put(
        tmp_path / "trips/.hoodie/hoodie.properties",
        f"hoodie.table.type=MERGE_ON_READ\nhoodie.table.create.schema={schema}",
    )
    found = infer(skep, tmp_path)
    assert list(found.columns("trips").items())[-2:] == [("_hoodie_file_name", "string"), ("id", "bigint")]
    assert "last compaction" in found.warnings("trips")


def stream_batch(root, name, *paths):
    entries = [{"path": path.as_uri(), "size": path.stat().st_size, "action": "add"} for path in paths]
    put(root / "_spark_metadata" / name, "v1\n" + json_lines(*entries))


def test_long_stream_is_sampled_to_its_last_file(skep, tmp_path):
    table, old = tmp_path / "my events", parquet({"id": [1]})
    paths = [table / f"part-{number}.parquet" for number in range(500)]
    for path in paths:
        put(path, parquet({"id": [1], "late": ["x"]}) if path == paths[-1] else old)
    stream_batch(table, "8", paths[0])
    stream_batch(table, "9.compact", *paths[:-1])
    stream_batch(table, "10", paths[-1])

    found = infer(skep, tmp_path)
    assert found.columns("my_events") == {"id": "bigint", "late": "string"}
    assert found.rows("my_events") == (pytest.approx(500, rel=0.02), False)


def test_broken_tables_are_reported_and_never_crawled_as_files(skep, tmp_path):
    causes = {
        "gap": "lacks commit 1",
        "torn": "corrupt or cut short",
        "tie": "tie for newest",
        "lost_hint": "names no Iceberg metadata",
        "future": "format version 5",
        "uncommitted": "no committed base file",
        "moved": "another place",
        "lost_batch": "lacks batch 0",
    }
    for name in causes:
        put(tmp_path / name / "data.parquet", parquet({"id": [1]}))
    commit(tmp_path / "gap", 0, delta_metadata(id="long"))
    commit(tmp_path / "gap", 2, delta_add("data.parquet", 1))
    put(tmp_path / f"torn/_delta_log/{0:020}.json", '{"metaData": {')
    iceberg_metadata(tmp_path / "tie", "00002-a.metadata.json", "a")
    iceberg_metadata(tmp_path / "tie", "00002-b.metadata.json", "b")
    iceberg_metadata(tmp_path / "lost_hint", "v1.metadata.json", "a")
    put(tmp_path / "lost_hint/metadata/version-hint.text", "2")
    iceberg_metadata(tmp_path / "future", "v1.metadata.json", "a", **{"format-version": 5})
    hudi_table(tmp_path / "uncommitted", "", [("20230417000000000", False, "", "a", {"id": [1]})])
    stream_batch(tmp_path / "moved", "0", tmp_path / "gap/data.parquet")
    stream_batch(tmp_path / "lost_batch", "1", tmp_path / "lost_batch/data.parquet")

    found = infer(skep, tmp_path)
    assert not found.tables
    assert {name: found.warnings(name) for name, cause in causes.items() if cause not in found.warnings(name)} == {}


def test_table_folders_on_s3(skep, minio, bucket, tmp_path):
    checkpoint = delta_checkpoint([delta_metadata(id="long"), delta_add("a", 2)])
    put(tmp_path / f"ledger/_delta_log/{5:020}.checkpoint.parquet", checkpoint)
    commit(tmp_path / "ledger", 6, delta_add("b", 3))
    iceberg_metadata(tmp_path / "events", "v1.metadata.json", "amounts", location=f"s3a://{bucket}/lake/events/")
    hudi_table(tmp_path / "trips", "city", [("20230417000000000", True, "no/oslo", "a", {"city": ["no/oslo"]})])
    data = parquet({"id": [1]})
    put(tmp_path / "clicks/part-0.parquet", data)
    entry = {"path": f"s3a://{bucket}/lake/clicks/part-0.parquet", "size": len(data)}
    put(tmp_path / "clicks/_spark_metadata/0", "v1\n" + json_lines(entry))
    minio.upload(tmp_path, bucket, "lake/")

    found = infer(skep, f"s3://{bucket}/lake")
    assert found.rows("ledger") == (5, True) and found.rows("clicks") == (1, True)
    assert list(found.columns("events")) == ["amounts"] and "places it" not in found.warnings("events")
    assert found.tables["trips"]["partition_keys"] == [{"name": "city", "type": "string"}]
    assert found.tables["trips"]["partitions"]["found"] == 1
