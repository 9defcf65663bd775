/* Logs: text whose lines a pattern splits into columns. Both engines read them with Hive's regex serde. */
#include "common/serdes.h"
#include "crawler/formats/text/column.h"
#include "crawler/formats/text/details.h"
#include "crawler/formats/text/line_pattern.h"
#include "crawler/formats/text/readers.h"

#define DETAIL_REGEX "regex"
#define DETAIL_GROUPS "groups"
#define DETAIL_GROK "grok"

/* Engines turn a line that does not match into a row of NULLs. This last column keeps its text. */
#define UNMATCHED_COLUMN "unmatched_line"

/* A pattern fits a file if it matches at least half of this many first lines. */
#define SAMPLE_LINES 20

/* Bounds the backtracking on one line. */
#define MATCH_LIMIT 1000000

static const struct {
    const char *classification;
    const char *grok;
} known_logs[] = {
    {"combined_apache", "%{COMBINEDAPACHELOG}"},
    {"combined_apache", "%{EXTENDEDAPACHELOG}"},
    {"apache", "%{COMMONAPACHELOG}"},
    {"s3_access_log", "%{S3ACCESSLOG}"},
};

typedef struct {
    const SkepLinePattern *pattern;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack;
} Matcher;

static Matcher make_matcher(const SkepLinePattern *pattern)
{
    Matcher matcher = {pattern, pcre2_match_data_create_from_pattern(pattern->code, NULL),
                       pcre2_match_context_create(NULL), pcre2_jit_stack_create(32 << 10, 1 << 20, NULL)};
    pcre2_set_match_limit(matcher.limits, MATCH_LIMIT);
    pcre2_jit_stack_assign(matcher.limits, NULL, matcher.stack);
    return matcher;
}

static void matcher_clear(Matcher *matcher)
{
    pcre2_match_data_free(matcher->match);
    pcre2_match_context_free(matcher->limits);
    pcre2_jit_stack_free(matcher->stack);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Matcher, matcher_clear)

static int match_line(Matcher *matcher, const char *line, const char *end)
{
    return pcre2_match(matcher->pattern->code, (PCRE2_SPTR)line, (PCRE2_SIZE)(end - line), 0, 0, matcher->match,
                       matcher->limits);
}

/* Where the line at `at` ends, or NULL if the window holds no whole line there. */
static const char *find_line_end(const char *at, const SkepTextWindow *window)
{
    if (at >= window->end)
        return NULL;
    const SkepBlock none = {0};
    at = skep_chars_find(at, none, none);
    while (!*at && at != window->end)
        at = skep_chars_find(at + 1, none, none);
    bool undecided = at == window->end || (*at == '\r' && at + 1 == window->end);
    return undecided && (!window->last || window->cut) ? NULL : at;
}

static bool fits(const SkepLinePattern *pattern, const SkepTextWindow *head)
{
    g_auto(Matcher) matcher = make_matcher(pattern);
    unsigned lines = 0;
    unsigned matched = 0;
    const char *end = NULL;
    for (const char *at = head->start; lines < SAMPLE_LINES && (end = find_line_end(at, head));) {
        if (end != at) {
            bool matches = match_line(&matcher, at, end) >= 0;
            matched += matches;
            lines += matches || (*at != '#' && !g_ascii_isspace(*at)); /* comments and stack traces do not count */
        }
        at = skep_chars_next_line(end);
    }
    return matched > 0 && matched * 2 >= lines;
}

typedef struct {
    Matcher matcher;
    SkepTextColumn *columns;
    bool *empty; /* whether each column ever was */
    gint64 rows;
    bool unmatched;
} Scan;

