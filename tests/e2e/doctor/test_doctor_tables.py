"""What skep doctor finds in tables. Each test runs the commands that it prints, after which it finds nothing."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hive_metastore import ttypes as hive

from hms_api.objects import Database, path_of
from support.postgres import query, run_postgres
from support.process import scratch_directory
from support.rest import Api
from support.skep import Server

PARQUET = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"


def write(path, content=None, **columns):
    """Text, or else a Parquet file of one row."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if content is None:
        pq.write_table(pa.table({name: [value] for name, value in columns.items()}), path)
    else:
        path.write_text(content)


@pytest.fixture(scope="module")
def own():
    """On a cluster with fsync, as the doctor wants it."""
    with (
        run_postgres() as cluster,
        scratch_directory() as home,
        Server(home, "--crawl-root", home.parent, postgres=cluster.create_database()) as server,
    ):
        yield server


@pytest.fixture
def db(own, db_name):
    with own.client() as client:
        yield Database(client, db_name)


@pytest.fixture
def doctor(doctor_with, own, db):
    ports = {"thrift": f"127.0.0.1:{own.thrift_port}", "http": f"127.0.0.1:{own.http_port}"}
    return doctor_with(db.name, postgres=own.postgres_uri, warehouse=own.warehouse, **ports)


@pytest.fixture
def crawl(skep, own, db):
    return lambda *arguments: skep("crawl", *arguments, "--database", db.name, "--metastore", own.thrift_uri)


def of(db, **kinds):
    return [(kind, f"{db.name}.{table}") for table, each in kinds.items() for kind in each.split()]


def external(db, name, location, **definition):
    db.create_external(name, location=location, serde=PARQUET, **{"cols": "a:bigint b:string"} | definition)


def test_files_and_folders_that_came_and_went(doctor, db, crawl, scratch, own):
    lake = scratch / "lake"
    for table in ("gone", "emptied", "grown", "shrunk", "sound"):
        for day in (1, 2):
            write(lake / table / f"day={day}" / "f.parquet", **{table: 1})
    crawl(lake)
    assert doctor.faults() == []

    shutil.rmtree(lake / "gone")
    shutil.rmtree(lake / "shrunk" / "day=1")
    for day in (1, 2):
        shutil.rmtree(lake / "emptied" / f"day={day}")
    write(lake / "grown" / "day=3" / "f.parquet", grown=1)
    events = query(own.postgres_uri, "SELECT count(*) FROM skep.events")
    assert doctor.run().returncode == 1
    assert query(own.postgres_uri, "SELECT count(*) FROM skep.events") == events
    doctor.cure(
        *of(db, gone="table_missing", emptied="table_missing", grown="partitions_unregistered"),
        *of(db, shrunk="partitions_missing"),
    )
    assert db.client.get_all_tables(db.name) == ["grown", "shrunk", "sound"]
    assert (db.names("grown"), db.names("shrunk")) == (["day=1", "day=2", "day=3"], ["day=2"])


def test_crawled_tables_whose_files_changed(doctor, db, crawl, scratch):
    lake = scratch / "lake"
    for table in ("added", "retyped", "stray", "damaged", "rewritten", "lost"):
        write(lake / table / "day=1" / "f.parquet", **{table: 1, "b": "x"})
    write(lake / "text" / "a.csv", "id,name\n1,ann\n2,bob\n")
    crawl(lake)

    write(lake / "added" / "day=1" / "g.parquet", added=1, b="x", extra=2.5)
    write(lake / "retyped" / "day=1" / "f.parquet", retyped="one", b="x")
    write(lake / "stray" / "day=1" / "it's a\nnote $(x).csv", "id,name\n1,ann\n")
    write(lake / "damaged" / "day=1" / "cut.parquet", "PAR1 and no more")
    (lake / "rewritten" / "day=1" / "f.parquet").unlink()
    write(lake / "rewritten" / "day=1" / "f.json", '{"rewritten": 1}\n')
    write(lake / "lost" / "day=1" / "f.parquet", lost=1)
    write(lake / "text" / "b.parquet", id=3)
    crawl("--table", f"{db.name}.text")
    assert "skep.crawler.suspended" in db.get("text").parameters
    messages = doctor.cure(
        *of(db, added="definition_outdated", retyped="definition_outdated", rewritten="definition_outdated"),
        *of(db, stray="file_misfit", damaged="file_misfit", text="file_misfit", lost="column_unused"),
    )
    assert "new column extra double" in messages
    assert "it is csv, not parquet" in messages
    assert db.get("retyped").sd.cols[0].type == "string"
    assert db.get("rewritten").parameters["classification"] == "json"
    assert "skep.crawler.suspended" not in db.get("text").parameters
    assert (lake / "damaged" / "day=1" / "_cut.parquet").exists()


