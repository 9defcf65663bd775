/* Listing, copying and deleting objects by their keys, with no notion of directories. */
#pragma once

#include "common/storage/s3_bucket.h"

typedef struct {
    const char *prefix;
    const char *delimiter; /* NULL to list at any depth */
    const char *page_size; /* NULL for the service's own */
} SkepS3Query;

/* Each entry's path is a whole key; a common prefix comes as a directory. The listing's depth is not used. */
bool skep_s3_list(SkepBucket *bucket, const SkepS3Query *query, const SkepListing *listing, GError **error);

/* The same for one ETag, however it is quoted. */
guint64 skep_s3_stamp(const char *etag);

/* Whether objects of this class must be restored before they can be read. */
bool skep_s3_class_is_cold(const char *storage_class);

/* Copies an object of any size with its metadata, storage class and encryption. */
bool skep_s3_copy(SkepBucket *source, const char *source_key, SkepBucket *target, const char *target_key,
                  GError **error);

bool skep_s3_delete(SkepBucket *bucket, const char *key, GError **error);

/* `keys` holds strings. */
bool skep_s3_delete_all(SkepBucket *bucket, const GPtrArray *keys, GError **error);
