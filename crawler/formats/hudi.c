/* A Hudi table keeps old and uncommitted files beside the live ones, and a timeline in .hoodie tells them apart.
 * Its readers follow the timeline themselves, but take the columns and the partitions from the catalog. */
#include "common/avro_schema.h"
#include "common/hash.h"
#include "common/location.h"
#include "common/partition_name.h"
#include "common/serdes.h"
#include "crawler/formats/folder.h"

#define HOODIE ".hoodie"
#define PARTITION_MARKER ".hoodie_partition_metadata"

static const char *const meta_columns[] = {
    "_hoodie_commit_time", "_hoodie_commit_seqno", "_hoodie_record_key", "_hoodie_partition_path", "_hoodie_file_name",
};

static GHashTable *string_set_new(void)
{
    return g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
}

/* Hudi writes Java properties with one `key=value` a line, and a backslash before any `=`, `:` or `#` in a value. */
static SkepParams *parse_properties(const char *text)
{
    SkepParams *properties = skep_params_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *value = strchr(*line, '=');
        if (!value || **line == '#')
            continue;
        *value++ = '\0';
        char *out = value;
        for (const char *in = value; *in; in++) {
            bool keeps_backslash = in[1] == 'u' || in[1] == '\0'; /* JSON reads \uXXXX too */
            in += *in == '\\' && !keeps_backslash;
            *out++ = *in;
        }
        *out = '\0';
        skep_params_set(properties, g_strstrip(*line), g_strstrip(value));
    }
    return properties;
}

static SkepParams *read_properties(const SkepReadContext *context, const char *location, GError **error)
{
    g_autoptr(SkepFolderFiles) files = skep_folder_list(context, location, HOODIE, error);
    if (!files)
        return NULL;
    const SkepFolderFile *file = skep_folder_find(files, "hoodie.properties");
    const SkepFolderFile *backup = skep_folder_find(files, "hoodie.properties.backup");
    if (backup && (!file || file->size == 0)) /* it is being written again */
        file = backup;
    if (!file)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED, "its .hoodie folder has no hoodie.properties; restore it");
    g_autofree char *text = skep_folder_read_text(context, file, error);
    return text ? parse_properties(text) : NULL;
}

/* What one listing of the whole table shows. An instant is the time that names a write. */
typedef struct {
    GHashTable *started;    /* instants */
    GHashTable *finished;   /* instants */
    GHashTable *base_files; /* instant to the BaseFile that is first by path */
    GHashTable *partitions; /* paths */
    char *timeline;         /* its folder from Hudi 1.0 on; before, it was .hoodie itself */
} Survey;

typedef struct {
    gint64 size;
    char path[];
} BaseFile;

static void survey_clear(Survey *survey)
{
    g_hash_table_unref(survey->started);
    g_hash_table_unref(survey->finished);
    g_hash_table_unref(survey->base_files);
    g_hash_table_unref(survey->partitions);
    g_free(survey->timeline);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

static char *leading_instant(const char *text)
{
    return g_strndup(text, strspn(text, G_CSET_DIGITS));
}

/* A base file is named FILEID_TOKEN_INSTANT.parquet. */
static void survey_base_file(Survey *survey, const SkepEntry *entry, const char *name)
{
    const char *suffix = strrchr(name, '_');
    if (!suffix || *name == '.' || !(g_str_has_suffix(name, ".parquet") || g_str_has_suffix(name, ".orc")))
        return;
    g_autofree char *instant = leading_instant(suffix + 1);
    const BaseFile *known = g_hash_table_lookup(survey->base_files, instant);
    if (!*instant || (known && strcmp(known->path, entry->path) < 0))
        return;
    size_t path_size = strlen(entry->path) + 1;
    BaseFile *file = g_malloc(sizeof *file + path_size);
    file->size = entry->size;
    memcpy(file->path, entry->path, path_size);
    g_hash_table_replace(survey->base_files, g_steal_pointer(&instant), file);
}

static bool survey_entry(const SkepEntry *entry, gpointer data)
{
    Survey *survey = data;
    const char *slash = strrchr(entry->path, '/');
    const char *name = slash ? slash + 1 : entry->path;
    g_autofree char *folder = g_strndup(entry->path, slash ? (size_t)(slash - entry->path) : 0);

    if (g_str_equal(folder, HOODIE) || g_str_equal(folder, survey->timeline)) {
        bool pending = g_str_has_suffix(name, ".requested") || g_str_has_suffix(name, ".inflight");
        if (g_ascii_isdigit(*name))
            g_hash_table_add(pending ? survey->started : survey->finished, leading_instant(name));
    } else if (*folder != '.' && g_str_has_prefix(name, PARTITION_MARKER)) {
        if (*folder)
            g_hash_table_add(survey->partitions, g_steal_pointer(&folder));
    } else if (*folder != '.') {
        survey_base_file(survey, entry, name);
    }
    return true;
}

static const char *first_finished(const Survey *survey)
{
    const char *first = NULL;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, survey->finished);
    for (gpointer instant; g_hash_table_iter_next(&iter, &instant, NULL);) {
        if (!first || strcmp(instant, first) < 0)
            first = instant;
    }
    return first;
}

