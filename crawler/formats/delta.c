/* A Delta table is what its log says: the newest whole checkpoint, and the numbered commits after it. The log is read
 * from its end, so the first word on the schema, or on a data file, is the last. */
#include "common/hash.h"
#include "crawler/formats/folder.h"
#include "crawler/formats/parquet_column.h"

#define LOG_FOLDER "_delta_log"
#define STAGING_FOLDER LOG_FOLDER "/_staged_commits"
#define VERSION_DIGITS 20
#define PART_DIGITS 10
#define NO_VERSION (-1)

/* Rows are counted from each data file's statistics, for tables of up to this many files. */
#define MAX_COUNTED_FILES 500000
#define MAX_CHECKPOINT_ROWS 100000000

/* A dictionary can give one long value to every row. Counting stops at this many times the checkpoint's size. */
#define MAX_CHECKPOINT_EXPANSION 1000

typedef struct {
    char *schema;        /* Spark's JSON */
    gint64 rows;         /* or SKEP_ROWS_UNKNOWN */
    GHashTable *settled; /* the paths that a newer action has added or removed */
    GPtrArray *removed;  /* by the commit being read, which may add the same path again */
    gint64 budget;       /* the bytes of values that the checkpoint being read may still give */
    bool has_protocol;   /* only one in JSON is seen */
    bool catalog_managed;
} Replay;