def test_tables_that_engines_made(doctor, db, scratch):
    external(db, "parts", scratch / "parts", keys="day:string")
    db.add("1", table="parts")
    db.client.add_partition(db.partition(["far & 'away'"], "parts", scratch / "elsewhere"))
    for folder in ("day=1", "day=2"):
        write(scratch / "parts" / folder / "f.parquet", a=1, b="x")
    (scratch / "elsewhere").rmdir()
    for name, columns in {"retyped": {"a": "one"}, "strings": {"b": 1}, "other": {"c": 1}}.items():
        external(db, name, scratch / name)
        write(scratch / name / "f.parquet", **columns)
    managed = path_of(db.create("managed", cols="a:int", serde=PARQUET))
    write(managed / "good.parquet", a=pa.scalar(1, pa.int32()))
    write(managed / "wide.parquet", a=2**40)
    write(path_of(db.create("text")) / "f.parquet", a=1)
    path_of(db.create("gone")).rmdir()
    pointer = {"table_type": "ICEBERG", "metadata_location": f"file:{scratch}/ice/metadata/1.json", "EXTERNAL": "TRUE"}
    db.create("ice", location=scratch / "ice", parameters=pointer)

    messages = doctor.cure(
        *of(db, parts="partitions_unregistered partitions_missing", gone="table_missing", ice="table_missing"),
        *of(db, retyped="definition_outdated", strings="definition_outdated", other="definition_outdated"),
        *of(db, managed="file_misfit", text="file_misfit"),
    )
    assert "its column a needs the type bigint, and the table's is int" in messages
    assert db.names("parts") == ["day=1", "day=2"]
    assert sorted(path.name for path in managed.iterdir()) == ["_wide.parquet", "good.parquet"]


def test_sound_tables_of_every_kind_give_no_finding(doctor, db, scratch, own):
    db.create("empty")
    db.create("unfilled", keys="day:string")
    db.add("1", table="unfilled")
    db.create("a_view", tableType="VIRTUAL_VIEW", viewOriginalText="SELECT 1")
    db.create_external("remote", location="hdfs://namenode/remote")
    external(db, "kin", scratch / "kin", cols="a:bigint b:varchar(5) c:string d:timestamp e:int")
    write(scratch / "kin" / "f.parquet", a=pa.scalar(1, pa.int32()), b="x", c=b"x", dropped=1)
    write(scratch / "kin" / "_SUCCESS", "")
    spark = db.define("spark", location=scratch / "spark-__PLACEHOLDER__", parameters={"EXTERNAL": "TRUE"})
    spark.sd.serdeInfo = hive.SerDeInfo(parameters={"path": f"file:{scratch}/kin"})
    db.client.create_table(spark)
    (scratch / "spark-__PLACEHOLDER__").rmdir()
    [summary] = [each for each in doctor.findings() if each["level"] != "ok" or each["kind"] == "tables"]
    assert summary["message"].startswith("checked 4, and found nothing wrong; passed over 1")
    assert "not found" in doctor.run(f"{db.name}.absent").stderr


def test_tables_read_by_a_classifier(doctor, db, crawl, scratch, own):
    classifier = {"name": "pairs", "kind": "grok", "pattern": "%{WORD:k} is %{INT:v}"}
    for folder in ("saved", "typed"):
        write(scratch / folder / "day=1" / "f.txt", "one is 1\ntwo is 2\n")
    api = Api(own.http_url)
    crawler = {"name": db.name, "database": db.name, "targets": [str(scratch / "saved")], "classifiers": [classifier]}
    api.ok("POST", "/crawlers", crawler)
    doctor.fix({"fix": f"skep crawlers run {db.name} --wait --server {own.http_url}"})
    assert db.names("saved") == ["day=1"]
    assert doctor.faults() == []

    crawl(scratch / "typed", "--classifier", json.dumps(classifier))
    write(scratch / "typed" / "day=2" / "f.txt", "three is 3\n")
    doctor.arguments += ("--classifier", json.dumps(classifier))
    doctor.cure(*of(db, typed="partitions_unregistered"))


def test_tables_on_s3(doctor, db, crawl, scratch, minio, bucket):
    write(scratch / "f.parquet", a=1)
    for key in ("gone/f.parquet", "t/day=1/f.parquet", "t/day=2/f.parquet"):
        minio.client.upload_file(scratch / "f.parquet", bucket, key)
    crawl(f"s3://{bucket}/gone", f"s3://{bucket}/t")
    for key in ("gone/f.parquet", "t/day=1/f.parquet"):
        minio.client.delete_object(Bucket=bucket, Key=key)
    minio.client.put_object(Bucket=bucket, Key="t/day=2/a b.json", Body=b'{"a": 1}\n')
    doctor.cure(*of(db, gone="table_missing", t="file_misfit partitions_missing"))

    external(db, "denied", f"s3://{bucket}/t")
    doctor.env["AWS_SECRET_ACCESS_KEY"] = "wrong"
    assert {each["kind"] for each in doctor.faults()} == {"table_unreadable"}
