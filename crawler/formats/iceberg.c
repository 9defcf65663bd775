/* An Iceberg table is what its newest metadata file says, and the catalog only points at that file. */
#include "common/serdes.h"
#include "crawler/formats/folder.h"

#define METADATA_FOLDER "metadata"
#define NEWEST_FORMAT_VERSION 4

/* By prefix. The rest are string, as Iceberg itself shows time and uuid to Hive; engines go by the metadata. */
static const struct {
    const char *prefix;
    SkepTypeKind kind;
} primitives[] = {
    {"boolean", SKEP_TYPE_BOOLEAN},     {"int", SKEP_TYPE_INT},       {"long", SKEP_TYPE_BIGINT},
    {"float", SKEP_TYPE_FLOAT},         {"double", SKEP_TYPE_DOUBLE}, {"date", SKEP_TYPE_DATE},
    {"timestamp", SKEP_TYPE_TIMESTAMP}, {"binary", SKEP_TYPE_BINARY}, {"fixed", SKEP_TYPE_BINARY},
    {"geo", SKEP_TYPE_BINARY},
};

static SkepType *primitive_type(const char *name)
{
    if (g_str_has_prefix(name, "decimal"))
        return skep_type_parse(name, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++) {
        if (g_str_has_prefix(name, primitives[i].prefix))
            return skep_type_new(primitives[i].kind);
    }
    return skep_type_new(SKEP_TYPE_STRING);
}

static SkepType *to_type(const json_t *json, int depth);

static SkepType *struct_type(const json_t *fields, int depth)
{
    g_autoptr(SkepType) type = skep_type_new(SKEP_TYPE_STRUCT);
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        g_autofree char *name = skep_json_dup_text(field, "name");
        SkepType *field_type = name ? to_type(json_object_get(field, "type"), depth + 1) : NULL;
        if (!field_type)
            return NULL;
        skep_type_add_field(type, name, field_type);
    }
    return g_steal_pointer(&type);
}

/* NULL if it is no type. */
static SkepType *to_type(const json_t *json, int depth)
{
    if (json_is_string(json))
        return primitive_type(json_string_value(json));
    const char *kind = skep_json_text(json, "type");
    if (!kind || depth >= SKEP_TYPE_MAX_DEPTH)
        return NULL;
    if (g_str_equal(kind, "struct"))
        return struct_type(json_object_get(json, "fields"), depth);
    if (g_str_equal(kind, "list")) {
        SkepType *element = to_type(json_object_get(json, "element"), depth + 1);
        return element ? skep_type_new_array(element) : NULL;
    }
    g_autoptr(SkepType) key = to_type(json_object_get(json, "key"), depth + 1);
    SkepType *value = key ? to_type(json_object_get(json, "value"), depth + 1) : NULL;
    return value ? skep_type_new_map(g_steal_pointer(&key), value) : NULL;
}

static bool is_metadata(const SkepFolderFile *file)
{
    return file->path[0] != '.' &&
           (g_str_has_suffix(file->path, ".metadata.json") || g_str_has_suffix(file->path, ".metadata.json.gz"));
}

/* Files are named v12.metadata.json or 00012-UUID.metadata.json. Any other name gives -1, such as the bare
 * UUID under which a writer prepares a commit. */
static gint64 version_of(const char *name)
{
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    if (g_uuid_string_is_valid(stem))
        return -1;
    const char *digits = name + (*name == 'v');
    char *end = NULL;
    gint64 version = g_ascii_strtoll(digits, &end, 10);
    return g_ascii_isdigit(*digits) && strchr("-.", *end) ? version : -1;
}

/* A hint is a version, or the start of a file's name. */
static bool fits_hint(const SkepFolderFile *file, const char *hint)
{
    if (hint[strspn(hint, G_CSET_DIGITS)] == '\0')
        return version_of(file->path) == version_of(hint);
    return g_str_has_prefix(file->path, hint) && strchr(".", file->path[strlen(hint)]);
}

static const SkepFolderFile *find_newest(const SkepFolderFiles *files, const char *hint, GError **error)
{
    const SkepFolderFile *newest = NULL;
    const SkepFolderFile *rival = NULL;
    for (unsigned i = 0; i < files->len; i++) {
        const SkepFolderFile *file = skep_folder_file_at(files, i);
        if (!is_metadata(file) || (hint && !fits_hint(file, hint)))
            continue;
        if (!newest || version_of(file->path) > version_of(newest->path)) {
            newest = file;
            rival = NULL;
        } else if (version_of(file->path) == version_of(newest->path)) {
            rival = file;
        }
    }
    if (rival)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED,
                              "the Iceberg metadata files %s and %s tie for newest; remove the one that was never "
                              "committed, or name the other in version-hint.text",
                              newest->path, rival->path);
    if (!newest)
        return skep_fail_null(error, SKEP_ERROR_DAMAGED,
                              "its version-hint.text names no Iceberg metadata file; correct or remove it");
    return newest;
}

/* Where files are named v12.metadata.json, making the file is the commit. The hint follows if the writer gets so far,
 * so Iceberg reads on from it until a number is missing. */
