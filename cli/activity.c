/* skep events and locks */
#include "cli/command.h"
#include "cli/listing.h"

enum {
    USUAL_EVENTS = 50
};

static char *object_name(const json_t *item)
{
    const char *database = skep_json_text(item, "database");
    return g_strjoin(".", database ? database : skep_json_text(item, "catalog"), skep_json_text(item, "table"), NULL);
}

static char *first_and_more(const char *first, gint64 count)
{
    return count > 1 ? g_strdup_printf("%s and %" G_GINT64_FORMAT " more", first, count - 1)
                     : g_strdup(first ? first : "");
}

static char *event_partitions(const json_t *event)
{
    return first_and_more(json_string_value(json_array_get(json_object_get(event, "partitions"), 0)),
                          skep_json_integer(event, "partition_count"));
}

static bool run_events(const SkepSettings *settings, const char *const *operands, GError **error)
{
    static const SkepListColumn columns[] = {
        {">EVENT", "id", NULL},
        {"TIME", "time", skep_cell_time},
        {"CHANGE", "type", NULL},
        {"OF", NULL, object_name},
        {"BY", "author", NULL},
        {"VIA", "via", NULL},
        {"PARTITIONS", NULL, event_partitions},
        {0},
    };
    g_autofree char *path = g_strdup("/events?order=newest");
    g_auto(GStrv) name = g_strsplit(operands[0] ? operands[0] : "", ".", 2);
    skep_client_add_query(&path, "database", name[0]);
    skep_client_add_query(&path, "table", name[0] ? name[1] : NULL);
    return skep_client_list(settings, path, columns, USUAL_EVENTS, error);
}

static char *lock_targets(const json_t *lock)
{
    const json_t *target = json_array_get(json_object_get(lock, "targets"), 0);
    g_autofree char *name = object_name(target);
    g_autofree char *first =
        g_strjoin(" ", skep_json_text(target, "mode"), name, skep_json_text(target, "partition"), NULL);
    return first_and_more(first, skep_json_integer(lock, "target_count"));
}

static bool run_locks(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    static const SkepListColumn columns[] = {
        {">LOCK", "id", NULL},
        {"STATE", "state", NULL},
        {"ON", NULL, lock_targets},
        {"USER", "user", NULL},
        {"HOST", "host", NULL},
        {"SINCE", "create_time", skep_cell_time},
        {0},
    };
    return skep_client_list(settings, "/locks", columns, 0, error);
}

static bool run_release(const SkepSettings *settings, const char *const *operands, GError **error)
{
    g_autofree char *path = skep_client_path("/locks/%s", operands[0]);
    return skep_client_delete(settings, path, error);
}

const SkepCommand skep_command_events = {
    .name = "events",
    .operands = "[DATABASE[.TABLE]]",
    .max_operands = 1,
    .scopes = "client list",
    .summary = "List recent changes, newest first",
    .examples = "skep events\n"
                "skep events sales.orders --limit 10\n",
    .run = run_events,
};

const SkepCommand skep_command_locks = {
    .name = "locks",
    .scopes = "client list",
    .summary = "List the locks held or waited for",
    .examples = "skep locks\n",
    .run = run_locks,
};

const SkepCommand skep_command_locks_release = {
    .name = "locks release",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "client",
    .summary = "Release a lock, whoever holds it",
    .examples = "skep locks release 42\n",
    .run = run_release,
};
