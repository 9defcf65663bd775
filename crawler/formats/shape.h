/* A shape is what a reader learned from a file, less its name and counts. Most files of a table have equal shapes,
 * so a crawl keeps one copy of each and decides everything from those. */
#pragma once

#include "common/error.h"
#include "common/hive_type.h"
#include "common/json.h"

typedef struct SkepFormat SkepFormat;

typedef enum {
    SKEP_ENGINE_NONE = 0,
    SKEP_ENGINE_SPARK = 1,
    SKEP_ENGINE_TRINO = 2,
    SKEP_ENGINE_BOTH = SKEP_ENGINE_SPARK | SKEP_ENGINE_TRINO,
} SkepEngines;

/* Something that the user must be told. It becomes a warning, with the path put in front. */
typedef struct {
    char *text;           /* the cause, then the remedy; nothing that differs from file to file, such as a name */
    SkepEngines fails;    /* these give an error, or will once the format has defined the table so that they do */
    SkepEngines misreads; /* these give wrong rows whatever the definition, so the crawler holds the data back */
} SkepNote;

/* An array of SkepNote, by value. */
typedef GArray SkepNotes;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepNotes, g_array_unref)

SkepNotes *skep_notes_new(void);

/* Does nothing if a note with this text is there. After some hundreds, those that name no engine become one. */
void skep_notes_add(SkepNotes *notes, SkepEngines fails, SkepEngines misreads, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

static inline const SkepNote *skep_note_at(const SkepNotes *notes, unsigned index)
{
    return &g_array_index(notes, SkepNote, index);
}

/* Why a file cannot be used. The crawl keeps such a file under a shape with no format, whose one note gives the cause.
 */
typedef enum {
    SKEP_FAULT_NONE,
    SKEP_FAULT_UNKNOWN,    /* of no format that skep knows */
    SKEP_FAULT_DAMAGED,    /* or still being written */
    SKEP_FAULT_UNREADABLE, /* archived or forbidden, for now */
    SKEP_FAULT_EXCLUDED,   /* by the user's globs */
} SkepFault;

/* Counted by reference. Once a reader has returned it, it must not change. */
typedef struct {
    const SkepFormat *format;
    SkepType *schema;        /* a struct of the columns */
    bool names_made_up;      /* col0, col1: no evidence that two folders are alike */
    const char *compression; /* of the whole file, such as "gzip"; NULL for none. A static string. */
    json_t *details;         /* an object of the format's own: delimiter, header, Avro schema, metadata location */
    SkepNotes *notes;
    SkepFault fault;
    guint64 id; /* a hash of the rest, set by the crawl; 0 until then */
} SkepShape;

/* Takes the schema. `details` and `notes` start empty. */
SkepShape *skep_shape_new(const SkepFormat *format, SkepType *schema);
SkepShape *skep_shape_ref(SkepShape *shape);
void skep_shape_unref(SkepShape *shape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepShape, skep_shape_unref)

/* Equal shapes give equal JSON. Reading it back gives NULL if it is not what this version writes. */
json_t *skep_shape_to_json(const SkepShape *shape);
SkepShape *skep_shape_from_json(const json_t *json);
