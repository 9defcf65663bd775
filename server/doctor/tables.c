/* Goes through the tables, and finds those, and the partitions, whose files are gone. */
#include <string.h>

#include "common/location.h"
#include "common/text.h"
#include "crawler/marks.h"
#include "server/catalog/crawlers.h"
#include "server/catalog/databases.h"
#include "server/catalog/partitions.h"
#include "server/doctor/patient.h"

enum {
    PAGE = 1000,
    MOST_NAMED = 1000, /* in one command */
};

typedef struct {
    gint64 checked;
    gint64 passed_over;
} Tally;

static void patient_clear(SkepPatient *patient)
{
    g_free(patient->name);
    g_free(patient->location);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepPatient, patient_clear)

/* `location` may be NULL, or one that skep cannot look at, and then counts as there. */
static bool look_for(const SkepDoctor *doctor, const char *location, bool *out_absent, GError **error)
{
    g_autofree char *normal = location ? skep_location_normalise(location, NULL) : NULL;
    SkepEntry entry = {.kind = SKEP_ENTRY_FILE};
    if (normal && skep_storage_supports(normal) && !skep_storage_stat(doctor->storage, normal, &entry, NULL, error))
        return false;
    *out_absent = entry.kind == SKEP_ENTRY_ABSENT;
    return true;
}

typedef struct {
    const char *below; /* partitions at or under this are passed over; may be NULL */
    SkepNames *places; /* name, location, name, location */
    char *last;
    gint64 seen;
    gint64 gone;
    GString *fix;
    char *first_gone;
} Search;

