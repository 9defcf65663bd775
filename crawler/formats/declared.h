/* What Parquet, ORC and Avro share: their files declare types, and engines read some declarations and not others. */
#pragma once

#include "crawler/formats/bytes.h"
#include "crawler/formats/format.h"

/* The most fields, at all depths, in one file's schema. */
#define SKEP_MAX_DECLARED_FIELDS 200000

/* The largest footer or header, also once decompressed. */
#define SKEP_MAX_FOOTER_BYTES (128 * 1024 * 1024)

/* Fails with DAMAGED, saying "the `part` is corrupt" and what to do. */
#define skep_declared_corrupt(error, part)                                                                             \
    skep_fail((error), SKEP_ERROR_DAMAGED, "its %s is corrupt; write the file again or remove it", (part))

/* Sets the error for a file whose end is not that of `format`: DAMAGED if it starts like one, else UNSUPPORTED. */
void skep_declared_no_footer(SkepSource *source, const SkepFormat *format, GError **error);

/* Fails with LIMIT if a schema is too wide or too deep. */
bool skep_declared_check_size(size_t field_count, int depth, GError **error);

/* Makes a shape from the bytes that declare a schema. */
typedef SkepShape *(*SkepShapeFunc)(SkepBytes schema, GError **error);

/* The shape for `schema`, which is made only once for all the files that have the same bytes. */
SkepShape *skep_declared_shape(SkepSource *source, const SkepFormat *format, SkepBytes schema, SkepShapeFunc make,
                               GError **error);

/* Takes `shape`, and gives a copy that can take notes which are true of one file only. */
SkepShape *skep_declared_unshare(SkepShape *shape);

/* Takes `shape`, and gives a copy with a note that these engines cannot decompress the file. */
SkepShape *skep_declared_note_codec(SkepShape *shape, const char *codec, SkepEngines fails);

typedef struct {
    SkepEngines fails;
    SkepEngines misreads;
    const char *caveat; /* an engine's own bug, if any */
} SkepVerdict;

/* Notes "column `column` `cause`", what the verdict means, and `remedy`. A verdict that is all zeroes notes nothing.
 * After some twenty notes only those that change what the crawler does are added. */
void skep_declared_note(SkepNotes *notes, SkepVerdict verdict, const char *column, const char *cause,
                        const char *remedy);

/* What engines make of things that a format can declare. */
typedef struct {
    SkepVerdict unions;
    SkepVerdict respelled; /* names that differ only in case */
} SkepQuirks;

/* Notes those things, and the names that engines cannot take. */
void skep_declared_note_schema(SkepNotes *notes, const SkepType *schema, const SkepQuirks *quirks);

/* What becomes of values stored as `from` in a column of type `to`. `kept` says that their partition keeps `from` if
 * that is an integer. */
typedef SkepVerdict (*SkepJudgeFunc)(const SkepType *from, const SkepType *to, bool kept);

/* Notes each column, at any depth, that some file stores with a type other than the table's. */
void skep_declared_note_widenings(SkepDraft *draft, SkepJudgeFunc judge);
