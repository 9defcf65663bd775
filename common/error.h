/* The one error convention: a GError whose code is a kind the caller can act on, and whose message names the
 * object and the cause. Each front door maps the kinds to its own errors in one place. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SKEP_ERROR (skep_error_quark())

typedef enum {
    SKEP_ERROR_INVALID_INPUT,     /* an argument, filter or setting makes no sense */
    SKEP_ERROR_INVALID_OBJECT,    /* a definition breaks a rule: its name, a column's type */
    SKEP_ERROR_INVALID_OPERATION, /* well formed, but not possible in the present state */
    SKEP_ERROR_NOT_FOUND,
    SKEP_ERROR_ALREADY_EXISTS,
    SKEP_ERROR_CONFLICT, /* a conditional write lost its race */
    SKEP_ERROR_DENIED,
    SKEP_ERROR_CREDENTIALS, /* ours for a service are wrong, expired or not to be had, so it refuses everything */
    SKEP_ERROR_UNSUPPORTED,
    SKEP_ERROR_LIMIT,       /* past a stated limit */
    SKEP_ERROR_DAMAGED,     /* a file or message does not parse */
    SKEP_ERROR_ARCHIVED,    /* an object must be restored before it can be read */
    SKEP_ERROR_UNAVAILABLE, /* a service did not answer; a later try may work */
    SKEP_ERROR_IO,
    SKEP_ERROR_CANCELLED,
    SKEP_ERROR_INTERNAL,
} SkepErrorKind;

GQuark skep_error_quark(void);

/* Sets `error` and is false, so that a check reads `return skep_fail(error, KIND, "...")`.
 * A macro, so that the compiler and the analyser see the result. */
#define skep_fail(error, kind, ...) (g_set_error((error), SKEP_ERROR, (kind), __VA_ARGS__), skep_false())

/* The same, for a function that returns a pointer. */
#define skep_fail_null(error, kind, ...) (g_set_error((error), SKEP_ERROR, (kind), __VA_ARGS__), NULL)

static inline bool skep_false(void)
{
    return false;
}

static inline bool skep_error_is(const GError *error, SkepErrorKind kind)
{
    return g_error_matches(error, SKEP_ERROR, (int)kind);
}