static void scan_clear(Scan *scan)
{
    matcher_clear(&scan->matcher);
    g_free(scan->columns);
    g_free(scan->empty);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static bool add_line(Scan *scan, const char *line, const char *end, GError **error)
{
    scan->rows++;
    int groups = match_line(&scan->matcher, line, end);
    if (groups < 0 && groups != PCRE2_ERROR_NOMATCH)
        return skep_fail(error, SKEP_ERROR_LIMIT,
                         "the pattern backtracks too much on line %" G_GINT64_FORMAT "; make it more exact",
                         scan->rows);
    scan->unmatched |= groups < 0;
    const PCRE2_SIZE *bounds = pcre2_get_ovector_pointer(scan->matcher.match);
    for (int i = 1; i < groups; i++) {
        SkepTextColumn *column = &scan->columns[i - 1];
        bool text = column->declared && column->declared->kind == SKEP_TYPE_STRING;
        if (bounds[2 * i] == PCRE2_UNSET || text || skep_tally_is_settled(&column->tally))
            continue;
        SkepValueKind kind = skep_text_column_add(column, line + bounds[2 * i], bounds[2 * i + 1] - bounds[2 * i]);
        /* The serde takes no timestamp formats, and reads an empty boolean as false. */
        scan->empty[i - 1] |= kind == SKEP_VALUE_NONE;
        if (kind == SKEP_VALUE_ISO_TIMESTAMP || (scan->empty[i - 1] && (column->tally.kinds & SKEP_VALUE_BOOLEAN))) {
            column->tally = (SkepTally)SKEP_TALLY_OF_TEXT;
            column->overruled = column->declared != NULL;
        }
    }
    return true;
}

static bool read_lines(Scan *scan, SkepTextInput *input, GError **error)
{
    const SkepTextWindow *window = skep_text_input_window(input);
    for (;;) {
        const char *at = window->start;
        for (const char *end; (end = find_line_end(at, window)); at = skep_chars_next_line(end)) {
            if (!add_line(scan, at, end, error))
                return false;
        }
        if (window->last)
            return true;
        if (!skep_text_input_advance(input, at, error))
            return false;
    }
}

static bool read_log(SkepTextInput *input, const SkepLinePattern *pattern, const char *classification, const char *grok,
                     SkepReading *out, GError **error)
{
    unsigned count = pattern->names->len;
    g_auto(Scan) scan = {
        .matcher = make_matcher(pattern), .columns = g_new0(SkepTextColumn, count), .empty = g_new0(bool, count)};
    for (unsigned i = 0; i < count; i++)
        scan.columns[i].declared = g_ptr_array_index(pattern->types, i);
    if (!read_lines(&scan, input, error))
        return false;

    g_autoptr(SkepShape) shape = skep_shape_new(&skep_format_log, skep_type_new(SKEP_TYPE_STRUCT));
    for (unsigned i = 0; i < count; i++)
        skep_text_column_finish(&scan.columns[i], g_ptr_array_index(pattern->names, i), shape);
    if (scan.unmatched) {
        const SkepField *field =
            skep_text_column_finish(&(SkepTextColumn){.tally = SKEP_TALLY_OF_TEXT}, UNMATCHED_COLUMN, shape);
        skep_notes_add(shape->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_NONE,
                       "some lines do not match the log's pattern and are kept whole in the column %s; leave them "
                       "out with WHERE %s IS NULL",
                       field->name, field->name);
    }
    skep_json_set_text(shape->details, DETAIL_REGEX, pattern->regex);
    skep_json_set_text(shape->details, DETAIL_GROK, grok);
    skep_json_set_text(shape->details, SKEP_DETAIL_CLASSIFICATION, classification);
    skep_details_count(shape, DETAIL_GROUPS, count);
    return skep_text_input_finish(input, shape, scan.rows, out, error);
}

/* Compiled once, when a file first looks like a log. */
static const SkepLinePattern *known_pattern(size_t index)
{
    static SkepLinePattern *compiled[G_N_ELEMENTS(known_logs)];
    if (g_once_init_enter(&compiled[index]))
        g_once_init_leave(&compiled[index], skep_line_pattern_from_grok(known_logs[index].grok, NULL, NULL));
    return compiled[index];
}

/* Every known log has a date like [17/Apr/2023:12:30:15 +0000] early in each line. */
static bool has_bracketed_date(const SkepTextWindow *head)
{
    const char *end = head->start + MIN(head->end - head->start, 4096);
    for (const char *at = head->start; (at = memchr(at, '[', (size_t)(end - at))); at++) {
        if (at[3] == '/' && at[7] == '/' && at[12] == ':')
            return true;
    }
    return false;
}

bool skep_log_read(SkepTextInput *input, const SkepClassifier *classifier, SkepReading *out, GError **error)
{
    const SkepTextWindow *head = skep_text_input_window(input);
    if (classifier && fits(classifier->pattern, head)) {
        const json_t *definition = classifier->definition;
        bool grok = strcmp(skep_json_text(definition, "kind"), "grok") == 0;
        return read_log(input, classifier->pattern, skep_json_text(definition, "classification"),
                        grok ? skep_json_text(definition, "pattern") : NULL, out, error);
    }
    bool likely = !classifier && has_bracketed_date(head);
    for (size_t i = 0; i < G_N_ELEMENTS(known_logs) && likely; i++) {
        if (fits(known_pattern(i), head))
            return read_log(input, known_pattern(i), known_logs[i].classification, NULL, out, error);
    }
    return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "its lines do not match");
}

static void define(SkepDraft *draft)
{
    if (skep_text_settle_encoding(draft))
        skep_text_rule_out(draft, SKEP_ENGINE_SPARK, "the log is not UTF-8", "save the files as UTF-8");
    skep_text_set_serde(draft, SKEP_SERDE_REGEX);

    /* Hive wants exactly one group for each column. */
    const json_t *details = draft->shapes[0]->details;
    g_autoptr(GString) regex = g_string_new(skep_json_text(details, DETAIL_REGEX));
    gint64 groups = skep_json_integer(details, DETAIL_GROUPS);
    for (gint64 i = groups; i < draft->schema->field_count; i++)
        g_string_append(regex, "|(.*)");
    skep_text_set_option(draft, "input.regex", regex->str);
    skep_params_set(draft->table->parameters, "grokPattern", skep_json_text(details, DETAIL_GROK));
    if (draft->fails & SKEP_ENGINE_SPARK)
        skep_text_shut_out_spark(draft);
}

static char *misfit(const SkepShape *first, const SkepShape *other)
{
    return skep_details_same(first, other, DETAIL_REGEX) ? NULL : g_strdup("its lines follow another pattern");
}

const SkepFormat skep_format_log = {
    .name = "log",
    .read_text = skep_log_read,
    .positional = true,
    .takes_any_file = true,
    .misfit = misfit,
    .refine = skep_text_keep_integers,
    .define = define,
};
