"""Small files that stand for vast work. Each is refused by its limit, or read in proportion to its size."""

import itertools
import json
import resource
import struct

import pyarrow as pa
import pytest
from thrift.protocol.TCompactProtocol import TCompactProtocol
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

from formats import files
from limits.caps import memory_cap

MB = 1 << 20
CPU_SECONDS = 30
DELTA_COMMIT = f"_delta_log/{0:020}.json"
ICEBERG_METADATA = "metadata/v1.metadata.json"


def zstd(*pieces):
    """Each piece is a frame, and a pair repeats its frame, so that a great length costs nothing to write."""
    pairs = (piece if isinstance(piece, tuple) else (piece, 1) for piece in pieces)
    return b"".join(pa.compress(text.encode(), "zstd", asbytes=True) * times for text, times in pairs)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def parquet_of(nodes):
    """A file with no rows. A node is (name, number of children), and those with none are integers."""
    buffer = TMemoryBuffer()
    out = TCompactProtocol(buffer)
    encoded = {}
    for name, children in set(nodes):
        out.writeStructBegin("")
        for number, value in ((1, 1), (3, 1), (4, name), (5, children)):
            out.writeFieldBegin("", TType.STRING if number == 4 else TType.I32, number)
            out.writeString(value) if number == 4 else out.writeI32(value)
            out.writeFieldEnd()
        out.writeFieldStop()
        out.writeStructEnd()
        encoded[name, children] = buffer.getvalue()
        buffer.cstringio_buf.seek(0)
        buffer.cstringio_buf.truncate()
    footer = b"\x29\xfc" + varint(len(nodes)) + b"".join(map(encoded.get, nodes)) + b"\x29\x0c\x00"
    return b"PAR1" + footer + struct.pack("<I", len(footer)) + b"PAR1"


def orc_of(footer):
    """`footer` is zstd chunks of at most 4 MB."""
    postscript = b"\x08" + varint(len(footer)) + b"\x10\x05\x18" + varint(4 * MB) + b"\x82\xf4\x03\x03ORC"
    return b"ORC" + footer + postscript + bytes([len(postscript)])


def orc_chunk(text):
    return struct.pack("<I", 2 * len(zstd(text)))[:3] + zstd(text)


def avro_of(schema):
    text = schema.encode()
    return b"Obj\x01\x02\x16avro.schema" + varint(2 * len(text)) + text + b"\x00" + b"m" * 16


def doubling_avro_schema():
    schema = files.record("r0", a="int")
    for level in range(1, 40):
        schema = files.record(f"r{level}", a=schema, b=f"r{level - 1}")
    return json.dumps(schema)


def spellings(word, count):
    cases = itertools.product(*zip(word, word.upper(), strict=True))
    return ["".join(letters) for letters in itertools.islice(cases, count)]


def checkpoint_of_nulls():
    """Half a billion rows in a hundred parts, with the schema in the last that is read."""
    nulls = pa.nulls(5_000_000, pa.struct({"schemaString": pa.string()}))
    parts = [files.delta_checkpoint([files.delta_metadata(id="long")]), *[files.parquet({"metaData": nulls})] * 99]
    return {f"_delta_log/{0:020}.checkpoint.{i + 1:010}.{100:010}.parquet": part for i, part in enumerate(parts)}


