/* Takes in events about files, and queues passes of the saved crawlers that they concern. README.md has the design. */
#pragma once

#include "server/services.h"

typedef struct SkepIntake SkepIntake;

SkepIntake *skep_intake_new(const SkepServices *services);

/* Takes an S3 event notification, on any thread, and gives the names of the crawlers for which work is now queued. */
json_t *skep_intake_receive(SkepIntake *intake, const json_t *notification, GError **error);

/* Starts the watches and queue readers, which from then on follow the saved crawlers. */
void skep_intake_start(SkepIntake *intake);

/* Call it after HTTP has stopped, and before the scheduler is freed. */
void skep_intake_free(SkepIntake *intake);
