/* A crawler's settings in Glue's words (the members of CreateCrawler) and in skep's (server/scheduler/scheduler.h).
 *
 * skep's definition is the truth, and neither form can say all that the other can. So the settings fall into parts.
 * A part reads back as Glue wrote it for as long as its keys hold what that meant, and is otherwise worked out from
 * them. A write touches only the parts that it changes. */
#pragma once

#include "server/glue/call.h"

/* The section of a crawler's or classifier's `extra` that is Glue's own. */
#define SKEP_GLUE_SECTION "glue"

json_t *skep_glue_crawler_settings(const json_t *crawler);

/* Makes the changes in `call->input` to a crawler as read, or to one that has only its name. Checks the result, and
 * saves nothing. */
bool skep_glue_crawler_configure(const SkepGlueCall *call, json_t *crawler, GError **error);

/* The part that says where to crawl: Targets and RecrawlPolicy. */
void skep_glue_targets_show(const json_t *crawler, json_t *settings);
bool skep_glue_targets_apply(const json_t *settings, json_t *crawler, GError **error);

/* The part that says how: SchemaChangePolicy and Configuration. */
void skep_glue_policies_show(const json_t *crawler, json_t *settings);
bool skep_glue_policies_apply(const json_t *settings, json_t *crawler, GError **error);

/* Holds the document in the settings' Configuration to its shape. */
bool skep_glue_configuration_check(const json_t *shapes, const json_t *settings, GError **error);

/* Whether RecrawlPolicy has this behaviour. */
bool skep_glue_recrawls(const json_t *settings, const char *behavior);
