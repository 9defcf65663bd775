/* Every operation that the Glue door knows. */
#include "server/glue/call.h"

extern const SkepGlueOperation skep_glue_database_operations[];
extern const SkepGlueOperation skep_glue_table_operations[];
extern const SkepGlueOperation skep_glue_version_operations[];
extern const SkepGlueOperation skep_glue_search_operations[];
extern const SkepGlueOperation skep_glue_partition_read_operations[];
extern const SkepGlueOperation skep_glue_partition_write_operations[];
extern const SkepGlueOperation skep_glue_index_operations[];
extern const SkepGlueOperation skep_glue_statistics_operations[];
extern const SkepGlueOperation skep_glue_function_operations[];
extern const SkepGlueOperation skep_glue_tag_operations[];
extern const SkepGlueOperation skep_glue_crawl_operations[];
extern const SkepGlueOperation skep_glue_classifier_operations[];
extern const SkepGlueOperation skep_glue_crawler_operations[];

const SkepGlueOperation *const skep_glue_areas[] = {
    skep_glue_database_operations,       skep_glue_table_operations,
    skep_glue_version_operations,        skep_glue_search_operations,
    skep_glue_partition_read_operations, skep_glue_partition_write_operations,
    skep_glue_index_operations,          skep_glue_statistics_operations,
    skep_glue_function_operations,       skep_glue_tag_operations,
    skep_glue_crawl_operations,          skep_glue_classifier_operations,
    skep_glue_crawler_operations,        NULL,
};
