#include "server/catalog/rules.h"

#include <string.h>

#include "common/hash.h"
#include "common/location.h"
#include "common/partition_name.h"
#include "server/catalog/internal.h"

bool skep_name_check(const SkepActor *actor, SkepNameKind kind, const char *name, GError **error)
{
    static const char *const nouns[] = {"database", "table", "function", "catalog"};
    const char *noun = nouns[kind];
    if (!name || !*name || !g_utf8_validate(name, -1, NULL) || g_utf8_strlen(name, -1) > SKEP_MAX_NAME_LENGTH)
        return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "a %s name must be 1 to %d characters of UTF-8", noun,
                         SKEP_MAX_NAME_LENGTH);

    for (const char *c = name; *c; c++) {
        if (g_ascii_iscntrl(*c))
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "a %s name cannot hold control characters", noun);
        if (actor->hive_rules && !g_ascii_isalnum(*c) && *c != '_' && (*c != '/' || kind != SKEP_NAME_TABLE))
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT,
                             "%s is not a valid %s name: use ASCII letters, digits and _", name, noun);
    }
    return true;
}

void skep_name_settle(char **name, const char *otherwise)
{
    g_autofree char *given = *name;
    *name = skep_name_fold(given && *given ? given : otherwise);
}

bool skep_location_settle(const SkepActor *actor, char **location, GError **error)
{
    if (!*location || !**location) {
        g_clear_pointer(location, g_free);
        return true;
    }
    if (strlen(*location) > SKEP_MAX_LOCATION_SIZE)
        return skep_fail(error, SKEP_ERROR_LIMIT, "a location is longer than %d bytes", SKEP_MAX_LOCATION_SIZE);
    if (!actor->hive_rules)
        return true;

    char *normal = skep_location_normalise(*location, error);
    if (normal) {
        g_free(*location);
        *location = normal;
    }
    return normal != NULL;
}

char *skep_default_location(const char *parent, const char *name, const char *suffix)
{
    g_autoptr(GString) directory = g_string_new(NULL);
    skep_partition_escape(directory, name);
    g_string_append(directory, suffix);
    if (g_str_equal(directory->str, ".") || g_str_equal(directory->str, ".."))
        g_string_replace(directory, ".", "%2E", 0);
    return skep_location_join(parent, directory->str);
}

char *skep_partition_default_location(const SkepTable *table, const char *name)
{
    return table->location ? skep_location_join(table->location, name) : NULL;
}

char *skep_partition_default_prefix(const SkepTable *table)
{
    return table->location ? skep_location_prefix(table->location) : NULL;
}

void skep_stamp_ddl_time(SkepParams *parameters, gint64 now)
{
    const char *given = skep_params_get(parameters, "transient_lastDdlTime");
    if (!given || g_str_equal(given, "0"))
        skep_params_set_integer(parameters, "transient_lastDdlTime", now);
}

void skep_extra_inherit(json_t **extra, const json_t *stored)
{
    if (!stored && !*extra)
        return;
    g_autoptr(json_t) merged = stored ? json_deep_copy(stored) : json_object();
    const char *protocol;
    json_t *section;
    json_object_foreach (*extra, protocol, section) {
        if (json_is_object(section) && json_object_size(section) == 0)
            json_object_del(merged, protocol);
        else
            json_object_set(merged, protocol, section);
    }
    json_decref(*extra);
    *extra = json_object_size(merged) ? g_steal_pointer(&merged) : NULL;
}

static bool is_folded(const char *name)
{
    for (const char *c = name; c && *c; c++) {
        if (g_ascii_isupper(*c) || *c & 0x80)
            return false;
    }
    return true;
}

/* Whether settle_columns() could change anything. */
static bool columns_need_settling(const SkepColumns *columns, const SkepColumns *stored)
{
    for (unsigned i = 0; i < columns->len; i++) {
        if (!is_folded(skep_column_at(columns, i)->name))
            return true;
    }
    for (unsigned i = 0; stored && i < stored->len; i++) {
        if (skep_params_size(skep_column_at(stored, i)->parameters))
            return true;
    }
    return false;
}

static void settle_columns(SkepColumns *columns, const SkepColumns *stored)
{
    g_autoptr(GHashTable) stored_parameters = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; stored && i < stored->len; i++) {
        const SkepColumn *column = skep_column_at(stored, i);
        if (column->name && skep_params_size(column->parameters))
            g_hash_table_insert(stored_parameters, column->name, column->parameters);
    }
    for (unsigned i = 0; i < columns->len; i++) {
        SkepColumn *column = skep_column_at(columns, i);
        skep_name_settle(&column->name, "");
        const SkepParams *parameters = g_hash_table_lookup(stored_parameters, column->name);
        if (parameters && !column->parameters)
            column->parameters = skep_params_copy(parameters);
    }
}

