"""Awkward text in each string of each call. It stays data or is refused in plain words, and harms nothing."""

import random
import re
from urllib.parse import quote

import pytest
from hive_metastore import ThriftHiveMetastore as service
from hive_metastore import ttypes as hive

from hms_api.objects import Database
from limits.doors import NOT_UTF8, GlueDoor, RestDoor, ThriftDoor
from support.rest import send

# Text that was cut at a NUL, or at a byte that is not UTF-8, would leave this behind.
STUMP = "stump"
AWKWARD = {
    "quotes": "'\"`\\); --$1 %s%n{",
    "pattern": "(*[z-a]\\",
    "nul": f"{STUMP}\0x",
    "not utf-8": f"{STUMP}{NOT_UTF8}",
    "dots": "..",
    "path": "../../../escaped",
    "escaped path": "k=..%2F..%2F..%2F..%2Fescaped",
    "controls": "İ\n\x01\u202e😀",
    "wide": "".join(random.Random(1).choices([chr(0x20000 + i) for i in range(999)], k=250)),
    "long": random.Random(2).randbytes(10_000).hex(),
}

# What makes a call reach the objects of the world below. The first pattern that fits "call field.field" decides.
ORDINARY = [
    (r"skew|privileges\.|creationmetadata|dictionary|colstats\.|sort_?col|indexes\.|catalogtargets|body.names$", None),
    (r"^add_partitions_pspec \S*partitionlist", None),
    (r"(xml|csv|json)classifier\.|(delta|iceberg|hudi)targets|^(?!\w+_catalog )\S+ \S*catalog_?name$", None),
    (r"(crawler|preview).* \S*targets(\.path)?$", "{lake}"),
    (r"^(create_?(database|catalog|classifier|crawler)\w*|post \S+(databases|crawlers|classifiers)) \S*name$", "n"),
    (r"^createtable name$", "n"),
    (r"^(create_?table|translate|post \S+tables ).*[ .](tablename|tableinput.name|body.name)$", "n"),
    (r"^create_?(userdefined)?function.*functionname$|^create_role.*rolename$", "n"),
    (r"^(add_|append_|(batch)?createpartition |post \S+partitions).*(values|vals)$|^rename.*\.values$", "2"),
    (r"^append_\w+ part_name$", "k=2"),
    (r"(crawler|crawls).* (body.)?(name|crawler|crawlernames?)$|^\w+_catalog \S*name$", "c"),
    (r"classifier.* (\S*name|classifier)$", "g"),
    (r"classifier.* \S*pattern$", "%{{INT:i}}"),
    (r"classifier.* body.kind$", "grok"),
    (r"(cols|columns)\.name$|col(umn)?_?names?$", "a"),
    (r"partition_?keys(\.name)?$|index.keys$|specs.key$", "k"),
    (r"(cols|columns|keys)\.type$|col(umn)?type$", "int"),
    (r"(values|vals|valuelist|specs.value)$", "1"),
    (r"(version|versionids?)$", "0"),
    (r"(part_?names?|[ .]names| partition)$", "k=1"),
    (r"^(get_table_names_by_filter) filter$", "hive_filter_field_owner__ = 'u'"),
    (r"filter$", "k = 1"),
    (r"(db|database)_?(name)?$|^\w*database\w* \S*name$|databases/{database} body.name$", "d"),
    (r"(tbl|table)_?(names?)?$|tableinput.name$|^\w*table\w* (\w+\.)?name$|{table} body.name$|tablestodelete$", "t"),
    (r"func(tion)?name$", "f"),
    (r"role(_?name)?$", "r"),
    (r"(class|user|principal|host|index)_?(name)?$|(grantor|pattern|\.q|classification|longstats.bitvectors)$", "u"),
    (r"tagsto(add.key|remove)$", "u"),
    (r"_catalog.*uri$", "{warehouse}/c"),
    (r"resourcearn$", "arn:aws:glue:us-east-1:000000000000:database/d"),
]
# These take paths of their own: past an index's limit, into a regular expression, or past a file name's limit.
ALWAYS = [
    ("update_table_column_statistics", ("stats_obj", "engine"), "long"),
    ("GetTables", ("Expression",), "pattern"),
    ("CreateDatabase", ("DatabaseInput", "Name"), "wide"),
    ("POST /api/v1/databases/{database}/tables", ("body", "name"), "wide"),
    ("POST /api/v1/databases/{database}/tables", ("body", "name"), "dots"),
    ("create_table", ("tbl", "partitionKeys", "name"), "path"),
    ("add_partition", ("new_part", "values"), "path"),
]
INTERNAL = re.compile(r"PostgreSQL|^5\d\d |\(null\)")


