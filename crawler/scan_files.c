#include "crawler/scan_files.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "common/location.h"
#include "crawler/formats/format.h"
#include "crawler/level.h"

/* One task reads this much from a local disk. On S3 each file is a task. */
#define BATCH_FILES 32
#define BATCH_BYTES (1024 * 1024)

/* The most files of one folder that can each become a table. */
#define MAX_SINGLE_FILES 1000

typedef struct {
    size_t name; /* an offset into the list's names */
    gint64 size;
    guint64 identity;       /* a hash of the name, the content's stamp and the scan's seed */
    const SkepShape *shape; /* NULL until read, and if it has vanished */
    gint64 rows;
    bool estimated;
    bool archived;
    bool passing; /* what was found may not hold next time, so it is not remembered */
} File;

/* A file as the memory keeps it, little-endian. A folder's records are in order of identity. */
typedef struct {
    guint64 identity;
    guint64 shape;
    guint64 rows; /* one more than the count, doubled; odd if it is an estimate */
} Record;

struct SkepFileList {
    SkepScan *scan;
    SkepFolder *folder;
    char *location;
    GString *names;
    GArray *files; /* of File */
    GBytes *remembered;
    atomic_uint batches_left;
};

typedef struct {
    SkepFileList *list;
    unsigned start;
    unsigned end;
} Batch;

static File *file_at(const SkepFileList *list, unsigned index)
{
    return &g_array_index(list->files, File, index);
}

static const char *name_of(const SkepFileList *list, const File *file)
{
    return list->names->str + file->name;
}

SkepFileList *skep_file_list_new(SkepScan *scan, SkepFolder *folder)
{
    SkepFileList *list = g_new0(SkepFileList, 1);
    list->scan = scan;
    list->folder = folder;
    list->names = g_string_new(NULL);
    list->files = g_array_new(false, false, sizeof(File));
    return list;
}

void skep_file_list_free(SkepFileList *list)
{
    g_free(list->location);
    g_string_free(list->names, true);
    g_array_unref(list->files);
    g_bytes_unref(list->remembered);
    g_free(list);
}

void skep_file_list_add(SkepFileList *list, const char *name, const SkepEntry *entry)
{
    size_t length = strlen(name);
    File file = {
        .name = list->names->len,
        .size = entry->size,
        .identity = XXH3_64bits_withSeed(name, length, list->scan->seed ^ entry->stamp) + (guint64)entry->size,
        .archived = entry->archived,
    };
    g_string_append_len(list->names, name, (gssize)length + 1);
    g_array_append_val(list->files, file);
}

static int compare_records(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(guint64));
}

static void recall_file(SkepFileList *list, File *file)
{
    guint64 identity = GUINT64_TO_LE(file->identity);
    gsize size;
    const void *records = g_bytes_get_data(list->remembered, &size);
    const void *found =
        size ? bsearch(&identity, records, size / sizeof(Record), sizeof(Record), compare_records) : NULL;
    if (!found)
        return;
    Record record;
    memcpy(&record, found, sizeof record);
    file->shape = skep_shape_set_find(list->scan->shapes, GUINT64_FROM_LE(record.shape));
    file->rows = (gint64)((GUINT64_FROM_LE(record.rows) >> 1) - 1);
    file->estimated = GUINT64_FROM_LE(record.rows) & 1;
}

static void remember_files(const SkepFileList *list)
{
    Record *records = g_new(Record, list->files->len);
    size_t count = 0;
    for (unsigned i = 0; i < list->files->len; i++) {
        const File *file = file_at(list, i);
        if (file->shape && !file->passing)
            records[count++] = (Record){GUINT64_TO_LE(file->identity), GUINT64_TO_LE(file->shape->id),
                                        GUINT64_TO_LE(((guint64)file->rows + 1) << 1 | file->estimated)};
    }
    qsort(records, count, sizeof(Record), compare_records);
    g_autoptr(GBytes) value = g_bytes_new_take(records, count * sizeof(Record));
    SkepFileMemory *memory = list->scan->crawl->memory;
    if (list->remembered ? !g_bytes_equal(value, list->remembered) : count > 0)
        memory->put(memory, list->location, value);
}

