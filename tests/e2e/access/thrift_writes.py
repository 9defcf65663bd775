"""A call that succeeds for each Thrift method that writes, in an order in which each finds what it needs.

Arguments are given by field id, so that no method needs stubs: a tuple is a struct with its fields from 1 on, of which
None leaves one out, and a dict is a map.
"""

from hive_metastore import ttypes as hive
from thrift.Thrift import TApplicationException, TMessageType, TType

from hms_api.objects import columns, descriptor, write_file

USER, GRANT, TABLE = 1, 1, 3


class Long(int):
    pass


class RefusedError(Exception):
    pass


def type_of(value):
    kinds = {bool: TType.BOOL, Long: TType.I64, int: TType.I32, str: TType.STRING, list: TType.LIST, dict: TType.MAP}
    return kinds.get(type(value), TType.STRUCT)


def write(out, value):
    if isinstance(value, tuple):
        for number, field in enumerate(value, 1):
            if field is not None:
                out.writeFieldBegin("", type_of(field), number)
                write(out, field)
        out.writeFieldStop()
    elif isinstance(value, list):
        out.writeListBegin(type_of(value[0]), len(value))
        for item in value:
            write(out, item)
    elif isinstance(value, dict):
        out.writeMapBegin(TType.STRING, TType.STRING, len(value))
        for text in (text for entry in value.items() for text in entry):
            out.writeString(text)
    elif hasattr(value, "write"):
        value.write(out)
    else:
        {bool: out.writeBool, Long: out.writeI64, int: out.writeI32, str: out.writeString}[type(value)](value)


def call(client, method, *arguments):
    """Raises RefusedError for any exception. Every exception has its message in field 1, as Thrift's own has."""
    wire = client._oprot
    wire.writeMessageBegin(method, TMessageType.CALL, 0)
    write(wire, arguments)
    wire.trans.flush()
    failure = TApplicationException()
    if wire.readMessageBegin()[1] == TMessageType.EXCEPTION:
        failure.read(wire)
    else:
        while (field := wire.readFieldBegin())[1] != TType.STOP:
            failure.read(wire) if field[2] else wire.skip(field[1])
    if failure.message is not None:
        raise RefusedError(failure.message)


def table(name, db="d", **fields):
    return hive.Table(name, db, sd=descriptor(), partitionKeys=columns("p:string"), **fields)


def partition(value, name="t", **fields):
    return hive.Partition([value], "d", name, sd=descriptor(), **fields)


def databases_and_tables(warehouse):
    yield "create_catalog", (("c", None, f"file:{warehouse}/c"),)
    yield "alter_catalog", ("c", ("c", "changed", f"file:{warehouse}/c"))
    yield "drop_catalog", ("c",)
    yield "create_database", ("d",)
    yield "create_database_req", ("e",)
    yield "create_database", ("f",)
    yield "alter_database", "e", ("e", "changed")
    yield "alter_database_req", ("e", ("e", "again"))
    yield "drop_database", "e", True, True
    yield "drop_database_req", ("f", None, False, True, True)

    yield "create_table", table("t")
    yield "create_table_with_environment_context", table("u")
    yield "create_table_req", (table("v"),)
    yield "create_table_with_constraints", table("w")
    yield "create_table", table("x")
    write_file(warehouse / "d.db/u")
    yield "alter_table", "d", "u", table("renamed")
    yield "alter_table_with_environment_context", "d", "renamed", table("u")
    yield "alter_table_with_cascade", "d", "v", table("v", owner="ann"), True
    yield "alter_table_req", (None, "d", "v", table("v", owner="bob"))
    yield "drop_table", "d", "u", True
    yield "drop_table_with_environment_context", "d", "v", True
    yield "drop_table_req", (None, "d", "w", True)


