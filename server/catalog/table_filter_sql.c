#include <string.h>

#include "server/catalog/filter_sql.h"

typedef struct {
    const char *key;
    const char *sql;
    bool is_integer;
} Field;

static const Field fields[] = {
    {"hive_filter_field_owner__", "v.definition ->> 'owner'", false},
    {"hive_filter_field_tableName__", "v.definition ->> 'name'", false},
    {"hive_filter_field_tableType__", "v.definition ->> 'type'", false},
    {"hive_filter_field_last_access__", "coalesce((v.definition ->> 'last_access_time')::bigint, 0)", true},
};

static bool add_field(SkepSqlBuilder *sql, const char *key, bool *out_is_integer, GError **error)
{
    if (g_str_has_prefix(key, SKEP_FILTER_PARAMETER)) {
        skep_builder_bind(sql, "v.definition -> 'parameters' ->> ", skep_arg_text(key + strlen(SKEP_FILTER_PARAMETER)));
        *out_is_integer = false;
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        if (g_ascii_strcasecmp(key, fields[i].key) == 0) {
            skep_builder_add(sql, fields[i].sql);
            *out_is_integer = fields[i].is_integer;
            return true;
        }
    }
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Bad filter: %s is not a field of a table", key);
}

static bool add_literal(SkepSqlBuilder *sql, const SkepFilterNode *test, unsigned index, bool is_integer,
                        GError **error)
{
    const SkepLiteral *literal = skep_filter_literal(test, index);
    gint64 number = 0;
    if (is_integer && (literal->kind != SKEP_LITERAL_NUMBER ||
                       !g_ascii_string_to_signed(literal->text, 10, G_MININT64, G_MAXINT64, &number, NULL)))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Bad filter: %s must be compared with an integer", test->key);
    if (sql->args->len > 2 * SKEP_FILTER_MAX_COMPARISONS)
        return skep_fail(error, SKEP_ERROR_LIMIT, "The filter has more than %d separate comparisons",
                         SKEP_FILTER_MAX_COMPARISONS);
    skep_builder_bind(sql, index ? ", " : "", is_integer ? skep_arg_integer(number) : skep_arg_text(literal->text));
    return true;
}

static bool add_test(SkepSqlBuilder *sql, const SkepFilterNode *test, GError **error)
{
    static const char *const operators[] = {
        [SKEP_FILTER_IN] = " IN (",     [SKEP_FILTER_LESS] = " < (",      [SKEP_FILTER_GREATER] = " > (",
        [SKEP_FILTER_LIKE] = " LIKE (", [SKEP_FILTER_ILIKE] = " ILIKE (", [SKEP_FILTER_SPELT] = " = (",
    };
    bool is_integer;
    skep_builder_add(sql, test->negated ? "(NOT (" : "((");
    if (!add_field(sql, test->key, &is_integer, error))
        return false;
    skep_builder_add(sql, is_integer ? ")" : ") COLLATE \"C\"");
    skep_builder_add(sql, operators[test->kind]);
    for (unsigned i = 0; i < test->literals->len; i++)
        if (!add_literal(sql, test, i, is_integer, error))
            return false;
    skep_builder_add(sql, "))");
    return true;
}

static bool add_node(SkepSqlBuilder *sql, const SkepFilterNode *node, GError **error)
{
    if (!node->children)
        return add_test(sql, node, error);
    for (unsigned i = 0; i < node->children->len; i++) {
        skep_builder_add(sql, i == 0 ? "(" : node->kind == SKEP_FILTER_ALL ? " AND " : " OR ");
        if (!add_node(sql, node->children->pdata[i], error))
            return false;
    }
    skep_builder_add(sql, ")");
    return true;
}

bool skep_table_filter_sql(SkepSqlBuilder *sql, const SkepFilter *filter, GError **error)
{
    if (!skep_filter_is_empty(filter))
        return add_node(sql, filter->root, error);
    skep_builder_add(sql, "(true)");
    return true;
}
