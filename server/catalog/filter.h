/* Hive's partition and table filters and Glue's expressions, parsed to one tree. docs/filters.md has the grammar.
 * Keys and literals are checked against a table only when the tree becomes SQL. */
#pragma once

#include "common/error.h"

#define SKEP_FILTER_MAX_BYTES (4 * 1024 * 1024)
#define SKEP_FILTER_MAX_PARENTHESES 100000 /* open at once; Spark opens one for each OR of a chain */
#define SKEP_FILTER_MAX_DEPTH 200          /* of AND inside OR inside AND */

/* In a filter of tables, this comes before the key of a parameter. */
#define SKEP_FILTER_PARAMETER "hive_filter_field_params__"

typedef enum {
    SKEP_FILTER_HIVE, /* Hive 2.3 to 4, for partitions and tables */
    SKEP_FILTER_GLUE, /* SQL-like; the REST API takes it too */
} SkepFilterDialect;

typedef struct SkepFilter SkepFilter;

/* NULL or blank text selects everything. Fails with INVALID_INPUT or LIMIT. */
SkepFilter *skep_filter_parse(const char *text, SkepFilterDialect dialect, GError **error);
void skep_filter_free(SkepFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepFilter, skep_filter_free)

/* Whether it selects everything, as NULL does. */
bool skep_filter_is_empty(const SkepFilter *filter);

/* The rest is for the catalog. */

typedef enum {
    SKEP_LITERAL_QUOTED,
    SKEP_LITERAL_NUMBER,
    SKEP_LITERAL_BARE, /* a date, a timestamp, true or false */
} SkepLiteralKind;

typedef struct {
    SkepLiteralKind kind;
    const char *text;
} SkepLiteral;

/* NOT is pushed down to the tests: `a >= 1` is a negated LESS, and `a = 1` an IN of one literal. */
typedef enum {
    SKEP_FILTER_ALL,
    SKEP_FILTER_ANY,
    SKEP_FILTER_IN,
    SKEP_FILTER_LESS,
    SKEP_FILTER_GREATER,
    SKEP_FILTER_LIKE,  /* the literal is a pattern for SQL's LIKE, whichever dialect it was written in */
    SKEP_FILTER_ILIKE, /* the same in any case */
    SKEP_FILTER_SPELT, /* has exactly this text, whatever the key's type */
} SkepFilterKind;

typedef struct {
    SkepFilterKind kind;

    /* ALL and ANY: two or more SkepFilterNode, in no particular order and none of this node's kind. */
    GPtrArray *children;
    unsigned depth;

    /* Tests. IS NULL is an IN of the null partition's name. */
    bool negated;
    const char *key;  /* as written */
    GArray *literals; /* of SkepLiteral */
} SkepFilterNode;

struct SkepFilter {
    SkepFilterDialect dialect;
    SkepFilterNode *root; /* NULL if empty */
    GStringChunk *strings;
};

static inline const SkepLiteral *skep_filter_literal(const SkepFilterNode *test, unsigned index)
{
    return &g_array_index(test->literals, SkepLiteral, index);
}

/* Borrows the key and the literal's text. */
SkepFilterNode *skep_filter_test_new(SkepFilterKind kind, bool negated, const char *key, SkepLiteral literal);

/* Takes two nodes and returns the ALL or ANY of them. `left` may be NULL. */
SkepFilterNode *skep_filter_join(SkepFilterKind kind, SkepFilterNode *left, SkepFilterNode *right);

void skep_filter_node_free(SkepFilterNode *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepFilterNode, skep_filter_node_free)
