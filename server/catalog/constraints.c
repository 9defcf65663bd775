#include "server/catalog/constraints.h"

#include "common/hash.h"
#include "server/catalog/dependents.h"
#include "server/catalog/event_store.h"
#include "server/catalog/table_store.h"

static const struct {
    const char *name;
    const char *suffix; /* of the names made up */
    bool is_key;
} kinds[] = {
    {"primary_key", "pk", true}, {"unique", "uk", true},   {"foreign_key", "fk", true},
    {"not_null", "nn", false},   {"default", "dc", false}, {"check", "ck", false},
};

SkepConstraints *skep_constraints_new(void)
{
    SkepConstraints *constraints = g_new(SkepConstraints, 1);
    constraints->columns = g_array_new(FALSE, FALSE, sizeof(SkepConstraintColumn));
    return constraints;
}

void skep_constraints_free(SkepConstraints *constraints)
{
    g_array_unref(constraints->columns);
    g_free(constraints);
}

static bool check_column(const SkepTable *table, const char *column, GError **error)
{
    if (column && (skep_columns_find(table->descriptor->columns, column) >= 0 ||
                   skep_columns_find(table->partition_keys, column) >= 0))
        return true;
    return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "Table %s.%s has no column %s", table->database, table->name,
                     column ? column : "without a name");
}

typedef struct {
    SkepSession *session;
    const SkepTable *table;
    json_t *stored; /* the names taken before this write, as keys */
    json_t *added;  /* name to {"kind": n, and a member for each position} */
    bool has_primary_key;
    unsigned names_made;
    char *name; /* of the constraint last written to */
    SkepConstraintKind kind;
} Writer;

static void choose_name(Writer *writer, const SkepConstraintColumn *column)
{
    bool unnamed = !column->name || !*column->name;
    if (unnamed && writer->name && kinds[column->kind].is_key && column->kind == writer->kind && column->position > 1)
        return;
    writer->kind = column->kind;
    do {
        g_free(writer->name);
        writer->name =
            unnamed ? g_strdup_printf("%s_%s_%u", writer->table->name, kinds[column->kind].suffix, ++writer->names_made)
                    : skep_name_fold(column->name);
    } while (unnamed &&
             (json_object_get(writer->stored, writer->name) || json_object_get(writer->added, writer->name)));
}

/* Claims the column's place in the constraint that `writer->name` names. */
static bool claim(Writer *writer, const SkepConstraintColumn *column, GError **error)
{
    json_t *places = json_object_get(writer->added, writer->name);
    if (!places && !json_object_get(writer->stored, writer->name)) {
        if (column->kind == SKEP_CONSTRAINT_PRIMARY_KEY && writer->has_primary_key)
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "Primary key already exists for %s.%s",
                             writer->table->database, writer->table->name);
        writer->has_primary_key |= column->kind == SKEP_CONSTRAINT_PRIMARY_KEY;
        places = json_pack("{s:i}", "kind", column->kind);
        json_object_set_new(writer->added, writer->name, places);
    }
    g_autofree char *position = g_strdup_printf("%d", column->position);
    if (!places || skep_json_integer(places, "kind") != column->kind || json_object_get(places, position))
        return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "Constraint name already exists: %s", writer->name);
    json_object_set_new(places, position, json_true());
    return true;
}

static SkepTable *find_parent(const Writer *writer, const SkepConstraintColumn *column, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(SkepTable) parent = skep_table_find(writer->session, &column->parent, &failure);
    if (parent)
        return check_column(parent, column->parent_column, error) ? g_steal_pointer(&parent) : NULL;
    if (skep_error_is(failure, SKEP_ERROR_NOT_FOUND))
        failure->code = SKEP_ERROR_INVALID_OBJECT;
    g_propagate_prefixed_error(error, g_steal_pointer(&failure), "The parent of a foreign key: ");
    return NULL;
}

