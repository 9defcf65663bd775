#include "common/ddl.h"

#include <string.h>

#include "common/hive_type.h"
#include "common/spark_schema.h"

typedef struct {
    GString *text;
    const SkepTable *table;
    SkepDialect dialect;
    bool standard; /* quotes as Trino does, which is also how Athena's queries are written */
} Sql;

bool skep_dialect_parse(const char *name, SkepDialect *out, GError **error)
{
    static const char *const names[] = {"hive", "spark", "trino", "athena"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (g_str_equal(names[i], name)) {
            *out = (SkepDialect)i;
            return true;
        }
    }
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown dialect '%s'; use hive, spark, trino or athena", name);
}

static void put(const Sql *sql, const char *text)
{
    g_string_append(sql->text, text);
}

static void put_doubled(const Sql *sql, const char *text, char quote)
{
    g_string_append_c(sql->text, quote);
    for (; text && *text; text++) {
        if (*text == quote)
            g_string_append_c(sql->text, quote);
        g_string_append_c(sql->text, *text);
    }
    g_string_append_c(sql->text, quote);
}

static void put_name(const Sql *sql, const char *name)
{
    put_doubled(sql, name, sql->standard ? '"' : '`');
}

static void put_string(const Sql *sql, const char *text)
{
    bool has_controls = false;
    for (const char *at = text; *at; at++)
        has_controls |= g_ascii_iscntrl(*at);
    if (sql->standard && !has_controls) {
        put_doubled(sql, text, '\'');
        return;
    }
    put(sql, sql->standard ? "U&'" : "'");
    for (; *text; text++) {
        if (g_ascii_iscntrl(*text) || (*text == '\'' && sql->standard))
            g_string_append_printf(sql->text, sql->standard ? "\\%04x" : "\\u%04x", *text);
        else if (*text == '\\' || *text == '\'')
            g_string_append_printf(sql->text, "\\%c", *text);
        else
            g_string_append_c(sql->text, *text);
    }
    put(sql, "'");
}

static const char *parameter(const Sql *sql, const char *key)
{
    return skep_params_get(sql->table->parameters, key);
}

static const char *serde_parameter(const Sql *sql, const char *key)
{
    return skep_params_get(sql->table->descriptor->serde_parameters, key);
}

static bool is_named(const char *value, const char *name)
{
    return value && g_ascii_strcasecmp(value, name) == 0;
}

/* Trino has a catalog for each kind of table. */
static const char *connector_of(const Sql *sql)
{
    if (skep_table_is_iceberg(sql->table))
        return "iceberg";
    return is_named(parameter(sql, SKEP_SPARK_PROVIDER), "delta") ? "delta" : "hive";
}

static void put_table_name(const Sql *sql)
{
    if (sql->dialect == SKEP_DIALECT_TRINO)
        g_string_append_printf(sql->text, "%s.%s", connector_of(sql), sql->table->database ? "" : "default.");
    if (sql->table->database) {
        put_name(sql, sql->table->database);
        put(sql, ".");
    }
    put_name(sql, sql->table->name);
}

static void put_scalar(const Sql *sql, const SkepType *type)
{
    static const char *const trino_names[] = {
        [SKEP_TYPE_UNKNOWN] = "varchar",
        [SKEP_TYPE_STRING] = "varchar",
        [SKEP_TYPE_VOID] = "varchar",
        [SKEP_TYPE_INT] = "integer",
        [SKEP_TYPE_FLOAT] = "real",
        [SKEP_TYPE_BINARY] = "varbinary",
        [SKEP_TYPE_TIMESTAMP_LOCAL] = "timestamp with time zone",
    };
    g_autofree char *hive = skep_type_to_string(type);
    bool renamed = sql->standard && type->kind < G_N_ELEMENTS(trino_names) && trino_names[type->kind];
    put(sql, renamed ? trino_names[type->kind] : hive);
}

static void put_type(const Sql *sql, const SkepType *type)
{
    if (type->field_count == 0 && !type->element) {
        put_scalar(sql, type);
        return;
    }
    const bool is_union = type->kind == SKEP_TYPE_UNION && !sql->standard;
    if (type->element)
        put(sql, type->key ? "map" : "array");
    else
        put(sql, sql->standard ? "row" : is_union ? "uniontype" : "struct");
    put(sql, sql->standard ? "(" : "<");
    if (type->key) {
        put_type(sql, type->key);
        put(sql, ", ");
    }
    if (type->element)
        put_type(sql, type->element);
    for (unsigned i = 0; i < type->field_count; i++) {
        put(sql, i > 0 ? ", " : "");
        if (!is_union) {
            put_name(sql, type->fields[i].name);
            put(sql, sql->standard ? " " : ": ");
        }
        put_type(sql, type->fields[i].type);
    }
    put(sql, sql->standard ? ")" : ">");
}

