/* Whether a table's files fit it. A crawl that writes nothing reads them and plans; its plan is the diagnosis. */
#include <string.h>

#include "common/location.h"
#include "crawler/crawl.h"
#include "crawler/definition.h"
#include "crawler/evolve.h"
#include "crawler/marks.h"
#include "server/catalog/metastore.h"
#include "server/doctor/patient.h"

#define MOST_STRAYS 20
#define TO_APPLY " --on-change apply"

/* Files that do not fit, of one kind and in one folder. */
typedef struct {
    char *location; /* of the first */
    gint64 count;
    char *reason;
    bool can_be_hidden; /* false of a whole table, and of a file that is only out of reach */
} Stray;

typedef struct {
    const SkepPatient *patient;
    GArray *strays;
    bool any_fits;
    bool any_readable;   /* of the strays */
    char *needed_change; /* why the first files that would fit another definition do not fit this one */
} Inspection;

static void stray_clear(gpointer data)
{
    Stray *stray = data;
    g_free(stray->location);
    g_free(stray->reason);
}

static void inspection_clear(Inspection *inspection)
{
    g_array_unref(inspection->strays);
    g_free(inspection->needed_change);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspection, inspection_clear)

/* Writers store these types under each other's names, and engines read them so. */
static bool are_kin(const char *a, const char *b)
{
    static const char *const families[] = {"^(string|varchar|char|binary)", "^(tinyint|smallint|int)$", "^timestamp"};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (g_regex_match_simple(families[i], a, 0, 0) && g_regex_match_simple(families[i], b, 0, 0))
            return true;
    }
    return false;
}

/* A crawl does not judge the columns of a table that it did not make. Only a file that declares its own can be held to
 * them, and a column that only one side has is ordinary. */
static char *foreign_misfit(const SkepTable *table, const SkepShape *shape)
{
    g_autoptr(SkepType) columns =
        shape->format && shape->format->magic ? skep_definition_schema(table, shape->format) : NULL;
    if (!columns || columns->field_count == 0 || skep_type_find_field(shape->schema, "_col0"))
        return NULL;
    g_autoptr(SkepEvolutions) changes = skep_evolutions_new();
    skep_type_free(skep_evolve(columns, shape->schema, shape->format, changes));
    for (unsigned i = 0; i < changes->len; i++) {
        const SkepEvolution *change = skep_evolution_at(changes, i);
        const bool clashes =
            change->kind == SKEP_EVOLVE_WIDENED ||
            (change->kind == SKEP_EVOLVE_NARROWER && !change->safe && g_str_equal(change->from, "string"));
        if (clashes && !are_kin(change->from, change->to))
            return g_strdup_printf("its column %s needs the type %s, and the table's is %s", change->path, change->to,
                                   change->from);
    }
    for (unsigned i = 0; i < columns->field_count; i++) {
        if (skep_type_find_field(shape->schema, columns->fields[i].name))
            return NULL;
    }
    return g_strdup("it has none of the table's columns");
}

static void inspect(const SkepJudgedFiles *files, gpointer data)
{
    Inspection *inspection = data;
    /* Its owner has described a folder format, such as Hudi, by the files inside. */
    if (!files->columns_judged && files->shape->format && files->shape->format->marker)
        return;
    const bool can_be_hidden = files->shape->fault != SKEP_FAULT_UNREADABLE &&
                               *skep_location_below(files->location, inspection->patient->location);
    g_autofree char *reason = files->misfit           ? g_strdup(files->misfit)
                              : files->columns_judged ? NULL
                                                      : foreign_misfit(inspection->patient->table, files->shape);
    if (!reason) {
        inspection->any_fits = true;
    } else if (files->needs_change) {
        if (!inspection->needed_change)
            inspection->needed_change = g_strdup_printf("%s does not fit: %s", files->location, reason);
    } else {
        inspection->any_readable |= files->shape->format != NULL;
        if (inspection->strays->len < MOST_STRAYS)
            g_array_append_vals(
                inspection->strays,
                &(Stray){g_strdup(files->location), files->count, g_steal_pointer(&reason), can_be_hidden}, 1);
    }
}