static bool write_column(Writer *writer, const SkepConstraintColumn *column, GError **error)
{
    bool whole_row = column->kind == SKEP_CONSTRAINT_CHECK && (!column->column || !*column->column);
    choose_name(writer, column);
    if ((!whole_row && !check_column(writer->table, column->column, error)) || !claim(writer, column, error))
        return false;
    bool foreign = column->kind == SKEP_CONSTRAINT_FOREIGN_KEY;
    g_autoptr(SkepTable) parent = foreign ? find_parent(writer, column, error) : NULL;
    if (foreign && !parent)
        return false;
    skep_sql_queue(writer->session,
                   "INSERT INTO constraints VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, nullif($10, 0), $11,"
                   " nullif($12, ''), $13, $14)",
                   SKEP_ARGS(skep_arg_integer(writer->table->id), skep_arg_name(writer->name),
                             skep_arg_integer(column->position), skep_arg_text(kinds[column->kind].name),
                             skep_arg_name(whole_row ? NULL : column->column), skep_arg_text(column->expression),
                             skep_arg_bool(column->enabled), skep_arg_bool(column->validated),
                             skep_arg_bool(column->relied_on), skep_arg_integer(parent ? parent->id : 0),
                             skep_arg_name(column->parent_column), skep_arg_name(column->parent_key),
                             skep_arg_integer(column->update_rule), skep_arg_integer(column->delete_rule)));
    return true;
}

bool skep_constraints_insert(SkepSession *session, const SkepTable *table, const SkepConstraints *constraints,
                             GError **error)
{
    if (constraints->columns->len == 0)
        return true;
    g_autoptr(SkepRows) rows =
        skep_sql_query(session,
                       "SELECT jsonb_object_agg(name, kind), bool_or(kind = 'primary_key') FROM constraints"
                       " WHERE table_id = $1",
                       SKEP_ARGS(skep_arg_integer(table->id)), error);
    if (!rows)
        return false;
    g_autoptr(json_t) stored = skep_rows_json(rows, 0, 0);
    g_autoptr(json_t) added = json_object();
    Writer writer = {session, table, stored, added, .has_primary_key = skep_rows_bool(rows, 0, 1)};
    bool written = true;
    for (unsigned i = 0; written && i < constraints->columns->len; i++)
        written = write_column(&writer, &g_array_index(constraints->columns, SkepConstraintColumn, i), error);
    g_free(writer.name);
    return written;
}

static bool commit(SkepSession *session, const char *action, const SkepTable *table, GError **error)
{
    skep_write_audit_table(session, action, table);
    return skep_write_commit(session, error);
}

bool skep_constraints_add(SkepCatalog *catalog, const SkepActor *actor, const SkepConstraints *constraints,
                          GError **error)
{
    if (constraints->columns->len == 0)
        return true;
    const SkepConstraintColumn *columns = &g_array_index(constraints->columns, SkepConstraintColumn, 0);
    for (unsigned i = 1; i < constraints->columns->len; i++)
        if (g_strcmp0(columns[i].table.catalog, columns->table.catalog) != 0 ||
            g_strcmp0(columns[i].table.database, columns->table.database) != 0 ||
            g_strcmp0(columns[i].table.table, columns->table.table) != 0)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "Constraints added together must be of one table");
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) table = session ? skep_table_lock(session, &columns->table, error) : NULL;
    return table && skep_constraints_insert(session, table, constraints, error) &&
           commit(session, "add_constraint", table, error);
}

bool skep_constraint_drop(SkepCatalog *catalog, const SkepActor *actor, const SkepName *table, const char *name,
                          GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    g_autoptr(SkepTable) locked = session ? skep_table_lock(session, table, error) : NULL;
    if (!locked)
        return false;
    g_autoptr(SkepRows) dropped = skep_sql_query(session, "DELETE FROM constraints WHERE table_id = $1 AND name = $2",
                                                 SKEP_ARGS(skep_arg_integer(locked->id), skep_arg_name(name)), error);
    if (dropped && skep_rows_affected(dropped) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "The constraint: %s does not exist for the table %s.%s",
                         name ? name : "", locked->database, locked->name);
    return dropped && commit(session, "drop_constraint", locked, error);
}

static void bind_table_id(SkepSqlBuilder *sql, const char *column, const SkepName *name)
{
    g_string_append_printf(sql->text, " AND %s = (SELECT id FROM tables WHERE", column);
    skep_builder_bind(sql, " catalog = ", skep_arg_catalog(name->catalog));
    skep_builder_bind(sql, " AND database = ", skep_arg_name(name->database));
    skep_builder_bind(sql, " AND name = ", skep_arg_name(name->table));
    skep_builder_add(sql, ")");
}

static SkepName name_from_row(const SkepRows *rows, int row, int first)
{
    return (SkepName){skep_rows_text(rows, row, first), skep_rows_text(rows, row, first + 1),
                      skep_rows_text(rows, row, first + 2)};
}