SkepDescriptor *skep_descriptor_settle(const SkepDescriptor *given, const SkepDescriptor *stored)
{
    const SkepColumns *stored_columns = stored ? stored->columns : NULL;
    if (!columns_need_settling(given->columns, stored_columns) && !given->extra && !(stored && stored->extra))
        return skep_descriptor_ref(given);

    SkepDescriptor *copy = skep_descriptor_copy(given);
    settle_columns(copy->columns, stored_columns);
    skep_extra_inherit(&copy->extra, stored ? stored->extra : NULL);
    return copy;
}

/* A type that came through another door may stay, however it is spelled. */
static bool check_columns(const SkepActor *actor, const SkepColumns *columns, const SkepColumns *stored, GError **error)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        if (!column->name)
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "column %u has no name", i + 1);
        if (!actor->hive_rules || skep_type_is_known(column->type))
            continue;
        int position = stored ? skep_columns_find(stored, column->name) : -1;
        const char *type = column->type ? column->type : "";
        const char *stored_type = position < 0 ? NULL : skep_column_at(stored, position)->type;
        if (position < 0 || !g_str_equal(type, stored_type ? stored_type : ""))
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "Invalid column type: '%s' of column %s", type,
                             column->name);
    }
    return true;
}

static bool check_partition_keys(const SkepColumns *keys, GError **error)
{
    if (keys->len > SKEP_MAX_PARTITION_KEYS)
        return skep_fail(error, SKEP_ERROR_LIMIT, "a table has at most %d partition keys", SKEP_MAX_PARTITION_KEYS);
    for (unsigned i = 0; i < keys->len; i++) {
        const char *name = skep_column_at(keys, i)->name;
        if (!*name || skep_columns_find(keys, name) != (int)i)
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "the partition key '%s' is empty or repeated", name);
    }
    return true;
}

static bool check_skew(const SkepDescriptor *descriptor, GError **error)
{
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(descriptor->skew, "columns"), i, name) {
        if (json_is_string(name) && skep_columns_find(descriptor->columns, json_string_value(name)) < 0)
            return skep_fail(error, SKEP_ERROR_INVALID_OBJECT, "Invalid skew column %s", json_string_value(name));
    }
    return true;
}

/* EXTERNAL decides where it is true or false. Otherwise an external table stays one, which keeps its files safe. */
static void settle_type(SkepTable *table, const SkepTable *stored)
{
    const char *type = table->type;
    if (!type || !*type)
        type = !stored ? SKEP_MANAGED_TABLE : stored->type ? stored->type : SKEP_EXTERNAL_TABLE;
    bool has_files = g_str_equal(type, SKEP_MANAGED_TABLE) || g_str_equal(type, SKEP_EXTERNAL_TABLE);
    const char *external = has_files ? skep_params_get(table->parameters, "EXTERNAL") : NULL;
    if (external && g_ascii_strcasecmp(external, "true") == 0)
        type = SKEP_EXTERNAL_TABLE;
    else if (external && g_ascii_strcasecmp(external, "false") == 0)
        type = SKEP_MANAGED_TABLE;
    char *settled = g_strdup(type);
    g_free(table->type);
    table->type = settled;
}

static bool settle_as_hive(SkepTable *table, const SkepTable *stored, GError **error)
{
    if (skep_params_is_true(table->parameters, "transactional") &&
        !(stored && skep_params_is_true(stored->parameters, "transactional")))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "ACID tables (transactional=true) are not supported");
    if (!stored) /* anything but "true" is the default */
        skep_params_set(table->parameters, "transactional", NULL);
    settle_type(table, stored);
    skep_stamp_ddl_time(table->parameters, skep_now());
    return check_skew(table->descriptor, error);
}

bool skep_table_settle(const SkepActor *actor, SkepTable *table, const SkepTable *stored, GError **error)
{
    skep_name_settle(&table->catalog, stored ? stored->catalog : SKEP_DEFAULT_CATALOG);
    skep_name_settle(&table->database, stored ? stored->database : NULL);
    skep_name_settle(&table->name, NULL);
    bool is_new_name = !stored || g_strcmp0(stored->name, table->name) != 0;
    if ((is_new_name && !skep_name_check(actor, SKEP_NAME_TABLE, table->name, error)) ||
        !check_columns(actor, table->descriptor->columns, stored ? stored->descriptor->columns : NULL, error) ||
        !check_columns(actor, table->partition_keys, stored ? stored->partition_keys : NULL, error) ||
        !check_partition_keys(table->partition_keys, error))
        return false;

    /* Respelling a location that has not changed would count as moving the table. */
    bool same_location = stored && stored->location && g_strcmp0(stored->location, table->location) == 0;
    if (!same_location && !skep_location_settle(actor, &table->location, error))
        return false;

    SkepDescriptor *settled = skep_descriptor_settle(table->descriptor, stored ? stored->descriptor : NULL);
    skep_descriptor_unref(table->descriptor);
    table->descriptor = settled;
    settle_columns(table->partition_keys, stored ? stored->partition_keys : NULL);
    skep_extra_inherit(&table->extra, stored ? stored->extra : NULL);
    table->create_time = skep_creation_time(actor, table->create_time, stored ? stored->create_time : skep_now());
    return !actor->hive_rules || settle_as_hive(table, stored, error);
}