static void put_column(const Sql *sql, const char *name, const SkepType *type, const char *comment)
{
    put(sql, g_str_has_suffix(sql->text->str, "(") ? "\n  " : ",\n  ");
    put_name(sql, name);
    put(sql, " ");
    put_type(sql, type);
    if (comment) {
        put(sql, " COMMENT ");
        put_string(sql, comment);
    }
}

static void put_columns(const Sql *sql, const SkepColumns *columns)
{
    for (unsigned i = 0; i < columns->len; i++) {
        const SkepColumn *column = skep_column_at(columns, i);
        g_autoptr(SkepType) type = column->type ? skep_type_parse(column->type, NULL) : NULL;
        put_column(sql, column->name, type ? type : &(SkepType){.kind = SKEP_TYPE_STRING}, column->comment);
    }
}

static void put_clause(const Sql *sql, const char *keyword, const char *value)
{
    if (!value)
        return;
    put(sql, keyword);
    put_string(sql, value);
}

/* Counts and the marks of the catalog and crawler belong to one registration, not to the table. */
static bool is_portable(const Sql *sql, const char *key)
{
    static const char *const own[] = {
        SKEP_STATS_ACCURATE,
        "DEPRECATED_BY_CRAWLER",
        "EXTERNAL",
        "UPDATED_BY_CRAWLER",
        "averageRecordSize",
        "comment",
        "numFiles",
        "numRows",
        "objectCount",
        "path",
        "rawDataSize",
        "recordCount",
        "sizeKey",
        "totalSize",
        "transient_lastDdlTime",
        NULL,
    };
    if (sql->dialect == SKEP_DIALECT_HIVE && g_str_equal(key, "path"))
        return true;
    return !g_strv_contains(own, key) && !g_str_has_prefix(key, "skep.") &&
           (sql->dialect == SKEP_DIALECT_HIVE || !g_str_has_prefix(key, "spark.sql."));
}

static void put_properties(const Sql *sql, const char *keyword, const SkepParams *parameters)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys((GHashTable *)parameters), (GCompareFunc)strcmp);
    bool any = false;
    for (const GList *key = keys; key; key = key->next) {
        if (!is_portable(sql, key->data))
            continue;
        g_string_append_printf(sql->text, any ? ",\n  " : "\n%s (\n  ", keyword);
        put_string(sql, key->data);
        put_clause(sql, " = ", skep_params_get(parameters, key->data));
        any = true;
    }
    put(sql, any ? "\n)" : "");
}

static void put_hive_table(const Sql *sql)
{
    const SkepTable *table = sql->table;
    const SkepDescriptor *descriptor = table->descriptor;
    put(sql, skep_table_is_managed(table) && sql->dialect != SKEP_DIALECT_ATHENA ? "CREATE TABLE "
                                                                                 : "CREATE EXTERNAL TABLE ");
    put_table_name(sql);
    put(sql, " (");
    put_columns(sql, descriptor->columns);
    put(sql, "\n)");
    put_clause(sql, "\nCOMMENT ", parameter(sql, "comment"));
    if (table->partition_keys->len > 0) {
        put(sql, "\nPARTITIONED BY (");
        put_columns(sql, table->partition_keys);
        put(sql, "\n)");
    }
    for (char **column = descriptor->bucket_columns; descriptor->bucket_count > 0 && column && *column; column++) {
        put(sql, column == descriptor->bucket_columns ? "\nCLUSTERED BY (" : ", ");
        put_name(sql, *column);
        if (!column[1])
            g_string_append_printf(sql->text, ") INTO %d BUCKETS", descriptor->bucket_count);
    }
    put_clause(sql, "\nROW FORMAT SERDE ", descriptor->serde_library);
    if (descriptor->serde_library)
        put_properties(sql, "WITH SERDEPROPERTIES", descriptor->serde_parameters);
    if (descriptor->input_format && descriptor->output_format) {
        put_clause(sql, "\nSTORED AS INPUTFORMAT ", descriptor->input_format);
        put_clause(sql, "\nOUTPUTFORMAT ", descriptor->output_format);
    }
    put_clause(sql, "\nLOCATION ", table->location);
    put_properties(sql, "TBLPROPERTIES", table->parameters);
}