bool skep_constraints_each(SkepCatalog *catalog, const SkepName *table, const SkepName *parent,
                           SkepConstraintFunc visit, gpointer data, GError **error)
{
    if (!table && !parent)
        return true;
    g_autoptr(SkepSqlBuilder) sql = skep_builder_new(
        "SELECT c.kind, t.catalog, t.database, t.name, c.name, c.column_name, c.position, c.expression, c.enabled,"
        " c.validated, c.relied_on, p.catalog, p.database, p.name, c.parent_column,"
        /* A foreign key that names no key refers to whichever its column has now. */
        " coalesce(c.parent_key, (SELECT name FROM constraints WHERE table_id = c.parent_id"
        "  AND column_name = c.parent_column AND kind IN ('primary_key', 'unique') ORDER BY kind, name LIMIT 1)),"
        " c.update_rule,"
        " c.delete_rule FROM constraints c"
        " CROSS JOIN LATERAL (SELECT * FROM tables WHERE id = c.table_id LIMIT 1) t"
        " LEFT JOIN LATERAL (SELECT * FROM tables WHERE id = c.parent_id LIMIT 1) p ON true WHERE true");
    if (table)
        bind_table_id(sql, "c.table_id", table);
    if (parent)
        bind_table_id(sql, "c.parent_id", parent);
    skep_builder_add(sql, " ORDER BY t.database, t.name, c.name, c.position");

    g_autoptr(SkepRows) rows = skep_sql_read(catalog, sql->text->str, skep_builder_args(sql), error);
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        SkepConstraintColumn column = {
            .table = name_from_row(rows, row, 1),
            .name = skep_rows_text(rows, row, 4),
            .column = skep_rows_text(rows, row, 5),
            .position = (int)skep_rows_integer(rows, row, 6),
            .expression = skep_rows_text(rows, row, 7),
            .enabled = skep_rows_bool(rows, row, 8),
            .validated = skep_rows_bool(rows, row, 9),
            .relied_on = skep_rows_bool(rows, row, 10),
            .parent = name_from_row(rows, row, 11),
            .parent_column = skep_rows_text(rows, row, 14),
            .parent_key = skep_rows_text(rows, row, 15),
            .update_rule = (int)skep_rows_integer(rows, row, 16),
            .delete_rule = (int)skep_rows_integer(rows, row, 17),
        };
        while (column.kind < SKEP_CONSTRAINT_CHECK &&
               !g_str_equal(kinds[column.kind].name, skep_rows_text(rows, row, 0)))
            column.kind++;
        visit(&column, data);
    }
    return rows != NULL;
}

static GHashTable *name_set(const SkepColumns *columns)
{
    GHashTable *names = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < columns->len; i++)
        g_hash_table_add(names, skep_column_at(columns, i)->name);
    return names;
}

void skep_constraints_follow_columns(SkepSession *session, const SkepTable *before, const SkepTable *after)
{
    const SkepColumns *old = before->descriptor->columns;
    const SkepColumns *new = after->descriptor->columns;
    g_autoptr(GHashTable) old_names = name_set(old);
    g_autoptr(GHashTable) new_names = name_set(new);

    /* A column counts as renamed when a new name stands in its place. */
    g_autoptr(json_t) renamed = json_object();
    g_autoptr(SkepNames) gone = skep_names_new();
    for (unsigned i = 0; i < old->len; i++) {
        const char *name = skep_column_at(old, i)->name;
        if (g_hash_table_contains(new_names, name))
            continue;
        if (old->len == new->len && !g_hash_table_contains(old_names, skep_column_at(new, i)->name))
            skep_json_set_text(renamed, name, skep_column_at(new, i)->name);
        else
            g_ptr_array_add(gone, g_strdup(name));
    }

    if (gone->len)
        skep_sql_queue(session,
                       "DELETE FROM constraints WHERE (table_id, name) IN ("
                       " SELECT table_id, name FROM constraints WHERE table_id = $1 AND column_name = ANY ($2) UNION"
                       " SELECT table_id, name FROM constraints WHERE parent_id = $1 AND parent_column = ANY ($2))",
                       SKEP_ARGS(skep_arg_integer(before->id), skep_arg_texts(gone)));
    if (json_object_size(renamed) == 0)
        return;
    skep_sql_queue(session,
                   "UPDATE constraints SET column_name = $2 ->> column_name WHERE table_id = $1 AND $2 ? column_name",
                   SKEP_ARGS(skep_arg_integer(before->id), skep_arg_json(renamed)));
    skep_sql_queue(session,
                   "UPDATE constraints SET parent_column = $2 ->> parent_column"
                   " WHERE parent_id = $1 AND $2 ? parent_column",
                   SKEP_ARGS(skep_arg_integer(before->id), skep_arg_json(renamed)));
}