static void replay_clear(Replay *replay)
{
    g_free(replay->schema);
    g_hash_table_unref(replay->settled);
    g_ptr_array_unref(replay->removed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Replay, replay_clear)

static bool is_counting(const Replay *replay)
{
    return replay->rows != SKEP_ROWS_UNKNOWN;
}

static void count_file(Replay *replay, SkepBytes statistics, gint64 deleted_rows)
{
    const char *text = (const char *)statistics.at;
    size_t length = skep_bytes_left(&statistics);
    /* As reals, since a decimal's minimum may overflow an integer. */
    g_autoptr(json_t) json = text && skep_json_check_size(text, length, NULL)
                                 ? json_loadb(text, length, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL)
                                 : NULL;
    const json_t *records = json_object_get(json, "numRecords");
    double rows = json_real_value(records) - (double)deleted_rows;
    bool sound = json_is_real(records) && rows >= 0 && rows + (double)replay->rows < 0x1p53;
    replay->rows = sound ? replay->rows + (gint64)rows : SKEP_ROWS_UNKNOWN;
}

static void apply_protocol(Replay *replay, const json_t *protocol)
{
    const json_t *features = json_object_get(protocol, "readerFeatures");
    for (size_t i = 0; i < json_array_size(features); i++)
        replay->catalog_managed |= g_strcmp0(json_string_value(json_array_get(features, i)), "catalogManaged") == 0;
    replay->has_protocol = json_is_object(protocol);
}

static void apply_action(const json_t *action, gpointer data)
{
    Replay *replay = data;
    if (!replay->has_protocol)
        apply_protocol(replay, json_object_get(action, "protocol"));
    if (!replay->schema)
        replay->schema = g_strdup(skep_json_text(json_object_get(action, "metaData"), "schemaString"));
    if (json_object_get(action, "sidecar") ||
        g_hash_table_size(replay->settled) + replay->removed->len > MAX_COUNTED_FILES)
        replay->rows = SKEP_ROWS_UNKNOWN;
    if (!is_counting(replay))
        return;

    const char *removed = skep_json_text(json_object_get(action, "remove"), "path");
    if (removed)
        g_ptr_array_add(replay->removed, g_strdup(removed));
    const json_t *add = json_object_get(action, "add");
    const char *added = skep_json_text(add, "path");
    if (added && g_hash_table_add(replay->settled, g_strdup(added))) {
        const char *statistics = skep_json_text(add, "stats");
        count_file(replay, skep_bytes(statistics, statistics ? strlen(statistics) : 0),
                   skep_json_integer(json_object_get(add, "deletionVector"), "cardinality"));
    }
}

static bool replay_json(const SkepReadContext *context, const SkepFolderFile *file, Replay *replay, GError **error)
{
    if (!skep_folder_read_log(context, file, 0, apply_action, replay, error))
        return false;
    while (replay->removed->len > 0)
        g_hash_table_add(replay->settled, g_ptr_array_steal_index(replay->removed, replay->removed->len - 1));
    return true;
}

typedef enum {
    COLUMN_SCHEMA,
    COLUMN_PATH,
    COLUMN_STATISTICS,
    COLUMN_DELETED_ROWS,
    COLUMN_SIDECAR,
    COLUMN_COUNT,
} CheckpointColumn;

static const char *const column_paths[COLUMN_COUNT] = {
    "metaData.schemaString", "add.path", "add.stats", "add.deletionVector.cardinality", "sidecar.path",
};

/* A column that the file lacks is NULL, and reads as nulls. */
static GPtrArray *open_columns(SkepSource *source, const SkepParquetFooter *footer, GError **error)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func((GDestroyNotify)skep_parquet_column_free);
    for (int i = 0; i < COLUMN_COUNT; i++) {
        g_autoptr(GError) cause = NULL;
        g_ptr_array_add(columns, skep_parquet_column_open(source, footer, column_paths[i], &cause));
        if (cause && !skep_error_is(cause, SKEP_ERROR_NOT_FOUND)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
    }
    return g_steal_pointer(&columns);
}

static bool replay_row(GPtrArray *columns, Replay *replay, GError **error)
{
    SkepBytes row[COLUMN_COUNT] = {0};
    for (int i = 0; i < COLUMN_COUNT; i++) {
        bool needed = i == COLUMN_SCHEMA ? !replay->schema : is_counting(replay);
        if (needed && columns->pdata[i] && !skep_parquet_column_next(columns->pdata[i], &row[i], error))
            return false;
        replay->budget -= (gint64)skep_bytes_left(&row[i]);
    }
    if (row[COLUMN_SCHEMA].at)
        replay->schema = skep_bytes_to_text(row[COLUMN_SCHEMA]);
    if (row[COLUMN_SIDECAR].at || replay->budget < 0) {
        replay->rows = SKEP_ROWS_UNKNOWN;
    } else if (row[COLUMN_PATH].at) {
        g_autofree char *path = skep_bytes_to_text(row[COLUMN_PATH]);
        SkepBytes *deleted = &row[COLUMN_DELETED_ROWS];
        if (!g_hash_table_contains(replay->settled, path))
            count_file(replay, row[COLUMN_STATISTICS], deleted->at ? (gint64)skep_bytes_little_endian(deleted, 8) : 0);
    }
    return true;
}

static bool replay_parquet(const SkepReadContext *context, const SkepFolderFile *file, Replay *replay, GError **error)
{
    g_autoptr(SkepSource) source = skep_source_new(context);
    SkepParquetFooter footer;
    if (!skep_source_open(source, file->location, file->size, error) ||
        !skep_parquet_read_footer(source, &footer, error))
        return false;
    if (footer.rows > MAX_CHECKPOINT_ROWS)
        return skep_fail(error, SKEP_ERROR_LIMIT, "it lists more than %d files; compact the table",
                         MAX_CHECKPOINT_ROWS);
    g_autoptr(GPtrArray) columns = open_columns(source, &footer, error);
    if (!columns)
        return false;
    if (footer.rows > MAX_COUNTED_FILES)
        replay->rows = SKEP_ROWS_UNKNOWN;
    replay->budget = MIN(file->size, G_MAXINT32) * MAX_CHECKPOINT_EXPANSION;
    SkepParquetColumn *schemas = columns->pdata[COLUMN_SCHEMA];
    for (gint64 i = 0; i < footer.rows && ((schemas && !replay->schema) || is_counting(replay)); i++) {
        if (!replay_row(columns, replay, error))
            return false;
        if (schemas && !is_counting(replay))
            i += skep_parquet_column_skip_nulls(schemas);
    }
    return true;
}

/* The version that starts the name, or NO_VERSION. */
static gint64 version_of(const SkepFolderFile *file)
{
    if (strspn(file->path, G_CSET_DIGITS) != VERSION_DIGITS)
        return NO_VERSION;
    return g_ascii_strtoll(file->path, NULL, 10);
}

static bool is_commit(const SkepFolderFile *file)
{
    return version_of(file) != NO_VERSION && g_str_equal(file->path + VERSION_DIGITS, ".json");
}

/* The files of the checkpoint whose only or last part is `last`; NULL if that is none, or a part is missing. Parts are
 * named VERSION.checkpoint.PART.COUNT.parquet. */
static GPtrArray *checkpoint_ending_with(const SkepFolderFiles *log, const SkepFolderFile *last)
{
    if (version_of(last) == NO_VERSION || !g_str_has_prefix(last->path + VERSION_DIGITS, ".checkpoint.") ||
        last->size == 0 || !(g_str_has_suffix(last->path, ".parquet") || g_str_has_suffix(last->path, ".json")))
        return NULL;
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    const char *numbers = last->path + VERSION_DIGITS + strlen(".checkpoint.");
    if (strspn(numbers, G_CSET_DIGITS) != PART_DIGITS) {
        g_ptr_array_add(parts, (gpointer)last);
        return g_steal_pointer(&parts);
    }
    const char *ending = numbers + PART_DIGITS;
    gint64 count = g_ascii_strtoll(ending + 1, NULL, 10);
    if (count != g_ascii_strtoll(numbers, NULL, 10) || count < 1)
        return NULL;
    for (gint64 i = 1; i <= count; i++) {
        g_autofree char *name = g_strdup_printf("%.*s%0*" G_GINT64_FORMAT "%s", (int)(numbers - last->path), last->path,
                                                PART_DIGITS, i, ending);
        const SkepFolderFile *part = skep_folder_find(log, name);
        if (!part)
            return NULL;
        g_ptr_array_add(parts, (gpointer)part);
    }
    return g_steal_pointer(&parts);
}

/* The files that make up the table, oldest first. */
static GPtrArray *plan_replay(const SkepFolderFiles *log, GError **error)
{
    g_autoptr(GPtrArray) checkpoint = NULL;
    for (unsigned i = log->len; i-- > 0 && !checkpoint;)
        checkpoint = checkpoint_ending_with(log, skep_folder_file_at(log, i));
    gint64 version = checkpoint ? version_of(checkpoint->pdata[0]) : NO_VERSION;

    g_autoptr(GPtrArray) plan = checkpoint ? g_steal_pointer(&checkpoint) : g_ptr_array_new();
    for (unsigned i = 0; i < log->len; i++) {
        const SkepFolderFile *file = skep_folder_file_at(log, i);
        if (!is_commit(file) || version_of(file) <= version)
            continue;
        if (version_of(file) != ++version)
            return skep_fail_null(error, SKEP_ERROR_DAMAGED,
                                  "its Delta log lacks commit %" G_GINT64_FORMAT "; restore the log", version);
        g_ptr_array_add(plan, (gpointer)file);
    }
    return g_steal_pointer(&plan);
}

static bool replay_log(const SkepReadContext *context, const GPtrArray *plan, Replay *replay, GError **error)
{
    for (unsigned i = plan->len; i-- > 0 && (!replay->schema || is_counting(replay));) {
        const SkepFolderFile *file = plan->pdata[i];
        GError *cause = NULL;
        if (g_str_has_suffix(file->path, ".json")) {
            if (!replay_json(context, file, replay, error))
                return false;
        } else if (!replay_parquet(context, file, replay, &cause)) {
            return skep_folder_blame(file, cause, error);
        }
    }
    return true;
}

static SkepType *parse_schema(const char *text, GError **error)
{
    if (!text)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED,
                              "its Delta log has no schema; let its first commit finish, or restore the log");
    if (!skep_json_check_size(text, strlen(text), error))
        return NULL;
    g_autoptr(json_t) json = json_loads(text, JSON_ALLOW_NUL, NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(SkepType) schema = skep_type_from_spark(json, &cause);
    if (!schema || schema->kind != SKEP_TYPE_STRUCT || schema->field_count == 0)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED, "its Delta schema cannot be used (%s); register it by hand",
                              cause ? cause->message : "it has no columns");
    return g_steal_pointer(&schema);
}

