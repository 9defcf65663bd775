/* The output of a Spark streaming query. Only the files that its log names hold committed rows, and a failed or
 * running batch leaves others beside them at any time. Spark follows the log if the table is its own and has no
 * partitions in the catalog; Trino cannot, so it is shut out. */
#include "common/partition_name.h"
#include "crawler/formats/folder.h"

#define LOG_FOLDER "_spark_metadata"

/* A query's schema changes only when it is restarted, so a sample that is spread over its life meets each one. */
#define SAMPLED_FILES 200

/* Every `stride`th committed file, and the last. */
typedef struct {
    const char *location;
    SkepFolderFiles *sample;
    SkepFolderFiles *last;
    guint64 stride;
    guint64 count;
    double bytes;
    bool elsewhere; /* the log names a file outside the folder */
} Commits;

static void commits_clear(Commits *commits)
{
    g_array_unref(commits->sample);
    g_array_unref(commits->last);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Commits, commits_clear)

static void add_commit(const json_t *entry, gpointer data)
{
    Commits *commits = data;
    const char *uri = skep_json_text(entry, "path");
    gint64 size = skep_json_integer(entry, "size");
    if (!uri || size <= 0 || commits->elsewhere)
        return;
    g_autofree char *decoded = skep_partition_unescape(uri, strlen(uri));
    g_autofree char *path = skep_folder_relative(decoded, commits->location);
    commits->elsewhere = !path;
    if (!path)
        return;

    commits->bytes += (double)size;
    g_array_set_size(commits->last, 0);
    bool sampled = commits->count++ % commits->stride == 0;
    skep_folder_files_add(sampled ? commits->sample : commits->last, commits->location, path, size);
    if (commits->sample->len > SAMPLED_FILES) {
        for (unsigned i = 1; i < commits->sample->len; i++)
            g_array_remove_index(commits->sample, i);
        commits->stride *= 2;
    }
}

/* Batches are named 0, 1, 2..., and now and then one is named N.compact and repeats all before it. */
static bool read_commits(const SkepReadContext *context, Commits *commits, GError **error)
{
    g_autoptr(SkepFolderFiles) log = skep_folder_list(context, commits->location, LOG_FOLDER, error);
    if (!log)
        return false;
    gint64 compacted = -1;
    gint64 newest = -1;
    for (unsigned i = 0; i < log->len; i++) {
        const char *name = skep_folder_file_at(log, i)->path;
        char *suffix = NULL;
        gint64 batch = g_ascii_strtoll(name, &suffix, 10);
        if (suffix != name && g_str_equal(suffix, ".compact"))
            compacted = MAX(compacted, batch);
        if (suffix != name && (!*suffix || g_str_equal(suffix, ".compact")))
            newest = MAX(newest, batch);
    }
    for (guint64 batch = MAX(compacted, 0); newest >= 0 && batch <= (guint64)newest; batch++) {
        g_autofree char *name =
            g_strdup_printf("%" G_GUINT64_FORMAT "%s", batch, batch == (guint64)compacted ? ".compact" : "");
        const SkepFolderFile *file = skep_folder_find(log, name);
        if (!file)
            return skep_fail(error, SKEP_ERROR_DAMAGED,
                             "its " LOG_FOLDER " lacks batch %s; restore it, or remove that folder to crawl every file",
                             name);
        if (!skep_folder_read_log(context, file, 1, add_commit, commits, error))
            return false;
    }
    if (commits->elsewhere)
        return skep_fail(error, SKEP_ERROR_DAMAGED,
                         "its " LOG_FOLDER " names files in another place, so Spark would not find its rows; "
                         "if it was copied or moved, remove that folder");
    for (unsigned i = 0; i < commits->last->len; i++) {
        const SkepFolderFile *file = skep_folder_file_at(commits->last, i);
        skep_folder_files_add(commits->sample, commits->location, file->path, file->size);
    }
    return true;
}

/* Spark fills these from the `key=value` folders, in whatever type the table gives. Text holds any value. */
static void add_partition_columns(SkepType *schema, const char *path)
{
    g_auto(GStrv) levels = g_strsplit(path, "/", -1);
    for (char **level = levels; level[0] && level[1]; level++) {
        g_autofree char *key = skep_partition_unescape(*level, strcspn(*level, "="));
        if (strchr(*level, '=') && !skep_type_find_field(schema, key))
            skep_type_add_field(schema, key, skep_type_new(SKEP_TYPE_STRING));
    }
}

