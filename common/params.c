#include "common/params.h"

#include "common/hash.h"

SkepParams *skep_params_new(void)
{
    return g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free);
}

SkepParams *skep_params_copy(const SkepParams *params)
{
    SkepParams *copy = skep_params_new();
    SKEP_PARAMS_FOREACH (params, entry)
        skep_params_set(copy, entry.key, entry.value);
    return copy;
}

const char *skep_params_get(const SkepParams *params, const char *key)
{
    return params ? g_hash_table_lookup((SkepParams *)params, key) : NULL;
}

unsigned skep_params_size(const SkepParams *params)
{
    return params ? g_hash_table_size((SkepParams *)params) : 0;
}

bool skep_params_equal(const SkepParams *a, const SkepParams *b)
{
    SKEP_PARAMS_FOREACH (a, entry) {
        if (g_strcmp0(entry.value, skep_params_get(b, entry.key)) != 0)
            return false;
    }
    return skep_params_size(a) == skep_params_size(b);
}

bool skep_params_is_true(const SkepParams *params, const char *key)
{
    const char *value = skep_params_get(params, key);
    return value && g_ascii_strcasecmp(value, "true") == 0;
}

void skep_params_set(SkepParams *params, const char *key, const char *value)
{
    if (value)
        g_hash_table_insert(params, g_strdup(key), g_strdup(value));
    else
        g_hash_table_remove(params, key);
}

void skep_params_set_integer(SkepParams *params, const char *key, gint64 value)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" G_GINT64_FORMAT, value);
    skep_params_set(params, key, text);
}

json_t *skep_params_to_json(const SkepParams *params)
{
    json_t *object = json_object();
    SKEP_PARAMS_FOREACH (params, entry)
        skep_json_set_text(object, entry.key, entry.value);
    return object;
}

SkepParams *skep_params_from_json(const json_t *object)
{
    SkepParams *params = skep_params_new();
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value)
        skep_params_set(params, key, json_string_value(value));
    return params;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const SkepParam *)a)->key, ((const SkepParam *)b)->key);
}

static void start_iter(const SkepParams *params, SkepParamsIter *iter)
{
    iter->sorted = g_new(SkepParam, skep_params_size(params));
    GHashTableIter position;
    g_hash_table_iter_init(&position, (SkepParams *)params);
    for (gpointer key, value; g_hash_table_iter_next(&position, &key, &value);)
        iter->sorted[iter->count++] = (SkepParam){key, value};
    qsort(iter->sorted, iter->count, sizeof *iter->sorted, compare_keys);
}

bool skep_params_next(const SkepParams *params, SkepParamsIter *iter)
{
    if (!iter->sorted && skep_params_size(params) > 0)
        start_iter(params, iter);
    if (iter->passed == iter->count)
        return false;
    iter->key = iter->sorted[iter->passed].key;
    iter->value = iter->sorted[iter->passed++].value;
    return true;
}
