/* The admin REST API. openapi.json is the one description of its routes, parameters and bodies: the server mounts
 * what it says and checks each request against it, so a handler sees only input of the right shape.
 *
 * A part of the API brings a file openapi-PART.json in this directory, with its "paths" and "components", which are
 * merged in, and a table of operations, listed in operations.h and rest.c. GET needs any token and the other
 * methods an admin's, unless the operation says `"x-access": "read"` or `"x-access": "admin"`. */
#pragma once

#include "server/http/http.h"
#include "server/scheduler/events/intake.h"

typedef struct SkepRest SkepRest;

/* Mounts the operations. Free it after the HTTP server has stopped. */
SkepRest *skep_rest_new(SkepHttp *http, SkepIntake *intake);
void skep_rest_free(SkepRest *rest);
