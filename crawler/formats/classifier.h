/* Custom classifiers: a user's own description of text files, tried in order before the built-in readers.
 *
 * The CLI, saved crawlers, REST and Glue all use one JSON form. `name` and `kind` are required, as are the members
 * marked "!". Any other member is refused by name.
 *
 *   {"name": "n", "kind": "csv",   "delimiter": ";", "quote": "'", "header": "present" | "absent" | "detect",
 *                                  "names": ["id"], "types": ["bigint"], "trim": true, "single_column": false,
 *                                  "serde": "simple" | "quoted" | "detect"}
 *   {"name": "n", "kind": "json",  !"path": "$.Records[*]"}
 *   {"name": "n", "kind": "xml",   !"row_tag": "book", "classification": "books"}
 *   {"name": "n", "kind": "grok",  !"pattern": "%{IP:client} %{ID:id}", "custom_patterns": "ID [0-9a-f]{8}\n...",
 *                                  "classification": "app"}
 *   {"name": "n", "kind": "regex", !"pattern": "(\\S+) (\\d+)", "names": ["host", "ms"], "types": ["string", "int"],
 *                                  "classification": "app"}
 *
 * A classifier never changes once made, so threads may share it. */
#pragma once

#include "common/error.h"
#include "common/json.h"

typedef struct SkepClassifier SkepClassifier;

/* Checks the definition, compiling its pattern or path. Fails with INVALID_INPUT, naming the member at fault. */
SkepClassifier *skep_classifier_from_json(const json_t *definition, GError **error);
void skep_classifier_free(SkepClassifier *classifier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepClassifier, skep_classifier_free)

/* Owns its SkepClassifier elements. */
typedef GPtrArray SkepClassifiers;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepClassifiers, g_ptr_array_unref)

/* From one definition, or an array of them with distinct names. NULL gives none. */
SkepClassifiers *skep_classifiers_from_json(const json_t *definitions, GError **error);
