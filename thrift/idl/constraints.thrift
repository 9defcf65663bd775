// Hive's SQLPrimaryKey and its kin, with the fields that they share named alike. Replies are written by hand.
namespace c_glib Hms

include "base.thrift"
include "model.thrift"

struct PrimaryKey {
    1: string table_db
    2: string table_name
    3: string column_name
    4: i32 key_seq
    5: string name
    6: bool enable_cstr
    7: bool validate_cstr
    8: bool rely_cstr
    9: string catName
}

struct UniqueConstraint {
    1: string catName
    2: string table_db
    3: string table_name
    4: string column_name
    5: i32 key_seq
    6: string name
    7: bool enable_cstr
    8: bool validate_cstr
    9: bool rely_cstr
}

struct ForeignKey {
    1: string pktable_db
    2: string pktable_name
    3: string pkcolumn_name
    4: string table_db
    5: string table_name
    6: string column_name
    7: i32 key_seq
    8: i32 update_rule
    9: i32 delete_rule
    10: string name
    11: string pk_name
    12: bool enable_cstr
    13: bool validate_cstr
    14: bool rely_cstr
    15: string catName
}

struct NotNullConstraint {
    1: string catName
    2: string table_db
    3: string table_name
    4: string column_name
    5: string name
    6: bool enable_cstr
    7: bool validate_cstr
    8: bool rely_cstr
}

// SQLDefaultConstraint and SQLCheckConstraint.
struct ExpressionConstraint {
    1: string catName
    2: string table_db
    3: string table_name
    4: string column_name
    5: string expression
    6: string name
    7: bool enable_cstr
    8: bool validate_cstr
    9: bool rely_cstr
}

// The responses that list constraints have these shapes too.
struct AddPrimaryKeyRequest { 1: list<PrimaryKey> columns }
struct AddUniqueConstraintRequest { 1: list<UniqueConstraint> columns }
struct AddForeignKeyRequest { 1: list<ForeignKey> columns }
struct AddNotNullConstraintRequest { 1: list<NotNullConstraint> columns }
struct AddExpressionConstraintRequest { 1: list<ExpressionConstraint> columns }

struct CreateTableRequest {
    1: model.Table table
    2: optional base.EnvironmentContext envContext
    3: optional list<PrimaryKey> primaryKeys
    4: optional list<ForeignKey> foreignKeys
    5: optional list<UniqueConstraint> uniqueConstraints
    6: optional list<NotNullConstraint> notNullConstraints
    7: optional list<ExpressionConstraint> defaultConstraints
    8: optional list<ExpressionConstraint> checkConstraints
}

// PrimaryKeysRequest and AllTableConstraintsRequest.
struct KeysRequest {
    1: string db_name
    2: string tbl_name
    3: optional string catName
}

// The request for unique, not-null, default and check constraints.
struct ConstraintsRequest {
    1: string catName
    2: string db_name
    3: string tbl_name
}

struct ForeignKeysRequest {
    1: string parent_db_name
    2: string parent_tbl_name
    3: string foreign_db_name
    4: string foreign_tbl_name
    5: optional string catName
}

struct DropConstraintRequest {
    1: string dbname
    2: string tablename
    3: string constraintname
    4: optional string catName
}

service Rpc {
    void create_table_req(1: CreateTableRequest request)
        throws (1: base.AlreadyExistsException o1, 2: base.InvalidObjectException o2, 3: base.MetaException o3,
                4: base.NoSuchObjectException o4)
    void create_table_with_constraints(
        1: model.Table tbl,
        2: list<PrimaryKey> primaryKeys,
        3: list<ForeignKey> foreignKeys,
        4: list<UniqueConstraint> uniqueConstraints,
        5: list<NotNullConstraint> notNullConstraints,
        6: list<ExpressionConstraint> defaultConstraints,
        7: list<ExpressionConstraint> checkConstraints)
        throws (1: base.AlreadyExistsException o1, 2: base.InvalidObjectException o2, 3: base.MetaException o3,
                4: base.NoSuchObjectException o4)

    void add_primary_key(1: AddPrimaryKeyRequest request)
        throws (1: base.NoSuchObjectException o1, 2: base.MetaException o2)
    void add_unique_constraint(1: AddUniqueConstraintRequest request)
        throws (1: base.NoSuchObjectException o1, 2: base.MetaException o2)
    void add_foreign_key(1: AddForeignKeyRequest request)
        throws (1: base.NoSuchObjectException o1, 2: base.MetaException o2)
    void add_not_null_constraint(1: AddNotNullConstraintRequest request)
        throws (1: base.NoSuchObjectException o1, 2: base.MetaException o2)

    // Also add_default_constraint.
    void add_check_constraint(1: AddExpressionConstraintRequest request)
        throws (1: base.NoSuchObjectException o1, 2: base.MetaException o2)
    void drop_constraint(1: DropConstraintRequest request)
        throws (1: base.NoSuchObjectException o1, 2: base.MetaException o2)

    // Also get_all_table_constraints, whose response holds a struct of all six lists.
    AddPrimaryKeyRequest get_primary_keys(1: KeysRequest request)
        throws (1: base.MetaException o1, 2: base.NoSuchObjectException o2)
    AddForeignKeyRequest get_foreign_keys(1: ForeignKeysRequest request)
        throws (1: base.MetaException o1, 2: base.NoSuchObjectException o2)

    AddUniqueConstraintRequest get_unique_constraints(1: ConstraintsRequest request)
        throws (1: base.MetaException o1, 2: base.NoSuchObjectException o2)
    AddNotNullConstraintRequest get_not_null_constraints(1: ConstraintsRequest request)
        throws (1: base.MetaException o1, 2: base.NoSuchObjectException o2)
    // Also get_default_constraints.
    AddExpressionConstraintRequest get_check_constraints(1: ConstraintsRequest request)
        throws (1: base.MetaException o1, 2: base.NoSuchObjectException o2)
}