class World:
    """A few objects of each kind. After a write, that kind is listed through each door, dropped and made anew."""

    def __init__(self, server, client, lake):
        self.server, self.client, self.lake = server, client, lake
        self.thrift, self.glue, self.rest = ThriftDoor(server), GlueDoor(server), RestDoor(server)
        self.kinds = {
            "crawl|classifier|preview": self.renew_crawlers,
            "role": self.renew_roles,
            "_catalog": self.renew_catalogs,
            "lock": self.renew_locks,
            "": self.renew_databases,
        }
        assert not [refusal for renew in self.kinds.values() for refusal in renew() if refusal]

    def ordinary(self, call, path):
        where = f"{call} {'.'.join(path)}".lower()
        text = next((text for pattern, text in ORDINARY if re.search(pattern, where)), None)
        return text and text.format(lake=self.lake, warehouse=self.server.warehouse)

    def renew_after(self, call):
        """Gives what was refused on the way."""
        renew = next(renew for pattern, renew in self.kinds.items() if re.search(pattern, call, re.I))
        return [refusal for refusal in renew() if refusal]

    def renew_databases(self):
        for database in set(self.client.get_all_databases()) - {"default"}:
            yield self.glue.send("GetTables", {"DatabaseName": database})
            for table in self.client.get_all_tables(database):
                yield self.thrift.send("get_table", service.get_table_args(database, table))
                yield self.thrift.send("get_partitions", service.get_partitions_args(database, table, -1))
                yield self.glue.send("GetPartitions", {"DatabaseName": database, "TableName": table})
            yield self.glue.send("GetDatabases", {})
            yield self.rest.send("", ("GET", f"/api/v1/search?q={quote(database)}", None))
            self.client.drop_database(database, True, True)
        yield self.rest.send("", ("GET", "/api/v1/events?order=newest&limit=10", None))
        db = Database(self.client, "d")
        self.client.create_table(db.define(keys="k:int", cols="a:int"))
        db.add("1")
        self.client.create_function(hive.Function("f", "d", "u", "u", 1, 0, 1))

    def renew_crawlers(self):
        for kind in ("Crawler", "Classifier"):
            yield self.glue.send(f"Get{kind}s", {})
            for item in send(self.server.http_url, "GET", f"/api/v1/{kind.lower()}s").json["items"]:
                yield self.rest.send("", ("DELETE", f"/api/v1/{kind.lower()}s/{quote(item['name'], safe='')}", None))
        yield self.rest.send(
            "", ("POST", "/api/v1/crawlers", {"name": "c", "database": "d", "targets": [str(self.lake)]})
        )
        yield self.rest.send("", ("POST", "/api/v1/classifiers", {"name": "g", "kind": "grok", "pattern": "%{INT:i}"}))

    def renew_roles(self):
        for role in set(self.client.get_role_names()) - {"admin", "public"}:
            yield self.thrift.send("drop_role", service.drop_role_args(role))
        self.client.create_role(hive.Role("r"))

    def renew_catalogs(self):
        for catalog in set(self.client.get_catalogs().names) - {"hive"}:
            yield self.thrift.send("drop_catalog", service.drop_catalog_args(hive.DropCatalogRequest(catalog)))
        self.client.create_catalog(hive.CreateCatalogRequest(hive.Catalog("c", None, f"{self.server.warehouse}/c")))

    def renew_locks(self):
        yield self.rest.send("", ("GET", "/api/v1/locks", None))
        for lock in {lock.lockid for lock in self.client.show_locks(hive.ShowLocksRequest()).locks or ()}:
            self.client.unlock(hive.UnlockRequest(lock))


def strings_of(build):
    paths = []
    build(paths.append)
    return list(dict.fromkeys(paths))


def is_read(call):
    return re.match(r"get|batchget|list|search|fetch|show|partition_name|translate", call, re.I)


def is_left_out(call):
    """These have no reply, or go on after it."""
    return re.search(r"^(shutdown|reinitialize|StartCrawler)$|^POST .*/runs$|/backup|/transfer", call)


@pytest.mark.parametrize("count", [150, pytest.param(3000, marks=[pytest.mark.long, pytest.mark.timeout(0)])])
@pytest.mark.parametrize("door_type", [ThriftDoor, GlueDoor, RestDoor])
def test_awkward_text_stays_data_or_is_refused(start_server, scratch, door_type, count):
    lake, warehouse = scratch / "lake", scratch / "a/b/c/d/warehouse"
    lake.mkdir()
    server = start_server("--crawl-root", lake, warehouse=warehouse)
    door, chooser = door_type(server), random.Random(3)
    calls = {name: build for name, build in door.calls().items() if not is_left_out(name)}
    cases = [(name, path, kind) for name, build in calls.items() for path in strings_of(build) for kind in AWKWARD]
    # Structs recur in many calls, so chance alone would spend nearly all on the fields deep inside them.
    weights = [1 if len(path) <= 3 else 0.2 for _, path, _ in cases]
    cases = sorted({*chooser.choices(cases, weights, k=count), *(case for case in ALWAYS if case[0] in calls)})

    faults, taken = {}, 0
    with server.client() as client:
        world = World(server, client, lake)
        for name, path, kind in cases:
            request = calls[name](lambda at: AWKWARD[kind] if at == path else world.ordinary(name, at))  # noqa: B023
            refusal = door.send(name, request)
            taken += refusal is None
            wrong = [refusal] if refusal == "" or INTERNAL.search(refusal or "") else []
            if refusal is None and not is_read(name):
                if STUMP in AWKWARD[kind] and STUMP in send(server.http_url, "GET", "/api/v1/backup").text:
                    wrong.append("it was cut short")
                wrong += world.renew_after(name)
            if wrong:
                faults[name, ".".join(path), kind] = wrong[0][:300]

    print(len(cases), "calls of", len(calls), "kinds, of which", taken, "were taken")
    assert not faults, "\n".join(f"{case}: {words!r}" for case, words in faults.items())
    assert taken > len(cases) / 20, "too few calls get far enough to test anything"
    outside = [
        path for path in scratch.rglob("*") if not path.is_relative_to(warehouse) and path not in warehouse.parents
    ]
    assert outside == [lake]
