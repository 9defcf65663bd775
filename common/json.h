/* jansson, with scoped cleanup and the few conversions that every user of it needs. */
#pragma once

#include <jansson.h>

#include "common/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Three bytes of text can stand for hundreds in memory, so a limit on its length is not enough. */
#define SKEP_JSON_MAX_CONTAINERS 1000000
#define SKEP_JSON_MAX_VALUES 5000000

/* Call before parsing outside text. Fails with LIMIT. */
bool skep_json_check_size(const char *text, size_t length, GError **error);

/* A copy of the string at `key` with U+FFFD for each NUL, for JSON that was parsed with those allowed; or NULL. */
char *skep_json_dup_text(const json_t *object, const char *key);

/* The string at `key`, or NULL if it is absent or no string. */
const char *skep_json_text(const json_t *object, const char *key);

/* The integer at `key`, or 0. */
gint64 skep_json_integer(const json_t *object, const char *key);

/* Sets `key` to a string, or leaves it out when `text` is NULL. */
void skep_json_set_text(json_t *object, const char *key, const char *text);

/* Lends the object at `key`, after putting an empty one there if it holds anything else. */
json_t *skep_json_ensure_object(json_t *object, const char *key);

json_t *skep_json_from_strv(char *const *strings);
json_t *skep_json_from_strings(const GPtrArray *strings);

/* The strings of an array; empty if `array` is NULL. */
GStrv skep_json_to_strv(const json_t *array);

/* Compact text with sorted keys, so that equal values give equal bytes. Free it with g_free(). */
char *skep_json_dump(const json_t *value);

/* Appends UTF-8 text as a JSON string, for replies too large to build as a tree. */
void skep_json_append_string(GString *out, const char *text, size_t length);