static void put_spark_columns(const Sql *sql)
{
    g_autoptr(json_t) json = skep_spark_schema_get(sql->table);
    g_autoptr(SkepType) schema = json ? skep_type_from_spark(json, NULL) : NULL;
    if (!schema || schema->field_count == 0) {
        put_columns(sql, sql->table->descriptor->columns);
        put_columns(sql, sql->table->partition_keys);
        return;
    }
    for (unsigned i = 0; i < schema->field_count; i++) {
        const json_t *metadata = json_object_get(json_array_get(json_object_get(json, "fields"), i), "metadata");
        put_column(sql, schema->fields[i].name, schema->fields[i].type, skep_json_text(metadata, "comment"));
    }
}

static void put_spark_source(const Sql *sql)
{
    const SkepTable *table = sql->table;
    const bool is_delta = g_str_equal(connector_of(sql), "delta"); /* whose log has the columns */
    put(sql, "CREATE TABLE ");
    put_table_name(sql);
    if (!is_delta) {
        put(sql, " (");
        put_spark_columns(sql);
        put(sql, "\n)");
    }
    put(sql, "\nUSING ");
    put_name(sql, parameter(sql, SKEP_SPARK_PROVIDER));
    put_properties(sql, "OPTIONS", table->descriptor->serde_parameters);
    for (unsigned i = 0; !is_delta && i < table->partition_keys->len; i++) {
        put(sql, i == 0 ? "\nPARTITIONED BY (" : ", ");
        put_name(sql, skep_column_at(table->partition_keys, i)->name);
        put(sql, i + 1 == table->partition_keys->len ? ")" : "");
    }
    put_clause(sql, "\nCOMMENT ", parameter(sql, "comment"));
    put_clause(sql, "\nLOCATION ", serde_parameter(sql, "path") ? serde_parameter(sql, "path") : table->location);
}

typedef struct {
    const char *serde_ending;
    const char *format;
    const char *properties[7]; /* pairs: the serde's parameter, then Trino's property */
} TrinoFormat;

static const TrinoFormat *trino_format_of(const SkepDescriptor *descriptor)
{
    static const TrinoFormat formats[] = {
        {"ParquetHiveSerDe", "PARQUET", {NULL}},
        {"OrcSerde", "ORC", {NULL}},
        {"AvroSerDe", "AVRO", {NULL}},
        {"jsonserde.JsonSerDe", "OPENX_JSON", {NULL}},
        {"JsonSerDe", "JSON", {NULL}},
        {"RegexSerDe", "REGEX", {"input.regex", "regex"}},
        {"OpenCSVSerde",
         "CSV",
         {"separatorChar", "csv_separator", "quoteChar", "csv_quote", "escapeChar", "csv_escape"}},
        {"LazySimpleSerDe",
         "TEXTFILE",
         {"field.delim", "textfile_field_separator", "serialization.null.format", "null_format"}},
    };
    /* The placeholder of a table that only Spark reads. */
    if (!descriptor->serde_library || strstr(descriptor->input_format ? descriptor->input_format : "", "SequenceFile"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_has_suffix(descriptor->serde_library, formats[i].serde_ending))
            return &formats[i];
    }
    return NULL;
}

static void put_trino_property(const Sql *sql, const char *name, const char *value)
{
    g_autofree char *keyword = g_strconcat(",\n  ", name, " = ", NULL);
    put_clause(sql, keyword, value);
}

static void put_trino_table(const Sql *sql, const TrinoFormat *format)
{
    const SkepTable *table = sql->table;
    put(sql, "CREATE TABLE ");
    put_table_name(sql);
    put(sql, " (");
    put_columns(sql, table->descriptor->columns);
    put_columns(sql, table->partition_keys);
    put(sql, "\n)");
    put_clause(sql, "\nCOMMENT ", parameter(sql, "comment"));
    put_clause(sql, "\nWITH (\n  format = ", format->format);
    put_trino_property(sql, "external_location", skep_table_is_managed(table) ? NULL : table->location);
    for (unsigned i = 0; i < table->partition_keys->len; i++) {
        put_clause(sql, i == 0 ? ",\n  partitioned_by = ARRAY[" : ", ", skep_column_at(table->partition_keys, i)->name);
        put(sql, i + 1 == table->partition_keys->len ? "]" : "");
    }
    for (const char *const *pair = format->properties; *pair; pair += 2)
        put_trino_property(sql, pair[1], serde_parameter(sql, pair[0]));
    if (g_str_equal(format->format, "AVRO"))
        put_trino_property(sql, "avro_schema_literal", parameter(sql, "avro.schema.literal"));
    const char *skipped = parameter(sql, "skip.header.line.count");
    if (skipped)
        g_string_append_printf(sql->text, ",\n  skip_header_line_count = %" G_GINT64_FORMAT,
                               g_ascii_strtoll(skipped, NULL, 10));
    if (serde_parameter(sql, "timestamp.formats")) {
        put_clause(sql, ",\n  extra_properties = MAP(ARRAY['timestamp.formats'], ARRAY[",
                   serde_parameter(sql, "timestamp.formats"));
        put(sql, "])");
    }
    put(sql, "\n)");
}

