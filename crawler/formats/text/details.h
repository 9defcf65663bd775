/* What the text readers record in a shape's details, and the steps that their table definitions share. */
#pragma once

#include "common/serdes.h"
#include "crawler/formats/format.h"

#define SKEP_DETAIL_CLASSIFICATION "classification" /* if it is not the format's name */
#define SKEP_DETAIL_ENCODING "encoding"             /* absent for ASCII, which fits all but UTF-16 */
#define SKEP_DETAIL_SAMPLED "sampled"
#define SKEP_DETAIL_WIDE_INTEGERS                                                                                      \
    "wide_integers" /* an object keyed by the names of fields that a double would round                                \
                     */
#define SKEP_DETAIL_ISO_TIMESTAMPS "iso_timestamps"
#define SKEP_DETAIL_LINES_ABOVE "lines_above" /* the first row, header included */
#define SKEP_DETAIL_LINES_BELOW "lines_below" /* the last row */
#define SKEP_DETAIL_BLANK_LINES "blank_lines" /* between rows */
#define SKEP_DETAIL_MULTILINE "multiline"     /* a row spans lines */

#define SKEP_UTF_8 "UTF-8"
#define SKEP_UTF_16 "UTF-16"
#define SKEP_LATIN_1 "ISO-8859-1"
#define SKEP_WINDOWS_1252 "windows-1252"

/* These leave out what is false or zero, so that clean files have few details. */
void skep_details_mark(SkepShape *shape, const char *key, bool value);
void skep_details_count(SkepShape *shape, const char *key, gint64 value);
void skep_details_add_wide_integer(SkepShape *shape, const char *field);

/* The object at `key`, made if it is absent. */
json_t *skep_details_object(SkepShape *shape, const char *key);

bool skep_details_has(const SkepShape *shape, const char *key);
bool skep_details_same(const SkepShape *a, const SkepShape *b, const char *key);

/* Whether any of the table's files has this detail. */
bool skep_text_any(const SkepDraft *draft, const char *key);

/* Records that these engines must be made to fail, and tells the user why and what to do. */
void skep_text_rule_out(SkepDraft *draft, SkepEngines engines, const char *cause, const char *remedy);

/* The encoding of the table's files, or NULL for UTF-8. Rules out the engines that cannot decode it. */
const char *skep_text_settle_encoding(SkepDraft *draft);

/* Has Trino skip `above` and `below` lines of each file, or rules it out. A negative count means that the files
 * disagree. */
void skep_text_skip_lines(SkepDraft *draft, gint64 above, gint64 below);

/* The count that all files have for this detail, or -1. */
gint64 skep_text_common_count(const SkepDraft *draft, const char *key);

/* Makes a string of each double that would round another file's integers. */
void skep_text_keep_integers(SkepType *schema, const SkepShape *const *shapes, unsigned count);

/* The name of a field, at any depth, that the files spell in more than one case; or NULL. */
const char *skep_text_find_respelled(const SkepType *type);

/* Gives the table's columns other types than Spark's schema has. `schema` has the same fields as the draft's. */
void skep_text_retype_columns(SkepDraft *draft, const SkepType *schema);

/* Gives the table this serde, unless Trino is ruled out. */
void skep_text_set_serde(SkepDraft *draft, SkepSerdeKind serde);
void skep_text_set_option(SkepDraft *draft, const char *key, const char *value);

/* Without its own reader Spark would use the serde and misread the table, so it is given a reader that is not there. */
void skep_text_shut_out_spark(SkepDraft *draft);
