"""Text files in many spellings, each with the rows that it holds and the engines that must return them."""

import bz2
import gzip
import json
from dataclasses import dataclass, replace
from datetime import date, datetime

BOTH, SPARK, TRINO, NEITHER = ("spark", "trino"), ("spark",), ("trino",), ()


@dataclass(frozen=True)
class Case:
    files: dict  # name: text or bytes
    columns: str
    rows: list
    readers: tuple = BOTH
    says: str = ""  # part of a warning; empty if there must be none
    classifier: dict | None = None
    flags: tuple = ()


def lines(*texts, end="\n"):
    return "".join(text + end for text in texts)


# One table, saved in many ways.

COLUMNS = "id bigint, name string, price double, active boolean, joined date, seen timestamp"
ROWS = [
    (1, "Ann", 1234.5, True, date(2023, 4, 17), datetime(2023, 4, 17, 12, 30, 15)),
    (2, "Béa Ü", 0.5, False, date(2023, 4, 18), datetime(2023, 4, 18, 1, 0, 0, 250000)),
    (3, "Cy", None, True, None, None),
]
CELLS = [
    ["id", "name", "price", "active", "joined", "seen"],
    ["1", "Ann", "1234.5", "true", "2023-04-17", "2023-04-17 12:30:15"],
    ["2", "Béa Ü", "0.5", "false", "2023-04-18", "2023-04-18 01:00:00.25"],
    ["3", "Cy", "", "true", "", ""],
]
RECORDS = [dict(zip(CELLS[0], (str(v) if isinstance(v, date) else v for v in row), strict=True)) for row in ROWS]


def delimited(delimiter=",", cell="{}", end="\n", rows=CELLS):
    return lines(*(delimiter.join(cell.format(text) for text in row) for row in rows), end=end)


def json_lines(end="\n", **options):
    return lines(*(json.dumps(record, **{"ensure_ascii": False, **options}) for record in RECORDS), end=end)


def csv(content, readers=BOTH, says="", name="a.csv"):
    return Case({name: content}, COLUMNS, ROWS, readers, says)


def jsonl(content, readers=BOTH, says=""):
    return csv(content, readers, says, "a.json")


CSV, JSON = delimited(), json_lines()
ARRAY = json.dumps(RECORDS, indent=2, ensure_ascii=False)

