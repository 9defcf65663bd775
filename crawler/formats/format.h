/* The contract between the crawler and a format. To add one, define a SkepFormat in a file of its own and list it
 * here and in registry.c.
 *
 * A reader's error says what the crawler does next:
 *   UNSUPPORTED     the content is not of this format, so the next one is tried;
 *   DAMAGED, LIMIT  it is, but cannot be used: the file is skipped, and the message is the warning. Give the cause
 *                   and the remedy but not the path;
 *   any other       storage failed; pass it up unchanged. */
#pragma once

#include "common/model.h"
#include "common/serdes.h"
#include "crawler/formats/source.h"

#define SKEP_ROWS_UNKNOWN (-1)

/* The table parameter for how many lines Trino drops from the end of each file. */
#define SKEP_SKIP_FOOTER "skip.footer.line.count"

/* What reading one file, or one table folder, gave. A reader sets it only when it succeeds. */
typedef struct {
    SkepShape *shape; /* a reference for the caller */
    gint64 rows;      /* or SKEP_ROWS_UNKNOWN */
    bool rows_exact;
} SkepReading;

/* A table to be defined. The table already has its name, location, type, partition keys, the columns of `schema`,
 * and the parameters EXTERNAL and classification. */
typedef struct {
    /* The merged columns, in order. One named like a partition key is gone or, if positional, renamed. For a
     * registered table this also holds what the catalog has, so it may have columns that no shape has. */
    const SkepType *schema;
    const SkepShape *const *shapes; /* the distinct shapes of its files in path order; at least one */
    unsigned shape_count;
    SkepEngines fails; /* from the shapes' notes: define the table so that these fail rather than misread it */

    SkepTable *table;           /* to be given its formats, serde and parameters; its columns may be changed too */
    SkepNotes *notes;           /* for what only shows across files. A note that misreads holds the whole table back. */
    SkepPartitions *partitions; /* a folder format that needs partitions adds them here, and its keys to the table */

    bool allow_misreads; /* the user accepts a definition that is right only for the files there now */
} SkepDraft;

/* See text/readers.h. */
typedef struct SkepTextInput SkepTextInput;
typedef struct SkepClassifier SkepClassifier;
typedef bool (*SkepTextReader)(SkepTextInput *input, const SkepClassifier *classifier, SkepReading *out,
                               GError **error);

struct SkepFormat {
    const char *name; /* the table parameter "classification", unless define() sets another */

    /* A binary format is tried on files that start with `magic`, and first on those named `extension`, so that a
     * footer needs no read of the head. `magic` is at most 8 bytes. */
    const char *magic;
    const char *extension; /* with its dot */
    bool (*read)(SkepSource *source, SkepReading *out, GError **error);

    /* Text formats are tried, in the registry's order, on the head of each file that no binary format claims. */
    SkepTextReader read_text;

    /* A folder format is tried on each folder that has the child directory `marker`. If it answers anything but
     * UNSUPPORTED, nothing below that folder is crawled. */
    const char *marker;
    bool (*read_folder)(const SkepReadContext *context, const char *location, SkepReading *out, GError **error);

    bool positional;         /* engines match columns by position, so a later file may only append some */
    bool takes_any_file;     /* engines turn a stray file into rows instead of failing */
    bool keeps_integer_type; /* a partition keeps an integer type that the table widened to double or string */

    /* NULL if a file shaped `other` can share a definition with one shaped `first`; otherwise why not, such as
     * "its delimiter is ';', not ','", to be freed. Column names are not its concern. May be NULL. */
    char *(*misfit)(const SkepShape *first, const SkepShape *other);

    /* Whether both engines read values stored as `from` under the wider `to`. Neither is a struct, array or map unless
     * the other is of another kind. NULL means always. */
    bool (*reads_widened)(const SkepType *from, const SkepType *to);

    /* Corrects a merged schema by what only the format knows. May be NULL. */
    void (*refine)(SkepType *schema, const SkepShape *const *shapes, unsigned count);

    /* Must give equal tables for equal drafts. The partitions copy the table's descriptor. */
    void (*define)(SkepDraft *draft);
};

extern const SkepFormat skep_format_parquet, skep_format_orc, skep_format_avro;
extern const SkepFormat skep_format_delta, skep_format_iceberg, skep_format_hudi, skep_format_spark_stream;
extern const SkepFormat skep_format_csv, skep_format_json, skep_format_xml, skep_format_log;

/* Every format; ends with NULL. */
extern const SkepFormat *const skep_formats[];

const SkepFormat *skep_format_find(const char *name);

/* The binary format whose extension the file has, or NULL. */
const SkepFormat *skep_format_by_name(const char *file_name);

/* Reads the open file as whatever it is. UNSUPPORTED if no format knows it. */
bool skep_format_read(SkepSource *source, SkepReading *out, GError **error);

/* The one way in to all text formats, since they share decompression, decoding and the custom classifiers. It gets
 * every file that no binary format claims. The message of its UNSUPPORTED is shown to the user. */
bool skep_text_read(SkepSource *source, SkepReading *out, GError **error);

/* Pieces that several definitions share. */

void skep_draft_set_serde(SkepDraft *draft, SkepSerde serde);

/* Makes Spark use its own reader: sets the provider, the serde parameter "path", and Spark's schema, which is `schema`
 * (spelled as the files spell it) followed by the partition keys. */
void skep_draft_set_spark_source(SkepDraft *draft, const char *provider, const SkepType *schema);

/* Sets the formats and serde on which Trino's Hive connector fails. Delta tables have the same. */
void skep_draft_shut_out_trino(SkepDraft *draft);
