/* The XML replies of S3 and STS, which hold text only in their innermost elements. */
#pragma once

#include "common/error.h"

/* Called as each element ends, with its path, such as "/Error/Code". Both strings are lent. */
typedef void (*SkepAwsElementFunc)(const char *path, const char *text, gpointer data);

/* False if the document is not well formed. */
bool skep_aws_xml_walk(const GString *xml, SkepAwsElementFunc visit, gpointer data);

/* Whether the document ends by closing the element that it opened first. It is not parsed. */
bool skep_aws_xml_is_whole(const GString *xml);

/* The text of the first element whose path ends in `suffix`, or NULL. */
char *skep_aws_xml_find(const GString *xml, const char *suffix);
