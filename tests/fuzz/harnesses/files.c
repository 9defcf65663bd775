/* Files and folders, read as the crawler reads them and then defined as tables.
 *
 * A folder is written as one input, in which each file follows a line "==> PATH". */
#include "common/ddl.h"
#include "common/location.h"
#include "crawler/crawl.h"
#include "crawler/definition.h"
#include "crawler/formats/decompress.h"
#include "server/catalog/backup/backup.h"
#include "tests/fuzz/harness.h"

/* Spark's logs name files by whole paths, so the seeds need a place that is the same in every run. */
#define FOLDER "lake"
#define LOCATION "file:/proc/self/cwd/" FOLDER
#define FILE_MARK "\n==> "
#define LONGEST_PATH 300
#define TEXT_BUDGET (1024 * 1024)

static void check_columns(const SkepColumns *columns)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        g_assert(g_utf8_validate(column->name, -1, NULL) && g_utf8_validate(column->type, -1, NULL));
    }
}

/* All that the catalog is given must be text. */
static void check_table(const SkepTable *table)
{
    check_columns(table->descriptor->columns);
    check_columns(table->partition_keys);
    SKEP_PARAMS_FOREACH (table->parameters, entry)
        g_assert(g_utf8_validate(entry.value, -1, NULL));
    SKEP_PARAMS_FOREACH (table->descriptor->serde_parameters, entry)
        g_assert(g_utf8_validate(entry.value, -1, NULL));
    for (SkepDialect dialect = SKEP_DIALECT_HIVE; dialect <= SKEP_DIALECT_ATHENA; dialect++)
        g_free(skep_ddl_create(table, dialect));
}

/* Takes the shape. It goes through the form in which the crawler remembers it. */
static bool check_reading(const SkepReading *reading)
{
    g_autoptr(SkepShape) shape = reading->shape;
    g_assert(reading->rows >= SKEP_ROWS_UNKNOWN);
    if (!shape->format) /* compressed, but empty */
        return true;
    g_autoptr(json_t) json = skep_shape_to_json(shape);
    g_autoptr(SkepShape) remembered = skep_shape_from_json(json);
    g_assert(remembered);

    g_autoptr(GPtrArray) shapes = g_ptr_array_new();
    g_ptr_array_add(shapes, remembered);
    g_autoptr(SkepType) schema = skep_type_copy(shape->schema);
    if (shape->format->refine)
        shape->format->refine(schema, (const SkepShape *const *)shapes->pdata, 1);
    g_autoptr(SkepColumns) keys = skep_columns_new();
    SkepOutline outline = {.database = "d", .name = "t", .location = LOCATION, .levels = "", .keys = keys};
    g_autoptr(SkepDefinition) definition = skep_definition_new(&outline, schema, shapes);
    check_table(definition->table);
    for (unsigned i = 0; i < definition->partitions->len; i++) {
        const SkepPartition *partition = definition->partitions->pdata[i];
        g_assert(g_strv_length(partition->values) == definition->table->partition_keys->len);
    }
    return true;
}

static bool read_file(const char *content, size_t size, const SkepClassifiers *classifiers, GError **error)
{
    fuzz_wipe();
    fuzz_write(FOLDER, content, size);
    g_autoptr(SkepStorage) storage = skep_storage_new(NULL);
    SkepReadContext context = {.storage = storage, .classifiers = classifiers, .text_budget = TEXT_BUDGET};
    g_autoptr(SkepSource) source = skep_source_new(&context);
    SkepReading reading;
    return skep_source_open(source, LOCATION, (gint64)size, error) && skep_format_read(source, &reading, error) &&
           check_reading(&reading);
}

bool fuzz_file(const GString *input, GError **error)
{
    return read_file(input->str, input->len, NULL, error);
}

/* A classifier's definition on one line, then a file. */
bool fuzz_classifier(const GString *input, GError **error)
{
    size_t line = strcspn(input->str, "\n");
    g_autoptr(json_t) definition = json_loadb(input->str, line, 0, NULL);
    g_autoptr(SkepClassifiers) classifiers = definition ? skep_classifiers_from_json(definition, error) : NULL;
    line += line < input->len;
    return classifiers && read_file(input->str + line, input->len - line, classifiers, error);
}