/* An instant that the timeline lacks was archived if it is older than the timeline, and otherwise rolled back. */
static const BaseFile *newest_base_file(const Survey *survey)
{
    const char *first = first_finished(survey);
    const char *newest = NULL;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, survey->base_files);
    for (gpointer instant; g_hash_table_iter_next(&iter, &instant, NULL);) {
        bool archived = g_strcmp0(instant, first) < 0 && !g_hash_table_contains(survey->started, instant);
        if ((archived || g_hash_table_contains(survey->finished, instant)) && g_strcmp0(instant, newest) > 0)
            newest = instant;
    }
    return newest ? g_hash_table_lookup(survey->base_files, newest) : NULL;
}

static SkepType *schema_of_file(const SkepReadContext *context, const char *location, const BaseFile *base,
                                GError **error)
{
    g_autofree char *file_location = skep_location_join(location, base->path);
    const SkepFormat *format = g_str_has_suffix(base->path, ".orc") ? &skep_format_orc : &skep_format_parquet;
    g_autoptr(SkepSource) source = skep_source_new(context);
    SkepReading reading;
    GError *cause = NULL;
    if (!skep_source_open(source, file_location, base->size, &cause) || !format->read(source, &reading, &cause)) {
        skep_folder_blame(&(SkepFolderFile){.path = (char *)base->path}, cause, error);
        return NULL;
    }
    g_autoptr(SkepShape) shape = reading.shape;
    return skep_type_copy(shape->schema);
}

/* For a table that is empty, or has only log files or bootstrapped files so far. */
static SkepType *schema_at_creation(const SkepParams *properties, GError **error)
{
    const char *text = skep_params_get(properties, "hoodie.table.create.schema");
    g_autoptr(json_t) avro = text ? skep_avro_parse(text, strlen(text), NULL) : NULL;
    if (!avro)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED,
                              "it is a Hudi table with no committed base file yet; crawl it after its first commit "
                              "or compaction");
    SkepType *schema = skep_type_new(SKEP_TYPE_STRUCT);
    for (size_t i = 0; i < G_N_ELEMENTS(meta_columns); i++)
        skep_type_add_field(schema, meta_columns[i], skep_type_new(SKEP_TYPE_STRING));
    g_autoptr(SkepType) declared = skep_avro_to_type(avro);
    skep_type_merge(schema, declared);
    return schema;
}

/* A bootstrapped file has only Hudi's own columns, and leaves the others in a file elsewhere. */
static bool has_data_columns(const SkepType *schema)
{
    for (unsigned i = 0; i < schema->field_count; i++) {
        if (!g_str_has_prefix(schema->fields[i].name, "_hoodie_"))
            return true;
    }
    return false;
}