/* Engines pass over a file whose name starts with an underscore. */
static char *hiding_command(const char *location)
{
    const char *path = skep_location_local_path(location);
    g_autofree char *from = path ? g_strdup(path) : skep_location_place(location);
    const char *name = strrchr(from, '/') + 1;
    g_autofree char *to = g_strdup_printf("%.*s_%s", (int)(name - from), from, name);
    return path ? skep_doctor_command("mv -n %s %s", from, to) : skep_doctor_command("aws s3 mv %s %s", from, to);
}

static void report_strays(const Inspection *inspection)
{
    const SkepPatient *patient = inspection->patient;
    const bool crawled = skep_table_is_crawled(patient->table);
    for (unsigned i = 0; i < inspection->strays->len; i++) {
        const Stray *stray = &g_array_index(inspection->strays, Stray, i);
        /* The crawl undoes any withdrawal or suspension that the file caused. */
        g_autofree char *hide = hiding_command(stray->location);
        g_autofree char *crawl = crawled ? skep_patient_crawl_command(patient, "") : NULL;
        g_autofree char *fix = stray->can_be_hidden ? g_strjoin(" && ", hide, crawl, NULL) : NULL;
        g_autofree char *others = g_strdup_printf(" (likewise %" G_GINT64_FORMAT " more beside it)", stray->count - 1);
        skep_doctor_report(patient->doctor, SKEP_PROBLEM("file_misfit", patient->name, fix), "%s does not fit: %s%s%s",
                           stray->location, stray->reason, stray->count > 1 ? others : "",
                           fix ? ". The fix hides it, and its rows, from engines" : "");
    }
}

/* Whether the files speak against the definition, and not the other way round. */
static bool report_outdated(const Inspection *inspection, bool can_be_redefined)
{
    const SkepPatient *patient = inspection->patient;
    const Stray *first = inspection->strays->len ? &g_array_index(inspection->strays, Stray, 0) : NULL;
    const bool none_fits = first && !inspection->any_fits && can_be_redefined;
    g_autofree char *fix = skep_patient_crawl_command(patient, TO_APPLY);
    const SkepFinding finding = SKEP_PROBLEM("definition_outdated", patient->name, fix);
    if (inspection->needed_change)
        skep_doctor_report(patient->doctor, finding, "%s", inspection->needed_change);
    else if (none_fits)
        skep_doctor_report(
            patient->doctor, finding, "no file fits the table (%s: %s)%s", first->location, first->reason,
            skep_table_is_crawled(patient->table) ? "; if it was crawled with --classifier, give that here"
                                                  : "; the fix hands its definition to the crawler");
    return inspection->needed_change || none_fits;
}

typedef struct {
    const char *change; /* its kind in the crawl's report */
    bool applied;
    bool despite_strays; /* it is no mere consequence of files that do not fit */
    SkepFindingLevel level;
    const char *kind;
    const char *flags;
} Diagnosis;

static const Diagnosis diagnoses[] = {
    {"partitions_added", true, true, SKEP_FINDING_PROBLEM, "partitions_unregistered", ""},
    {"partitions_missing", false, true, SKEP_FINDING_PROBLEM, "partitions_missing", " --on-delete delete"},
    {"column_added", true, false, SKEP_FINDING_PROBLEM, "definition_outdated", ""},
    {"column_changed", true, false, SKEP_FINDING_PROBLEM, "definition_outdated", ""},
    {"column_removed", true, false, SKEP_FINDING_PROBLEM, "definition_outdated", ""},
    {"definition_changed", true, false, SKEP_FINDING_PROBLEM, "definition_outdated", ""},
    {"column_removed", false, false, SKEP_FINDING_WARNING, "column_unused", TO_APPLY},
};

