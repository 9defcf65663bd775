#include "cli/migration.h"

#include "cli/print.h"
#include "cli/server_side.h"
#include "server/transfer/transfer.h"
#include "thrift/client.h"

#define TERMINAL_PROGRESS_US (G_USEC_PER_SEC / 5)
#define LOGGED_PROGRESS_US (10L * G_USEC_PER_SEC)

bool skep_migration_names_metastore(const char *operand)
{
    return g_str_equal(operand, "glue") || g_str_has_prefix(operand, "thrift://");
}

bool skep_migration_refuse_flags(const SkepSettings *settings, const char *const *taken, GError **error)
{
    for (const SkepSetting *row = skep_setting_table; row->name; row++) {
        bool fits = g_strv_contains(taken, row->name) || skep_setting_in_scope(row, "client");
        if (!fits && skep_settings_given(settings, row->name, "flag"))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                             "--%s is for copying from or to a metastore; a backup is whole", row->name);
    }
    return true;
}

typedef struct {
    bool on_terminal;
    gint64 due_us;
} Progress;

static gint64 count_kind(const SkepTransferReport *report, SkepKind kind)
{
    gint64 total = 0;
    for (int outcome = 0; outcome < SKEP_OUTCOME_COUNT; outcome++)
        total += report->counts[kind][outcome];
    return total;
}

static void show_progress(const SkepTransferReport *report, const char *place, gpointer data)
{
    Progress *progress = data;
    if (g_get_monotonic_time() < progress->due_us || !*place)
        return;
    progress->due_us = g_get_monotonic_time() + (progress->on_terminal ? TERMINAL_PROGRESS_US : LOGGED_PROGRESS_US);
    g_autofree char *shown = skep_printable(place);
    fprintf(stderr,
            progress->on_terminal ? SKEP_CLEAR_LINE "tables: %" G_GINT64_FORMAT ", partitions: %" G_GINT64_FORMAT
                                                    ", at %.40s"
                                  : "tables: %" G_GINT64_FORMAT ", partitions: %" G_GINT64_FORMAT ", at %s\n",
            count_kind(report, SKEP_KIND_TABLE), count_kind(report, SKEP_KIND_PARTITION), shown);
}

static void print_json(const SkepTransferReport *report)
{
    json_t *counts = json_object();
    for (int kind = 0; kind < SKEP_KIND_COUNT; kind++) {
        for (int outcome = 0; outcome < SKEP_OUTCOME_COUNT; outcome++) {
            if (report->counts[kind][outcome])
                json_object_set_new(skep_json_ensure_object(counts, skep_kinds[kind].plural),
                                    skep_outcome_names[outcome], json_integer(report->counts[kind][outcome]));
        }
    }
    json_t *roots = skep_json_from_strings(report->roots);
    g_autoptr(json_t) json =
        json_pack("{s:o, s:O, s:o}", "counts", counts, "findings", report->findings, "warehouse_roots", roots);
    skep_print_json(json);
}

static void print_findings(const json_t *findings)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (findings, i, finding) {
        const char *name = skep_json_text(finding, "name");
        const char *detail = skep_json_text(finding, "detail");
        g_autofree char *line =
            g_strdup_printf("%-9s %s%s%s%s%s", skep_json_text(finding, "outcome"), skep_json_text(finding, "kind"),
                            *name ? " " : "", name, detail ? ": " : "", detail ? detail : "");
        g_autofree char *shown = skep_printable(line);
        puts(shown);
    }
    if (json_array_size(findings))
        putchar('\n');
}