static void search_clear(Search *search)
{
    g_ptr_array_unref(search->places);
    g_free(search->last);
    g_string_free(search->fix, true);
    g_free(search->first_gone);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void note_partition(const SkepPartitionRow *row, gpointer data)
{
    Search *search = data;
    search->seen++;
    g_free(search->last);
    search->last = g_strdup(row->name);
    char *location = row->location ? skep_location_normalise(row->location, NULL) : NULL;
    if (!location || (search->below && skep_location_below(location, search->below))) {
        g_free(location);
        return;
    }
    g_ptr_array_add(search->places, g_strdup(row->name));
    g_ptr_array_add(search->places, location);
}

/* A page at a time, so that no database session waits for storage. */
static bool search_partitions(const SkepPatient *patient, Search *search, GError **error)
{
    const SkepName name = skep_table_name(patient->table);
    for (gint64 asked = 0; patient->table->partition_keys->len > 0 && search->seen == asked; asked += PAGE) {
        g_autofree char *after = g_strdup(search->last);
        g_ptr_array_set_size(search->places, 0);
        if (!skep_partitions_each(patient->doctor->catalog, &name, &(SkepPartitionQuery){.page = {after, true, PAGE}},
                                  note_partition, search, NULL, error))
            return false;
        for (unsigned i = 0; i < search->places->len; i += 2) {
            bool absent = false;
            if (!look_for(patient->doctor, search->places->pdata[i + 1], &absent, error))
                return false;
            if (absent && search->gone++ < MOST_NAMED)
                skep_doctor_add_word(search->fix, search->places->pdata[i]);
            if (absent && !search->first_gone)
                search->first_gone = g_strdup(search->places->pdata[i + 1]);
        }
    }
    return true;
}

static bool had_files(const SkepTable *table)
{
    const char *count = skep_params_get(table->parameters, "numFiles");
    return skep_table_is_crawled(table) || (count && g_ascii_strtoll(count, NULL, 10) > 0);
}

/* A new table on S3 has no folder until it is written to, so without a record of files this is only a warning. */
static void report_gone(const SkepPatient *patient, const char *location, bool is_certain)
{
    g_autoptr(GString) fix = skep_patient_drop_command(patient);
    SkepFinding finding = SKEP_PROBLEM("table_missing", patient->name, fix->str);
    finding.level = is_certain ? SKEP_FINDING_PROBLEM : SKEP_FINDING_WARNING;
    skep_doctor_report(patient->doctor, finding, "nothing is at %s; %s, drop the table", location,
                       is_certain ? "bring the files back or, if they are gone for good" : "unless files are to come");
}

/* Spark keeps the true location of a table that Hive could not read in a parameter. */
static const char *data_location(const SkepTable *table)
{
    const char *path = skep_params_get(table->descriptor->serde_parameters, "path");
    return path && table->location && g_str_has_suffix(table->location, "-__PLACEHOLDER__") ? path : table->location;
}

/* Whether its rows are simply those of the files in its folders. */
static bool is_plain(const SkepTable *table)
{
    const char *input = table->descriptor->input_format;
    return data_location(table) == table->location && !skep_params_get(table->parameters, SKEP_ICEBERG_POINTER) &&
           !skep_params_get(table->parameters, "storage_handler") && !(input && strstr(input, "Symlink"));
}

/* Whether a crawl from the command line would read the files as whatever made the table reads them. */
static bool can_be_crawled(const SkepPatient *patient)
{
    const SkepTable *table = patient->table;
    if (!skep_table_is_crawled(table))
        return is_plain(table);
    const char *name = skep_params_get(table->parameters, SKEP_MARK_CRAWLER);
    g_autoptr(json_t) crawler = name ? skep_saved_get(patient->doctor->catalog, SKEP_SAVED_CRAWLER, name, NULL) : NULL;
    return json_array_size(json_object_get(crawler, "classifiers")) == 0 &&
           !json_is_true(json_object_get(crawler, "allow_misreads"));
}

static bool examine(const SkepPatient *patient, GError **error)
{
    const SkepTable *table = patient->table;
    const char *pointer = skep_params_get(table->parameters, SKEP_ICEBERG_POINTER);
    bool absent = false;
    bool pointer_absent = false;
    if (!look_for(patient->doctor, patient->location, &absent, error) ||
        !look_for(patient->doctor, pointer, &pointer_absent, error))
        return false;
    if (pointer_absent && (absent || !skep_table_is_crawled(table))) {
        report_gone(patient, pointer, true);
        return true;
    }

    const bool crawls = !absent && can_be_crawled(patient);
    bool has_files = false;
    if (crawls && !skep_patient_check_files(patient, &has_files, error))
        return false;
    g_auto(Search) search = {.below = has_files ? patient->location : NULL,
                             .places = skep_names_new(),
                             .fix = skep_patient_drop_command(patient)};
    if (!search_partitions(patient, &search, error))
        return false;

    const bool emptied = crawls && !has_files && skep_table_is_crawled(table);
    if ((absent || emptied) && search.gone == search.seen)
        report_gone(patient, patient->location, had_files(table) || search.gone > 0);
    else if (search.gone > 0)
        skep_doctor_report(patient->doctor, SKEP_PROBLEM("partitions_missing", patient->name, search.fix->str),
                           "nothing is at the location of %" G_GINT64_FORMAT " partition%s, starting with %s",
                           search.gone, skep_plural(search.gone), search.first_gone);
    return true;
}

static void check_table(SkepDoctor *doctor, const SkepTable *table, Tally *tally)
{
    if (skep_table_is_view(table))
        return;
    g_auto(SkepPatient) patient = {
        .doctor = doctor,
        .table = table,
        .name = g_strconcat(table->database, ".", table->name, NULL),
        .location = data_location(table) ? skep_location_normalise(data_location(table), NULL) : NULL,
    };
    const bool reachable = patient.location && skep_storage_supports(patient.location);
    tally->checked += reachable;
    tally->passed_over += !reachable;
    g_autoptr(GError) error = NULL;
    if (reachable && !examine(&patient, &error))
        skep_doctor_report(doctor, SKEP_PROBLEM("table_unreadable", patient.name, NULL), "%s", error->message);
}

static bool check_database(SkepDoctor *doctor, const char *database, Tally *tally, GError **error)
{
    g_autofree char *after = NULL;
    for (unsigned count = PAGE; count == PAGE;) {
        g_autoptr(SkepTables) tables = skep_tables_list(
            doctor->catalog, &(SkepTableQuery){.database = database, .page = {after, true, PAGE}}, error);
        if (!tables)
            return false;
        count = tables->len;
        for (unsigned i = 0; i < count; i++)
            check_table(doctor, tables->pdata[i], tally);
        g_free(after);
        after = count ? g_strdup(((const SkepTable *)tables->pdata[count - 1])->name) : NULL;
    }
    return true;
}

static bool check_named(SkepDoctor *doctor, const char *name, Tally *tally, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", 2);
    const SkepName whole = {.database = parts[0] ? parts[0] : "", .table = parts[0] ? parts[1] : NULL};
    if (!whole.table) {
        g_autoptr(SkepDatabase) database = skep_database_get(doctor->catalog, &whole, error);
        return database && check_database(doctor, database->name, tally, error);
    }
    g_autoptr(SkepTable) table = skep_table_get(doctor->catalog, &whole, error);
    if (table)
        check_table(doctor, table, tally);
    return table != NULL;
}

bool skep_doctor_check_tables(SkepDoctor *doctor, const char *const *names, GError **error)
{
    Tally tally = {0};
    const gint64 faults = doctor->faults;
    g_autoptr(SkepNames) all =
        names[0] ? skep_names_new() : skep_database_names(doctor->catalog, &(SkepDatabaseQuery){0}, error);
    if (!all)
        return false;
    for (unsigned i = 0; i < all->len; i++) {
        if (!check_database(doctor, all->pdata[i], &tally, error))
            return false;
    }
    for (; *names; names++) {
        if (!check_named(doctor, *names, &tally, error))
            return false;
    }
    g_autofree char *others =
        g_strdup_printf("; passed over %" G_GINT64_FORMAT " with no location that skep can read", tally.passed_over);
    skep_doctor_report(doctor, SKEP_OK("tables", "tables"), "checked %" G_GINT64_FORMAT "%s%s", tally.checked,
                       doctor->faults == faults ? ", and found nothing wrong" : "", tally.passed_over ? others : "");
    return true;
}
