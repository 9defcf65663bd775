/* Altering and renaming a table, and what its partitions and files must do to follow. */
#include "common/model_json.h"
#include "server/catalog/database_store.h"
#include "server/catalog/dependents.h"
#include "server/catalog/descriptor_store.h"
#include "server/catalog/files.h"
#include "server/catalog/internal.h"
#include "server/catalog/partition_store.h"
#include "server/catalog/quick_statistics.h"
#include "server/catalog/rules.h"
#include "server/catalog/table_store.h"

#define PARTITIONS_AT_ONCE 10000

/* Iceberg knows a lost race by these words. */
#define MODIFIED "The table has been modified. The parameter value for key '%s' is '%s'. The expected was '%s'"

typedef struct {
    SkepSession *session;
    const SkepActor *actor;
    const SkepTableAlter *how;
    const SkepTable *before;
    SkepTable *after;
} Change;

/* Hive reports whatever is wrong with the new definition as a refused operation. */
static bool as_refusal(GError **error, SkepErrorKind kind)
{
    if (error && skep_error_is(*error, kind))
        (*error)->code = SKEP_ERROR_INVALID_OPERATION;
    return false;
}

static bool check_expected_parameter(const Change *change, GError **error)
{
    const char *key = change->how->expected_key;
    if (!key || !change->how->expected_value)
        return true;
    if (!skep_params_get(change->after->parameters, key))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "New value for expected key %s is not set", key);

    const char *stored = skep_params_get(change->before->parameters, key);
    return g_strcmp0(stored, change->how->expected_value) == 0 ||
           skep_fail(error, SKEP_ERROR_CONFLICT, MODIFIED, key, stored ? stored : "null", change->how->expected_value);
}

/* Many of Iceberg's Thrift clients commit under a lock and send no condition, and Glue's clients take no lock. But a
 * commit names the file that it follows, which serves as its condition. */
static bool check_iceberg_commit(const Change *change, GError **error)
{
    if (change->how->expected || change->how->expected_key || !skep_table_is_iceberg(change->before))
        return true;
    const char *stored = skep_params_get(change->before->parameters, SKEP_ICEBERG_POINTER);
    const char *given = skep_params_get(change->after->parameters, SKEP_ICEBERG_POINTER);
    const char *follows = skep_params_get(change->after->parameters, SKEP_ICEBERG_PREVIOUS);
    if (!stored || !follows || g_strcmp0(given, stored) == 0 || g_str_equal(follows, stored))
        return true;
    return skep_fail(error, SKEP_ERROR_CONFLICT,
                     MODIFIED ". To move it by hand, set previous_metadata_location to the present value",
                     SKEP_ICEBERG_POINTER, stored, follows);
}

static bool check_partition_keys(const Change *change, GError **error)
{
    if (skep_columns_same_names(change->before->partition_keys, change->after->partition_keys))
        return true;
    if (change->actor->hive_rules && !skep_table_is_view(change->before))
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "partition keys can not be changed.");

    g_autoptr(SkepRows) any = skep_sql_query(change->session, "SELECT FROM partitions WHERE table_id = $1 LIMIT 1",
                                             SKEP_ARGS(skep_arg_integer(change->before->id)), error);
    return any &&
           (skep_rows_count(any) == 0 || skep_fail(error, SKEP_ERROR_INVALID_OPERATION,
                                                   "partition keys can not be changed while there are partitions"));
}

static bool check_change(const Change *change, GError **error)
{
    const SkepTable *before = change->before;
    if (!skep_table_check_unchanged(before, change->how->expected, error))
        return false;

    if (!skep_table_settle(change->actor, change->after, before, error))
        return as_refusal(error, SKEP_ERROR_INVALID_OBJECT);
    if (!g_str_equal(before->catalog, change->after->catalog))
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "Tables cannot be moved between catalogs");

    /* Iceberg finds columns by id, and only lists them here for show. */
    bool types_matter = change->actor->hive_rules && !change->how->any_type_change && !skep_table_is_view(before) &&
                        !skep_table_is_iceberg(before);
    return check_expected_parameter(change, error) && check_iceberg_commit(change, error) &&
           check_partition_keys(change, error) &&
           (!types_matter ||
            skep_columns_check_change(before->descriptor->columns, change->after->descriptor->columns, error));
}

static bool same_place(const char *a, const char *b)
{
    g_autofree char *first = skep_place_of(a);
    g_autofree char *second = skep_place_of(b);
    return first && g_strcmp0(first, second) == 0;
}

