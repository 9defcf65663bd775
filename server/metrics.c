#include "server/metrics.h"

#include <stdatomic.h>

#include "common/clock.h"

/* Upper bounds in microseconds. One more bucket takes what is slower. */
static const gint64 bounds[] = {50,    100,    250,    500,    1000,    2500,    5000,    10000,   25000,
                                50000, 100000, 250000, 500000, 1000000, 2500000, 5000000, 10000000};

enum {
    BUCKETS = G_N_ELEMENTS(bounds) + 1,
    HISTORY_LENGTH = 10 * 60 / SKEP_METRICS_TICK_SECONDS,
};

struct SkepMeter {
    char *door;
    char *method;
    _Atomic guint64 buckets[BUCKETS];
    _Atomic guint64 errors;
    _Atomic guint64 microseconds;
};

/* What one meter or several had counted at some moment. */
typedef struct {
    guint64 buckets[BUCKETS];
    guint64 calls;
    guint64 errors;
    guint64 microseconds;
} Reading;

typedef struct {
    gint64 time;
    Reading total;
} Tick;

typedef struct {
    SkepCollectFunc collect;
    gpointer data;
} Collector;

struct SkepMetrics {
    GMutex lock;
    GPtrArray *meters;
    GArray *ticks; /* oldest first */

    GMutex collecting; /* apart from `lock`, since a collector may ask the database */
    GArray *collectors;
};

struct SkepMetricsPage {
    GString *text;
    const char *name; /* of the samples being written */
};

static void meter_free(gpointer data)
{
    SkepMeter *meter = data;
    g_free(meter->door);
    g_free(meter->method);
    g_free(meter);
}

SkepMetrics *skep_metrics_new(void)
{
    SkepMetrics *metrics = g_new0(SkepMetrics, 1);
    g_mutex_init(&metrics->lock);
    g_mutex_init(&metrics->collecting);
    metrics->meters = g_ptr_array_new_with_free_func(meter_free);
    metrics->collectors = g_array_new(false, false, sizeof(Collector));
    metrics->ticks = g_array_new(false, false, sizeof(Tick));
    skep_metrics_tick(metrics);
    return metrics;
}

void skep_metrics_free(SkepMetrics *metrics)
{
    g_ptr_array_unref(metrics->meters);
    g_array_unref(metrics->collectors);
    g_array_unref(metrics->ticks);
    g_mutex_clear(&metrics->lock);
    g_mutex_clear(&metrics->collecting);
    g_free(metrics);
}

SkepMeter *skep_metrics_meter(SkepMetrics *metrics, const char *door, const char *method)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->lock);
    for (unsigned i = 0; i < metrics->meters->len; i++) {
        SkepMeter *meter = metrics->meters->pdata[i];
        if (g_str_equal(meter->method, method) && g_str_equal(meter->door, door))
            return meter;
    }
    SkepMeter *meter = g_new0(SkepMeter, 1);
    meter->door = g_strdup(door);
    meter->method = g_strdup(method);
    g_ptr_array_add(metrics->meters, meter);
    return meter;
}

void skep_meter_record(SkepMeter *meter, gint64 started, bool failed)
{
    gint64 elapsed = g_get_monotonic_time() - started;
    size_t bucket = 0;
    while (bucket < G_N_ELEMENTS(bounds) && elapsed > bounds[bucket])
        bucket++;
    atomic_fetch_add_explicit(&meter->buckets[bucket], 1, memory_order_relaxed);
    atomic_fetch_add_explicit(&meter->microseconds, elapsed, memory_order_relaxed);
    if (failed)
        atomic_fetch_add_explicit(&meter->errors, 1, memory_order_relaxed);
}

static void add_reading(Reading *sum, const SkepMeter *meter)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        guint64 count = meter->buckets[i];
        sum->buckets[i] += count;
        sum->calls += count;
    }
    sum->errors += meter->errors;
    sum->microseconds += meter->microseconds;
}

void skep_metrics_add_collector(SkepMetrics *metrics, SkepCollectFunc collect, gpointer data)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->collecting);
    Collector collector = {collect, data};
    g_array_append_val(metrics->collectors, collector);
}

void skep_metrics_family(SkepMetricsPage *page, const char *name, const char *type, const char *help)
{
    page->name = name;
    g_string_append_printf(page->text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void skep_metrics_sample(SkepMetricsPage *page, double value, ...)
{
    g_string_append(page->text, page->name);
    char separator = '{';
    va_list pairs;
    va_start(pairs, value);
    for (const char *label = va_arg(pairs, const char *); label; label = va_arg(pairs, const char *)) {
        g_autoptr(GString) text = g_string_new(va_arg(pairs, const char *));
        g_string_replace(text, "\\", "\\\\", 0);
        g_string_replace(text, "\"", "\\\"", 0);
        g_string_replace(text, "\n", "\\n", 0);
        g_string_append_printf(page->text, "%c%s=\"%s\"", separator, label, text->str);
        separator = ',';
    }
    va_end(pairs);
    g_string_append_printf(page->text, "%s %.15g\n", separator == ',' ? "}" : "", value);
}

/* A meter that has had calls, and what it read. */
typedef struct {
    const SkepMeter *meter;
    Reading reading;
} Row;

static GArray *read_meters(SkepMetrics *metrics)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->lock);
    GArray *rows = g_array_new(false, false, sizeof(Row));
    for (unsigned i = 0; i < metrics->meters->len; i++) {
        Row row = {.meter = metrics->meters->pdata[i]};
        add_reading(&row.reading, row.meter);
        if (row.reading.calls > 0)
            g_array_append_val(rows, row);
    }
    return rows;
}

