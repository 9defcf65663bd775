/* What the parts of a running server share. It outlives every one of them. */
#pragma once

#include "common/settings.h"
#include "server/access/gate.h"
#include "server/metrics.h"

typedef struct SkepScheduler SkepScheduler;

typedef struct {
    const SkepSettings *settings;
    SkepStorage *storage;
    SkepCatalog *catalog;
    SkepGate *gate;
    SkepMetrics *metrics;
    SkepScheduler *scheduler;
    const char *thrift_uri; /* as clients should write it */
    gint64 start_time;
} SkepServices;