RESPELLED = {
    "csv_windows": csv("\ufeff" + delimited(";", end="\r\n").rstrip()),
    "csv_old_mac": csv(delimited("|", end="\r")),
    "csv_utf16": csv(delimited("\t", end="\r\n").encode("utf-16"), SPARK, "UTF-16"),
    "csv_utf16_be_gzip": csv(gzip.compress(("\ufeff" + CSV).encode("utf-16-be")), SPARK, "UTF-16", "a.csv.gz"),
    "csv_windows_1252": csv(CSV.encode("cp1252"), SPARK, "Windows-1252"),
    "csv_utf16_bare_tabs_below": csv((delimited("\t") + "\t\t\t\t\t\n").encode("utf-16"), SPARK, "UTF-16"),
    "csv_bare_tabs_around": csv("\t\t\t\t\t\n" + delimited("\t") + "\t\t\t\t\t\n", SPARK, "lines below"),
    "csv_sep_line": csv("sep=;\r\n" + delimited(";", end="\r\n"), says="line 2"),
    "csv_title": csv("Members, spring\n\n" + CSV, says="line 3"),
    "csv_comments": csv("# made today\n# by the export job\n" + CSV + "# end\n", SPARK, "line 3"),
    "csv_export_details": csv("Report,,,,,\nMade,2023-04-19,,,,\n,,,,,\n" + CSV, TRINO, "title above"),
    "csv_code_fence": csv("```csv\n" + CSV + "```\n", SPARK, "remark"),
    "csv_totals": csv(CSV + "\nTotal,,1235,,,\n", SPARK, "totals"),
    "csv_totals_skipped_on_request": replace(
        csv(CSV + "\nTotal,,1235,,,\n", says="2 blank"), flags=("--allow-misreads",)
    ),
    "csv_blank_lines_below": csv(CSV + "\n\n", SPARK, "lines below"),
    "csv_bare_delimiters_below": csv(CSV + ",,,,,\n,,,,,\n", SPARK, "lines below"),
    "csv_blank_line_between": csv(CSV.replace("\n2,", "\n \n2,"), SPARK, "blank lines between"),
    "csv_files_end_differently": Case(
        {"a.csv": delimited(rows=CELLS[:2]) + "\n", "b.csv": delimited(rows=CELLS[:1] + CELLS[2:])},
        COLUMNS,
        ROWS,
        SPARK,
        "files differ",
    ),
    "csv_trailing_delimiter": csv(delimited(end=",\n")),
    "csv_short_row": csv(CSV.replace("true,,", "true"), says="number of cells"),
    "csv_padded": csv(delimited(cell=" {}  ")),
    "csv_space_after_bar": csv(delimited("| ")),
    "csv_all_quoted": csv(delimited(cell='"{}"')),
    "csv_quoted_and_padded": csv(delimited(", ", '"{}"'), SPARK, "padded"),
    "json_windows": jsonl("\ufeff" + json_lines("\r\n", ensure_ascii=True).rstrip()),
    "json_commas_after_records": jsonl(json_lines(",\n")),
    "json_comment": jsonl("// made today\n" + JSON),
    "json_blank_lines_below": jsonl(JSON + "\n \n", SPARK, "lines below"),
    "json_blank_line_between": jsonl(JSON.replace("\n", "\n\n", 1), SPARK, "blank lines between"),
    "json_windows_1252": jsonl(json_lines("\r\n").encode("cp1252"), SPARK, "Windows-1252"),
    "json_utf16_lines": jsonl(JSON.encode("utf-16"), NEITHER, "UTF-16"),
    "json_utf16_array": jsonl(ARRAY.encode("utf-16"), SPARK, "UTF-16"),
    "json_array_on_one_line": jsonl(json.dumps(RECORDS), SPARK, "JSON array"),
    "json_documents": Case(
        {f"{i}.json": json.dumps(record, indent=1) for i, record in enumerate(RECORDS)},
        COLUMNS,
        ROWS,
        SPARK,
        "several lines",
    ),
    "json_indented_series": jsonl(json_lines(indent=1), NEITHER, "more than one document"),
    "json_key_in_two_cases": jsonl(JSON.replace('"name"', '"Name"', 1), TRINO, "more than one case"),
}

# Values that a careless type or setting would change.

NOTES = "id bigint, note string"

VALUES = {
    "csv_spark_escapes": Case(
        {"a.csv": lines("id,note", r'1,"say \"hi\", Bo"', r'2,"\""')}, NOTES, [(1, 'say "hi", Bo'), (2, '"')]
    ),
    "csv_quoted_backslash": Case(
        {"a.csv": lines("id,note", r'1,"C:\a, b\"', r'2,"x ""y"""')}, NOTES, [(1, "C:\\a, b\\"), (2, 'x "y"')]
    ),
    "csv_quotes_as_text": Case(
        {"a.tsv": lines("id\tnote", '1\t"Hi" she said', '2\t5" nail')}, NOTES, [(1, '"Hi" she said'), (2, '5" nail')]
    ),
    "csv_inch_among_quotes": Case(
        {"a.csv": lines("id,note", '1,"a, b"', '2,5" nail')}, NOTES, [(1, "a, b"), (2, '5" nail')], SPARK, "bare quote"
    ),
    "csv_breaks_and_mixed_ends": Case(
        {"a.csv": 'id,note\r\n1,"a\nb"\n2,c\n'}, NOTES, [(1, "a\nb"), (2, "c")], NEITHER, "line end"
    ),
    "csv_long_row": Case(
        {"a.csv": lines("id,note", "1,a", "2,b,7", "3,c")},
        NOTES + ", col2 bigint",
        [(1, "a", None), (2, "b", 7), (3, "c", None)],
        says="number of cells",
    ),
    "csv_local_spellings": Case(
        {"a.csv": lines("id;price;day;phone", "1;1.234,50;17.04.2023;+4712345678")},
        "id bigint, price string, day string, phone string",
        [(1, "1.234,50", "17.04.2023", "+4712345678")],
        says="decimal comma",
    ),
    "csv_euro_sign": Case({"a.csv": "id,note\n1,5 €\n".encode("cp1252")}, NOTES, [(1, "5 €")], NEITHER, "javaCharsets"),
    "csv_wide_integers": Case(
        {"a.csv": lines("id,note", "1,9007199254740993"), "b.csv": lines("id,note", "2,0.5")},
        NOTES,
        [(1, "9007199254740993"), (2, "0.5")],
    ),
    "json_odd_values": Case(
        {"a.json": '{"id":1,"big":123456789012345678901234,"tab":"a\tb","m":{"Content-Type":1},"a.b":Infinity}\n'},
        "id bigint, big string, tab string, m map<string,bigint>, a.b double",
        [(1, "123456789012345678901234", "a\tb", {"Content-Type": 1}, float("inf"))],
    ),
    "json_ids_as_keys": Case(
        {"a.json": lines(*(json.dumps({"id": i, "by": {f"u{i}": i}}) for i in range(40)))},
        "id bigint, by map<string,bigint>",
        [(i, {f"u{i}": i}) for i in range(40)],
    ),
    "json_ids_across_files": Case(
        {f"{i}.json": json.dumps({"id": i, "by": {f"u{i}": i}}, separators=",:") for i in range(40)},
        "id bigint, by string",
        [(i, f'{{"u{i}":{i}}}') for i in range(40)],
    ),
}