def checkpoint_of_one_long_value():
    def repeated(text):
        return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), 100_000), [text])

    statistics = json.dumps({"numRecords": 1, "padding": "x" * (MB // 2)})
    add = pa.StructArray.from_arrays([repeated("a"), repeated(statistics)], ["path", "stats"])
    return {
        f"_delta_log/{0:020}.checkpoint.parquet": files.parquet({"add": add}, write_statistics=False),
        f"_delta_log/{1:020}.json": json.dumps(files.delta_metadata(id="long")),
    }


EMPTY_OBJECTS = "{}," * 5_000_000 + "{}"

# What a table's folder holds, and part of the warning.
REFUSED = {
    "parquet nesting": (lambda: {"a": parquet_of([("g", 1)] * 5000 + [("v", 0)])}, "nested more than 100"),
    "parquet fields": (lambda: {"a": parquet_of([("r", 200_001)] + [("v", 0)] * 200_001)}, "more than 200000 fields"),
    "orc footer": (lambda: {"a": orc_of(orc_chunk("x" * 4 * MB) * 10_000)}, "over 128 MB"),
    "avro header": (lambda: {"a": avro_of(" " * 17 * MB)}, "over 16 MB"),
    "avro named types": (lambda: {"a": avro_of(doubling_avro_schema())}, "more than 200000 types"),
    "avro name": (lambda: {"a": avro_of(json.dumps(files.record("r", **{"a\0z": "int"})))}, "NUL"),
    "avro nesting": (
        lambda: {"a": avro_of('{"type":"array","items":' * 500 + '"int"' + "}" * 500)},
        "nested more than 100",
    ),
    "avro values": (lambda: {"a": avro_of(f"[{EMPTY_OBJECTS}]")}, "1000000 objects"),
    "iceberg size": (lambda: {ICEBERG_METADATA: zstd((" " * MB, 10_000))}, "limit of 64 MB"),
    "iceberg objects": (lambda: {ICEBERG_METADATA: zstd(f'{{"a":[{EMPTY_OBJECTS}]}}')}, "1000000 objects"),
    "iceberg values": (lambda: {ICEBERG_METADATA: zstd('{"a":[', ("1," * MB, 10), "1]}")}, "5000000 values"),
    "delta line": (lambda: {DELTA_COMMIT: zstd((" " * MB, 10_000))}, "more than 64 MB"),
    "delta objects": (lambda: {DELTA_COMMIT: zstd(f'{{"a":[{EMPTY_OBJECTS}]}}')}, "1000000 objects"),
    "delta schema": (
        lambda: {DELTA_COMMIT: zstd(json.dumps({"metaData": {"schemaString": f"[{EMPTY_OBJECTS}]"}}))},
        "1000000 objects",
    ),
    "zstd window": (lambda: {"a.zst": b"\x28\xb5\x2f\xfd\x00\xa0" + b"\x09\x00\x00x"}, "window of more than 128 MB"),
    "json nesting": (lambda: {"a": '{"a":' * 100_000}, "98 levels"),
    "json keys": (lambda: {"a": json.dumps({f"k{i}": 1 for i in range(20_001)})}, "20000 different keys"),
    "json key length": (lambda: {"a": json.dumps({"k" * 1025: 1})}, "1024 bytes"),
    "json spellings": (lambda: {"a": json.dumps(dict.fromkeys(spellings("x" * 20, 19_000), 1))}, "100 spellings"),
    "json string": (lambda: {"a.zst": zstd('{"a":"', ("x" * MB, 10_000))}, "64 MiB"),
    "csv columns": (lambda: {"a": (",".join(["1"] * 20_001) + "\n") * 3}, "20000"),
    "csv row": (lambda: {"a.zst": zstd("a,b\n" + "1,2\n" * 100, ("x" * MB, 10_000))}, "64 MiB"),
    "xml nesting": (lambda: {"a": "<?xml version='1.0'?>" + "<a>" * 100_000}, "49 levels"),
    "xml entities": (lambda: {"a": '<!DOCTYPE r [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><r>&b;</r>'}, "entities"),
    "xml attributes": (
        lambda: {
            "a": "<!DOCTYPE r [" + "".join(f"<!ATTLIST w a{i} CDATA 'x'>" for i in range(1001)) + "]><r><w/><w/></r>"
        },
        "1000 attributes",
    ),
    "xml comment": (lambda: {"a.zst": zstd("<r><w a='1'/><w/><!--", ("x" * MB, 10_000))}, "64 MiB"),
}

# Within the limits, but shaped so that a careless reader would take time or memory by the square.
READ = {
    "long name over many fields": lambda: {
        "a": parquet_of([("r", 1), ("g" * 8 * MB, 20_000)] + [(f"v{i}", 0) for i in range(20_000)])
    },
    "equal column names": lambda: {"a.csv": ",".join(["name"] * 20_000) + "\n" + ",".join(["1"] * 20_000) + "\n"},
    "a note for each column": lambda: {
        "a": files.json_lines(
            *[{f"k{i}": value for i in range(20_000)} for value in ("2024-02-29", "2024-03-01", "n/a")]
        )
    },
    "checkpoint of nulls": checkpoint_of_nulls,
    "checkpoint of one long value": checkpoint_of_one_long_value,
}


def crawl(skep, root, contents, *flags):
    for path, content in contents.items():
        files.put(root / "t" / path, content)
    done = skep(
        *("infer", root / "t", "--json", "--read-all", *flags),
        env=memory_cap(400),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS)),
    )
    return files.Findings(done)


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_past_a_limit_is_refused(skep, tmp_path, case):
    contents, words = REFUSED[case]
    found = crawl(skep, tmp_path, contents())
    assert words in found.warnings("t")
    assert not found.tables


@pytest.mark.parametrize("case", READ)
def test_an_awkward_file_is_read(skep, tmp_path, case):
    assert crawl(skep, tmp_path, READ[case]()).columns("t")


def test_grok_patterns_are_looked_up_not_searched_for(skep, tmp_path):
    custom = "\n" * 60_000 + "E (?:)\nD " + "%{E}" * 90
    classifier = {"name": "n", "kind": "grok", "pattern": "%{D}" * 60 + "%{INT:id}", "custom_patterns": custom}
    files.put(tmp_path / "classifier.json", json.dumps(classifier))
    assert list(crawl(skep, tmp_path, {"a": "1\n2\n"}, "--classifier", tmp_path / "classifier.json").columns("t")) == [
        "id"
    ]
