/* From a merged schema to a table as the catalog keeps it, and back. */
#pragma once

#include "crawler/formats/format.h"

/* Hadoop takes a path with any of these for a pattern. */
#define SKEP_PATTERN_CHARACTERS "*?[]{}\\"

/* What a table is whatever its files hold. All is borrowed. */
typedef struct {
    const char *database;
    const char *name;
    const char *location;
    const char *levels;
    const SkepColumns *keys;
    const SkepTable *registered; /* or NULL */
    bool is_file;
    bool allow_misreads;
} SkepOutline;

typedef struct {
    SkepTable *table; /* with all that people added to the registered one */
    SkepNotes *notes;
    SkepEngines fails;
    SkepEngines misreads;
    SkepPartitions *partitions; /* those that a folder format gave */
} SkepDefinition;

/* `shapes` is of SkepShape, all of one format, and not empty. */
SkepDefinition *skep_definition_new(const SkepOutline *outline, const SkepType *schema, const GPtrArray *shapes);
void skep_definition_free(SkepDefinition *definition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepDefinition, skep_definition_free)

/* The columns of a table that a crawl made, with their true types and spelling; NULL if they do not parse. */
SkepType *skep_definition_schema(const SkepTable *table, const SkepFormat *format);

/* The engines that are known to fail on it when it is not suspended. */
SkepEngines skep_definition_fails(const SkepTable *table);

/* Makes every engine fail on the table, until a crawl can define it rightly again. */
void skep_definition_suspend(SkepTable *table, const char *reason);

/* Whether files are read under `have` as they would be under `want`, columns aside. */
bool skep_definition_same_serde(const SkepDescriptor *have, const SkepDescriptor *want);

bool skep_definition_equal(const SkepTable *a, const SkepTable *b);
