#include "server/glue/tags.h"

#include <string.h>

#include "common/model_json.h"
#include "server/catalog/conflict.h"
#include "server/catalog/databases.h"
#include "server/glue/crawlers.h"
#include "server/glue/tables.h"
#include "server/scheduler/scheduler.h"

#define MOST_TAGS 50

/* Makes the request's change to the tags in `*extra`. */
static bool retag(const SkepGlueCall *call, json_t **extra, GError **error)
{
    if (!*extra)
        *extra = json_object();
    json_t *tags = skep_json_ensure_object(*extra, SKEP_GLUE_TAGS);
    json_object_update(tags, json_object_get(call->input, "TagsToAdd"));
    size_t i;
    json_t *key;
    json_array_foreach (json_object_get(call->input, "TagsToRemove"), i, key)
        json_object_del(tags, json_string_value(key));
    return json_object_size(tags) <= MOST_TAGS ||
           skep_fail(error, SKEP_ERROR_LIMIT, "a resource has at most %d tags", MOST_TAGS);
}

static void show(SkepGlueCall *call, const json_t *extra)
{
    const json_t *tags = json_object_get(extra, SKEP_GLUE_TAGS);
    json_object_set_new(call->output, "Tags", tags ? json_deep_copy(tags) : json_object());
}

static bool show_database(SkepGlueCall *call, const char *name, GError **error)
{
    g_autoptr(SkepDatabase) database = skep_database_get(call->catalog, &(SkepName){.database = name}, error);
    if (database)
        show(call, database->extra);
    return database != NULL;
}

static SkepDatabase *copy_database(const SkepDatabase *database)
{
    g_autoptr(json_t) shared = skep_database_to_json(database);
    g_autoptr(json_t) definition = json_deep_copy(shared);
    return skep_database_from_json(definition);
}

static bool retag_database(SkepGlueCall *call, const char *name, GError **error)
{
    const SkepName place = {.database = name};
    for (int attempt = 1;; attempt++) {
        g_autoptr(SkepDatabase) stored = skep_database_get(call->catalog, &place, error);
        g_autoptr(SkepDatabase) database = stored ? copy_database(stored) : NULL;
        if (!database || !retag(call, &database->extra, error))
            return false;
        const SkepDatabaseAlter how = {.expected = stored};
        if (skep_database_alter(call->catalog, &call->actor, &place, database, &how, error))
            return true;
        if (!skep_conflict_try_again(attempt, error))
            return false;
    }
}

/* `path` is "database/table". */
static SkepName table_name(char *path)
{
    const char *database = strsep(&path, "/");
    return (SkepName){NULL, database, path};
}

static bool show_table(SkepGlueCall *call, const char *name, GError **error)
{
    g_autofree char *path = g_strdup(name);
    const SkepName place = table_name(path);
    g_autoptr(SkepTable) table = skep_table_get(call->catalog, &place, error);
    if (table)
        show(call, table->extra);
    return table != NULL;
}

static SkepTable *with_new_tags(SkepGlueCall *call, const SkepTable *stored, GError **error)
{
    g_autoptr(SkepTable) table = skep_table_copy(stored);
    return retag(call, &table->extra, error) ? g_steal_pointer(&table) : NULL;
}

static bool retag_table(SkepGlueCall *call, const char *name, GError **error)
{
    g_autofree char *path = g_strdup(name);
    const SkepName place = table_name(path);
    return skep_glue_table_edit(call, &place, with_new_tags, false, error);
}

static bool show_crawler(SkepGlueCall *call, const char *name, GError **error)
{
    g_autoptr(json_t) crawler = skep_crawler_get(call->services->scheduler, name, error);
    if (crawler)
        show(call, json_object_get(crawler, "extra"));
    return crawler != NULL;
}

static bool change_crawler_tags(SkepGlueCall *call, json_t *crawler, GError **error)
{
    json_t *extra = skep_json_ensure_object(crawler, "extra");
    return retag(call, &extra, error);
}

static bool retag_crawler(SkepGlueCall *call, const char *name, GError **error)
{
    return skep_glue_crawler_edit(call, name, change_crawler_tags, error);
}

typedef struct {
    const char *prefix;
    bool (*show)(SkepGlueCall *call, const char *name, GError **error);
    bool (*retag)(SkepGlueCall *call, const char *name, GError **error);
} Resource;

static const Resource resources[] = {
    {"database/", show_database, retag_database},
    {"table/", show_table, retag_table},
    {"crawler/", show_crawler, retag_crawler},
};

/* arn:PARTITION:glue:REGION:ACCOUNT:KIND/NAME. The region and account may be anything. */
static const Resource *find_resource(const SkepGlueCall *call, char **out_name, GError **error)
{
    const char *arn = skep_json_text(call->input, "ResourceArn");
    g_auto(GStrv) parts = g_strsplit(arn, ":", 6);
    bool is_glue = g_strv_length(parts) == 6 && g_str_equal(parts[0], "arn") && g_str_equal(parts[2], "glue");
    for (size_t i = 0; is_glue && i < G_N_ELEMENTS(resources); i++) {
        if (g_str_has_prefix(parts[5], resources[i].prefix)) {
            *out_name = g_strdup(parts[5] + strlen(resources[i].prefix));
            return &resources[i];
        }
    }
    return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "%s is not the ARN of a Glue database, table or crawler",
                          arn);
}

static bool get_tags(SkepGlueCall *call, GError **error)
{
    g_autofree char *name = NULL;
    const Resource *resource = find_resource(call, &name, error);
    return resource && resource->show(call, name, error);
}

static bool change_tags(SkepGlueCall *call, GError **error)
{
    g_autofree char *name = NULL;
    const Resource *resource = find_resource(call, &name, error);
    return resource && resource->retag(call, name, error);
}

const SkepGlueOperation skep_glue_tag_operations[] = {
    {"GetTags", SKEP_GLUE_READ, get_tags},
    {"TagResource", SKEP_GLUE_WRITE, change_tags},
    {"UntagResource", SKEP_GLUE_WRITE, change_tags},
    {0},
};