# The other formats, and classifiers.

APACHE = "clientip string, ident string, auth string, timestamp string, verb string, request string, "
APACHE += "httpversion string, rawrequest string, response bigint, bytes bigint"
WHEN = "17/Apr/2023:12:30:15 +0000"
HIT = f'10.0.0.1 - ann [{WHEN}] "GET /a?b=1,2 HTTP/1.1" 200 512'
HIT_ROW = ("10.0.0.1", None, "ann", WHEN, "GET", "/a?b=1,2", "1.1", None, 200, 512)
PROBE = rf'::1 - - [{WHEN}] "\x16\x03" 400 -'
PROBE_ROW = ("::1", None, None, WHEN, None, None, None, r"\x16\x03", 400, None)

S3_TEXTS = "bucketowner bucket_name requestdatetime remoteip requester requestid operation key request_uri"
S3_LATER = (
    "referrer useragent versionid hostid sigv ciphersuite authtype endpoint tlsversion accesspointarn aclrequired extra"
)
S3 = ", ".join(
    [f"{name} string" for name in S3_TEXTS.split()]
    + ["httpstatus bigint, errorcode string, bytessent bigint, objectsize bigint"]
    + ["totaltime bigint, turnaroundtime bigint"]
    + [f"{name} string" for name in S3_LATER.split()]
)
GET = f'79a5 logs [{WHEN}] 192.0.2.3 - 3E57 REST.GET.OBJECT -a.jpg "GET /-a.jpg HTTP/1.1" '
GET += '200 - 113 113 7 - "-" "curl/8 (x)" -'
GET_ROW = ("79a5", "logs", WHEN, "192.0.2.3", None, "3E57", "REST.GET.OBJECT", "-a.jpg", "GET /-a.jpg HTTP/1.1")
GET_ROW += (200, None, 113, 113, 7, None, None, "curl/8 (x)", None)
LATER = ("s9lz=", "SigV4", "ECDHE", "AuthHeader", "logs.example", "TLSv1.2")