static void print_counts(const SkepTransferReport *report)
{
    g_autoptr(SkepGrid) grid = skep_grid_new("", NULL);
    for (SkepOutcome outcome = 0; outcome < SKEP_OUTCOME_COUNT; outcome++) {
        g_autofree char *capitals = g_ascii_strup(skep_outcome_names[outcome], -1);
        g_autofree char *heading = g_strconcat(">", capitals, NULL);
        if (skep_transfer_report_total(report, outcome))
            skep_grid_add_heading(grid, heading);
    }
    for (SkepKind kind = 0; kind < SKEP_KIND_COUNT; kind++) {
        if (!count_kind(report, kind))
            continue;
        skep_grid_add(grid, skep_kinds[kind].plural, NULL);
        for (SkepOutcome outcome = 0; outcome < SKEP_OUTCOME_COUNT; outcome++) {
            if (skep_transfer_report_total(report, outcome))
                skep_grid_append(grid, "%" G_GINT64_FORMAT, report->counts[kind][outcome]);
        }
    }
    skep_grid_print(grid, stdout);
}

static void print_roots(const SkepNames *roots)
{
    if (roots->len == 0)
        return;
    puts("\nManaged tables lie outside skep's warehouse roots, where it refuses to rename or drop them.\n"
         "Restart the server with these flags added:\n");
    for (unsigned i = 0; i < roots->len; i++) {
        g_autofree char *shown = skep_printable(roots->pdata[i]);
        g_autofree char *quoted = g_shell_quote(shown);
        printf("  --warehouse-root %s\n", quoted);
    }
}

static void print_report(const SkepTransfer *transfer, const SkepTransferReport *report)
{
    print_findings(report->findings);
    print_counts(report);
    print_roots(report->roots);
    if (transfer->outward && transfer->mode != SKEP_TRANSFER_VERIFY &&
        skep_transfer_report_total(report, SKEP_OUTCOME_ADDED))
        puts("\nA Hive Metastore sets creation times itself, and makes the directories that are missing.");
    if (transfer->mode == SKEP_TRANSFER_DRY_RUN)
        puts("\nThis was a dry run: nothing was changed.");
}

static bool judge(const SkepTransferReport *report, GError **error)
{
    static const struct {
        SkepOutcome outcome;
        const char *words;
    } faults[] = {
        {SKEP_OUTCOME_FAILED, "objects that failed"},
        {SKEP_OUTCOME_DIFFERENT, "objects that differ"},
        {SKEP_OUTCOME_CONFLICT, "conflicts, in which --overwrite would let the source win"},
    };
    g_autoptr(GString) message = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        gint64 count = skep_transfer_report_total(report, faults[i].outcome);
        if (count)
            g_string_append_printf(message, "%s%s: %" G_GINT64_FORMAT, message->len ? "; " : "", faults[i].words,
                                   count);
    }
    return message->len == 0 || skep_fail(error, SKEP_ERROR_CONFLICT, "%s", message->str);
}

static bool read_kinds(const SkepSettings *settings, unsigned *out_kinds, GError **error)
{
    static const struct {
        const char *word;
        unsigned kinds;
    } optional[] = {
        {"statistics", SKEP_KIND_BIT(SKEP_KIND_STATISTICS)},
        {"functions", SKEP_KIND_BIT(SKEP_KIND_FUNCTION)},
        {"constraints", SKEP_KIND_BIT(SKEP_KIND_CONSTRAINT) | SKEP_KIND_BIT(SKEP_KIND_FOREIGN_KEY)},
        {"grants",
         SKEP_KIND_BIT(SKEP_KIND_ROLE) | SKEP_KIND_BIT(SKEP_KIND_MEMBERSHIP) | SKEP_KIND_BIT(SKEP_KIND_GRANT)},
    };
    *out_kinds = ~0U;
    for (const char *const *word = skep_settings_list(settings, "without"); *word; word++) {
        size_t i = 0;
        while (i < G_N_ELEMENTS(optional) && !g_str_equal(optional[i].word, *word))
            i++;
        if (i == G_N_ELEMENTS(optional))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                             "--without takes statistics, functions, constraints or grants, not '%s'", *word);
        *out_kinds &= ~optional[i].kinds;
    }
    return true;
}