/* Where the protocol was not seen, staged commits show that a catalog manages the table. */
static bool look_for_catalog(const SkepReadContext *context, const char *location, Replay *replay, GError **error)
{
    if (replay->has_protocol)
        return true;
    g_autoptr(GError) cause = NULL;
    g_autoptr(SkepFolderFiles) staged = skep_folder_list(context, location, STAGING_FOLDER, &cause);
    replay->catalog_managed = staged && staged->len > 0;
    if (staged || skep_error_is(cause, SKEP_ERROR_NOT_FOUND))
        return true;
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool read_delta(const SkepReadContext *context, const char *location, SkepReading *out, GError **error)
{
    g_autoptr(SkepFolderFiles) log = skep_folder_list(context, location, LOG_FOLDER, error);
    g_autoptr(GPtrArray) plan = log ? plan_replay(log, error) : NULL;
    g_auto(Replay) replay = {
        .settled = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL),
        .removed = g_ptr_array_new_with_free_func(g_free),
    };
    if (!plan || !replay_log(context, plan, &replay, error) || !look_for_catalog(context, location, &replay, error))
        return false;
    SkepType *schema = parse_schema(replay.schema, error);
    if (!schema)
        return false;
    *out = (SkepReading){skep_shape_new(&skep_format_delta, schema), replay.rows,
                         is_counting(&replay) && !replay.catalog_managed};
    skep_notes_add(out->shape->notes, SKEP_ENGINE_SPARK, SKEP_ENGINE_NONE,
                   "it is a Delta table; read it through Trino's Delta Lake connector, or give Spark delta-spark");
    if (replay.catalog_managed)
        skep_notes_add(
            out->shape->notes, SKEP_ENGINE_BOTH, SKEP_ENGINE_NONE,
            "another catalog manages its commits, so its log may lack the newest; read it through that catalog");
    return true;
}

static void define_delta(SkepDraft *draft)
{
    skep_draft_shut_out_trino(draft);
    skep_params_set(draft->table->descriptor->serde_parameters, "path", draft->table->location);
    skep_params_set(draft->table->parameters, SKEP_SPARK_PROVIDER, "delta");
}

const SkepFormat skep_format_delta = {
    .name = "delta",
    .marker = LOG_FOLDER,
    .read_folder = read_delta,
    .define = define_delta,
};
