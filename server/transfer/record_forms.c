/* Each kind's record, from the model and back. */
#include "common/model_json.h"
#include "common/partition_name.h"
#include "server/transfer/compare.h"
#include "server/transfer/records.h"

static void set_integer(json_t *object, const char *member, gint64 value)
{
    if (value)
        json_object_set_new(object, member, json_integer(value));
}

static bool is_true(const json_t *object, const char *member)
{
    return json_is_true(json_object_get(object, member));
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static char *folded(const char *name)
{
    return name ? g_utf8_strdown(name, -1) : NULL;
}

/* Takes `record`, files it under `key`, and lends it. An empty location is none. */
static json_t *add(json_t *records, const char *key, json_t *record)
{
    if (g_strcmp0(skep_json_text(record, "location"), "") == 0)
        json_object_del(record, "location");
    json_object_set_new(records, key, record);
    return json_object_get(records, key);
}

static json_t *add_named(json_t *records, const char *name, json_t *record)
{
    g_autofree char *key = folded(or_empty(name));
    json_object_del(record, "catalog");
    json_object_del(record, "database");
    json_object_del(record, "name");
    return add(records, key, record);
}

/* Takes `row`, and lends the record. */
static json_t *add_row(json_t *records, const char *key, const char *row_key, json_t *row)
{
    json_t *record = skep_json_ensure_object(records, key);
    json_object_set_new(skep_json_ensure_object(record, "rows"), row_key, row);
    return record;
}

static json_t *with_names(const SkepShelf *shelf, const char *key, const json_t *record)
{
    json_t *whole = json_copy((json_t *)record);
    skep_json_set_text(whole, "catalog", shelf->in.catalog);
    skep_json_set_text(whole, "database", shelf->in.database);
    skep_json_set_text(whole, "name", key);
    return whole;
}

void skep_records_add_catalog(json_t *records, const SkepCatalogEntry *entry)
{
    json_t *record = json_pack("{s:s*, s:s*, s:o}", "description", entry->description, "location", entry->location,
                               "parameters", skep_params_to_json(entry->parameters));
    set_integer(record, "create_time", entry->create_time);
    add_named(records, entry->name, record);
}

SkepCatalogEntry *skep_record_catalog(const char *key, const json_t *record)
{
    g_autoptr(json_t) whole = with_names(&(SkepShelf){0}, key, record);
    return skep_catalog_entry_from_json(whole);
}

json_t *skep_records_add_database(json_t *records, const SkepDatabase *database)
{
    return add_named(records, database->name, skep_database_to_json(database));
}

SkepDatabase *skep_record_database(const SkepShelf *shelf, const char *key, const json_t *record)
{
    g_autoptr(json_t) whole = with_names(shelf, key, record);
    return skep_database_from_json(whole);
}

json_t *skep_records_add_table(json_t *records, const SkepTable *table)
{
    json_t *record = skep_table_to_json(table);
    json_object_set_new(record, "descriptor", skep_descriptor_to_json(table->descriptor));
    return add_named(records, table->name, record);
}

SkepTable *skep_record_table(const SkepShelf *shelf, const char *key, const json_t *record)
{
    g_autoptr(json_t) whole = with_names(shelf, key, record);
    g_autoptr(SkepDescriptor) descriptor = skep_descriptor_from_json(json_object_get(record, "descriptor"));
    return skep_table_from_json(whole, descriptor);
}

void skep_records_add_partitions(json_t *records, const SkepTable *table, const SkepPartitions *partitions)
{
    const SkepDescriptor *last = NULL;
    g_autoptr(json_t) shared = NULL;
    for (unsigned i = 0; i < partitions->len; i++) {
        const SkepPartition *partition = partitions->pdata[i];
        g_autoptr(GError) cause = NULL;
        g_autofree char *name = skep_partition_name(table->partition_keys, partition->values, &cause);
        if (!name) {
            g_autofree char *values = g_strjoinv("/", partition->values);
            skep_records_flag(records, values, SKEP_RECORD_UNREADABLE, cause->message);
            continue;
        }
        const SkepDescriptor *descriptor = partition->descriptor ? partition->descriptor : table->descriptor;
        if (!last || !skep_descriptor_equal(descriptor, last)) {
            json_decref(shared);
            shared = skep_descriptor_to_json(descriptor);
        }
        last = descriptor;
        json_t *record =
            json_pack("{s:o, s:s*, s:O, s:o, s:o*}", "values", skep_json_from_strv(partition->values), "location",
                      partition->location, "descriptor", shared, "parameters",
                      skep_params_to_json(partition->parameters), "extra", json_deep_copy(partition->extra));
        set_integer(record, "create_time", partition->create_time);
        set_integer(record, "last_access_time", partition->last_access_time);
        add(records, name, record);
    }
}

SkepPartitions *skep_records_partitions(const json_t *records)
{
    SkepPartitions *partitions = skep_partitions_new();
    const json_t *last = NULL;
    g_autoptr(SkepDescriptor) shared = NULL;
    const char *key;
    json_t *record;
    json_object_foreach ((json_t *)records, key, record) {
        const json_t *descriptor = json_object_get(record, "descriptor");
        if (!shared || descriptor != last) {
            g_clear_pointer(&shared, skep_descriptor_unref);
            shared = skep_descriptor_from_json(descriptor);
        }
        last = descriptor;
        SkepPartition *partition = g_new(SkepPartition, 1);
        *partition = (SkepPartition){
            .values = skep_json_to_strv(json_object_get(record, "values")),
            .location = g_strdup(skep_json_text(record, "location")),
            .descriptor = skep_descriptor_ref(shared),
            .parameters = skep_params_from_json(json_object_get(record, "parameters")),
            .create_time = skep_json_integer(record, "create_time"),
            .last_access_time = skep_json_integer(record, "last_access_time"),
            .extra = json_deep_copy(json_object_get(record, "extra")),
        };
        g_ptr_array_add(partitions, partition);
    }
    return partitions;
}

static const struct {
    const char *name;
    size_t offset;
} counts[] = {
    {"analyzed_time", offsetof(SkepColumnStatistics, analyzed_time)},
    {"nulls", offsetof(SkepColumnStatistics, nulls)},
    {"distinct", offsetof(SkepColumnStatistics, distinct)},
    {"trues", offsetof(SkepColumnStatistics, trues)},
    {"falses", offsetof(SkepColumnStatistics, falses)},
    {"max_length", offsetof(SkepColumnStatistics, max_length)},
};

/* PostgreSQL writes 1e+20 out in full, so a double is given the one spelling that skep itself would give it. */
static void set_bound(json_t *row, const char *member, SkepStatisticsKind kind, const char *bound)
{
    g_autofree char *respelt =
        bound && kind == SKEP_STATISTICS_DOUBLE ? skep_bound_from_double(g_ascii_strtod(bound, NULL) + 0.0) : NULL;
    skep_json_set_text(row, member, respelt ? respelt : bound);
}

static void set_bytes(json_t *row, const char *member, GBytes *bytes)
{
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    g_autofree char *text = size ? g_base64_encode(g_bytes_get_data(bytes, NULL), size) : NULL;
    skep_json_set_text(row, member, text);
}

static GBytes *get_bytes(const json_t *row, const char *member)
{
    const char *text = skep_json_text(row, member);
    gsize size = 0;
    guchar *data = text ? g_base64_decode(text, &size) : NULL;
    return data ? g_bytes_new_take(data, size) : NULL;
}

void skep_records_add_statistics(json_t *records, const SkepStatistics *statistics)
{
    for (unsigned i = 0; i < statistics->len; i++) {
        const SkepColumnStatistics *entry = skep_statistics_at(statistics, i);
        g_autofree char *average = skep_bound_from_double(entry->average_length);
        json_t *row = json_pack("{s:s, s:s, s:s}", "type", or_empty(entry->type), "kind",
                                skep_statistics_kind_name(entry->kind), "average_length", average);
        for (size_t c = 0; c < G_N_ELEMENTS(counts); c++)
            set_integer(row, counts[c].name, G_STRUCT_MEMBER(gint64, entry, counts[c].offset));
        set_bound(row, "low", entry->kind, entry->low);
        set_bound(row, "high", entry->kind, entry->high);
        set_bytes(row, "bit_vectors", entry->bit_vectors);
        set_bytes(row, "histogram", entry->histogram);
        g_autofree char *column = folded(or_empty(entry->column));
        add_row(records, or_empty(entry->partition), column, row);
    }
}

static void read_statistics(SkepColumnStatistics *entry, const json_t *row)
{
    while (entry->kind < SKEP_STATISTICS_TIMESTAMP &&
           g_strcmp0(skep_statistics_kind_name(entry->kind), skep_json_text(row, "kind")) != 0)
        entry->kind++;
    for (size_t c = 0; c < G_N_ELEMENTS(counts); c++)
        G_STRUCT_MEMBER(gint64, entry, counts[c].offset) = skep_json_integer(row, counts[c].name);
    entry->average_length = g_ascii_strtod(or_empty(skep_json_text(row, "average_length")), NULL);
    entry->low = g_strdup(skep_json_text(row, "low"));
    entry->high = g_strdup(skep_json_text(row, "high"));
    entry->bit_vectors = get_bytes(row, "bit_vectors");
    entry->histogram = get_bytes(row, "histogram");
}

SkepStatistics *skep_records_statistics(const json_t *records)
{
    SkepStatistics *statistics = skep_statistics_new();
    const char *partition;
    json_t *record;
    json_object_foreach ((json_t *)records, partition, record) {
        const char *column;
        json_t *row;
        json_object_foreach (json_object_get(record, "rows"), column, row) {
            read_statistics(
                skep_statistics_add(statistics, *partition ? partition : NULL, column, skep_json_text(row, "type")),
                row);
        }
    }
    return statistics;
}

void skep_records_add_function(json_t *records, const SkepFunction *function)
{
    add_named(records, function->name, skep_function_to_json(function));
}

SkepFunction *skep_record_function(const SkepShelf *shelf, const char *key, const json_t *record)
{
    g_autoptr(json_t) whole = with_names(shelf, key, record);
    return skep_function_from_json(whole);
}

static void set_name(json_t *row, const char *member, const char *name)
{
    g_autofree char *text = name && *name ? folded(name) : NULL;
    skep_json_set_text(row, member, text);
}

void skep_records_add_constraint(json_t *records, SkepKind kind, const SkepConstraintColumn *column)
{
    if ((column->kind == SKEP_CONSTRAINT_FOREIGN_KEY) != (kind == SKEP_KIND_FOREIGN_KEY))
        return;
    json_t *row = json_pack("{s:i, s:i, s:s*, s:b, s:b, s:b}", "kind", column->kind, "position", column->position,
                            "expression", column->expression, "enabled", column->enabled, "validated",
                            column->validated, "relied_on", column->relied_on);
    set_name(row, "column", column->column);
    set_name(row, "parent_database", column->parent.database);
    set_name(row, "parent_table", column->parent.table);
    set_name(row, "parent_column", column->parent_column);
    set_name(row, "parent_key", column->parent_key);
    set_integer(row, "update_rule", column->update_rule);
    set_integer(row, "delete_rule", column->delete_rule);
    g_autofree char *name = folded(or_empty(column->name));
    g_autofree char *position = g_strdup_printf("%03d", column->position); /* so that they are sent in order */
    add_row(records, name, position, row);
}

void skep_records_add_referrer(json_t *records, const SkepName *table)
{
    json_t *record = json_object();
    set_name(record, "catalog", table->catalog);
    set_name(record, "database", table->database);
    set_name(record, "table", table->table);
    g_autofree char *key = skep_json_digest(record);
    add(records, key, record);
}

SkepConstraints *skep_record_constraint(const SkepShelf *shelf, const char *key, const json_t *record)
{
    SkepConstraints *constraints = skep_constraints_new();
    const char *position;
    json_t *row;
    json_object_foreach (json_object_get(record, "rows"), position, row) {
        const SkepConstraintColumn column = {
            .kind = (SkepConstraintKind)CLAMP(skep_json_integer(row, "kind"), SKEP_CONSTRAINT_PRIMARY_KEY,
                                              SKEP_CONSTRAINT_CHECK),
            .table = shelf->in,
            .name = key,
            .column = skep_json_text(row, "column"),
            .position = (int)skep_json_integer(row, "position"),
            .expression = skep_json_text(row, "expression"),
            .enabled = is_true(row, "enabled"),
            .validated = is_true(row, "validated"),
            .relied_on = is_true(row, "relied_on"),
            .parent = {shelf->in.catalog, or_empty(skep_json_text(row, "parent_database")),
                       or_empty(skep_json_text(row, "parent_table"))},
            .parent_column = skep_json_text(row, "parent_column"),
            .parent_key = skep_json_text(row, "parent_key"),
            .update_rule = (int)skep_json_integer(row, "update_rule"),
            .delete_rule = (int)skep_json_integer(row, "delete_rule"),
        };
        g_array_append_val(constraints->columns, column);
    }
    return constraints;
}

void skep_records_add_role(json_t *records, const SkepRole *role)
{
    json_t *record = json_pack("{s:s*}", "created_by", role->owner);
    set_integer(record, "create_time", role->create_time);
    add(records, role->name, record);
}

SkepRole skep_record_role(const char *key, const json_t *record)
{
    return (SkepRole){key, skep_json_text(record, "created_by"), skep_json_integer(record, "create_time")};
}

/* What memberships and grants share. */
static json_t *granting(SkepPrincipal grantee, SkepPrincipal grantor, bool grant_option, gint64 time)
{
    json_t *json = json_pack("{s:s*, s:s*, s:s*, s:s*, s:b}", "grantee", grantee.name, "grantee_type", grantee.type,
                             "grantor", grantor.name, "grantor_type", grantor.type, "grant_option", grant_option);
    set_integer(json, "create_time", time);
    return json;
}

static SkepPrincipal grantee_of(const json_t *json)
{
    return (SkepPrincipal){skep_json_text(json, "grantee"), skep_json_text(json, "grantee_type")};
}

static SkepPrincipal grantor_of(const json_t *json)
{
    return (SkepPrincipal){skep_json_text(json, "grantor"), skep_json_text(json, "grantor_type")};
}

void skep_records_add_membership(json_t *records, const SkepMembership *membership)
{
    json_t *record =
        granting(membership->member, membership->grantor, membership->grant_option, membership->grant_time);
    skep_json_set_text(record, "role", membership->role);
    g_autofree char *key = g_strdup_printf("%s for %s %s", or_empty(membership->role),
                                           or_empty(membership->member.type), or_empty(membership->member.name));
    add(records, key, record);
}

SkepMembership skep_record_membership(const json_t *record)
{
    return (SkepMembership){
        .role = skep_json_text(record, "role"),
        .member = grantee_of(record),
        .grantor = grantor_of(record),
        .grant_option = is_true(record, "grant_option"),
        .grant_time = skep_json_integer(record, "create_time"),
    };
}

/* One record holds a privilege from all its grantors, since revoking it takes them all. */
json_t *skep_records_add_grant(json_t *records, const SkepGrant *grant)
{
    static const char *const members[] = {"catalog", "database", "table", "column"};
    const SkepName *name = &grant->object.name;
    const char *const names[] = {name->catalog ? name->catalog : SKEP_DEFAULT_CATALOG, name->database, name->table,
                                 grant->object.column};
    json_t *row = granting(grant->grantee, grant->grantor, grant->grant_option, grant->create_time);
    skep_json_set_text(row, "privilege", grant->privilege);
    skep_json_set_text(row, "authorizer", grant->authorizer);

    g_autofree char *privilege = g_ascii_strup(or_empty(grant->privilege), -1);
    g_autoptr(GString) key = g_string_new(privilege);
    for (unsigned i = 0; grant->object.level > SKEP_GRANT_GLOBAL && i < grant->object.level; i++) {
        set_name(row, members[i], names[i]);
        g_string_append_printf(key, "%s%s", i ? "." : " on ", or_empty(skep_json_text(row, members[i])));
    }
    g_string_append_printf(key, " for %s %s", or_empty(grant->grantee.type), or_empty(grant->grantee.name));
    g_autofree char *grantor = g_strjoin(" ", or_empty(grant->grantor.type), grant->grantor.name, NULL);
    return add_row(records, key->str, grantor, row);
}

char *skep_grant_key_object(const char *key)
{
    const char *end = strstr(key, " for ");
    const char *on = end ? g_strstr_len(key, end - key, " on ") : NULL;
    const char *start = on ? on + strlen(" on ") : NULL;
    return start ? g_strndup(start, end - start) : NULL;
}

static SkepGrantLevel level_of(const SkepGrantObject *object)
{
    if (object->name.table)
        return object->column ? SKEP_GRANT_COLUMN : SKEP_GRANT_TABLE;
    return object->name.database ? SKEP_GRANT_DATABASE : SKEP_GRANT_GLOBAL;
}

SkepGrants *skep_record_grants(const json_t *record)
{
    SkepGrants *grants = skep_grants_new();
    const char *grantor;
    json_t *row;
    json_object_foreach (json_object_get(record, "rows"), grantor, row) {
        SkepGrant grant = {
            .object.name = {skep_json_text(row, "catalog"), skep_json_text(row, "database"),
                            skep_json_text(row, "table")},
            .object.column = skep_json_text(row, "column"),
            .grantee = grantee_of(row),
            .privilege = skep_json_text(row, "privilege"),
            .grantor = grantor_of(row),
            .grant_option = is_true(row, "grant_option"),
            .authorizer = skep_json_text(row, "authorizer"),
            .create_time = skep_json_integer(row, "create_time"),
        };
        grant.object.level = level_of(&grant.object);
        g_array_append_val(grants->items, grant);
    }
    return grants;
}
