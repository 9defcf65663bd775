/* The wall clock, counted from 1970. Deadlines and durations use g_get_monotonic_time() instead. */
#pragma once

#include <glib.h>

static inline gint64 skep_now(void)
{
    return g_get_real_time() / G_USEC_PER_SEC;
}

static inline gint64 skep_now_ms(void)
{
    return g_get_real_time() / G_TIME_SPAN_MILLISECOND;
}
