"""What exists in one episode, and random names and objects that are mostly right and sometimes wrong."""

import copy

from hive_metastore import ttypes as hive

from differential.sides import ROOT

TYPES = ["int", "bigint", "tinyint", "double", "string", "varchar(9)", "decimal(9,2)", "date", "boolean", "array<int>"]
WRONG_TYPES = ["INT", "integer", "nosuch"]
KEYS = [[], [("s", "string")], [("n", "int")], [("s", "string"), ("n", "int")], [("d", "date"), ("s", "string")]]
VALUES = {
    "string": ["a", "b", "ab", "B", "a b", "a/b", "x=1", "é", "50%", "__HIVE_DEFAULT_PARTITION__"],
    "int": ["1", "2", "10", "07", "-3", "__HIVE_DEFAULT_PARTITION__"],
    "date": ["2023-12-31", "2024-02-29", "2024-10-01"],
}


def escape(value):
    return "".join(f"%{ord(c):02X}" if c in "\"#%'*/:=?[\\]^{" else c for c in value)


class World:
    """Every name starts with `prefix`, so episodes do not meet."""

    def __init__(self, random, prefix):
        self.random, self.prefix = random, prefix
        self.databases = [f"{prefix}a", f"{prefix}b"]
        self.tables = {}  # (database, name) to Table
        self.partitions = {}  # (database, name) to a list of Partition
        self.made = 0

    def refresh(self, side):
        self.tables, self.partitions = {}, {}
        for database in side.raw("get_databases", self.prefix + "*"):
            names = side.raw("get_all_tables", database)
            for table in side.raw("get_table_objects_by_name", database, names) if names else []:
                key = (database, table.tableName)
                self.tables[key] = table
                self.partitions[key] = side.raw("get_partitions", *key, -1) if table.partitionKeys else []

    def beginning(self):
        databases = [("create_database", hive.Database(name)) for name in self.databases]
        return databases + [("create_table", self.new_table()) for _ in range(5)]

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, options):
        return self.random.choice(list(options))

    def some(self, options, most):
        options = list(options)
        return self.random.sample(options, min(len(options), self.random.randint(1, most)))

    def any_case(self, name):
        return name.upper() if self.chance(0.1) else name

    def database_name(self):
        return self.any_case(f"{self.prefix}missing" if self.chance(0.05) else self.pick(self.databases))

    def table_name(self):
        return self.any_case(self.pick(["t1", "t2", "t3", "u_1", "9x"]))

    def fresh_location(self):
        self.made += 1
        return (
            self.pick(["", "file:", "file://"]) + f"{ROOT}/{self.prefix}elsewhere/p{self.made}" + self.pick(["", "/"])
        )

    def parameters(self):
        return {self.pick(["k", "K", "comment"]): self.pick(["v", "w", "é"]) for _ in range(self.random.randint(0, 2))}

    def column(self, name):
        kind = self.pick(WRONG_TYPES if self.chance(0.02) else TYPES)
        return hive.FieldSchema(self.any_case(name), kind, self.pick([None, "note"]))

    def new_table(self):
        columns = [hive.FieldSchema("a", "int"), hive.FieldSchema("b", "string")]
        if self.chance(0.4):
            columns += [self.column(name) for name in "cd"[: self.random.randint(1, 2)]]
        serde = hive.SerDeInfo(None, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", self.parameters())
        location = self.fresh_location() if self.chance(0.2) else None
        table = hive.Table(
            tableName="bad-name" if self.chance(0.02) else self.table_name(),
            dbName=self.database_name(),
            owner=self.pick(["Ann", "bo"]),
            lastAccessTime=self.pick([0, 5]),
            sd=hive.StorageDescriptor(columns, location, "in", "out", False, -1, serde),
            partitionKeys=[hive.FieldSchema(self.any_case(name), kind) for name, kind in self.pick(KEYS)],
            parameters=self.parameters(),
            tableType="MANAGED_TABLE",  # without one, Hive hangs up on get_table_meta
        )
        if self.chance(0.25):
            table.parameters["EXTERNAL"] = "TRUE"
            table.tableType = self.pick(["EXTERNAL_TABLE", "MANAGED_TABLE"])
        elif self.chance(0.1):
            table.tableType, table.sd.location = "VIRTUAL_VIEW", None
            table.viewOriginalText = table.viewExpandedText = "select 1"
        return table

    def table(self, partitioned=None):
        """A copy of a table that exists, or now and then of one that does not."""
        fitting = [t for t in self.tables.values() if partitioned in (None, bool(t.partitionKeys))]
        if fitting and not self.chance(0.04):
            return copy.deepcopy(self.pick(fitting))
        table = self.new_table()
        table.tableName, table.partitionKeys = "missing", [hive.FieldSchema("s", "string")]
        return table

    def names(self, table):
        return self.any_case(table.dbName), self.any_case(table.tableName)

    def stored_partitions(self, table):
        return self.partitions.get((table.dbName, table.tableName), [])

    def new_values(self, table):
        return [self.pick(VALUES[key.type]) for key in table.partitionKeys]

    def values(self, table):
        """Mostly those of a partition that exists; rarely too many."""
        stored = self.stored_partitions(table)
        values = list(self.pick(stored).values) if stored and self.chance(0.85) else self.new_values(table)
        return [*values, "extra"] if self.chance(0.02) else values

    def partition_name(self, table, values=None):
        pairs = zip(table.partitionKeys, values or self.values(table), strict=False)
        return "/".join(f"{key.name}={escape(value)}" for key, value in pairs)

    def new_partition(self, table):
        storage = copy.deepcopy(table.sd)
        storage.location = self.fresh_location() if self.chance(0.1) else None
        values = self.new_values(table) + (["extra"] if self.chance(0.02) else [])
        return hive.Partition(values, table.dbName, table.tableName, 0, self.pick([0, 7]), storage, self.parameters())

    def partition(self, table):
        stored = self.stored_partitions(table)
        return copy.deepcopy(self.pick(stored)) if stored and self.chance(0.95) else self.new_partition(table)

    def partial_values(self, table):
        values = [value if self.chance(0.7) else "" for value in self.values(table)]
        return values[: self.random.randint(0 if self.chance(0.05) else 1, len(values))]

    def comparison(self, table):
        key = self.pick(table.partitionKeys)
        name = "nokey" if self.chance(0.02) else self.any_case(key.name)
        quoted = (key.type != "int") != self.chance(0.02)

        def literal():
            value = self.pick(v for v in VALUES[key.type] if not v.startswith("__"))
            return f'"{value}"' if quoted else value if key.type == "int" else "7"

        operator = self.pick(["=", "=", "!=", "<>", "<", "<=", ">", ">="])
        forms = [f"{name} {operator} {literal()}"] * 3 + [f"{literal()} {operator} {name}"]
        forms += [f"{name} {self.pick(['', 'not '])}between {literal()} and {literal()}"]
        forms += [f"({name}) {self.pick(['', 'not '])}in ({literal()}, {literal()})"]
        if key.type == "string":
            forms += [f'{name} like "{self.pick(["a.*", ".*b", "a.b", ".", "ab"])}"']
        return self.pick(forms)

    def filter(self, table, depth=2):
        if depth == 0 or self.chance(0.5):
            return self.comparison(table)
        text = f"{self.filter(table, depth - 1)} {self.pick(['and', 'or', 'AND'])} {self.filter(table, depth - 1)}"
        if " like " in text:  # beside a LIKE, Hive finds nothing equal to a key in upper case
            text = text.lower()
        return f"({text})" if self.chance(0.5) else text

    def most(self):
        return self.pick([-1, -1, -1, 1, 2])

    def pattern(self):
        return self.pick(["*", ".*", "t*", "T1|u*", "t.", "t1|t1", "*1", "nothing"])

    def context(self):
        return hive.EnvironmentContext({"DO_NOT_UPDATE_STATS": "true"} if self.chance(0.3) else {})
