"""Corners of the Avro and ORC specifications that common writers do not reach."""

import json

from formats.files import avro, infer, orc, put, record


def avro_header(schema, codec="null"):
    """A file with no rows, whose schema and codec no writer has checked."""

    def sized(text):
        assert len(text) < 8192
        return bytes([len(text) * 2 & 127 | 128, len(text) >> 6]) + text.encode()

    entries = ["avro.schema", json.dumps(schema), "avro.codec", codec]
    return b"Obj\1\4" + b"".join(map(sized, entries)) + b"\0" + bytes(16)


def test_avro_decimal_too_wide_for_its_fixed_size_is_binary(skep, tmp_path):
    cases = {f"s{size}p{digits}": (size, digits) for size, digits in [(1, 2), (1, 3), (4, 9), (4, 10), (16, 38)]}
    fields = {
        name: {"type": "fixed", "name": name, "size": size, "logicalType": "decimal", "precision": digits}
        for name, (size, digits) in cases.items()
    }
    put(tmp_path / "t/a.avro", avro_header(record("row", **fields)))
    types = list(infer(skep, tmp_path).columns("t").values())
    assert types == ["decimal(2,0)", "binary", "decimal(9,0)", "binary", "decimal(38,0)"]


def test_avro_codec_outside_the_specification(skep, tmp_path):
    for codec in "lz4", "null", "deflate", "bzip2", "snappy", "zstandard":
        put(tmp_path / codec / "a.avro", avro_header(record("row", **{codec: "int"}), codec))
    found = infer(skep, tmp_path)
    assert len(found.tables) == 6
    assert [name for name in found.tables if "codec that Avro does not define" in found.warnings(name)] == ["lz4"]


def test_avro_union_directly_inside_a_union_is_refused(skep, tmp_path):
    put(tmp_path / "t/a.avro", avro_header(record("row", a=["null", ["int", "string"]])))
    assert "directly inside another" in infer(skep, tmp_path).warnings("t")


def test_avro_type_may_be_named_like_a_kind(skep, tmp_path):
    put(tmp_path / "t/a.avro", avro_header(record("row", a=record("map", x="int"), b="map")))
    put(tmp_path / "t/b.avro", avro(record("row", a=record("other", x="int")), [{"a": {"x": 1}}]))
    assert infer(skep, tmp_path).columns("t") == {"a": "struct<x:int>", "b": "struct<x:int>"}


def test_orc_with_encrypted_columns_is_held_back(skep, tmp_path):
    """Its footer is plain, and a reader without the key gets masked values with no error."""
    plain = orc({"id": [1]}, compression="uncompressed")
    start = len(plain) - 1 - plain[-1]
    assert plain[start] == 0x08 and plain[start + 1] < 120  # the footer's length, in one byte
    encryption = bytes([10 << 3 | 2, 4, 3 << 3 | 2, 2, 1 << 3, 1])  # one variant, for column 1
    length = bytes([0x08, plain[start + 1] + len(encryption)])
    put(tmp_path / "t/a.orc", plain[:start] + encryption + length + plain[start + 2 :])
    found = infer(skep, tmp_path)
    assert "encrypted columns" in found.warnings("t")