static SkepType *find_schema(const SkepReadContext *context, const char *location, const BaseFile *base,
                             const SkepParams *properties, GError **error)
{
    if (base) {
        g_autoptr(SkepType) schema = schema_of_file(context, location, base, error);
        if (!schema || has_data_columns(schema))
            return g_steal_pointer(&schema);
    }
    return schema_at_creation(properties, error);
}

static bool is_parquet(const BaseFile *base, const SkepParams *properties)
{
    const char *format = skep_params_get(properties, "hoodie.table.base.file.format");
    return base ? g_str_has_suffix(base->path, ".parquet") : !format || g_ascii_strcasecmp(format, "parquet") == 0;
}

static json_t *sorted_paths(GHashTable *partitions)
{
    json_t *paths = json_array();
    GList *sorted = g_list_sort(g_hash_table_get_keys(partitions), (GCompareFunc)strcmp);
    for (const GList *path = sorted; path; path = path->next)
        json_array_append_new(paths, json_string(path->data));
    g_list_free(sorted);
    return paths;
}

/* The columns whose values the partitions' folders spell. A key generator that formats times breaks that bond. */
static json_t *partition_fields(const SkepParams *properties)
{
    const char *fields = skep_params_get(properties, "hoodie.table.partition.fields");
    const char *generator = skep_params_get(properties, "hoodie.table.keygenerator.class");
    generator = generator ? generator : skep_params_get(properties, "hoodie.table.keygenerator.type");
    if (!fields || strchr(fields, ':') ||
        (generator && (strcasestr(generator, "timestamp") || strcasestr(generator, "custom"))))
        return json_array();
    g_auto(GStrv) names = g_strsplit(fields, ",", -1);
    return skep_json_from_strv(names);
}

static bool all_have_levels(const json_t *paths, size_t count)
{
    for (size_t i = 0; i < json_array_size(paths); i++) {
        g_auto(GStrv) levels = g_strsplit(json_string_value(json_array_get(paths, i)), "/", -1);
        if (g_strv_length(levels) < count)
            return false;
    }
    return true;
}

/* Takes the partition columns out of `schema`. Folders that spell none of them make one key of their whole path. */
static json_t *take_keys(SkepType *schema, const SkepParams *properties, const json_t *paths)
{
    g_autoptr(json_t) fields = partition_fields(properties);
    size_t count = all_have_levels(paths, json_array_size(fields)) ? json_array_size(fields) : 0;
    json_t *keys = json_array();
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = skep_type_fold_name(json_string_value(json_array_get(fields, i)));
        const SkepField *field = skep_type_find_field(schema, name);
        g_autofree char *type = field ? skep_type_to_string(field->type) : g_strdup("string");
        json_array_append_new(keys, json_pack("{s:s, s:s}", "name", name, "type", type));
        skep_type_remove_field(schema, name);
    }
    if (count == 0 && json_array_size(paths) > 0)
        json_array_append_new(keys, json_pack("{s:s, s:s}", "name", "partition_0", "type", "string"));
    return keys;
}

static bool read_hudi(const SkepReadContext *context, const char *location, SkepReading *out, GError **error)
{
    g_autoptr(SkepParams) properties = read_properties(context, location, error);
    const char *timeline = skep_params_get(properties, "hoodie.timeline.path");
    g_auto(Survey) survey = {string_set_new(), string_set_new(),
                             g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free), string_set_new(),
                             g_strconcat(HOODIE "/", timeline ? timeline : "timeline", NULL)};
    if (!properties || !skep_storage_list(context->storage, location, SKEP_LIST_FILES, survey_entry, &survey,
                                          context->cancellable, error))
        return false;
    const BaseFile *base = newest_base_file(&survey);
    SkepType *schema = find_schema(context, location, base, properties, error);
    if (!schema)
        return false;

    SkepShape *shape = skep_shape_new(&skep_format_hudi, schema);
    bool merges = g_strcmp0(skep_params_get(properties, "hoodie.table.type"), "MERGE_ON_READ") == 0;
    json_object_set_new(shape->details, "merge_on_read", json_boolean(merges));
    json_t *paths = sorted_paths(survey.partitions);
    json_object_set_new(shape->details, "partitions", paths);
    json_object_set_new(shape->details, "keys", take_keys(schema, properties, paths));
    skep_notes_add(shape->notes, SKEP_ENGINE_SPARK, SKEP_ENGINE_NONE,
                   "it is a Hudi table; read it through Trino's Hudi connector, or give Spark Hudi's bundle");
    json_object_set_new(shape->details, "spark_only", json_boolean(!is_parquet(base, properties)));
    if (!is_parquet(base, properties))
        skep_notes_add(shape->notes, SKEP_ENGINE_TRINO, SKEP_ENGINE_NONE,
                       "its base files are not Parquet, so Trino's Hudi connector fails; use Spark");
    else if (merges)
        skep_notes_add(
            shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_NONE,
            "it merges on read, and Trino shows it only as of its last compaction; use Spark for newer rows");
    *out = (SkepReading){shape, SKEP_ROWS_UNKNOWN, false};
    return true;
}