static char *location_of(const SkepFileList *list, const File *file)
{
    const char *name = name_of(list, file);
    return *name ? skep_location_join(list->location, name) : g_strdup(list->location);
}

static bool is_admitted(const SkepFileList *list, const File *file, const SkepScope *scope)
{
    if (!list->scan->globs && !list->scan->rules)
        return true;
    g_autofree char *location = location_of(list, file);
    if (list->scan->rules && !skep_target_rules_admit_file(list->scan->rules, location))
        return false;
    g_autofree char *path = g_utf8_make_valid(skep_location_below(location, scope->target), -1);
    return !list->scan->globs || !*path || skep_globs_admit_file(list->scan->globs, path);
}

/* Settles the file if that needs no reading. */
static void settle_file(SkepFileList *list, File *file, const SkepScope *scope)
{
    SkepScan *scan = list->scan;
    if (!is_admitted(list, file, scope)) {
        file->shape = skep_shape_set_add_fault(scan->shapes, SKEP_FAULT_EXCLUDED, "the crawl's patterns leave it out");
        file->passing = true;
    } else if (file->archived) {
        file->shape = skep_shape_set_add_fault(scan->shapes, SKEP_FAULT_UNREADABLE,
                                               "it is archived; restore it, or move it out of the table's folder");
        file->passing = true;
    } else if (list->remembered) {
        recall_file(list, file);
    }
}

const SkepShape *skep_scan_explain_failure(SkepScan *scan, const GError *error)
{
    switch (error->domain == SKEP_ERROR ? error->code : SKEP_ERROR_INTERNAL) {
    case SKEP_ERROR_NOT_FOUND:
        return NULL;
    case SKEP_ERROR_UNSUPPORTED:
        return skep_shape_set_add_fault(scan->shapes, SKEP_FAULT_UNKNOWN, error->message);
    case SKEP_ERROR_DAMAGED:
    case SKEP_ERROR_LIMIT:
    case SKEP_ERROR_INVALID_OBJECT:
        return skep_shape_set_add_fault(scan->shapes, SKEP_FAULT_DAMAGED, error->message);
    case SKEP_ERROR_CONFLICT:
        return skep_shape_set_add_fault(scan->shapes, SKEP_FAULT_DAMAGED,
                                        "it is still being written; the next crawl will read it");
    case SKEP_ERROR_DENIED:
    case SKEP_ERROR_ARCHIVED:
        return skep_shape_set_add_fault(scan->shapes, SKEP_FAULT_UNREADABLE, error->message);
    default:
        skep_scan_fail(scan, g_error_copy(error));
        return NULL;
    }
}

static void note_refusal(SkepScan *scan, const GError *error)
{
    GError *none = NULL;
    GError *copy = g_error_copy(error);
    if (!atomic_compare_exchange_strong(&scan->refusal, &none, copy))
        g_error_free(copy);
}

static void read_file(SkepFileList *list, File *file, SkepSource *source)
{
    SkepScan *scan = list->scan;
    g_autofree char *location = location_of(list, file);
    g_autoptr(GError) error = NULL;
    SkepReading reading = {0};
    const bool may_stream = file->size > BATCH_BYTES && !skep_format_by_name(location);
    gpointer turn = may_stream ? g_async_queue_pop(scan->stream_turns) : NULL;
    const bool read =
        skep_source_open(source, location, file->size, &error) && skep_format_read(source, &reading, &error);
    if (turn)
        g_async_queue_push(scan->stream_turns, turn);
    if (read) {
        file->shape = skep_shape_set_add(scan->shapes, reading.shape);
        file->rows = MAX(reading.rows, SKEP_ROWS_UNKNOWN);
        file->estimated = !reading.rows_exact;
    } else {
        file->shape = skep_scan_explain_failure(scan, error);
        file->passing = !skep_error_is(error, SKEP_ERROR_UNSUPPORTED) && !skep_error_is(error, SKEP_ERROR_DAMAGED);
    }
    if (skep_error_is(error, SKEP_ERROR_DENIED))
        note_refusal(scan, error);
    else if (!skep_error_is(error, SKEP_ERROR_CANCELLED))
        scan->files_read++;
}

