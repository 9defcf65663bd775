"""What is read of long text files."""

import json

from formats.files import put


def infer(skep, path, *flags):
    report = json.loads(skep("infer", path, "--json", *flags).stdout)
    [table] = report["tables"]
    said = " ".join(warning["message"] for warning in report["warnings"])
    return {column["name"]: column["type"] for column in table["columns"]}, table["rows_exact"], said


def test_a_change_on_the_last_line_of_one_file_in_a_thousand_is_found(skep, tmp_path):
    for number in range(1000):
        put(tmp_path / f"{number}.json", '{"id":1,"at":"2023-04-17","ok":true}\n')
    put(tmp_path / "999.json", '{"id":1,"at":"2023-04-17","ok":true}\n' * 200_000 + '{"id":0.5,"late":[1]}\n')
    columns = {"id": "double", "at": "date", "ok": "boolean", "late": "array<bigint>"}
    assert infer(skep, tmp_path) == (columns, True, "")


def test_a_file_that_is_read_in_part_says_so(skep, tmp_path):
    put(tmp_path / "a.csv", "id,name\n" + "1,Ann\n" * 500_000 + "0.5,Bo\n")
    columns, exact, said = infer(skep, tmp_path, "--sample-mb", "1")
    assert (columns["id"], exact) == ("bigint", False)
    assert "first 1 MB" in said and "option read-all" in said
    assert infer(skep, tmp_path, "--sample-mb", "1", "--read-all") == ({"id": "double", "name": "string"}, True, "")