/* A byte for the algorithm, then a block. */
bool fuzz_decompress(const GString *input, GError **error)
{
    SkepBytes in = skep_bytes(input->str, input->len);
    SkepAlgorithm algorithm = skep_bytes_little_endian(&in, 1) % (SKEP_ALGORITHM_LZO + 1);
    const size_t most = 1 << 16;
    g_autoptr(GByteArray) out = g_byte_array_new();
    if (!skep_decompress(algorithm, in, most, out, error))
        return false;
    /* Exactly enough room must do, and any less must not. */
    size_t size = out->len;
    g_assert(size <= most && (algorithm == SKEP_ALGORITHM_LZ4 || skep_decompress(algorithm, in, size, out, NULL)));
    g_assert(size == 0 || !skep_decompress(algorithm, in, size - 1, out, NULL));
    return true;
}

static void write_folder(const GString *input)
{
    fuzz_wipe();
    g_mkdir_with_parents(FOLDER, 0700);
    const char *end = input->str + input->len;
    for (const char *at = memmem(input->str, input->len, FILE_MARK, strlen(FILE_MARK)); at;) {
        at += strlen(FILE_MARK);
        size_t length = strcspn(at, "\n");
        g_autofree char *path = g_strdup_printf(FOLDER "/%.*s", (int)MIN(length, LONGEST_PATH), at);
        const char *content = MIN(at + length + 1, end);
        at = memmem(content, (size_t)(end - content), FILE_MARK, strlen(FILE_MARK));
        if (!strstr(path, ".."))
            fuzz_write(path, content, (size_t)((at ? at : end) - content));
    }
}

/* Confined, since a damaged log may name any path or bucket. */
static SkepStorage *scratch_storage(const SkepStorage *storage)
{
    return skep_storage_confine(storage, (const char *[]){LOCATION, NULL});
}

bool fuzz_table_folder(const GString *input, GError **error)
{
    write_folder(input);
    g_autoptr(SkepStorage) whole = skep_storage_new(NULL);
    g_autoptr(SkepStorage) storage = scratch_storage(whole);
    SkepReadContext context = {.storage = storage, .text_budget = TEXT_BUDGET};
    for (const SkepFormat *const *format = skep_formats; *format; format++) {
        g_autofree char *marker = (*format)->marker ? g_build_filename(FOLDER, (*format)->marker, NULL) : NULL;
        SkepReading reading;
        if (marker && g_file_test(marker, G_FILE_TEST_IS_DIR))
            return (*format)->read_folder(&context, LOCATION, &reading, error) && check_reading(&reading);
    }
    return false;
}

/* A whole crawl, for the names of folders and for schemas that meet in one table. */
bool fuzz_crawl(const GString *input, GError **error)
{
    write_folder(input);
    g_autoptr(json_t) given = json_pack("{s:[s], s:i, s:i}", "targets", LOCATION, "workers", 1, "sample_mb", 1);
    g_autoptr(SkepCrawlOptions) options = skep_crawl_options_from_json(given, NULL);
    g_assert(options);
    g_autoptr(SkepStorage) whole = skep_storage_new(NULL);
    g_autoptr(SkepStorage) storage = scratch_storage(whole);
    g_autoptr(SkepTables) tables = skep_tables_new();
    SkepCrawl crawl = {.options = options, .storage = storage, .explain = true, .out_tables = tables};
    g_autoptr(json_t) report = skep_crawl_run(&crawl, error);
    for (unsigned i = 0; report && i < tables->len; i++)
        check_table(tables->pdata[i]);
    return report && tables->len > 0;
}

/* The envelope only: PostgreSQL reads the rows. */
bool fuzz_backup(const GString *input, GError **error)
{
    FILE *file = fmemopen(input->str, input->len, "r");
    bool whole = skep_backup_verify(file, error);
    fclose(file);
    return whole;
}