def partitions(warehouse):
    yield "add_partition", partition("a")
    yield "add_partition_with_environment_context", partition("b")
    yield "add_partitions", [partition(value) for value in "cdefgh"]
    yield "add_partitions_pspec", [("d", "t", None, None, ([partition("i")],))]
    yield "add_partitions_req", ("d", "t", [partition("j")])
    yield "append_partition", "d", "t", ["k"]
    yield "append_partition_with_environment_context", "d", "t", ["l"]
    yield "append_partition_by_name", "d", "t", "p=m"
    yield "append_partition_by_name_with_environment_context", "d", "t", "p=n"
    yield "append_partition_req", (None, "d", "t", "p=o")
    for method in ("truncate_table", "truncate_table_req"):
        write_file(warehouse / "d.db/t/p=a")
        yield (method, ("d", "t")) if method.endswith("_req") else (method, "d", "t")
    for method in ("alter_partition", "alter_partition_with_environment_context"):
        yield method, "d", "t", partition("a", parameters={"by": method})
    for method in ("alter_partitions", "alter_partitions_with_environment_context"):
        yield method, "d", "t", [partition("a", parameters={"by": method})]
    yield "alter_partitions_req", (None, "d", "t", [partition("a", parameters={"by": "request"})])
    yield "rename_partition", "d", "t", ["b"], partition("y")
    yield "rename_partition_req", (None, "d", "t", ["y"], partition("z"))
    yield "exchange_partition", {"p": "c"}, "d", "t", "d", "x"
    yield "exchange_partitions", {"p": "d"}, "d", "t", "d", "x"
    yield "drop_partition", "d", "t", ["e"], True
    yield "drop_partition_with_environment_context", "d", "t", ["f"], True
    yield "drop_partition_by_name", "d", "t", "p=g", True
    yield "drop_partition_by_name_with_environment_context", "d", "t", "p=h", True
    yield "drop_partition_req", (None, "d", "t", "p=i", None, True)
    yield "drop_partitions_req", ("d", "t", (["p=j"],), True)
    yield "fire_listener_event", (True, ((False, ["file:/new"]),), "d", "t", ["a"])


def statistics_and_constraints():
    def statistics(distinct, part=None):
        return (part is None, "d", "t", part), [("a", "int", (None, (None, None, Long(0), Long(distinct))))]

    yield "update_table_column_statistics", statistics(1)
    yield "update_table_column_statistics_req", ([statistics(2)],)
    yield "update_partition_column_statistics", statistics(3, "p=a")
    yield "update_partition_column_statistics_req", ([statistics(4, "p=k")],)
    yield "set_aggr_stats_for", ([statistics(5, "p=l")],)
    yield "delete_table_column_statistics", "d", "t", "a"
    yield "delete_partition_column_statistics", "d", "t", "p=a", "a"
    yield "delete_column_statistics_req", (None, "d", "t", ["p=k"], ["a"])

    yield "add_primary_key", ([("d", "t", "a", 1, "pk")],)
    yield "add_unique_constraint", ([("hive", "d", "t", "b", 1, "uk")],)
    yield "add_foreign_key", ([("d", "t", "a", "d", "x", "a", 1, 0, 0, "fk", "pk")],)
    yield "add_not_null_constraint", ([("hive", "d", "t", "a", "nn")],)
    yield "add_default_constraint", ([("hive", "d", "t", "a", "1", "df")],)
    yield "add_check_constraint", ([("hive", "d", "t", "a", "a > 0", "ck")],)
    yield "drop_constraint", ("d", "t", "ck")


def functions_locks_and_roles(admin):
    yield "create_function", ("f", "d", "a.Class", "ann", USER, 0, 1)
    yield "alter_function", "d", "f", ("f", "d", "another.Class", "ann", USER, 0, 1)
    yield "drop_function", "d", "f"

    yield "lock", ([(hive.LockType.EXCLUSIVE, hive.LockLevel.TABLE, "d", "t")], None, "ann", "host")
    held = (Long(admin.show_locks(hive.ShowLocksRequest()).locks[0].lockid),)
    yield "check_lock", held
    yield "heartbeat", held
    yield "unlock", held

    def privileges(name):
        return ([((TABLE, "d", "t"), "ann", USER, (name, 0, "bob", USER, False))],)

    yield "create_role", ("r", 0, "ann")
    yield "grant_role", "r", "ann", USER, "bob", USER, False
    yield "revoke_role", "r", "ann", USER
    yield "grant_revoke_role", (GRANT, "r", "bob", USER, "ann", USER)
    yield "drop_role", "r"
    yield "grant_privileges", privileges("SELECT")
    yield "revoke_privileges", privileges("SELECT")
    yield "grant_revoke_privileges", (GRANT, privileges("INSERT"))


def writes(admin, warehouse):
    """Yields each method's name, followed by its arguments."""
    yield from databases_and_tables(warehouse)
    yield from partitions(warehouse)
    yield from statistics_and_constraints()
    yield from functions_locks_and_roles(admin)