static const SkepFolderFile *last_successor(const SkepFolderFiles *files, const SkepFolderFile *file)
{
    static const char *const endings[] = {".metadata.json", ".gz.metadata.json", ".metadata.json.gz"};
    for (size_t i = 0; *file->path == 'v' && i < G_N_ELEMENTS(endings);) {
        g_autofree char *name =
            g_strdup_printf("v%" G_GUINT64_FORMAT "%s", (guint64)version_of(file->path) + 1, endings[i++]);
        const SkepFolderFile *next = skep_folder_find(files, name);
        if (next && version_of(next->path) > version_of(file->path)) {
            file = next;
            i = 0;
        }
    }
    return file;
}

static const SkepFolderFile *choose_metadata(const SkepReadContext *context, const SkepFolderFiles *files,
                                             GError **error)
{
    bool any = false;
    for (unsigned i = 0; i < files->len; i++)
        any |= is_metadata(skep_folder_file_at(files, i));
    if (!any)
        return skep_fail_null(error, SKEP_ERROR_UNSUPPORTED, "it is not an Iceberg table");

    const SkepFolderFile *hint_file = skep_folder_find(files, "version-hint.text");
    if (!hint_file || hint_file->size == 0)
        return find_newest(files, NULL, error);
    g_autofree char *hint = skep_folder_read_text(context, hint_file, error);
    const SkepFolderFile *hinted = hint ? find_newest(files, g_strstrip(hint), error) : NULL;
    return hinted ? last_successor(files, hinted) : NULL;
}

/* The member of the array at `list` whose `id_key` is the metadata's `current_key`. */
static const json_t *find_current(const json_t *metadata, const char *list, const char *id_key, const char *current_key)
{
    const json_t *members = json_object_get(metadata, list);
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        if (json_equal(json_object_get(member, id_key), json_object_get(metadata, current_key)))
            return member;
    }
    return NULL;
}

static void count_rows(const json_t *metadata, SkepReading *reading)
{
    const json_t *snapshot = find_current(metadata, "snapshots", "snapshot-id", "current-snapshot-id");
    const json_t *summary = json_object_get(snapshot, "summary");
    const char *records = snapshot ? skep_json_text(summary, "total-records") : "0";
    const char *delete_files = skep_json_text(summary, "total-delete-files");
    if (records && g_ascii_string_to_signed(records, 10, 0, G_MAXINT64, &reading->rows, NULL))
        reading->rows_exact = !delete_files || g_str_equal(delete_files, "0");
}

static bool read_iceberg(const SkepReadContext *context, const char *location, SkepReading *out, GError **error)
{
    g_autoptr(SkepFolderFiles) files = skep_folder_list(context, location, METADATA_FOLDER, error);
    const SkepFolderFile *file = files ? choose_metadata(context, files, error) : NULL;
    g_autoptr(json_t) metadata = file ? skep_folder_read_json(context, file, error) : NULL;
    if (!metadata)
        return false;
    if (json_object_get(metadata, "view-uuid"))
        return skep_fail(error, SKEP_ERROR_DAMAGED, "it is an Iceberg view, not a table; create it with its engine");
    gint64 format_version = skep_json_integer(metadata, "format-version");
    if (format_version > NEWEST_FORMAT_VERSION)
        return skep_fail(error, SKEP_ERROR_DAMAGED,
                         "it has Iceberg format version %" G_GINT64_FORMAT ", and skep reads up to %d; register it "
                         "with its engine",
                         format_version, NEWEST_FORMAT_VERSION);

    const json_t *current = find_current(metadata, "schemas", "schema-id", "current-schema-id");
    g_autoptr(SkepType) schema = to_type(current ? current : json_object_get(metadata, "schema"), 0);
    if (!schema || schema->field_count == 0 || !g_utf8_validate(file->location, -1, NULL))
        return skep_fail(error, SKEP_ERROR_DAMAGED, "its newest Iceberg metadata has no usable schema; restore it");

    SkepShape *shape = skep_shape_new(&skep_format_iceberg, g_steal_pointer(&schema));
    skep_json_set_text(shape->details, "metadata_location", file->location);
    skep_notes_add(
        shape->notes, SKEP_ENGINE_SPARK, SKEP_ENGINE_NONE,
        "it is an Iceberg table; read it through Trino's Iceberg connector, or give Spark Iceberg's runtime");
    const char *home = skep_json_text(metadata, "location");
    g_autofree char *below = home ? skep_folder_relative(home, location) : NULL;
    if (home && g_strcmp0(below, "") != 0)
        skep_notes_add(shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_NONE,
                       "its Iceberg metadata places it at %s, where engines will look for its rows; "
                       "if it was copied or moved, rewrite its paths",
                       home);
    *out = (SkepReading){shape, SKEP_ROWS_UNKNOWN, false};
    count_rows(metadata, out);
    return true;
}

static void define_iceberg(SkepDraft *draft)
{
    SkepSerde serde = skep_serdes[SKEP_SERDE_TEXT];
    serde.input_format = "org.apache.hadoop.mapred.FileInputFormat";
    serde.output_format = "org.apache.hadoop.mapred.FileOutputFormat";
    skep_draft_set_serde(draft, serde);
    skep_params_set(draft->table->parameters, "table_type", "ICEBERG");
    skep_params_set(draft->table->parameters, SKEP_ICEBERG_POINTER,
                    skep_json_text(draft->shapes[0]->details, "metadata_location"));
}

const SkepFormat skep_format_iceberg = {
    .name = "iceberg",
    .marker = METADATA_FOLDER,
    .read_folder = read_iceberg,
    .define = define_iceberg,
};
