#include "server/rest/diff.h"

#include "server/access/secrets.h"
#include "server/rest/shapes.h"

/* One side of a comparison: a value, and the same value as it may be shown. Both are NULL if it is absent. */
typedef struct {
    json_t *real;
    json_t *shown;
} Side;

static void add_change(json_t *changes, json_t *path, const char *kind, json_t *before, json_t *after)
{
    json_array_append_new(changes, json_pack("{s:o, s:s, s:O*, s:O*}", "path", json_copy(path), "kind", kind, "before",
                                             before, "after", after));
}

static Side member(Side side, const char *key)
{
    return (Side){json_object_get(side.real, key), json_object_get(side.shown, key)};
}

static void compare(json_t *changes, json_t *path, Side before, Side after);

static void compare_member(json_t *changes, json_t *path, Side before, Side after, const char *key)
{
    json_array_append_new(path, json_string(key));
    compare(changes, path, member(before, key), member(after, key));
    json_array_remove(path, json_array_size(path) - 1);
}

static void compare_members(json_t *changes, json_t *path, Side before, Side after)
{
    for (void *at = json_object_iter(before.real); at; at = json_object_iter_next(before.real, at))
        compare_member(changes, path, before, after, json_object_iter_key(at));
    for (void *at = json_object_iter(after.real); at; at = json_object_iter_next(after.real, at))
        if (!json_object_get(before.real, json_object_iter_key(at)))
            compare_member(changes, path, before, after, json_object_iter_key(at));
}

/* Columns under their names, in order. NULL for any other array, or if a name is repeated. */
static json_t *by_name(const json_t *columns)
{
    g_autoptr(json_t) named = json_is_array(columns) ? json_object() : NULL;
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const char *name = skep_json_text(json_array_get(columns, i), "name");
        if (!name || json_object_get(named, name))
            return NULL;
        json_object_set(named, name, json_array_get(columns, i));
    }
    return g_steal_pointer(&named);
}

/* The names in `named` that `other` has too. */
static json_t *shared_names(json_t *named, const json_t *other)
{
    json_t *names = json_array();
    for (void *at = json_object_iter(named); at; at = json_object_iter_next(named, at))
        if (json_object_get(other, json_object_iter_key(at)))
            json_array_append_new(names, json_string(json_object_iter_key(at)));
    return names;
}

static bool compare_columns(json_t *changes, json_t *path, Side before, Side after)
{
    g_autoptr(json_t) old_real = by_name(before.real);
    g_autoptr(json_t) new_real = by_name(after.real);
    if (!old_real || !new_real)
        return false;
    g_autoptr(json_t) old_shown = by_name(before.shown);
    g_autoptr(json_t) new_shown = by_name(after.shown);
    compare_members(changes, path, (Side){old_real, old_shown}, (Side){new_real, new_shown});
    g_autoptr(json_t) old_order = shared_names(old_real, new_real);
    g_autoptr(json_t) new_order = shared_names(new_real, old_real);
    if (!json_equal(old_order, new_order))
        add_change(changes, path, "reordered", old_order, new_order);
    return true;
}

static void compare(json_t *changes, json_t *path, Side before, Side after)
{
    if (json_equal(before.real, after.real))
        return;
    if (!before.real || !after.real)
        add_change(changes, path, before.real ? "removed" : "added", before.shown, after.shown);
    else if (json_is_object(before.real) && json_is_object(after.real))
        compare_members(changes, path, before, after);
    else if (!compare_columns(changes, path, before, after))
        add_change(changes, path, "changed", before.shown, after.shown);
}

/* Without the members that describe the version, not the table. */
static json_t *definition(const SkepTable *table)
{
    static const char *const left_out[] = {"version", "update_time", "author", "via", "managed"};
    json_t *json = skep_shape_table(table);
    for (size_t i = 0; i < G_N_ELEMENTS(left_out); i++)
        json_object_del(json, left_out[i]);
    return json;
}

json_t *skep_diff_tables(const SkepTable *before, const SkepTable *after)
{
    g_autoptr(json_t) old_real = definition(before);
    g_autoptr(json_t) new_real = definition(after);
    g_autoptr(json_t) old_shown = skep_secrets_mask(json_deep_copy(old_real));
    g_autoptr(json_t) new_shown = skep_secrets_mask(json_deep_copy(new_real));
    g_autoptr(json_t) path = json_array();
    json_t *changes = json_array();
    compare(changes, path, (Side){old_real, old_shown}, (Side){new_real, new_shown});
    return changes;
}
