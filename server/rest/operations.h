/* The operations, one table a file. Private to server/rest. */
#pragma once

#include "server/rest/call.h"

typedef struct SkepRest SkepRest;

typedef struct {
    const char *id; /* its operationId */

    /* Returns the reply's body, which is sent with the operation's first status. For 204, or after replying
     * with something other than JSON, return json_null(). */
    json_t *(*handle)(SkepRestCall *call, GError **error);
} SkepOperation;

/* `operations` ends with a NULL id. Of two paths that fit a request, the one added first wins. */
void skep_rest_add(SkepRest *rest, const SkepOperation *operations, gpointer data);

extern const SkepOperation skep_overview_operations[];
extern const SkepOperation skep_database_operations[];
extern const SkepOperation skep_table_operations[];
extern const SkepOperation skep_version_operations[];
extern const SkepOperation skep_partition_operations[];
extern const SkepOperation skep_statistics_operations[];
extern const SkepOperation skep_search_operations[];
extern const SkepOperation skep_activity_operations[];
extern const SkepOperation skep_transfer_operations[];

/* Their `data` is a gint, which counts the previews under way. */
extern const SkepOperation skep_preview_operations[];

/* Their `data` is a gint, which counts the exports under way. */
extern const SkepOperation skep_backup_operations[];

/* Their `data` is the SkepIntake. */
extern const SkepOperation skep_s3_event_operations[];

void skep_rest_add_crawlers(SkepRest *rest);
