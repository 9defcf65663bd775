/* The AWS Glue API, at POST / of the HTTP port. */
#pragma once

#include "server/http/http.h"

typedef struct SkepGlue SkepGlue;

/* Adds the route with its operations. Free it after `http` has stopped. */
SkepGlue *skep_glue_new(SkepHttp *http, const SkepServices *services);
void skep_glue_free(SkepGlue *glue);
