/* One bucket: where it is, who we are to it, and requests to it. */
#pragma once

#include "common/aws/aws.h"
#include "common/storage/driver.h"

/* The buckets that one SkepStorage has met. `settings` is read at once, and may be NULL. */
SkepS3 *skep_s3_new(const SkepSettings *settings);
void skep_s3_free(SkepS3 *s3);

typedef struct SkepBucket SkepBucket;

/* Lends the bucket of an S3 location, for as long as `s3` lasts. */
SkepBucket *skep_bucket_of(SkepS3 *s3, const char *location, GError **error);

const char *skep_bucket_name(const SkepBucket *bucket);
SkepBucketAccess *skep_bucket_access(SkepBucket *bucket);

/* Whether one service holds both, so that it can copy between them. */
bool skep_bucket_shares_service(const SkepBucket *bucket, const SkepBucket *other);

typedef struct {
    const char *key;          /* NULL for the bucket itself */
    const char *const *query; /* as for skep_web_encode_query() */
    SkepWebRequest web;       /* without its URL */
} SkepS3Request;

/* Gives the reply whatever its status, having followed the bucket to its region. */
SkepWebReply *skep_bucket_send(SkepBucket *bucket, const SkepS3Request *request, GError **error);

/* Sets `error` from a failed reply, and is false. */
bool skep_bucket_fail(SkepBucket *bucket, const SkepWebReply *reply, GError **error);

/* Sends a request that is answered with XML or no body, and gives only a successful reply. */
SkepWebReply *skep_bucket_call(SkepBucket *bucket, const SkepS3Request *request, GError **error);
