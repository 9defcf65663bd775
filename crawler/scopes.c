#include "crawler/scopes.h"

#include <string.h>

#include "common/location.h"
#include "crawler/formats/format.h"
#include "crawler/layout.h"
#include "crawler/marks.h"

void skep_registered_clear(SkepRegistered *registered)
{
    g_clear_pointer(&registered->in_database, g_ptr_array_unref);
    g_clear_pointer(&registered->named, g_ptr_array_unref);
}

/* Tables from the catalog may be shared, so one is copied before its location is respelled. */
static void add_normalised(SkepTables *tables, const SkepTable *table)
{
    const char *intended = skep_params_get(table->parameters, SKEP_MARK_LOCATION);
    const char *given = intended ? intended : table->location;
    g_autofree char *location = given ? skep_location_normalise(given, NULL) : NULL;
    const bool respelled = g_strcmp0(location, table->location) != 0;
    SkepTable *added = respelled ? skep_table_copy(table) : skep_table_ref(table);
    if (respelled) {
        g_free(added->location);
        added->location = g_steal_pointer(&location);
    }
    g_ptr_array_add(tables, added);
}

static int compare_tables(gconstpointer a, gconstpointer b)
{
    return strcmp((*(SkepTable *const *)a)->name, (*(SkepTable *const *)b)->name);
}

static bool load_database(SkepRegistered *registered, const SkepCrawl *crawl, char *const *around, GError **error)
{
    g_autoptr(GError) problem = NULL;
    SkepMetastore *metastore = crawl->metastore;
    const char *database = crawl->options->database;
    registered->is_partial = around && metastore->get_tables_around;
    g_autoptr(SkepTables) tables = registered->is_partial
                                       ? metastore->get_tables_around(metastore, database, around, &problem)
                                       : metastore->get_tables(metastore, database, &problem);
    registered->has_database = tables != NULL;
    if (problem && !skep_error_is(problem, SKEP_ERROR_NOT_FOUND)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    for (unsigned i = 0; tables && i < tables->len; i++)
        add_normalised(registered->in_database, g_ptr_array_index(tables, i));
    g_ptr_array_sort(registered->in_database, compare_tables);
    return true;
}

static bool load_named(SkepRegistered *registered, const SkepCrawl *crawl, const char *name, GError **error)
{
    const char *dot = strchr(name, '.');
    g_autofree char *database = dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup(crawl->options->database);
    g_autoptr(SkepTable) table = crawl->metastore->get_table(crawl->metastore, database, dot ? dot + 1 : name, error);
    if (!table)
        return false;
    add_normalised(registered->named, table);
    const SkepTable *added = g_ptr_array_index(registered->named, registered->named->len - 1);
    return added->location ||
           skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "the table %s has no location to crawl", name);
}

bool skep_registered_load(SkepRegistered *registered, const SkepCrawl *crawl, char *const *around, GError **error)
{
    skep_registered_clear(registered);
    *registered = (SkepRegistered){.in_database = skep_tables_new(), .named = skep_tables_new()};
    if (!crawl->metastore)
        return true;
    for (char **name = crawl->options->tables; *name; name++) {
        if (!load_named(registered, crawl, *name, error))
            return false;
    }
    return !crawl->options->targets[0] || load_database(registered, crawl, around, error);
}

static const SkepTable *deepest(const SkepTables *tables, const char *location, bool only_crawled,
                                const SkepTable *best)
{
    for (unsigned i = 0; i < tables->len; i++) {
        const SkepTable *table = g_ptr_array_index(tables, i);
        const char *rest = table->location ? skep_location_below(location, table->location) : NULL;
        if (rest && (!only_crawled || skep_table_is_crawled(table)) &&
            (!best || strlen(rest) < strlen(skep_location_below(location, best->location))))
            best = table;
    }
    return best;
}

const SkepTable *skep_registered_owner(const SkepRegistered *registered, const char *location)
{
    return deepest(registered->in_database, location, true, deepest(registered->named, location, false, NULL));
}

static void clear_scope(gpointer data)
{
    SkepScope *scope = data;
    g_free(scope->location);
    g_free(scope->target);
}

SkepScopes *skep_scopes_new(void)
{
    SkepScopes *scopes = g_array_new(false, false, sizeof(SkepScope));
    g_array_set_clear_func(scopes, clear_scope);
    return scopes;
}

bool skep_scopes_add(SkepScopes *scopes, const char *location, const char *target, bool must_exist)
{
    for (unsigned i = 0; i < scopes->len; i++) {
        if (skep_location_below(location, skep_scope_at(scopes, i)->location))
            return false;
    }
    SkepScope scope = {g_strdup(location), g_strdup(target), must_exist};
    for (unsigned i = scopes->len; i-- > 0;) {
        if (skep_location_below(skep_scope_at(scopes, i)->location, scope.location))
            g_array_remove_index(scopes, i);
    }
    g_array_append_val(scopes, scope);
    return true;
}

const char *skep_crawl_target_of(const SkepCrawl *crawl, const char *location)
{
    const char *outermost = NULL;
    for (char **target = crawl->options->targets; *target; target++) {
        if (skep_location_below(outermost ? outermost : location, *target))
            outermost = *target;
    }
    return outermost;
}

/* What happens in a hidden folder, such as a Delta log, concerns the folder above it. */
static void cut_at_hidden(char *location, const char *target)
{
    char *path = (char *)skep_location_below(location, target);
    char *hidden = (char *)skep_path_find_hidden(path);
    if (hidden)
        hidden[strlen(target) >= (size_t)(hidden - location) ? 0 : -1] = '\0';
}

static void add_folder(SkepScopes *scopes, const SkepCrawl *crawl, const SkepRegistered *registered, const char *folder)
{
    g_autofree char *location = skep_location_normalise(folder, NULL);
    const SkepTable *named = location ? deepest(registered->named, location, false, NULL) : NULL;
    const char *target = location ? skep_crawl_target_of(crawl, location) : NULL;
    if (!target && !named)
        return;
    target = target ? target : named->location;
    cut_at_hidden(location, target);

    const SkepTable *owner = scopes->len < SKEP_MAX_SCOPES ? skep_registered_owner(registered, location) : NULL;
    const char *path = owner ? skep_location_below(location, owner->location) : NULL;
    const char *format = owner ? skep_params_get(owner->parameters, SKEP_MARK_FORMAT) : NULL;
    const bool is_one_piece = format && skep_format_find(format) && skep_format_find(format)->marker;
    if (owner && !is_one_piece && skep_layout_path_is_partition(owner, path))
        skep_scopes_add(scopes, location, target, false);
    else if (is_one_piece && skep_location_below(owner->location, target))
        skep_scopes_add(scopes, owner->location, target, false);
    else
        skep_scopes_add(scopes, target, target, false);
}

SkepScopes *skep_scopes_of(const SkepCrawl *crawl, const SkepRegistered *registered)
{
    SkepScopes *scopes = skep_scopes_new();
    if (crawl->folders) {
        for (char *const *folder = crawl->folders; *folder; folder++)
            add_folder(scopes, crawl, registered, *folder);
        return scopes;
    }
    for (char **target = crawl->options->targets; *target; target++)
        skep_scopes_add(scopes, *target, *target, true);
    for (unsigned i = 0; i < registered->named->len; i++) {
        const SkepTable *table = g_ptr_array_index(registered->named, i);
        skep_scopes_add(scopes, table->location, table->location, table->partition_keys->len == 0);
    }
    return scopes;
}
