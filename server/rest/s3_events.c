/* The webhook for S3 event notifications. */
#include "server/rest/operations.h"
#include "server/scheduler/events/intake.h"

static json_t *receive(SkepRestCall *call, GError **error)
{
    json_t *crawlers = skep_intake_receive(call->data, call->body, error);
    return crawlers ? json_pack("{s:o}", "crawlers", crawlers) : NULL;
}

const SkepOperation skep_s3_event_operations[] = {
    {"receiveS3Events", receive},
    {NULL, NULL},
};
