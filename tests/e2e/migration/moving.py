"""Runs `skep import` and `skep export` against a metastore, and looks at metastores without them."""

import json

from hive_metastore import ttypes as hive

from hms_api.objects import Database, context, write_file
from support.skep import run_skep

USER, ROLE = hive.PrincipalType.USER, hive.PrincipalType.ROLE
UNCOUNTED = context(DO_NOT_UPDATE_STATS="true")


class Report:
    def __init__(self, done):
        assert done.stdout, done.stderr
        body = json.loads(done.stdout)
        self.counts, self.roots, self.stderr = body["counts"], body["warehouse_roots"], done.stderr
        self.findings = {(each["outcome"], each["kind"], each["name"]): each.get("detail") for each in body["findings"]}

    def outcomes(self):
        return {outcome for counts in self.counts.values() for outcome in counts}


class Move:
    """move(*flags, status=0) runs the command on `server`, for the databases whose names start with `prefix`."""

    def __init__(self, command, other, server, prefix, *flags):
        self.argv = [command, other, "--server", server.http_url, "--databases", f"{prefix}*", *flags]

    def __call__(self, *flags, status=0, **run):
        done = run_skep(*self.argv, *flags, "--json", check=False, **run)
        assert done.returncode == status, done.stdout + done.stderr
        return Report(done)

    def assert_in_step(self, *flags):
        assert self("--verify", *flags).outcomes() <= {"same", "skipped"}
        assert self(*flags).outcomes() <= {"same", "skipped"}


def attach(client, name):
    """A Database for one that exists."""
    database = Database.__new__(Database)
    database.client, database.name = client, name
    return database


def tree(*roots):
    return {str(path): path.stat().st_mtime_ns for root in roots for path in root.rglob("*")}


def statistics(db, table, partition=None, nulls=1):
    data = hive.ColumnStatisticsData
    objects = [
        hive.ColumnStatisticsObj("a", "int", data(longStats=hive.LongColumnStatsData(-5, 2**40, nulls, 7))),
        hive.ColumnStatisticsObj("b", "string", data(stringStats=hive.StringColumnStatsData(9, 4.1, 0, 3))),
    ]
    return hive.ColumnStatistics(hive.ColumnStatisticsDesc(not partition, db.name, table, partition), objects)


def grant(db, privilege, to, kind=USER, table=None, column=None, partition=None):
    level = hive.HiveObjectType
    of = level.PARTITION if partition else level.COLUMN if column else level.TABLE if table else level.DATABASE
    info = hive.PrivilegeGrantInfo(privilege, 0, "boss", USER, privilege == "SELECT")
    target = hive.HiveObjectRef(of, db.name, table, partition, column)
    return hive.PrivilegeBag([hive.HiveObjectPrivilege(target, to, kind, info)])