/* Sets the new location, and plans the move, if the table is managed and at the default place for its old name. */
static bool plan_move(const Change *change, const SkepDatabase *target, SkepMoves *moves, GError **error)
{
    const SkepTable *before = change->before;
    SkepTable *after = change->after;
    if (!change->actor->hive_rules || !skep_table_is_managed(before) || !skep_table_is_managed(after) ||
        skep_table_is_iceberg(before) || !same_place(before->location, after->location))
        return true;

    g_autoptr(SkepRows) source = skep_sql_query(
        change->session, "SELECT definition ->> 'location' FROM databases WHERE catalog = $1 AND name = $2",
        SKEP_ARGS(skep_arg_text(before->catalog), skep_arg_text(before->database)), error);
    if (!source)
        return false;
    g_autofree char *old_default = skep_default_location(skep_rows_text(source, 0, 0), before->name, "");
    g_autofree char *new_default = skep_default_location(target->location, after->name, "");
    if (!same_place(before->location, old_default) || same_place(old_default, new_default))
        return true;

    g_free(after->location);
    after->location = g_steal_pointer(&new_default);
    return skep_location_settle(change->actor, &after->location, error) &&
           skep_moves_add(change->session, moves, &(SkepFileOwner){.table = before}, before->location, after->location,
                          error);
}

static bool check_name_is_free(const Change *change, GError **error)
{
    const SkepName name = skep_table_name(change->after);
    g_autoptr(SkepRows) taken =
        skep_sql_query(change->session, "SELECT FROM tables WHERE catalog = $1 AND database = $2 AND name = $3",
                       SKEP_ARGS(SKEP_NAME_ARGS(&name)), error);
    return taken &&
           (skep_rows_count(taken) == 0 || skep_fail(error, SKEP_ERROR_INVALID_OPERATION,
                                                     "new table %s.%s already exists", name.database, name.table));
}

/* Partitions at their default locations need no write to follow a move; those given a place inside it do. */
static void carry_partitions(const Change *change)
{
    skep_sql_queue(
        change->session,
        "UPDATE partitions SET location = $3 || substr(place, length($2) + 1),"
        " place = $4 || substr(place, length($2) + 1)"
        " WHERE table_id = $1 AND starts_with(place || '/', $2 || '/')",
        SKEP_ARGS(skep_arg_integer(change->before->id), skep_arg_take_text(skep_place_of(change->before->location)),
                  skep_arg_text(change->after->location), skep_arg_take_text(skep_place_of(change->after->location))));
}

/* When only the table's location changes, its partitions stay where they are. */
static void pin_partitions(const Change *change)
{
    g_autofree char *place = skep_place_of(change->before->location);
    skep_sql_queue(change->session,
                   "UPDATE partitions SET location = $2 || name, place = rtrim($3, '/') || '/' || name"
                   " WHERE table_id = $1 AND location IS NULL",
                   SKEP_ARGS(skep_arg_integer(change->before->id),
                             skep_arg_take_text(skep_partition_default_prefix(change->before)), skep_arg_text(place)));
}

static bool cascade_columns(const Change *change, GError **error)
{
    g_autoptr(SkepRows) hashes =
        skep_sql_query(change->session, "SELECT DISTINCT descriptor FROM partitions WHERE table_id = $1",
                       SKEP_ARGS(skep_arg_integer(change->before->id)), error);
    g_auto(SkepRowDescriptors) old = {0};
    if (!hashes || !skep_descriptors_load(change->session, hashes, 0, &old, error))
        return false;

    /* Old hash to new, as JSON, so that one pass over the partitions serves any number of descriptors. */
    g_autoptr(json_t) replacements = json_object();
    for (int row = 0; row < skep_rows_count(hashes); row++) {
        g_autoptr(SkepDescriptor) descriptor = skep_descriptor_copy(old.of_row[row]);
        g_array_unref(descriptor->columns);
        descriptor->columns = skep_columns_copy(change->after->descriptor->columns);
        g_autofree char *from = g_base64_encode((const guint8 *)PQgetvalue(hashes, row, 0), SKEP_HASH_SIZE);
        g_autofree char *to = g_base64_encode(skep_descriptor_hash(descriptor), SKEP_HASH_SIZE);
        if (g_str_equal(from, to))
            continue;
        skep_descriptor_store(change->session, descriptor);
        skep_json_set_text(replacements, from, to);
    }
    if (json_object_size(replacements))
        skep_sql_queue(
            change->session,
            "UPDATE partitions"
            " SET descriptor = encode(decode($2 ->> encode(uuid_send(descriptor), 'base64'), 'base64'), 'hex')::uuid"
            " WHERE table_id = $1 AND $2 ? encode(uuid_send(descriptor), 'base64')",
            SKEP_ARGS(skep_arg_integer(change->before->id), skep_arg_json(replacements)));
    return true;
}