/* One finding for each kind of change, in the words of the first. */
static void report_changes(const SkepPatient *patient, const json_t *changes, bool has_strays)
{
    for (const Diagnosis *row = diagnoses; row < diagnoses + G_N_ELEMENTS(diagnoses); row++) {
        const char *first = NULL;
        gint64 count = 0;
        for (size_t i = 0; i < json_array_size(changes); i++) {
            const json_t *change = json_array_get(changes, i);
            if (g_str_equal(skep_json_text(change, "kind"), row->change) &&
                json_is_true(json_object_get(change, "applied")) == row->applied && count++ == 0)
                first = skep_json_text(change, "message");
        }
        if (!first || (has_strays && !row->despite_strays))
            continue;
        g_autofree char *fix = skep_patient_crawl_command(patient, row->flags);
        g_autofree char *others = g_strdup_printf(" (and %" G_GINT64_FORMAT " more)", count - 1);
        skep_doctor_report(patient->doctor, (SkepFinding){row->level, row->kind, patient->name, NULL, fix}, "%s%s",
                           first, count > 1 ? others : "");
    }
}

static SkepCrawlOptions *options_for(const SkepPatient *patient, GError **error)
{
    const SkepSettings *settings = patient->doctor->settings;
    g_autoptr(json_t) given = skep_crawl_options_given(settings, (const char *[]){NULL}, NULL, error);
    if (!given)
        return NULL;
    g_autoptr(json_t) json =
        json_pack("{s:[s], s:O*, s:b}", "tables", patient->name, "classifiers", json_object_get(given, "classifiers"),
                  "allow_misreads", skep_settings_switch(settings, "allow-misreads"));
    /* Of another's text files, only the format is judged. */
    if (!skep_table_is_crawled(patient->table))
        json_object_set_new(json, "sample_mb", json_integer(1));
    return skep_crawl_options_from_json(json, error);
}

/* A crawl moves the pointer of its own Iceberg table, and reports no change for that alone. */
static void check_pointer(const SkepPatient *patient, const SkepTables *planned)
{
    const char *have = skep_params_get(patient->table->parameters, SKEP_ICEBERG_POINTER);
    const SkepTable *table = planned->len ? planned->pdata[0] : patient->table;
    const char *want = skep_params_get(table->parameters, SKEP_ICEBERG_POINTER);
    g_autofree char *fix = skep_patient_crawl_command(patient, "");
    if (have && want && !g_str_equal(have, want))
        skep_doctor_report(patient->doctor, SKEP_PROBLEM("definition_outdated", patient->name, fix),
                           "the newest metadata file is %s", want);
}

bool skep_patient_check_files(const SkepPatient *patient, bool *out_has_files, GError **error)
{
    g_autoptr(SkepCrawlOptions) options = options_for(patient, error);
    if (!options)
        return false;
    g_autoptr(SkepMetastore) metastore = skep_catalog_metastore_new(patient->doctor->catalog, NULL);
    g_autoptr(SkepTables) planned = skep_tables_new();
    g_auto(Inspection) inspection = {.patient = patient, .strays = g_array_new(false, false, sizeof(Stray))};
    g_array_set_clear_func(inspection.strays, stray_clear);
    const SkepCrawl crawl = {
        .options = options,
        .storage = patient->doctor->storage,
        .metastore = metastore,
        .dry_run = true,
        .out_tables = planned,
        .judged = inspect,
        .progress_data = &inspection,
    };
    g_autoptr(json_t) report = skep_crawl_run(&crawl, error);
    if (!report)
        return false;
    *out_has_files = json_array_size(json_object_get(report, "tables")) > 0 ||
                     skep_json_integer(json_object_get(report, "counts"), "files") > 0;

    /* A crawl never redefines a managed table, and cannot define one from files that it cannot read. */
    const bool outdated =
        report_outdated(&inspection, !skep_table_is_managed(patient->table) && inspection.any_readable);
    if (!outdated)
        report_strays(&inspection);
    report_changes(patient, json_object_get(report, "changes"), outdated || inspection.strays->len > 0);
    check_pointer(patient, planned);
    return true;
}
