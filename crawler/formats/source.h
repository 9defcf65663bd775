/* A file as a reader sees it. Both ends are buffered, so a small file costs one read however it is asked for. */
#pragma once

#include "common/storage/storage.h"
#include "crawler/formats/classifier.h"
#include "crawler/formats/shape.h"

/* What all the reads of one crawl share. */
typedef struct {
    SkepStorage *storage;
    const SkepClassifiers *classifiers; /* NULL for none */
    gint64 text_budget;                 /* bytes to read of each text file; G_MAXINT64 for all */
    GCancellable *cancellable;
} SkepReadContext;

/* Each worker has one and points it at file after file, which keeps its buffers and recalled shapes. */
typedef struct SkepSource SkepSource;

SkepSource *skep_source_new(const SkepReadContext *context);
void skep_source_free(SkepSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepSource, skep_source_free)

/* Closes the file before, if any. `location` must last until the next call. */
bool skep_source_open(SkepSource *source, const char *location, gint64 size, GError **error);

const SkepReadContext *skep_source_context(const SkepSource *source);
const char *skep_source_name(const SkepSource *source); /* the last part of the location */
gint64 skep_source_size(const SkepSource *source);
bool skep_source_is_remote(const SkepSource *source);

/* Lends `length` bytes until the next call on this source. A range outside the file is DAMAGED. Near either end
 * more is fetched than asked for, so a footer's length and then the footer usually cost one read together. */
const guint8 *skep_source_view(SkepSource *source, gint64 offset, size_t length, GError **error);

/* The same into the caller's buffer, for streaming. */
bool skep_source_read(SkepSource *source, gint64 offset, size_t length, void *buffer, GError **error);

/* Lets a reader parse identical schemas once. `key` is the bytes that decide the shape, such as the schema's part of
 * a footer. Recalling gives a new reference, or NULL; remembering adds a reference of its own. */
SkepShape *skep_source_recall(SkepSource *source, const SkepFormat *format, const void *key, size_t length);
void skep_source_remember(SkepSource *source, const void *key, size_t length, SkepShape *shape);
