/* AWS Signature Version 4. libcurl's own cannot serve: 7.88 signs a query in the order given, and sorts
 * x-amz-copy-source after x-amz-copy-source-range, so that S3 refuses every copy made in parts. */
#pragma once

#include "common/aws/aws.h"
#include "common/aws/credentials.h"

#define SKEP_SIGV4_ALGORITHM "AWS4-HMAC-SHA256"

/* What a signature covers. */
typedef struct {
    const char *method;
    const char *target;         /* the path and query, as sent */
    const char *const *headers; /* names and values in turn, then NULL */
    const char *body_hash;      /* SHA-256, in hex */
    const char *time;           /* 20240229T120000Z */
    const char *scope;          /* 20240229/us-east-1/glue/aws4_request */
} SkepSigned;

/* In hex. `out_names`, which may be NULL, gets the list for SignedHeaders. */
char *skep_sigv4_signature(const SkepSigned *request, const char *secret_key, char **out_names);

/* Sends a request signed with `credentials`, or unsigned if they hold no key, and retries it when throttled. */
SkepWebReply *skep_sigv4_send(SkepWebClient *web, const SkepWebRequest *request, SkepAwsService service,
                              const SkepCredentials *credentials, GError **error);
