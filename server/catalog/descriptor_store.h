/* Descriptors under the hash of their content. Private to the catalog. */
#pragma once

#include "server/catalog/sql.h"

#define SKEP_HASH_SIZE 16

/* Lends the hash, SKEP_HASH_SIZE bytes. The descriptor must not change afterwards. */
const guint8 *skep_descriptor_hash(const SkepDescriptor *descriptor);
SkepArg skep_arg_hash(const SkepDescriptor *descriptor);

/* Roughly the bytes that keeping it takes. */
size_t skep_descriptor_cost(const SkepDescriptor *descriptor);

/* Queues what makes sure that it is stored. Call it before queueing a row that refers to it. */
void skep_descriptor_store(SkepSession *session, const SkepDescriptor *descriptor);

/* Owns a reference to each descriptor. */
typedef GPtrArray SkepDescriptors;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepDescriptors, g_ptr_array_unref)

typedef struct {
    SkepDescriptors *distinct;
    const SkepDescriptor **of_row;
} SkepRowDescriptors;

void skep_row_descriptors_clear(SkepRowDescriptors *descriptors);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepRowDescriptors, skep_row_descriptors_clear)

/* Finds the descriptor of each row from the hash in `column`, with one statement for all that are not cached. */
bool skep_descriptors_load(SkepSession *session, const SkepRows *rows, int column, SkepRowDescriptors *out,
                           GError **error);
