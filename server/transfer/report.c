#include "server/transfer/report.h"

const char *const skep_outcome_names[SKEP_OUTCOME_COUNT] = {
    "same", "added", "changed", "dropped", "kept", "skipped", "conflict", "different", "failed",
};

void skep_transfer_report_init(SkepTransferReport *report)
{
    *report = (SkepTransferReport){.findings = json_array(), .roots = skep_names_new()};
}

void skep_transfer_report_clear(SkepTransferReport *report)
{
    g_clear_pointer(&report->findings, json_decref);
    g_clear_pointer(&report->roots, g_ptr_array_unref);
}

gint64 skep_transfer_report_total(const SkepTransferReport *report, SkepOutcome outcome)
{
    gint64 total = 0;
    for (int kind = 0; kind < SKEP_KIND_COUNT; kind++)
        total += report->counts[kind][outcome];
    return total;
}

char *skep_transfer_name(const SkepShelf *shelf, const char *key)
{
    const SkepName *in = &shelf->in;
    const char *const parts[] = {g_strcmp0(in->catalog, SKEP_DEFAULT_CATALOG) == 0 ? NULL : in->catalog, in->database,
                                 in->table, key};
    GString *name = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i] && *parts[i] && name->len)
            g_string_append_c(name, i == G_N_ELEMENTS(parts) - 1 && in->table ? '/' : '.');
        g_string_append(name, parts[i] ? parts[i] : "");
    }
    return g_string_free(name, FALSE);
}

void skep_transfer_report_find(SkepTransferReport *report, const char *outcome, const SkepShelf *shelf, const char *key,
                               const char *detail)
{
    const SkepKindInfo *kind = &skep_kinds[shelf->kind];
    g_autofree char *name = skep_transfer_name(shelf, key);
    g_autofree char *text = detail ? g_utf8_make_valid(detail, -1) : NULL;
    json_array_append_new(report->findings, json_pack("{s:s, s:s, s:s, s:s*}", "outcome", outcome, "kind",
                                                      key ? kind->name : kind->plural, "name", name, "detail", text));
}
