/* The string-to-string maps that Hive and Glue call parameters. Readers accept NULL as the empty map. */
#pragma once

#include <stdbool.h>

#include "common/json.h"

/* Owns its keys and values. */
typedef GHashTable SkepParams;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepParams, g_hash_table_unref)

SkepParams *skep_params_new(void);
SkepParams *skep_params_copy(const SkepParams *params);

const char *skep_params_get(const SkepParams *params, const char *key);
unsigned skep_params_size(const SkepParams *params);
bool skep_params_equal(const SkepParams *a, const SkepParams *b);

/* Whether the value is "true", in any case. */
bool skep_params_is_true(const SkepParams *params, const char *key);

/* Copies both strings. A NULL value removes the key. */
void skep_params_set(SkepParams *params, const char *key, const char *value);
void skep_params_set_integer(SkepParams *params, const char *key, gint64 value);

json_t *skep_params_to_json(const SkepParams *params);

/* The string members of an object. */
SkepParams *skep_params_from_json(const json_t *object);

typedef struct {
    const char *key;
    const char *value;
} SkepParam;

typedef struct {
    const char *key;
    const char *value;
    SkepParam *sorted;
    unsigned count;
    unsigned passed;
} SkepParamsIter;

bool skep_params_next(const SkepParams *params, SkepParamsIter *iter);

static inline void skep_params_iter_clear(SkepParamsIter *iter)
{
    g_free(iter->sorted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepParamsIter, skep_params_iter_clear)

/* In the order of the keys: SKEP_PARAMS_FOREACH (params, entry) puts(entry.key); */
#define SKEP_PARAMS_FOREACH(params, entry)                                                                             \
    for (g_auto(SkepParamsIter) entry = {0}; /* NOLINT(bugprone-macro-parentheses) */                                  \
         skep_params_next((params), &(entry));)