FORMATS = {
    "hive_text": Case(
        {"000000_0": lines("1\x01\x012023-04-17 12:30:15", "\\N\x01\\N\x01\\N", '3\x01"a, b\x01\\N')},
        "col0 bigint, col1 string, col2 timestamp",
        [(1, "", ROWS[0][5]), (None, None, None), (3, '"a, b', None)],
    ),
    "apache_common": Case({"access.log": lines(HIT, PROBE)}, APACHE, [HIT_ROW, PROBE_ROW]),
    "apache_combined": Case(
        {
            "access.log.bz2": bz2.compress(lines(HIT + r' "-" "Mo \"x\", y"').encode()),
            "b.log": lines(PROBE + ' "-" "-"', "restart"),
        },
        APACHE + ", referrer string, agent string, unmatched_line string",
        [(*HIT_ROW, None, r"Mo \"x\", y", None), (*PROBE_ROW, None, None, None), (*[None] * 12, "restart")],
        says="unmatched_line",
    ),
    "s3_access_log": Case(
        {"2023-04-17-12-30-15-E568": lines(GET, " ".join([GET, *LATER, "- Yes new field"]))},
        S3,
        [(*GET_ROW, *[None] * 9), (*GET_ROW, *LATER, None, "Yes", "new field")],
    ),
    "xml": Case(
        {
            "a.xml": '<?xml version="1.0"?>\n<books xmlns:x="u"><book id="1"><Title>A &amp; é</Title><tag>a</tag>'
            "<price>2</price><by><x:born>1970-01-02</x:born></by></book></books>",
            "b.xml": '<books><book id="2"><Title><![CDATA[<B>]]></Title><tag>b</tag><tag>c</tag>'
            '<price in="EUR"> 0.5 </price><by/></book><book id="3"/></books>',
        },
        "_id bigint, title string, tag array<string>, price struct<_value:double,_in:string>, by struct<x_born:date>",
        [
            (1, "A & é", ["a"], (2.0, None), (date(1970, 1, 2),)),
            (2, "<B>", ["b", "c"], (0.5, "EUR"), (None,)),
            (3, None, None, None, None),
        ],
        SPARK,
        "XML",
    ),
    "xml_row_tag": Case(
        {"a.xml": '<d><g><i n="1">é</i></g><g><i n="2">b</i><i n="3"/></g></d>'.encode("utf-16")},
        "_n bigint, _value string",
        [(1, "é"), (2, "b"), (3, None)],
        SPARK,
        "XML",
        {"kind": "xml", "row_tag": "i"},
    ),
    "csv_classifier": Case(
        {"a.txt": lines("007~Oslo~1.25", "8~Lima~")},
        "id smallint, city string, share float",
        [(7, "Oslo", 1.25), (8, "Lima", None)],
        classifier={
            "kind": "csv",
            "delimiter": "~",
            "header": "absent",
            "names": ["id", "city", "share"],
            "types": ["short", "string", "float"],
        },
    ),
    "csv_classifier_quote": Case(
        {"a.txt": lines("id:note", "1:'a:''b'' \"c\"'")},
        NOTES,
        [(1, "a:'b' \"c\"")],
        classifier={"kind": "csv", "delimiter": ":", "quote": "'"},
    ),
    "json_path_elements": Case(
        {"a.json": ARRAY}, COLUMNS, ROWS, SPARK, "several lines", {"kind": "json", "path": "$[*]"}
    ),
    "json_path_inside": Case(
        {"a.json": json.dumps({"Records": RECORDS})},
        COLUMNS,
        ROWS,
        NEITHER,
        "unnest",
        {"kind": "json", "path": "$.Records[*]"},
    ),
    "grok": Case(
        {
            "app.log": lines(
                "7 2023-04-17 12:30:15 WARN [a1] 10.0.0.1 slow {x}", "8 2023-04-17 12:30:15 INFO [b2] ::1 ok"
            )
        },
        "n int, at timestamp, level string, job string, peer string, text string",
        [(7, ROWS[0][5], "WARN", "a1", "10.0.0.1", "slow {x}"), (8, ROWS[0][5], "INFO", "b2", "::1", "ok")],
        classifier={
            "kind": "grok",
            "pattern": r"%{INT:n:int} %{TIMESTAMP_ISO8601:at} %{LOGLEVEL:level} \[%{JOB:job}\] %{IP:peer} (?<text>.*)",
            "custom_patterns": "JOB ([a-z])[0-9]",
        },
    ),
    "regex": Case(
        {"a.txt": lines("1 {é} 0.5", "2 {b&c} ")},
        "id bigint, key string, load double",
        [(1, "é", 0.5), (2, "b&c", None)],
        classifier={"kind": "regex", "pattern": r"(\d+) {([^][&&}]|[\w&]+)} (\S*)", "names": ["id", "key", "load"]},
    ),
}


def partitioned(case):
    """Trino takes a partition's serde from the partition, and so does Spark where it has no reader of its own."""
    files = {f"part={part}/{name}": content for part in (1, 2) for name, content in case.files.items()}
    return replace(case, files=files, rows=[(*row, part) for part in (1, 2) for row in case.rows])


CASES = RESPELLED | VALUES | FORMATS
CASES |= {
    f"{name}_partitioned": partitioned(CASES[name])
    for name in ("csv_comments", "csv_export_details", "csv_padded", "csv_utf16", "hive_text", "apache_combined", "xml")
}
