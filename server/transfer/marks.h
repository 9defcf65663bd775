/* Reading and writing marks; see README.md. None are kept for a metastore without an identity. Private to
 * server/transfer. */
#pragma once

#include "server/transfer/batch.h"

/* Of the shelf's `keys`, or with NULL all of them, as they are stored. */
json_t *skep_marks_get(const SkepSides *sides, const SkepShelf *shelf, const SkepNames *keys, GError **error);

/* A null among `marks` removes one. */
bool skep_marks_put(const SkepSides *sides, const SkepShelf *shelf, json_t *marks, GError **error);

/* Removes those of every shelf right below a catalog, database or table. */
bool skep_marks_forget_below(const SkepSides *sides, const SkepShelf *shelf, const char *key, GError **error);

typedef struct {
    const char *fingerprint; /* NULL if there is no mark */
    bool is_released;        /* if the target lacks the object, that is the copy's own doing */
} SkepMark;

SkepMark skep_mark_find(const SkepSides *sides, const json_t *marks, const char *key);

/* Gives `out` the released form of the mark that `marks` has for `key`, if any. It is to be put before the copy takes
 * the object out of the target. */
void skep_mark_release(const SkepSides *sides, const json_t *marks, const char *key, json_t *out);
