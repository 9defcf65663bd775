/* Reads text as the crawler would, and defines its table, for the tests of the text formats. */
#pragma once

#include <glib/gstdio.h>

#include "crawler/formats/classifier.h"
#include "crawler/formats/format.h"
#include "tests/unit/unit.h"

typedef struct {
    const char *text;
    size_t length;          /* 0 for all of `text` */
    const char *name;       /* NULL for "data" */
    const char *classifier; /* JSON, with ` for " */
    gint64 budget;          /* 0 for no limit */
} Sample;

typedef struct {
    SkepReading reading;
    char *columns; /* "id:bigint,name:string", or NULL after an error */
    GError *error;
} Result;

static inline void result_clear(Result *result)
{
    g_clear_pointer(&result->reading.shape, skep_shape_unref);
    g_clear_pointer(&result->columns, g_free);
    g_clear_error(&result->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, result_clear)

static inline json_t *parse_backquoted(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "`", '"');
    return json_loads(json, JSON_DECODE_ANY, NULL);
}

static inline char *describe_columns(const SkepColumns *columns)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < columns->len; i++)
        g_string_append_printf(text, "%s%s:%s", i ? "," : "", skep_column_at(columns, i)->name,
                               skep_column_at(columns, i)->type);
    return g_string_free(text, false);
}

static inline Result read_sample(Sample sample)
{
    size_t length = sample.length ? sample.length : strlen(sample.text);
    g_autofree char *folder = g_dir_make_tmp("skep-text-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, sample.name ? sample.name : "data", NULL);
    g_assert_true(g_file_set_contents_full(path, sample.text, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));

    g_autoptr(json_t) definition = sample.classifier ? parse_backquoted(sample.classifier) : NULL;
    g_autoptr(SkepClassifiers) classifiers = skep_classifiers_from_json(definition, NULL);
    g_assert_true(classifiers && (definition || !sample.classifier));
    g_autoptr(SkepStorage) storage = skep_storage_new(NULL);
    SkepReadContext context = {storage, classifiers, sample.budget ? sample.budget : G_MAXINT64, NULL};
    g_autofree char *location = g_strconcat("file:", path, NULL);
    g_autoptr(SkepSource) source = skep_source_new(&context);

    Result result = {0};
    if (skep_source_open(source, location, (gint64)length, &result.error) &&
        skep_text_read(source, &result.reading, &result.error)) {
        g_autoptr(SkepColumns) columns = skep_type_to_columns(result.reading.shape->schema);
        result.columns = describe_columns(columns);
    }
    g_unlink(path);
    g_rmdir(folder);
    return result;
}

/* A table of one or two files. */
typedef struct {
    SkepTable *table;
    char *columns;
    GString *said;       /* every note, or the error */
    SkepEngines readers; /* those that neither fail nor misread */
    gint64 rows;
} Defined;

static inline void defined_clear(Defined *defined)
{
    g_clear_pointer(&defined->table, skep_table_unref);
    g_free(defined->columns);
    g_string_free(defined->said, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Defined, defined_clear)

static inline void hear_notes(Defined *defined, const SkepNotes *notes)
{
    for (unsigned i = 0; i < notes->len; i++) {
        g_string_append_printf(defined->said, "%s\n", skep_note_at(notes, i)->text);
        defined->readers &= ~(skep_note_at(notes, i)->fails | skep_note_at(notes, i)->misreads);
    }
}

static inline Defined define_samples(Sample sample, const char *second_text)
{
    Defined defined = {.said = g_string_new(NULL), .readers = SKEP_ENGINE_BOTH};
    g_auto(Result) first = read_sample(sample);
    g_auto(Result) second = {0};
    if (second_text)
        second = read_sample((Sample){second_text, 0, sample.name, sample.classifier, sample.budget});
    if (first.error || second.error) {
        g_string_assign(defined.said, (first.error ? first.error : second.error)->message);
        defined.readers = SKEP_ENGINE_NONE;
        return defined;
    }

    const SkepShape *shapes[] = {first.reading.shape, second.reading.shape};
    unsigned count = second_text ? 2 : 1;
    g_autoptr(SkepType) schema = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < count; i++) {
        skep_type_merge(schema, shapes[i]->schema);
        hear_notes(&defined, shapes[i]->notes);
    }
    shapes[0]->format->refine(schema, shapes, count);
    defined.rows = first.reading.rows + second.reading.rows;
    defined.table = skep_table_new();
    defined.table->location = g_strdup("file:/lake/table");
    g_array_unref(defined.table->descriptor->columns);
    defined.table->descriptor->columns = skep_type_to_columns(schema);
    g_autoptr(SkepNotes) notes = skep_notes_new();
    SkepDraft draft = {
        .schema = schema, .shapes = shapes, .shape_count = count, .table = defined.table, .notes = notes};
    shapes[0]->format->define(&draft);
    hear_notes(&defined, notes);
    defined.columns = describe_columns(defined.table->descriptor->columns);
    return defined;
}

/* What a file, or two, must give. */
typedef struct {
    const char *text;
    const char *columns; /* of the table; NULL if the file is refused */
    gint64 rows;
    SkepEngines readers;
    const char *says;    /* part of a note or of the error; NULL if nothing may be said */
    const char *setting; /* "key=value", among the serde's or the table's parameters */
    const char *second;
    const char *name;
    const char *classifier;
} Case;

static inline bool has_setting(const SkepTable *table, const char *setting)
{
    g_auto(GStrv) parts = g_strsplit(setting, "=", 2);
    return g_strcmp0(skep_params_get(table->parameters, parts[0]), parts[1]) == 0 ||
           g_strcmp0(skep_params_get(table->descriptor->serde_parameters, parts[0]), parts[1]) == 0;
}

static inline void check_case(const Case *wanted)
{
    g_auto(Defined) found =
        define_samples((Sample){wanted->text, .name = wanted->name, .classifier = wanted->classifier}, wanted->second);
    bool right = g_strcmp0(found.columns, wanted->columns) == 0 && found.rows == wanted->rows &&
                 found.readers == wanted->readers &&
                 (wanted->says ? strstr(found.said->str, wanted->says) != NULL : !found.said->len) &&
                 (!wanted->setting || has_setting(found.table, wanted->setting));
    if (!right) {
        g_autofree char *shown = g_strescape(wanted->text, "\"");
        g_printerr("\n%.200s\n  gave %.300s, %" G_GINT64_FORMAT " rows, readers %d, saying: %s\n", shown,
                   found.columns ? found.columns : "nothing", found.rows, found.readers, found.said->str);
    }
    CU_ASSERT_TRUE(right);
}

#define CHECK_CASES(cases)                                                                                             \
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++)                                                       \
    check_case(&(cases)[index])

#define BOTH SKEP_ENGINE_BOTH
#define SPARK SKEP_ENGINE_SPARK
#define TRINO SKEP_ENGINE_TRINO
#define NEITHER SKEP_ENGINE_NONE
