/* Values on their way to and from PostgreSQL, in its binary form. Private to the catalog. */
#pragma once

#include <libpq-fe.h>

#include "common/model.h"
#include "server/catalog/packed.h"

/* A typed parameter. It borrows the text or bytes it is given. A NULL pointer becomes SQL's NULL. */
typedef struct {
    Oid type;
    bool is_text_format;
    const char *data;
    int length;
    char *owned;
    guint64 number; /* holds the bytes when `data` is NULL and `length` is not 0 */
} SkepArg;

SkepArg skep_arg_text(const char *text);
SkepArg skep_arg_name(const char *name);    /* text, folded as names are stored */
SkepArg skep_arg_catalog(const char *name); /* the same, NULL being the default catalog */
SkepArg skep_arg_integer(gint64 value);     /* bigint */
SkepArg skep_arg_bool(bool value);
SkepArg skep_arg_json(const json_t *value); /* jsonb */
SkepArg skep_arg_texts(const SkepNames *texts);
SkepArg skep_arg_names(const SkepNames *names); /* the same, folded */
SkepArg skep_arg_strv(char *const *texts);

/* Text from g_malloc(), freed once sent. */
SkepArg skep_arg_take_text(char *text);

/* A value written with sql_binary.h. With `type` 0 the statement must cast it. */
SkepArg skep_arg_take_binary(Oid type, GByteArray *value);

/* For LIMIT: NULL if the page has none. */
SkepArg skep_arg_limit(bool limited, gint64 limit);

typedef struct {
    SkepArg *items;
    unsigned count;
} SkepArgs;

#define SKEP_ARGS(...) ((SkepArgs){(SkepArg[]){__VA_ARGS__}, sizeof((SkepArg[]){__VA_ARGS__}) / sizeof(SkepArg)})
#define SKEP_NO_ARGS ((SkepArgs){0})

/* The three arguments (catalog, database, table) of a SkepName pointer. */
#define SKEP_NAME_ARGS(name)                                                                                           \
    skep_arg_catalog((name)->catalog), skep_arg_name((name)->database), skep_arg_name((name)->table)

void skep_args_clear(SkepArgs args);

/* A statement put together at run time. Values go in as parameters only, so equal shapes share a plan. */
typedef struct {
    GString *text;
    GArray *args;
} SkepSqlBuilder;

SkepSqlBuilder *skep_builder_new(const char *start);
void skep_builder_free(SkepSqlBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepSqlBuilder, skep_builder_free)

void skep_builder_add(SkepSqlBuilder *builder, const char *sql);

/* Appends `sql`, then the placeholder of `arg`. */
void skep_builder_bind(SkepSqlBuilder *builder, const char *sql, SkepArg arg);

/* Adds the next parameter, for SQL that spells its placeholder itself. */
void skep_builder_take(SkepSqlBuilder *builder, SkepArg arg);
SkepArgs skep_builder_args(SkepSqlBuilder *builder);

typedef PGresult SkepRows;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepRows, PQclear)

int skep_rows_count(const SkepRows *rows);

/* How many rows an INSERT, UPDATE or DELETE touched. */
gint64 skep_rows_affected(SkepRows *rows);

/* For SQL's NULL these give NULL, 0, false or an empty list. */
const char *skep_rows_text(const SkepRows *rows, int row, int column);
gint64 skep_rows_integer(const SkepRows *rows, int row, int column); /* smallint, integer or bigint */
bool skep_rows_bool(const SkepRows *rows, int row, int column);
json_t *skep_rows_json(const SkepRows *rows, int row, int column);      /* json or jsonb; a new reference */
SkepPacked skep_rows_packed(const SkepRows *rows, int row, int column); /* text[] without NULLs */

/* The first column of every row. */
SkepNames *skep_rows_names(const SkepRows *rows);

/* Names are stored in lower case. */
char *skep_name_fold(const char *name);