def fill(client, name, elsewhere):
    """A database with one of everything that Hive 2.3 holds."""
    db = Database(client, name, description="größe 🐝", parameters={"team": "ops"}, ownerName="ann", ownerType=USER)
    orders = db.define("orders", keys="day:int region:string", owner="ann", tableType="MANAGED_TABLE", retention=3)
    orders.parameters = {"comment": 'a "b" \\', "numRows": "-1"}
    orders.sd.bucketCols, orders.sd.numBuckets, orders.sd.sortCols = ["a"], 4, [hive.Order("b", 1)]
    orders.sd.serdeInfo.parameters = {"field.delim": "\x01"}
    orders.sd.skewedInfo = hive.SkewedInfo(["a"], [["1"]], {})
    client.create_table(orders)
    db.add("1/eu", "2/eu", ["3", "a/b=c %"], "4/__HIVE_DEFAULT_PARTITION__", table="orders")
    client.add_partition(db.partition("5/far", "orders", elsewhere / "far" / "five", "a:int", lastAccessTime=77))
    write_file(db.path / "orders" / "day=1" / "region=eu")
    write_file(elsewhere / "outside")
    db.create_external("outside", location=elsewhere / "outside")
    db.create("items", tableType="MANAGED_TABLE", cols="a:int b:string c:double d:decimal(5,2) e:date f:boolean")
    db.create("recent", tableType="VIRTUAL_VIEW", viewOriginalText="SELECT 1", viewExpandedText="SELECT  1")

    data, figures = hive.ColumnStatisticsData, statistics(db, "items")
    cents = hive.Decimal(scale=2, unscaled=b"\x04\xd3")
    figures.statsObj += [
        hive.ColumnStatisticsObj("c", "double", data(doubleStats=hive.DoubleColumnStatsData(-0.1, 1e20, 0, 2))),
        hive.ColumnStatisticsObj(
            "d", "decimal(5,2)", data(decimalStats=hive.DecimalColumnStatsData(cents, cents, 0, 1))
        ),
        hive.ColumnStatisticsObj("e", "date", data(dateStats=hive.DateColumnStatsData(hive.Date(-1), None, 0, 1))),
        hive.ColumnStatisticsObj("f", "boolean", data(booleanStats=hive.BooleanColumnStatsData(1, 2, 3))),
    ]
    client.update_table_column_statistics(figures)
    client.update_partition_column_statistics(statistics(db, "orders", "day=1/region=eu"))

    flags = (True, False, True)
    key = [hive.SQLPrimaryKey(name, "outside", column, i + 1, f"{name}_pk", *flags) for i, column in enumerate("ab")]
    client.add_primary_key(hive.AddPrimaryKeyRequest(key))
    foreign = [
        hive.SQLForeignKey(name, "outside", column, name, "items", column, i + 1, 0, 0, f"{name}_fk", None, *flags)
        for i, column in enumerate("ab")
    ]
    client.add_foreign_key(hive.AddForeignKeyRequest(foreign))
    jar = hive.ResourceUri(hive.ResourceType.JAR, f"file:{elsewhere}/udf.jar")
    client.create_function(hive.Function("shout", name, "org.Shout", "ann", USER, 1234, hive.FunctionType.JAVA, [jar]))

    client.create_role(hive.Role(f"{name}_analyst", 0, "boss"))
    client.grant_role(f"{name}_analyst", "bob", USER, "boss", USER, True)
    client.grant_privileges(grant(db, "SELECT", f"{name}_analyst", ROLE, "orders"))
    client.grant_privileges(grant(db, "UPDATE", "bob", table="items", column="a"))
    client.grant_privileges(grant(db, "CREATE", "bob"))
    return db


FILLED = {"databases": 1, "tables": 4, "partitions": 5, "statistics": 2, "functions": 1}
FILLED |= {"constraints": 1, "foreign keys": 1}

# What only one of skep and Hive 2.3 sends.
_NEWER = {"catName", "catalogName", "id", "ownerType", "type", "writeId", "authorizer", "bitVectors", "privileges"}


def _plain(value, ignored):
    if isinstance(value, list):
        return [_plain(each, ignored) for each in value]
    if hasattr(value, "thrift_spec"):
        fields = {
            key: each
            for key, each in vars(value).items()
            if key not in ignored or (isinstance(each, str) and key == "type")
        }
        return {key: plain for key, each in fields.items() if (plain := _plain(each, ignored))}
    return value


def contents(client, name, times=True):
    """All that a Thrift client can learn of a database that fill() made."""
    found = {"database": client.get_database(name)}
    found["database"].createTime = None  # Hive 2.3 has none
    for table in client.get_all_tables(name):
        found[table] = client.get_table(name, table)
        columns = [column.name for column in found[table].sd.cols]
        figures = client.get_table_statistics_req(hive.TableStatsRequest(name, table, columns)).tableStats
        found[table, "statistics"] = sorted(figures, key=lambda each: each.colName)
        found[table, "partitions"] = client.get_partitions(name, table, -1)
        found[table, "key"] = client.get_primary_keys(hive.PrimaryKeysRequest(name, table)).primaryKeys
        found[table, "foreign"] = client.get_foreign_keys(hive.ForeignKeysRequest(None, None, name, table)).foreignKeys
        for keys in found[table, "key"], found[table, "foreign"]:
            keys.sort(key=lambda each: each.key_seq)
    found["figures"] = client.get_partition_column_statistics(name, "orders", "day=1/region=eu", "a").statsObj
    found["function"] = client.get_function(name, "shout")
    found["members"] = client.get_principals_in_role(hive.GetPrincipalsInRoleRequest(f"{name}_analyst"))
    found["roles"] = [role for role in client.list_roles("bob", USER) if role.roleName.startswith(name)]
    grants = [
        each for each in client.list_privileges(None, None, hive.HiveObjectRef()) if each.hiveObject.dbName == name
    ]
    found["grants"] = sorted(grants, key=lambda each: each.grantInfo.privilege)
    ignored = _NEWER if times else _NEWER | {"createTime", "grantTime"}
    return {key: _plain(value, ignored) for key, value in found.items()}