/* Leaves `*out_regex` NULL if there are no patterns. */
static bool read_patterns(const SkepSettings *settings, GRegex **out_regex, GError **error)
{
    g_autofree char *pattern = g_strjoinv("|", (GStrv)skep_settings_list(settings, "databases"));
    g_autofree char *regex = *pattern ? skep_pattern_to_regex(pattern) : NULL;
    *out_regex = regex ? g_regex_new(regex, G_REGEX_CASELESS, 0, NULL) : NULL;
    return !regex || *out_regex ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT, "--databases: '%s' is not a pattern like sales*", pattern);
}

static bool read_mode(const SkepSettings *settings, SkepTransfer *transfer, GError **error)
{
    bool verify = skep_settings_switch(settings, "verify");
    bool dry_run = skep_settings_switch(settings, "dry-run");
    transfer->overwrite = skep_settings_switch(settings, "overwrite");
    transfer->mode = verify ? SKEP_TRANSFER_VERIFY : dry_run ? SKEP_TRANSFER_DRY_RUN : SKEP_TRANSFER_COPY;
    return !verify || !(dry_run || transfer->overwrite) ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                     "--verify changes nothing, so it goes with neither --dry-run nor --overwrite");
}

static SkepSide *open_other(const SkepSettings *settings, const char *operand, GError **error)
{
    if (g_str_equal(operand, "glue"))
        return skep_glue_side_open(skep_settings_text(settings, "glue-endpoint"), error);
    SkepThriftOptions options = skep_thrift_options(settings);
    options.token = NULL; /* it is --server's, and no other metastore may have it for the asking */
    SkepMetastore *metastore = skep_thrift_metastore_connect(operand, &options, error);
    return metastore ? skep_thrift_side_open(metastore, operand, error) : NULL;
}

static bool run_and_report(const SkepSettings *settings, SkepTransfer transfer, GError **error)
{
    Progress progress = {.on_terminal = skep_is_terminal(stderr)};
    transfer.progress = show_progress;
    transfer.data = &progress;
    g_auto(SkepTransferReport) report = {0};
    g_autoptr(GError) cause = NULL;
    skep_transfer_run(&transfer, &report, &cause);
    if (progress.on_terminal)
        fputs(SKEP_CLEAR_LINE, stderr);
    if (skep_settings_switch(settings, "json"))
        print_json(&report);
    else
        print_report(&transfer, &report);
    fflush(stdout);
    if (cause)
        return skep_fail(error, cause->code, "%s; run the same command again to go on", cause->message);
    if (transfer.databases && count_kind(&report, SKEP_KIND_DATABASE) == 0)
        return skep_fail(error, SKEP_ERROR_NOT_FOUND, "no database fits --databases");
    return judge(&report, error);
}

static bool migrate(const SkepSettings *settings, const char *operand, bool outward, GError **error)
{
    SkepTransfer transfer = {.outward = outward};
    g_autoptr(GRegex) databases = NULL;
    g_autoptr(SkepRewrites) rewrites = skep_rewrites_parse(skep_settings_list(settings, "rewrite-location"), error);
    if (!rewrites || !read_mode(settings, &transfer, error) || !read_kinds(settings, &transfer.kinds, error) ||
        !read_patterns(settings, &databases, error))
        return false;
    transfer.databases = databases;
    transfer.rewrites = rewrites;
    transfer.home = skep_server_side_open(settings, error);
    g_autoptr(SkepSide) home = transfer.home ? &transfer.home->side : NULL;
    g_autoptr(SkepSide) other = home ? open_other(settings, operand, error) : NULL;
    transfer.other = other;
    return other && run_and_report(settings, transfer, error);
}

bool skep_migration_import(const SkepSettings *settings, const char *source, GError **error)
{
    return migrate(settings, source, false, error);
}

bool skep_migration_export(const SkepSettings *settings, const char *target, GError **error)
{
    if (!g_str_has_prefix(target, "thrift://"))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                         "'%s' is not a metastore like thrift://HOST:PORT; for a backup, run skep export > FILE",
                         target);
    return migrate(settings, target, true, error);
}