/* Whether the folder might be a heap of unrelated files, each of which will need its own table. */
static bool keeps_single_files(const SkepFileList *list)
{
    if (list->files->len > MAX_SINGLE_FILES || skep_level_of(list->folder->name, SKEP_LEVEL_YEAR) != SKEP_LEVEL_PLAIN)
        return false;
    for (unsigned i = 1; i < list->files->len; i++) {
        if (file_at(list, i)->shape != file_at(list, 0)->shape)
            return true;
    }
    return false;
}

static void fill_folder(const SkepFileList *list)
{
    bool singly = keeps_single_files(list);
    SkepFiles *groups = g_new(SkepFiles, list->files->len);
    unsigned count = 0;
    g_autoptr(GHashTable) by_shape = NULL; /* made once there is a second shape */
    for (unsigned i = 0; i < list->files->len; i++) {
        const File *file = file_at(list, i);
        list->folder->in_flux |= !file->shape;
        if (!file->shape)
            continue;
        SkepFiles *group = NULL;
        if (count > 0 && !singly) {
            if (!by_shape && groups[0].shape != file->shape)
                by_shape = g_hash_table_new(NULL, NULL);
            group = groups[0].shape == file->shape ? &groups[0] : g_hash_table_lookup(by_shape, file->shape);
        }
        if (!group) {
            const char *name = name_of(list, file);
            group = &groups[count++];
            *group = (SkepFiles){file->shape, *name ? g_strdup(name) : NULL, {0}};
            if (by_shape)
                g_hash_table_insert(by_shape, (gpointer)file->shape, group);
        }
        skep_totals_add(&group->totals, &(SkepTotals){1, file->size, file->rows, file->estimated});
    }
    list->folder->files = g_renew(SkepFiles, groups, count);
    list->folder->file_count = count;
}

static void read_range(SkepFileList *list, unsigned start, unsigned end, SkepSource *source)
{
    for (unsigned i = start; i < end && !skep_scan_has_stopped(list->scan); i++) {
        if (!file_at(list, i)->shape)
            read_file(list, file_at(list, i), source);
    }
    if (--list->batches_left > 0)
        return;
    if (list->scan->crawl->memory && !skep_scan_has_stopped(list->scan))
        remember_files(list);
    fill_folder(list);
    skep_file_list_free(list);
}

static void read_batch(gpointer data, SkepSource *source)
{
    g_autofree Batch *batch = data;
    read_range(batch->list, batch->start, batch->end, source);
}

static int compare_files(gconstpointer a, gconstpointer b, gpointer list)
{
    return strcmp(name_of(list, a), name_of(list, b));
}

void skep_file_list_read(SkepFileList *list, const SkepScope *scope, SkepSource *source)
{
    SkepScan *scan = list->scan;
    list->location = skep_folder_location(list->folder, NULL);
    g_array_sort_with_data(list->files, compare_files, list);
    if (scan->crawl->memory)
        list->remembered = scan->crawl->memory->get(scan->crawl->memory, list->location);

    const unsigned most_files = skep_location_local_path(list->location) ? BATCH_FILES : 1;
    unsigned start = 0, batch_files = 0, known = 0;
    gint64 batch_bytes = 0, bytes = 0;
    list->batches_left = 1;
    for (unsigned i = 0; i < list->files->len; i++) {
        File *file = file_at(list, i);
        bytes += file->size;
        settle_file(list, file, scope);
        known += file->shape && !file->passing;
        if (file->shape)
            continue;
        if (batch_files >= most_files || batch_bytes >= BATCH_BYTES) {
            list->batches_left++;
            skep_pool_push(scan->pool, read_batch, g_memdup2(&(Batch){list, start, i}, sizeof(Batch)));
            start = i;
            batch_bytes = batch_files = 0;
        }
        batch_files++;
        batch_bytes += file->size;
    }
    scan->files += list->files->len;
    scan->files_known += known;
    scan->bytes += bytes;
    read_range(list, start, list->files->len, source);
}