/* Adds a file's shape to the table's. Its details hold the distinct shapes, for their format to define it by. */
static bool add_shape(SkepShape *table, const SkepShape *first, const SkepShape *shape, GError **error)
{
    g_autofree char *misfit = shape->format != first->format ? g_strdup("their formats differ")
                              : shape->format->misfit        ? shape->format->misfit(first, shape)
                                                             : NULL;
    if (misfit)
        return skep_fail(error, SKEP_ERROR_DAMAGED, "its committed files do not fit one table (%s); rewrite them",
                         misfit);

    json_t *known = json_object_get(table->details, "files");
    g_autoptr(json_t) json = skep_shape_to_json(shape);
    for (size_t i = 0; i < json_array_size(known); i++) {
        if (json_equal(json_array_get(known, i), json))
            return true;
    }
    json_array_append(known, json);
    skep_type_merge(table->schema, shape->schema);
    for (unsigned i = 0; i < shape->notes->len; i++) {
        const SkepNote *note = skep_note_at(shape->notes, i);
        skep_notes_add(table->notes, note->fails, note->misreads & SKEP_ENGINE_SPARK, "%s", note->text);
    }
    return true;
}

static bool read_sample(const SkepReadContext *context, const Commits *commits, SkepReading *table, GError **error)
{
    g_autoptr(SkepSource) source = skep_source_new(context);
    g_autoptr(SkepShape) first = NULL;
    double rows = 0;
    double bytes = 0;
    table->rows_exact = commits->sample->len == commits->count;
    for (unsigned i = 0; i < commits->sample->len; i++) {
        const SkepFolderFile *file = skep_folder_file_at(commits->sample, i);
        SkepReading reading;
        GError *cause = NULL;
        if (!skep_source_open(source, file->location, file->size, &cause) ||
            !skep_format_read(source, &reading, &cause)) {
            if (skep_error_is(cause, SKEP_ERROR_NOT_FOUND) || skep_error_is(cause, SKEP_ERROR_CONFLICT))
                cause->code = SKEP_ERROR_DAMAGED;
            return skep_folder_blame(file, cause, error);
        }
        g_autoptr(SkepShape) shape = reading.shape;
        if (!shape->format) /* compressed, but empty */
            continue;
        first = first ? first : skep_shape_ref(shape);
        if (!add_shape(table->shape, first, shape, error))
            return false;
        rows += (double)MAX(reading.rows, 0);
        bytes += (double)file->size;
        table->rows_exact &= reading.rows_exact;
    }
    if (!first)
        return skep_fail(error, SKEP_ERROR_DAMAGED,
                         "its " LOG_FOLDER " names no rows yet; crawl it after the stream's first batch");
    table->rows = (gint64)MIN(table->rows_exact ? rows : rows * commits->bytes / bytes, 0x1p62);
    add_partition_columns(table->shape->schema, skep_folder_file_at(commits->sample, 0)->path);
    return true;
}

static bool read_spark_stream(const SkepReadContext *context, const char *location, SkepReading *out, GError **error)
{
    g_auto(Commits) commits = {location, skep_folder_files_new(), skep_folder_files_new(), .stride = 1};
    g_autoptr(SkepShape) shape = skep_shape_new(&skep_format_spark_stream, skep_type_new(SKEP_TYPE_STRUCT));
    json_object_set_new(shape->details, "files", json_array());
    SkepReading reading = {.shape = shape};
    if (!read_commits(context, &commits, error) || !read_sample(context, &commits, &reading, error))
        return false;
    skep_notes_add(shape->notes, SKEP_ENGINE_TRINO, SKEP_ENGINE_NONE,
                   "it is the output of a Spark stream, and only Spark can tell its committed files from the rest; "
                   "to read it from Trino, copy it with Spark");
    *out = reading;
    skep_shape_ref(shape);
    return true;
}

static void define_spark_stream(SkepDraft *draft)
{
    const json_t *files = json_object_get(draft->shapes[0]->details, "files");
    g_autoptr(GPtrArray) shapes = g_ptr_array_new_with_free_func((GDestroyNotify)skep_shape_unref);
    for (size_t i = 0; i < json_array_size(files); i++)
        g_ptr_array_add(shapes, skep_shape_from_json(json_array_get(files, i)));

    SkepDraft inner = *draft;
    inner.shapes = (const SkepShape *const *)shapes->pdata;
    inner.shape_count = shapes->len;
    const SkepFormat *format = inner.shapes[0]->format;
    format->define(&inner);
    if (!skep_params_get(draft->table->parameters, SKEP_SPARK_PROVIDER))
        skep_draft_set_spark_source(draft, format->name, draft->schema);
    skep_draft_shut_out_trino(draft);
    /* With every file in a subfolder, Trino would open none and answer with no rows. */
    skep_params_set(draft->table->parameters, "object_not_readable",
                    "only Spark can tell the committed files of a Spark stream from the rest");
    skep_params_set(draft->table->parameters, "classification", format->name);
}

const SkepFormat skep_format_spark_stream = {
    .name = "spark_stream",
    .marker = LOG_FOLDER,
    .read_folder = read_spark_stream,
    .define = define_spark_stream,
};
