import pytest
from hive_metastore import ttypes as hive

from hms_api.objects import raises

FLAGS = {"enable_cstr": True, "validate_cstr": False, "rely_cstr": True, "catName": "hive"}


def on(kind, db, table, column, **fields):
    return kind(table_db=db.name, table_name=table, column_name=column, **fields, **FLAGS)


def primary(db, table, *columns, name="pk"):
    return [on(hive.SQLPrimaryKey, db, table, column, key_seq=i, pk_name=name) for i, column in enumerate(columns, 1)]


def foreign(db, column="a", parent="parent", parent_column="a", child="t", pk_name="pk"):
    return hive.SQLForeignKey(db.name, parent, parent_column, db.name, child, column, 1, 2, 3, "fk", pk_name, **FLAGS)


def six_kinds(db):
    return [
        primary(db, "t", "b", "a"),
        [foreign(db)],
        [on(hive.SQLUniqueConstraint, db, "t", "p", key_seq=1, uk_name="uk")],
        [on(hive.SQLNotNullConstraint, db, "t", "a", nn_name="nn")],
        [on(hive.SQLDefaultConstraint, db, "t", "b", default_value="'x'", dc_name="dc")],
        [on(hive.SQLCheckConstraint, db, "t", None, check_expression="a > 0", dc_name="ck")],
    ]


def stored(db, table="t"):
    request = hive.AllTableConstraintsRequest(db.name, table, "hive")
    return list(vars(db.client.get_all_table_constraints(request).allTableConstraints).values())


def referring_to(db, parent):
    return db.client.get_foreign_keys(hive.ForeignKeysRequest(db.name, parent)).foreignKeys


@pytest.fixture(autouse=True)
def parent(db):
    db.client.create_table_with_constraints(db.define("parent"), primary(db, "parent", "a"), *[None] * 5)


def test_created_with_the_table_and_read_by_kind(db):
    client, kinds = db.client, six_kinds(db)
    client.create_table_req(hive.CreateTableRequest(db.define(keys="p:int"), None, *kinds))
    assert stored(db) == kinds
    name = ("hive", db.name, "T")
    assert [
        client.get_primary_keys(hive.PrimaryKeysRequest(db.name, "t")).primaryKeys,
        client.get_foreign_keys(hive.ForeignKeysRequest(None, None, db.name, "t")).foreignKeys,
        client.get_unique_constraints(hive.UniqueConstraintsRequest(*name)).uniqueConstraints,
        client.get_not_null_constraints(hive.NotNullConstraintsRequest(*name)).notNullConstraints,
        client.get_default_constraints(hive.DefaultConstraintsRequest(*name)).defaultConstraints,
        client.get_check_constraints(hive.CheckConstraintsRequest(*name)).checkConstraints,
    ] == kinds
    assert (referring_to(db, "parent"), referring_to(db, "t")) == (kinds[1], [])


def test_added_and_dropped(db):
    client, kinds = db.client, six_kinds(db)
    db.create(keys="p:int")
    client.add_primary_key(hive.AddPrimaryKeyRequest(kinds[0]))
    client.add_foreign_key(hive.AddForeignKeyRequest([foreign(db, "A", pk_name=None)]))
    client.add_unique_constraint(hive.AddUniqueConstraintRequest(kinds[2]))
    client.add_not_null_constraint(hive.AddNotNullConstraintRequest(kinds[3]))
    client.add_default_constraint(hive.AddDefaultConstraintRequest(kinds[4]))
    client.add_check_constraint(hive.AddCheckConstraintRequest(kinds[5]))
    assert stored(db) == kinds

    client.drop_constraint(hive.DropConstraintRequest(db.name, "t", "PK"))
    assert stored(db) == [[], *kinds[1:]]
    with raises("NoSuchObject", "does not exist"):
        client.drop_constraint(hive.DropConstraintRequest(db.name, "t", "pk"))
    assert stored(db, "parent")[0] == primary(db, "parent", "a")


def test_names_are_made_up(db):
    db.create()
    for columns in ([("a", 1), ("b", 2), ("b", 1)], [("a", 1)]):
        keys = [on(hive.SQLUniqueConstraint, db, "t", column, key_seq=position) for column, position in columns]
        db.client.add_unique_constraint(hive.AddUniqueConstraintRequest(keys))
    assert [key.uk_name for key in stored(db)[2]] == ["t_uk_1", "t_uk_1", "t_uk_2", "t_uk_3"]


def test_refusals(db):
    for keys, foreign_keys, message in [
        (primary(db, "t", "nosuch"), [], "no column nosuch"),
        ([], [foreign(db, parent="nosuch")], "parent of a foreign key"),
        ([], [foreign(db, parent_column="nosuch")], "no column nosuch"),
        (primary(db, "t", "a", name="fk"), [foreign(db)], "name already exists"),
    ]:
        with raises("InvalidObject", message):
            db.client.create_table_with_constraints(db.define(), keys, foreign_keys, *[None] * 4)
    assert db.client.get_all_tables(db.name) == ["parent"]
    with raises("Meta", "Primary key already exists"):
        db.client.add_primary_key(hive.AddPrimaryKeyRequest(primary(db, "parent", "b", name="second")))
    with raises("NoSuchObject"):
        db.client.add_primary_key(hive.AddPrimaryKeyRequest(primary(db, "nosuch", "a")))


def test_they_follow_their_columns_and_tables(db):
    db.client.create_table_with_constraints(db.define(keys="p:int"), *six_kinds(db))
    db.alter("parent", cols="id:int b:string")
    db.alter("parent", tableName="elder")
    assert referring_to(db, "elder") == [foreign(db, parent="elder", parent_column="id")]
    db.alter(cols="a:int")
    assert [len(kind) for kind in stored(db)] == [0, 1, 1, 1, 0, 1]
    db.client.drop_table(db.name, "elder", True)
    assert stored(db)[1] == []


def test_a_foreign_key_names_a_primary_key_that_came_after_it(db, client):
    db.create()
    db.create("keyless")
    client.add_foreign_key(hive.AddForeignKeyRequest([foreign(db, parent="keyless", pk_name=None)]))
    key = on(hive.SQLPrimaryKey, db, "keyless", "a", key_seq=1, pk_name="late")
    client.add_primary_key(hive.AddPrimaryKeyRequest([key]))
    request = hive.ForeignKeysRequest(foreign_db_name=db.name, foreign_tbl_name="t")
    assert [each.pk_name for each in client.get_foreign_keys(request).foreignKeys] == ["late"]
