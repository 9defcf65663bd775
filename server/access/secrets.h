/* Keeps the secrets that engines store in parameters, such as Spark's JDBC passwords, out of REST replies.
 * Both functions look, at any depth, at the members whose name ends in "parameters" or "location". */
#pragma once

#include "common/error.h"
#include "common/json.h"

#define SKEP_MASK "********"

/* Masks in place, and returns `json`. */
json_t *skep_secrets_mask(json_t *json);

/* Puts back into `edited`, in place, each secret of `stored` that is still as it was shown. A mask that stands for
 * nothing stored is INVALID_INPUT. `stored` may be NULL. */
bool skep_secrets_restore(json_t *edited, const json_t *stored, GError **error);

/* How a value is shown: masked whole under a secret-like `key`, or else with any credentials inside it masked. */
char *skep_secret_shown(const char *key, const char *value);