#define LABELS(row) "door", (row)->meter->door, "method", (row)->meter->method

static void write_histogram(SkepMetricsPage *page, const Row *row)
{
    page->name = "skep_call_seconds_bucket";
    guint64 below = 0;
    for (size_t i = 0; i < BUCKETS; i++) {
        char bound[G_ASCII_DTOSTR_BUF_SIZE] = "+Inf";
        if (i < G_N_ELEMENTS(bounds))
            g_ascii_formatd(bound, sizeof bound, "%g", (double)bounds[i] / G_USEC_PER_SEC);
        below += row->reading.buckets[i];
        skep_metrics_sample(page, below, LABELS(row), "le", bound, NULL);
    }
    page->name = "skep_call_seconds_sum";
    skep_metrics_sample(page, (double)row->reading.microseconds / G_USEC_PER_SEC, LABELS(row), NULL);
    page->name = "skep_call_seconds_count";
    skep_metrics_sample(page, row->reading.calls, LABELS(row), NULL);
}

GString *skep_metrics_render(SkepMetrics *metrics)
{
    SkepMetricsPage page = {.text = g_string_new(NULL)};
    g_autoptr(GArray) array = read_meters(metrics);
    const Row *rows = (const Row *)array->data;
    skep_metrics_family(&page, "skep_calls_total", "counter", "Calls answered.");
    for (unsigned i = 0; i < array->len; i++)
        skep_metrics_sample(&page, rows[i].reading.calls, LABELS(&rows[i]), NULL);
    skep_metrics_family(&page, "skep_call_errors_total", "counter", "Calls answered with an error.");
    for (unsigned i = 0; i < array->len; i++)
        skep_metrics_sample(&page, rows[i].reading.errors, LABELS(&rows[i]), NULL);
    skep_metrics_family(&page, "skep_call_seconds", "histogram", "Time taken to answer a call.");
    for (unsigned i = 0; i < array->len; i++)
        write_histogram(&page, &rows[i]);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->collecting);
    for (unsigned i = 0; i < metrics->collectors->len; i++) {
        const Collector *collector = &g_array_index(metrics->collectors, Collector, i);
        collector->collect(&page, collector->data);
    }
    return page.text;
}

void skep_metrics_tick(SkepMetrics *metrics)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->lock);
    Tick tick = {.time = skep_now()};
    for (unsigned i = 0; i < metrics->meters->len; i++)
        add_reading(&tick.total, metrics->meters->pdata[i]);
    if (metrics->ticks->len > HISTORY_LENGTH)
        g_array_remove_index(metrics->ticks, 0);
    g_array_append_val(metrics->ticks, tick);
}

/* Estimated as Prometheus does, by taking the calls of a bucket to be spread evenly over it. */
static double quantile_ms(const Reading *reading, double fraction)
{
    double rank = fraction * reading->calls;
    double lower = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++) {
        if (reading->buckets[i] > 0 && rank <= reading->buckets[i])
            return (lower + (bounds[i] - lower) * rank / reading->buckets[i]) / 1000;
        rank -= reading->buckets[i];
        lower = bounds[i];
    }
    return lower / 1000;
}

static json_t *reading_to_json(const Reading *reading)
{
    json_t *json = json_pack("{s:I, s:I}", "calls", (json_int_t)reading->calls, "errors", (json_int_t)reading->errors);
    if (reading->calls > 0) {
        json_object_set_new(json, "mean_ms", json_real((double)reading->microseconds / reading->calls / 1000));
        json_object_set_new(json, "p50_ms", json_real(quantile_ms(reading, 0.5)));
        json_object_set_new(json, "p99_ms", json_real(quantile_ms(reading, 0.99)));
    }
    return json;
}

static json_t *interval_to_json(const Tick *start, const Tick *end)
{
    Reading during = end->total;
    for (size_t i = 0; i < BUCKETS; i++)
        during.buckets[i] -= start->total.buckets[i];
    during.calls -= start->total.calls;
    during.errors -= start->total.errors;
    during.microseconds -= start->total.microseconds;
    json_t *json = reading_to_json(&during);
    json_object_set_new(json, "time", json_integer(end->time));
    json_object_set_new(json, "seconds", json_integer(MAX(1, end->time - start->time)));
    return json;
}

json_t *skep_metrics_summarise(SkepMetrics *metrics)
{
    json_t *methods = json_array();
    g_autoptr(GArray) rows = read_meters(metrics);
    for (unsigned i = 0; i < rows->len; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        json_t *method = reading_to_json(&row->reading);
        skep_json_set_text(method, "door", row->meter->door);
        skep_json_set_text(method, "method", row->meter->method);
        json_array_append_new(methods, method);
    }
    json_t *history = json_array();
    G_GNUC_UNUSED g_autoptr(GMutexLocker) held = g_mutex_locker_new(&metrics->lock);
    const Tick *ticks = (const Tick *)metrics->ticks->data;
    for (unsigned i = 1; i < metrics->ticks->len; i++)
        json_array_append_new(history, interval_to_json(&ticks[i - 1], &ticks[i]));
    return json_pack("{s:o, s:o}", "methods", methods, "history", history);
}
