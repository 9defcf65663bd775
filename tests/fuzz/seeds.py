"""Writes each harness's first inputs, all of them valid: python -m fuzz.seeds DIRECTORY."""

import bz2
import gzip
import hashlib
import itertools
import json
import struct
import sys
import zlib
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from hive_metastore import ThriftHiveMetastore as service
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TMessageType
from thrift.transport.TTransport import TMemoryBuffer

from formats import files
from formats.text_cases import CASES
from support.thrift_samples import sample, served_methods

LARGEST_SEED = 8192

COLUMNS = {
    "id": pa.array([1, 2], pa.int32()),
    "name": ["é", None],
    "price": [Decimal("1.50"), None],
    "day": [date(2024, 2, 29), None],
    "seen": [datetime(2024, 2, 29, 12), None],
    "tags": [["a"], []],
    "place": [{"x": 1.5, "path": [{"y": True}]}, None],
    "counts": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int64())),
}
NARROW = [{name: values} for name, values in COLUMNS.items()]
PARQUET_ONLY = [{"v": pa.nulls(1, kind)} for kind in (pa.uint64(), pa.time32("ms"), pa.null(), pa.float16())]
AVRO_SCHEMAS = [
    files.record("r", id="long", text=["null", "string"], either=["int", "string"]),
    files.record("a.r", n={"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2}),
    files.record("r", e={"type": "enum", "name": "e", "symbols": ["x"]}, again="e", f={"type": "map", "values": "e"}),
    files.record("r", inner=files.record("n.i", v={"type": "array", "items": "int"}), other=["null", "n.i"]),
    files.record(
        "r", d={"type": "int", "logicalType": "date"}, h={"type": "fixed", "name": "h", "namespace": "n", "size": 2}
    ),
]
SPARK_TYPES = [
    "decimal(9,2)",
    {"type": "array", "elementType": "timestamp_ntz"},
    {"type": "map", "keyType": "string", "valueType": {"type": "udt", "sqlType": "variant"}},
    {"type": "struct", "fields": [{"name": "é", "type": "long"}, {"name": "a b", "type": "varchar(3)"}]},
]
FILTERS = [
    "s = 'é' and (i < 4 or i >= -12) and z != 9223372036854775807",
    "d between 2024-02-01 and DATE '2024-02-29' or t > 2024-02-29 10:00:00 or t <= TIMESTAMP '2024-03-01 00:00:00.5'",
    "(s) not in ('é', 'b') and `c` <> 'é ' and b = true and 3 > i",
    "s like 'é.*' or s not like 'a%_' and i not between 1 and 2",
    "(struct(s, i)) in (const struct('é', 1), const struct('b', 2))",
    "hive_filter_field_owner__ like 'é.*' or hive_filter_field_params__kind = 'é' "
    "and hive_filter_field_last_access__ > 5",
]
GLUE_FILTERS = ["not (\"s\" in ('é''', 'b\\'') or i is not null) and n > 1.25 and f < '1e3'"]
CSV = b"id,name\n1,Ann\n2,Bo\n" * 3


def folder(contents):
    """The form in which the harnesses take several files."""
    return b"".join(b"\n==> %s\n%s" % (path.encode(), as_bytes(content)) for path, content in contents.items())


def as_bytes(seed):
    if isinstance(seed, dict):
        seed = json.dumps(seed, ensure_ascii=False)
    return seed.encode() if isinstance(seed, str) else seed


def thrift_messages(protocol, suffix, kind):
    for number, name in enumerate(served_methods()):
        if struct_type := getattr(service, f"{name}_{suffix}", None):
            buffer = TMemoryBuffer()
            out = protocol(buffer)
            out.writeMessageBegin(name, kind, number)
            sample(struct_type).write(out)
            out.writeMessageEnd()
            message = buffer.getvalue()
            yield struct.pack(">I", len(message)) + message if number % 4 == 0 else message


def text_files(*extensions):
    for case in CASES.values():
        yield from (text for name, text in case.files.items() if name.endswith(extensions) and not case.classifier)


def classified_files():
    for case in CASES.values():
        if case.classifier:
            yield as_bytes({"name": "n", **case.classifier}) + b"\n" + as_bytes(next(iter(case.files.values())))


def hadoop_blocks(codec, content):
    chunk = pa.compress(content, codec, asbytes=True)
    return struct.pack(">II", len(content), len(chunk)) + chunk


def compressed_files():
    yield from (compress(CSV) * 2 for compress in (lambda text: gzip.compress(text, mtime=0), bz2.compress))
    yield from (zlib.compress(CSV), pa.compress(CSV, "zstd", asbytes=True))
    yield from (hadoop_blocks(codec, CSV) * 2 for codec in ("snappy", "lz4_raw"))


def blocks():
    """In the order of SkepAlgorithm."""
    packed = [pa.compress(CSV, codec, asbytes=True) for codec in ("zstd", "brotli", "snappy", "lz4_raw")]
    lzo = b"\x16hello\x70\x00\x11\x00\x00"  # five literals, a match and the end
    for number, block in enumerate(
        [CSV, zlib.compress(CSV)[2:-4], zlib.compress(CSV), bz2.compress(CSV), *packed, lzo]
    ):
        yield bytes([number]) + block


def delta_tables():
    def log(version, ending):
        return f"_delta_log/{version:020}.{ending}"

    deleted = {"add": {**files.delta_add("b", 5)["add"], "deletionVector": {"cardinality": 2}}}
    actions = [files.delta_metadata(id="long", more=SPARK_TYPES[3]), deleted, files.delta_add("a", 3)]
    commit = files.json_lines({"remove": {"path": "a"}}, files.delta_add("c", 1))
    yield folder({log(0, "json"): files.json_lines(*actions), log(1, "json"): commit})
    for options in (
        {"compression": "none"},
        {"compression": "none", "use_dictionary": False, "data_page_version": "2.0"},
        {"compression": "snappy", "data_page_version": "2.0"},
    ):
        checkpoint = files.delta_checkpoint(actions, store_schema=False, write_statistics=False, **options)
        yield folder({log(1, "checkpoint.parquet"): checkpoint, log(2, "json"): commit})
    yield folder({log(1, "checkpoint.0000000001.0000000001.parquet"): checkpoint})


def iceberg_tables():
    nested = {"type": "map", "key": "string", "value": {"type": "list", "element": "decimal(9, 2)"}}
    schema = {
        "type": "struct",
        "schema-id": 1,
        "fields": [{"name": "id", "type": "long"}, {"name": "m", "type": nested}],
    }
    snapshot = {"snapshot-id": 7, "summary": {"total-records": "12", "total-delete-files": "0"}}
    metadata = {"location": "s3://lake/t", "current-schema-id": 1, "schemas": [schema], "current-snapshot-id": 7}
    yield folder({"metadata/00001-a.metadata.json": {**metadata, "snapshots": [snapshot]}})
    yield folder({"metadata/v2.metadata.json": {"schema": schema}, "metadata/version-hint.text": "2\n"})


def hudi_tables():
    properties = "#saved\nhoodie.table.type=MERGE_ON_READ\nhoodie.table.partition.fields=day,name\n"
    yield folder(
        {
            ".hoodie/hoodie.properties": properties,
            ".hoodie/11.commit": "{}",
            ".hoodie/timeline/12.commit.requested": "",
            "day=1/a%2Fb/.hoodie_partition_metadata": "",
            "day=1/a%2Fb/f_0_11.parquet": small_parquet({"day": [1], "v": [2]}),
        }
    )
    schema = json.dumps(AVRO_SCHEMAS[0]).replace(":", "\\:")
    yield folder({".hoodie/hoodie.properties": f"{properties}hoodie.table.create.schema={schema}\n"})


def spark_streams():
    for name, content in (("a.csv", CSV), ("k=1/a.json", b'{"id":1}\n'), ("a.parquet", small_parquet({"id": [1]}))):
        log = "v1\n" + files.json_lines({"path": f"file:///proc/self/cwd/lake/{name}", "size": len(content)})
        yield folder({"_spark_metadata/1.compact": log, "_spark_metadata/2": log, name: content})


def small_parquet(columns, **options):
    return files.parquet(columns, store_schema=False, write_statistics=False, **options)


def lakes():
    yield folder({"a/year=2024/m=1/x.csv": CSV, "a/year=2025/m=%2F/y.csv": "id,name,more\n1.5,x,y\n", "b/_SUCCESS": ""})
    yield folder({"2024/02/29/a.json": '{"a":{"b":1}}\n', "2024/03/01/a.json": '{"a":{"B":[2.5]},"c":null}\n'})
    yield folder({"k=1/a.xml": "<r><row id='1'><v>2</v></row><row/></r>", "k=2/a.xml": "<r><row><w/></row><row/></r>"})
    for write in (small_parquet, files.orc):
        yield folder(
            {"k=1/a": write({"id": COLUMNS["id"], "v": [[1], []]}), "k=2/a": write({"id": [1.5], "v": [["x"]]})}
        )
    for first, second in itertools.pairwise(AVRO_SCHEMAS):
        wider = {**first, "fields": first["fields"] + [{"name": "inner", "type": {**second, "name": "w"}}]}
        yield folder({"a.avro": files.avro(first, []), "b.avro": files.avro(wider, [])})


def backups():
    lines = "#skep-backup\t1\n#schema\t30\n#made\t2024-02-29T12:00:00Z\t0.2.0\n#columns\tt\ta\nt\té\\n\n"
    backup = f"{lines}#end\t{hashlib.sha256(lines.encode()).hexdigest()}\n"
    return [backup, "\ufeff" + backup.replace("\n", "\r\n") + "\n" * 20]


def signed_requests():
    for target in ("/", "/a%20b/é?b=2&a=%2F+x&c"):
        yield (
            f"{target}\nHost:localhost\nX-Amz-Date:NOW\nX-Amz-Target:AWSGlue.GetTable\nContent-Type: a  b \n"
            "Authorization:AWS4-HMAC-SHA256 Credential=KEY/TODAY/us-east-1/glue/aws4_request, "
            f"SignedHeaders=content-type;host;x-amz-date;x-amz-target, Signature={'0' * 64}"
        )


def glue_requests():
    storage = {"Columns": [{"Name": "é", "Type": "int"}], "SerdeInfo": {"Parameters": {"a": "b"}}, "Compressed": True}
    table = {"DatabaseName": "d", "TableName": "t"}
    requests = {
        "CreateTable": {"DatabaseName": "d", "TableInput": {"Name": "t", "StorageDescriptor": storage}},
        "BatchCreatePartition": {**table, "PartitionInputList": [{"Values": ["1"], "LastAccessTime": 1.5}]},
        "GetPartitions": {**table, "Segment": {"SegmentNumber": 0, "TotalSegments": 2}, "NextToken": None},
        "CreateCrawler": {"Name": "c", "Role": "r", "Targets": {"S3Targets": [{"Path": "s3://b", "Exclusions": []}]}},
    }
    return [f"{operation}\n{json.dumps(request)}" for operation, request in requests.items()]


def s3_listings():
    yield (
        " <?xml version='1.0'?><ListBucketResult><IsTruncated>false</IsTruncated><EncodingType>url</EncodingType>"
        "<Contents><Key>lake/a+%C3%A9</Key><Size>5</Size><ETag>&quot;ab&quot;</ETag><StorageClass>GLACIER"
        "</StorageClass><LastModified>2024-02-29T12:00:00.000Z</LastModified><RestoreStatus><RestoreExpiryDate/>"
        "</RestoreStatus></Contents><CommonPrefixes><Prefix>lake/b/</Prefix></CommonPrefixes>"
        "<NextContinuationToken>t</NextContinuationToken></ListBucketResult>"
    )


def notifications():
    where = {"bucket": {"name": "lake"}, "object": {"key": "a+b/k%3D1/../é.json"}}
    records = {"Records": [{"eventName": "ObjectCreated:Put", "s3": where}]}
    wrapped = {"Type": "Notification", "Message": json.dumps(records)}
    return [records, wrapped, {"detail-type": "Object Created", "detail": where}, {"Event": "s3:TestEvent"}]


SEEDS = {
    "thrift_binary": lambda: thrift_messages(TBinaryProtocol, "args", TMessageType.CALL),
    "thrift_compact": lambda: thrift_messages(TCompactProtocol, "args", TMessageType.CALL),
    "thrift_reply": lambda: thrift_messages(TBinaryProtocol, "result", TMessageType.REPLY),
    "sasl": lambda: [b"\x01\0\0\0\x05PLAIN\x05\0\0\0\x0d\0user\0a-token", b"\x05\0\0\0\x02ok"],
    "backup": backups,
    "hive_filter": lambda: FILTERS,
    "glue_filter": lambda: FILTERS[:-1] + GLUE_FILTERS,
    "type": lambda: [
        "map<string, array<struct<a:decimal(9,2), `b``:é`:uniontype<int,char(3)>>>>",
        "struct<É:timestamp with local time zone,b c:varchar(65535),d:struct<>,e:void,f:NUMERIC>",
    ],
    "spark_type": lambda: [json.dumps(kind) for kind in SPARK_TYPES],
    "avro_schema": lambda: AVRO_SCHEMAS,
    "schedule": lambda: [
        "*/15 0-6,22 * jan-mar MON-fri",
        "cron(0 12 ? * 6L 2024-2030/2)",
        "0 0 L-3 * ? *",
        "5 4 15W 2 ? *",
        "0 0 LW * ? *",
        "0 9 ? * FRI#3 *",
        "@weekly",
        "every 90m",
    ],
    "partition_name": lambda: [
        "s=a%2Fb%C3%A9/i=-04/d=2024-2-9/t=2024-02-29 10%3A00%3A00.25/b=TRUE/f=-1.5e-3/c=x /n=0.10/z=100%",
        "K=__HIVE_DEFAULT_PARTITION__/",
    ],
    "location": lambda: ["/a/./b/../c//", "file://localhost/a", "file:///é", "S3A://b.c-d/k/../l/", "hdfs://n:8020/a"],
    "glob": lambda: ["a/b/é.csv\n**/*.{csv,json}\n/a/[!c-e]/?.*", "tmp/x\ntmp/**\n\\*\n_*/"],
    "config": lambda: [
        "# skep\nwarehouse-root = /a; /b\nmax-body = 64MB\nthrift-stall-timeout = 5m\njson = false\nlog-level = debug\n"
        "thrift-workers = 8\n\n[bucket archive]\nendpoint = http://127.0.0.1:9000\nprofile = archive\n"
    ],
    "aws_config": lambda: [
        "[default]\nregion=eu-west-1\n[profile lake]\nregion = eu-west-2\nservices = local\ns3 =\n"
        "  addressing_style = path\n[services local]\ns3 =\n  endpoint_url = http://127.0.0.1:9000/\n"
    ],
    "parquet": lambda: (
        [small_parquet(columns, compression="none") for columns in [COLUMNS, *NARROW, *PARQUET_ONLY]]
        + [small_parquet(NARROW[5], compression="brotli", use_compliant_nested_type=False)]
    ),
    "orc": lambda: (
        [files.orc(columns) for columns in [COLUMNS, *NARROW]]
        + [files.orc(NARROW[6], compression=codec) for codec in ("zlib", "snappy", "lz4", "zstd")]
    ),
    "avro": lambda: (
        [files.avro(schema, []) for schema in AVRO_SCHEMAS]
        + [files.avro(files.record("r", id="long"), [{"id": 1}] * 9, sync_interval=4, codec=c) for c in ("null", "xz")]
    ),
    "csv": lambda: text_files(".csv", ".tsv", "_0"),
    "json": lambda: text_files(".json", ".jsonl"),
    "xml": lambda: text_files(".xml"),
    "log": lambda: text_files(".log"),
    "compressed_text": compressed_files,
    "classifier": classified_files,
    "decompress": blocks,
    "delta": delta_tables,
    "iceberg": iceberg_tables,
    "hudi": hudi_tables,
    "spark_stream": spark_streams,
    "crawl": lakes,
    "signature": signed_requests,
    "glue_request": glue_requests,
    "s3_listing": s3_listings,
    "aws_error": lambda: [
        "<Error><Code>SlowDown</Code><Message>Reduce &amp; retry é</Message><Region>eu-west-1</Region></Error>",
        "<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>",
        {"__type": "com.amazonaws.sqs#QueueDoesNotExist", "message": "gone é"},
    ],
    "notification": notifications,
}


def write_seeds(harness, directory):
    directory.mkdir(parents=True, exist_ok=True)
    seeds = [seed for seed in dict.fromkeys(map(as_bytes, SEEDS[harness]())) if len(seed) <= LARGEST_SEED]
    paths = [directory / f"seed-{number}" for number in range(len(seeds))]
    for path, seed in zip(paths, seeds, strict=True):
        path.write_bytes(seed)
    return paths


if __name__ == "__main__":
    for harness_name in SEEDS:
        write_seeds(harness_name, Path(sys.argv[1], harness_name))
