/* Calls a server's REST API, for the commands whose scopes include "client". */
#pragma once

#include <stdio.h>

#include "common/aws/web.h"
#include "common/json.h"
#include "common/settings.h"

/* Builds a path below /api/v1. Each %s takes a string, which is percent-encoded. */
char *skep_client_path(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The path of the table that a person named as DATABASE.TABLE, followed by `below`. */
char *skep_client_table_path(const char *name, const char *below, GError **error);

/* Appends NAME=VALUE to the query of `*path`, unless `value` is NULL. */
void skep_client_add_query(char **path, const char *name, const char *value);

/* Returns the reply, json_null() if it has no body. A refusal is an error in the server's words. `body` may be NULL. */
json_t *skep_client_call(const SkepSettings *settings, const char *method, const char *path, const json_t *body,
                         GError **error);

/* The same on a client that keeps its connection between calls. */
json_t *skep_client_call_on(SkepWebClient *client, const SkepSettings *settings, const char *method, const char *path,
                            const json_t *body, GError **error);

/* The same for a backup, which the server may take hours over. It is sent from `upload`, or the reply is
 * written to `download` and json_null() returned; the other is NULL. */
json_t *skep_client_transfer(const SkepSettings *settings, const char *method, const char *path, FILE *upload,
                             FILE *download, GError **error);

bool skep_client_delete(const SkepSettings *settings, const char *path, GError **error);
