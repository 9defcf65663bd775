#include "server/catalog/constraints.h"

#include "server/hms/constraints_codec.h"
#include "server/hms/tables.h"

#define RESPONSE_FIELD 1

/* In SQLAllTableConstraints. */
static const int ids_among_all[] = {
    [SKEP_CONSTRAINT_PRIMARY_KEY] = 1, [SKEP_CONSTRAINT_FOREIGN_KEY] = 2, [SKEP_CONSTRAINT_UNIQUE] = 3,
    [SKEP_CONSTRAINT_NOT_NULL] = 4,    [SKEP_CONSTRAINT_DEFAULT] = 5,     [SKEP_CONSTRAINT_CHECK] = 6,
};

#define KIND_COUNT G_N_ELEMENTS(ids_among_all)

/* The structs of each kind, encoded. */
typedef struct {
    GString *bytes[KIND_COUNT];
    unsigned counts[KIND_COUNT];
} Lists;

static void write_column(const SkepConstraintColumn *column, gpointer data)
{
    Lists *lists = data;
    skep_hms_constraint_put(lists->bytes[column->kind], column);
    lists->counts[column->kind]++;
}

#define ALL_KINDS (-1)

static bool reply(SkepHmsCall *call, int wanted, const SkepName *table, const SkepName *parent, GError **error)
{
    Lists lists = {0};
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        lists.bytes[kind] = g_string_new(NULL);
    bool found = skep_constraints_each(call->catalog, table, parent, write_column, &lists, error);
    if (found) {
        skep_hms_begin_struct(call);
        if (wanted == ALL_KINDS)
            skep_thrift_put_field(call->out, RESPONSE_FIELD, SKEP_THRIFT_STRUCT);
        for (int kind = 0; kind < (int)KIND_COUNT; kind++) {
            if (wanted != ALL_KINDS && wanted != kind)
                continue;
            skep_thrift_field_list(call->out, wanted == kind ? RESPONSE_FIELD : ids_among_all[kind], SKEP_THRIFT_STRUCT,
                                   lists.counts[kind]);
            skep_thrift_put_raw(call->out, lists.bytes[kind]->str, lists.bytes[kind]->len);
        }
        if (wanted == ALL_KINDS)
            skep_thrift_put_stop(call->out);
        skep_hms_end_struct(call);
    }
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        g_string_free(lists.bytes[kind], TRUE);
    return found;
}

#define DEFINE_GET(function, kind, args_type)                                                                          \
    static bool function(SkepHmsCall *call, const args_type *args, GError **error)                                     \
    {                                                                                                                  \
        const SkepName table =                                                                                         \
            skep_hms_name(call, args->request->catName, args->request->db_name, args->request->tbl_name);              \
        return reply(call, kind, &table, NULL, error);                                                                 \
    }

DEFINE_GET(get_all_table_constraints, ALL_KINDS, HmsRpcGetPrimaryKeysArgs)
DEFINE_GET(get_primary_keys, SKEP_CONSTRAINT_PRIMARY_KEY, HmsRpcGetPrimaryKeysArgs)
DEFINE_GET(get_unique_constraints, SKEP_CONSTRAINT_UNIQUE, HmsRpcGetCheckConstraintsArgs)
DEFINE_GET(get_not_null_constraints, SKEP_CONSTRAINT_NOT_NULL, HmsRpcGetCheckConstraintsArgs)
DEFINE_GET(get_default_constraints, SKEP_CONSTRAINT_DEFAULT, HmsRpcGetCheckConstraintsArgs)
DEFINE_GET(get_check_constraints, SKEP_CONSTRAINT_CHECK, HmsRpcGetCheckConstraintsArgs)

static bool get_foreign_keys(SkepHmsCall *call, HmsRpcGetForeignKeysArgs *args, GError **error)
{
    const HmsForeignKeysRequest *request = args->request;
    const SkepName table = skep_hms_name(call, request->catName, request->foreign_db_name, request->foreign_tbl_name);
    const SkepName parent = skep_hms_name(call, request->catName, request->parent_db_name, request->parent_tbl_name);
    return reply(call, SKEP_CONSTRAINT_FOREIGN_KEY, *table.table ? &table : NULL, *parent.table ? &parent : NULL,
                 error);
}