/* A key's type decides how its values sort. */
static bool rebuild_sort_keys(const Change *change, GError **error)
{
    g_autofree char *after = NULL;
    for (;;) {
        const SkepPartitionQuery query = {.page = {after, true, PARTITIONS_AT_ONCE}};
        g_autoptr(SkepPartitions) partitions = skep_partitions_find(change->session, change->after, &query, error);
        if (!partitions || partitions->len == 0)
            return partitions != NULL;
        skep_partitions_update(change->session, change->after, NULL, partitions);
        g_autoptr(SkepNames) names = skep_partitions_names(change->after, partitions);
        g_free(after);
        after = g_ptr_array_steal_index(names, names->len - 1);
    }
}

/* Hive cascades only a change of columns. */
static bool should_cascade(const Change *change)
{
    if (!change->how->cascade || !change->actor->hive_rules)
        return change->how->cascade;
    g_autoptr(json_t) before = skep_columns_to_json(change->before->descriptor->columns);
    g_autoptr(json_t) after = skep_columns_to_json(change->after->descriptor->columns);
    return !json_equal(before, after);
}

static bool update_partitions(const Change *change, bool moved, GError **error)
{
    const SkepTable *before = change->before;
    if (before->partition_keys->len == 0)
        return true;
    if (moved)
        carry_partitions(change);
    else if (before->location && g_strcmp0(before->location, change->after->location) != 0)
        pin_partitions(change);
    return (!should_cascade(change) || cascade_columns(change, error)) &&
           (skep_columns_same_types(before->partition_keys, change->after->partition_keys) ||
            rebuild_sort_keys(change, error));
}

static void count_files(const Change *change)
{
    SkepTable *after = change->after;
    bool opted_out = skep_params_is_true(after->parameters, "DO_NOT_UPDATE_STATS");
    if (!change->actor->hive_rules || change->how->skip_quick_statistics || after->partition_keys->len ||
        skep_table_is_view(after))
        return;
    skep_params_set(after->parameters, "DO_NOT_UPDATE_STATS", NULL);
    if (!opted_out)
        skep_quick_statistics_count(skep_session_catalog(change->session)->options.storage, after->location,
                                    after->parameters, change->how->statistics_from_task);
}

/* `target` is the database of the new name, or NULL if the name stays. */
static bool apply(const Change *change, const SkepDatabase *target, GError **error)
{
    const SkepTable *before = change->before;
    SkepTable *after = change->after;
    if (!after->location && change->actor->hive_rules && !skep_table_is_view(after))
        after->location = g_strdup(before->location);
    if (g_strcmp0(before->location, after->location) != 0 &&
        !skep_files_settle_one(change->session, after->location, error))
        return false;

    g_auto(SkepMoves) moves = {0};
    if (target && !(check_name_is_free(change, error) && plan_move(change, target, &moves, error)))
        return false;
    bool moved = moves.places || moves.fresh;
    if (!target || !skep_table_is_managed(before)) /* Hive takes a managed table's figures through a rename */
        count_files(change);

    skep_statistics_unmark_stale(before, after);
    skep_table_update(change->session, before, after);
    if (change->how->skip_archive)
        skep_sql_queue(change->session, SKEP_UNLIST_VERSION,
                       SKEP_ARGS(skep_arg_integer(before->id), skep_arg_integer(before->version)));
    if (!update_partitions(change, moved, error))
        return false;
    if (before->descriptor != after->descriptor) {
        skep_constraints_follow_columns(change->session, before, after);
        if (!skep_statistics_follow_columns(change->session, before, after, change->how->cascade, error))
            return false;
    }
    return skep_moves_commit(change->session, &moves, error);
}

static bool same_name(const char *a, const char *b)
{
    g_autofree char *first = skep_name_fold(a);
    g_autofree char *second = skep_name_fold(b);
    return g_strcmp0(first, second) == 0;
}

SkepTable *skep_table_alter(SkepCatalog *catalog, const SkepActor *actor, const SkepName *name, const SkepTable *table,
                            const SkepTableAlter *how, GError **error)
{
    static const SkepTableAlter plainly = {0};
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    if (!session)
        return NULL;

    /* Databases are locked before tables everywhere, so that a rename and a drop cannot deadlock. */
    const char *new_database = table->database && *table->database ? table->database : name->database;
    const SkepName new_name = {name->catalog, new_database, table->name};
    g_autoptr(SkepDatabase) target = NULL;
    if (!same_name(name->database, new_name.database) || !same_name(name->table, table->name)) {
        target = skep_database_hold(session, &new_name, error);
        if (!target) {
            as_refusal(error, SKEP_ERROR_NOT_FOUND);
            return NULL;
        }
    }

    g_autoptr(SkepTable) before = skep_table_lock(session, name, error);
    g_autoptr(SkepTable) after = skep_table_copy(table);
    const Change change = {session, actor, how ? how : &plainly, before, after};
    if (before && check_change(&change, error) && apply(&change, target, error))
        return g_steal_pointer(&after);
    as_refusal(error, SKEP_ERROR_ALREADY_EXISTS); /* two renames to one name both found it free */
    return NULL;
}