/* Delta and Iceberg tables carry their own definitions, and only need a name. */
static void put_registration(const Sql *sql)
{
    const SkepTable *table = sql->table;
    const char *database = table->database ? table->database : "default";
    const char *metadata = parameter(sql, SKEP_ICEBERG_POINTER);
    g_string_append_printf(sql->text, "CALL %s.system.register_table(", connector_of(sql));
    if (sql->dialect == SKEP_DIALECT_SPARK) {
        g_autofree char *name = g_strconcat(database, ".", table->name, NULL);
        put_clause(sql, "\n  table => ", name);
        put_clause(sql, ",\n  metadata_file => ", metadata);
    } else {
        put_clause(sql, "\n  schema_name => ", database);
        put_clause(sql, ",\n  table_name => ", table->name);
        put_clause(sql, ",\n  table_location => ",
                   serde_parameter(sql, "path") ? serde_parameter(sql, "path") : table->location);
        put_clause(sql, ",\n  metadata_file_name => ",
                   metadata && strrchr(metadata, '/') ? strrchr(metadata, '/') + 1 : NULL);
    }
    put(sql, "\n)");
}

static void put_athena_delta(const Sql *sql)
{
    put(sql, "CREATE EXTERNAL TABLE ");
    put_table_name(sql);
    put_clause(sql, "\nLOCATION ", sql->table->location);
    put(sql, "\nTBLPROPERTIES ('table_type' = 'DELTA')");
}

/* NULL, or why the engine cannot be told of the table. */
static const char *put_statement(const Sql *sql)
{
    const SkepTable *table = sql->table;
    const bool is_iceberg = g_str_equal(connector_of(sql), "iceberg");
    const bool is_delta = g_str_equal(connector_of(sql), "delta");
    const TrinoFormat *format = trino_format_of(table->descriptor);
    if (skep_table_is_view(table)) {
        const char *text = table->view_original_text ? table->view_original_text : table->view_expanded_text;
        if (!text || g_str_has_prefix(text, "/* Presto"))
            return "This view's text is encoded for Trino: SHOW CREATE VIEW there prints it.";
        put(sql, "CREATE VIEW ");
        put_table_name(sql);
        g_string_append_printf(sql->text, " AS\n%s", text);
    } else if (sql->dialect == SKEP_DIALECT_TRINO ? is_iceberg || is_delta
                                                  : is_iceberg && sql->dialect == SKEP_DIALECT_SPARK) {
        put_registration(sql);
    } else if (sql->dialect == SKEP_DIALECT_TRINO) {
        if (!format)
            return "Trino cannot read this table.";
        put_trino_table(sql, format);
    } else if (sql->dialect == SKEP_DIALECT_SPARK && parameter(sql, SKEP_SPARK_PROVIDER)) {
        put_spark_source(sql);
    } else if (sql->dialect == SKEP_DIALECT_ATHENA && is_delta) {
        put_athena_delta(sql);
    } else if (sql->dialect == SKEP_DIALECT_ATHENA && is_iceberg) {
        return "Athena has no statement that registers an existing Iceberg table; it must be in the Glue catalog.";
    } else if (sql->dialect == SKEP_DIALECT_ATHENA && !format && parameter(sql, SKEP_SPARK_PROVIDER)) {
        return "Athena cannot read this table.";
    } else {
        put_hive_table(sql);
    }
    return NULL;
}

char *skep_ddl_create(const SkepTable *table, SkepDialect dialect)
{
    const Sql sql = {g_string_new(NULL), table, dialect, dialect == SKEP_DIALECT_TRINO};
    const char *refusal = put_statement(&sql);
    if (refusal)
        g_string_printf(sql.text, "-- %s\n", refusal);
    else
        put(&sql, ";\n");
    return g_string_free(sql.text, false);
}

char *skep_ddl_select(const SkepTable *table, SkepDialect dialect)
{
    const Sql sql = {g_string_new("SELECT * FROM "), table, dialect,
                     dialect == SKEP_DIALECT_TRINO || dialect == SKEP_DIALECT_ATHENA};
    if (dialect == SKEP_DIALECT_SPARK && g_str_equal(connector_of(&sql), "iceberg"))
        put(&sql, "iceberg.");
    put_table_name(&sql);
    put(&sql, " LIMIT 10;\n");
    return g_string_free(sql.text, false);
}