static bool add(SkepHmsCall *call, SkepConstraintKind kind, const GPtrArray *structs, GError **error)
{
    g_autoptr(SkepConstraints) constraints = skep_constraints_new();
    skep_hms_constraints_read(constraints, kind, structs, NULL);
    return skep_constraints_add(call->catalog, &call->actor, constraints, error);
}

#define DEFINE_ADD(function, kind, args_type)                                                                          \
    static bool function(SkepHmsCall *call, const args_type *args, GError **error)                                     \
    {                                                                                                                  \
        return add(call, kind, args->request->columns, error);                                                         \
    }

DEFINE_ADD(add_primary_key, SKEP_CONSTRAINT_PRIMARY_KEY, HmsRpcAddPrimaryKeyArgs)
DEFINE_ADD(add_unique_constraint, SKEP_CONSTRAINT_UNIQUE, HmsRpcAddUniqueConstraintArgs)
DEFINE_ADD(add_foreign_key, SKEP_CONSTRAINT_FOREIGN_KEY, HmsRpcAddForeignKeyArgs)
DEFINE_ADD(add_not_null_constraint, SKEP_CONSTRAINT_NOT_NULL, HmsRpcAddNotNullConstraintArgs)
DEFINE_ADD(add_default_constraint, SKEP_CONSTRAINT_DEFAULT, HmsRpcAddCheckConstraintArgs)
DEFINE_ADD(add_check_constraint, SKEP_CONSTRAINT_CHECK, HmsRpcAddCheckConstraintArgs)

static bool drop_constraint(SkepHmsCall *call, HmsRpcDropConstraintArgs *args, GError **error)
{
    const HmsDropConstraintRequest *request = args->request;
    const SkepName table = skep_hms_name(call, request->catName, request->dbname, request->tablename);
    return skep_constraint_drop(call->catalog, &call->actor, &table, request->constraintname, error);
}

/* In the order of SkepConstraintKind, which has the keys before the foreign keys that may refer to them. */
#define SIX_LISTS(holder)                                                                                              \
    (const GPtrArray *[])                                                                                              \
    {                                                                                                                  \
        (holder)->primaryKeys, (holder)->uniqueConstraints, (holder)->foreignKeys, (holder)->notNullConstraints,       \
            (holder)->defaultConstraints, (holder)->checkConstraints                                                   \
    }

static bool create(SkepHmsCall *call, HmsTable *table, const HmsEnvironmentContext *context, const GPtrArray **lists,
                   GError **error)
{
    g_autoptr(SkepConstraints) constraints = skep_constraints_new();
    g_autofree char *catalog = g_strdup(table->catName);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        skep_hms_constraints_read(constraints, kind, lists[kind], catalog);
    return skep_hms_create_table(call, table, context, constraints, error);
}

static bool create_table_req(SkepHmsCall *call, HmsRpcCreateTableReqArgs *args, GError **error)
{
    return create(call, args->request->table, args->request->envContext, SIX_LISTS(args->request), error);
}

static bool create_table_with_constraints(SkepHmsCall *call, HmsRpcCreateTableWithConstraintsArgs *args, GError **error)
{
    return create(call, args->tbl, NULL, SIX_LISTS(args), error);
}

#define SHARING(function, declaration) SKEP_HMS_METHOD_AS(#function, declaration, function, )

const SkepHmsArea skep_hms_constraints = {
    "Constraints",
    (const SkepHmsMethod[]){
        SKEP_HMS_METHOD(create_table_req),
        SKEP_HMS_METHOD(create_table_with_constraints),
        SKEP_HMS_METHOD(add_primary_key),
        SKEP_HMS_METHOD(add_unique_constraint),
        SKEP_HMS_METHOD(add_foreign_key),
        SKEP_HMS_METHOD(add_not_null_constraint),
        SHARING(add_default_constraint, add_check_constraint),
        SKEP_HMS_METHOD(add_check_constraint),
        SKEP_HMS_METHOD(drop_constraint),
        SHARING(get_all_table_constraints, get_primary_keys),
        SKEP_HMS_METHOD(get_primary_keys),
        SHARING(get_unique_constraints, get_check_constraints),
        SKEP_HMS_METHOD(get_foreign_keys),
        SHARING(get_not_null_constraints, get_check_constraints),
        SHARING(get_default_constraints, get_check_constraints),
        SKEP_HMS_METHOD(get_check_constraints),
        {0},
    },
};
