/* The catalog's operations, one table a file. Private to server/rest. */
#pragma once

#include "server/rest/rest.h"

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

/* The argument `contains` as a regular expression; NULL if it is absent. */
char *skep_rest_name_regex(const SkepRestCall *call);

/* Who drops. REST leaves files alone, unless the argument `delete_data` asks it to do as a metastore does. */
SkepActor skep_rest_dropper(const SkepRestCall *call);
