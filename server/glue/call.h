/* One Glue call, as its handler sees it. To add an operation: a handler, a row in its area's table, and its request
 * in shapes.json. To add an area, list it in areas.c. */
#pragma once

#include "server/services.h"

/* What replies give as CatalogId for the default catalog. Requests may use any account number. */
#define SKEP_GLUE_ACCOUNT "000000000000"

typedef struct {
    const SkepServices *services;
    SkepCatalog *catalog;
    const json_t *shapes; /* see shapes.h */
    SkepActor actor;
    const json_t *input; /* already held to its shape */

    /* From CatalogId, DatabaseName and TableName. */
    SkepName name;

    /* The reply is `text` if a handler makes one, and otherwise `output`, which starts as an empty object. */
    json_t *output;
    GString *text;

    /* For a handler about to fail: Glue's name for the error, where that does not follow from its kind. */
    const char *error_type;
} SkepGlueCall;

typedef enum {
    SKEP_GLUE_READ,
    SKEP_GLUE_WRITE,
} SkepGlueAccess;

/* Tables of these end with an empty row. */
typedef struct {
    const char *name;
    SkepGlueAccess access;
    bool (*handle)(SkepGlueCall *call, GError **error);
} SkepGlueOperation;

/* The tables of all areas. Ends with NULL. */
extern const SkepGlueOperation *const skep_glue_areas[];

/* NULL, for the default catalog, if the id is absent or an account number. */
const char *skep_glue_catalog_name(const char *id);
const char *skep_glue_catalog_id(const char *catalog);

const char *skep_glue_error_type(const GError *error);

/* Moves `*error` into the output's Errors, as the member `detail` of `item`, which it takes. An error that is not about
 * one item, such as a lost database, stays where it is, and the result is false. */
bool skep_glue_item_failed(SkepGlueCall *call, json_t *item, const char *detail, GError **error);

/* Appends to the list `member` of the output, making it if need be. Takes `item`, which may be NULL. */
void skep_glue_output_add(SkepGlueCall *call, const char *member, json_t *item);

/* One page of a list. `query` asks for one item more than fits, which tells whether another page follows. */
typedef struct {
    char *after;
    unsigned size;
    SkepPage query;
} SkepGluePage;

/* From NextToken and MaxResults. */
bool skep_glue_page_read(const SkepGlueCall *call, unsigned default_size, SkepGluePage *out_page, GError **error);
void skep_glue_page_clear(SkepGluePage *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepGluePage, skep_glue_page_clear)

/* Gives the reply, in whichever form it has, the NextToken that continues after `last`. In `text` it must come after
 * another member. */
void skep_glue_page_continue(SkepGlueCall *call, const char *last);

/* A name pattern as an anchored regular expression. Clients send both `.*x` and `*x`. NULL for none. */
char *skep_glue_pattern_to_regex(const char *pattern);

/* One choice as Glue and skep spell it. Tables of these end with an empty row. */
typedef struct {
    const char *glue;
    const char *skep;
} SkepGlueWord;

/* NULL for a word that is not in the table. */
const char *skep_glue_word_to_skep(const SkepGlueWord *words, const char *glue);
const char *skep_glue_word_from_skep(const SkepGlueWord *words, const char *skep);

/* Whole seconds, from a timestamp that may have a fraction. */
gint64 skep_glue_time(const json_t *object, const char *member);

/* These leave out what Glue's model does not allow: an empty string, a time of 0. */
void skep_glue_set_text(json_t *object, const char *member, const char *text);
void skep_glue_set_time(json_t *object, const char *member, gint64 seconds);

/* Copies a member if it is there. */
void skep_glue_copy(json_t *to, const json_t *from, const char *member);

/* Text cut to what fits a Glue field: at most `characters`, and on one line if `one_line`. NULL for NULL. */
char *skep_glue_fit(const char *text, long characters, bool one_line);