static char *partition_value(const char *text, const SkepColumn *key)
{
    size_t length = strlen(key->name);
    if (g_ascii_strncasecmp(text, key->name, length) == 0 && text[length] == '=')
        text += length + 1;
    if (g_str_equal(text, "default") && !g_str_equal(key->type, "string")) /* null, before Hudi 0.12 */
        return g_strdup(SKEP_NULL_PARTITION);
    return skep_partition_unescape(text, strlen(text));
}

/* A level for each key, as `value` or `key=value`. Levels to spare belong to a date, as in 2023/04/17, or else to the
 * last key. */
static GStrv partition_values(const char *path, const SkepColumns *keys)
{
    g_auto(GStrv) levels = g_strsplit(path, "/", -1);
    unsigned spare = g_strv_length(levels) - keys->len;
    GStrv values = g_new0(char *, keys->len + 1);
    char **level = levels;
    for (unsigned i = 0; i < keys->len; i++) {
        const SkepColumn *key = skep_column_at(keys, i);
        bool is_date = g_str_equal(key->type, "date");
        g_autoptr(GString) text = g_string_new(*level++);
        for (; spare > 0 && (is_date || i + 1 == keys->len); spare--)
            g_string_append_printf(text, "%c%s", is_date ? '-' : '/', *level++);
        values[i] = partition_value(text->str, key);
    }
    return values;
}

static void define_hudi(SkepDraft *draft)
{
    SkepTable *table = draft->table;
    const json_t *details = draft->shapes[0]->details;
    const json_t *keys = json_object_get(details, "keys");
    const json_t *paths = json_object_get(details, "partitions");
    g_array_set_size(table->partition_keys, 0);
    for (size_t i = 0; i < json_array_size(keys); i++) {
        const json_t *key = json_array_get(keys, i);
        skep_columns_add(table->partition_keys, skep_json_text(key, "name"), skep_json_text(key, "type"), NULL);
    }

    SkepSerde serde = skep_serdes[SKEP_SERDE_PARQUET];
    serde.input_format = json_is_true(json_object_get(details, "merge_on_read"))
                             ? "org.apache.hudi.hadoop.realtime.HoodieParquetRealtimeInputFormat"
                             : "org.apache.hudi.hadoop.HoodieParquetInputFormat";
    /* Hudi has no input format for ORC, and with Hive's own an engine would return every version of each row. */
    if (json_is_true(json_object_get(details, "spark_only")))
        skep_draft_shut_out_trino(draft);
    else
        skep_draft_set_serde(draft, serde);
    skep_draft_set_spark_source(draft, "hudi", draft->schema);

    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        SkepPartition *partition = skep_partition_new();
        partition->values = partition_values(path, table->partition_keys);
        partition->location = skep_location_join(table->location, path);
        g_ptr_array_add(draft->partitions, partition);
    }
}

const SkepFormat skep_format_hudi = {
    .name = "hudi",
    .marker = HOODIE,
    .read_folder = read_hudi,
    .define = define_hudi,
};
