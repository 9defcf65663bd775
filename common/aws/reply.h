/* What AWS's error replies mean, in XML or JSON. */
#pragma once

#include "common/aws/web.h"

/* The service's name for the error, such as "NoSuchBucket"; "" if it gave none. */
char *skep_aws_reply_code(const SkepWebReply *reply);

/* Whether it is an error that waiting may cure, such as throttling. */
bool skep_aws_reply_is_transient(const SkepWebReply *reply);

/* Whether it is an error that fresh credentials may cure. */
bool skep_aws_reply_wants_credentials(const SkepWebReply *reply);

/* Whether it refuses the time of the signature. */
bool skep_aws_reply_wants_new_signature(const SkepWebReply *reply);

/* For S3's replies in XML. A slow request gets its status before its outcome, so under 200 the body may hold an
 * error, or break off. */
bool skep_aws_xml_reply_failed(const SkepWebReply *reply);
bool skep_aws_xml_reply_is_transient(const SkepWebReply *reply);

/* Sets `error` from a failed reply, with the cause in words and the service's own code, and is false. */
bool skep_aws_reply_fail(const SkepWebReply *reply, GError **error);
