/* For a door that reads an object, edits it, and writes it on condition that it is still as it was read. */
#pragma once

#include "common/error.h"

/* Each lost race means that another writer won, so this is about how many may write one object at a time. */
#define SKEP_MOST_ATTEMPTS 100

/* After a failed attempt, counted from 1: whether it only lost a race and should start over, in which case the error
 * is cleared. */
static inline bool skep_conflict_try_again(int attempt, GError **error)
{
    if (attempt == SKEP_MOST_ATTEMPTS || !skep_error_is(*error, SKEP_ERROR_CONFLICT))
        return false;
    g_clear_error(error);
    return true;
}
