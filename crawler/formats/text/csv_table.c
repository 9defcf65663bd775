/* Defines a table of delimited text. Spark reads it with its own CSV reader, and Trino with one of three serdes. */
#include "common/serdes.h"
#include "crawler/formats/text/csv.h"
#include "crawler/formats/text/csv_layout.h"
#include "crawler/formats/text/readers.h"

/* Joda patterns. Without them Trino gives NULL for a timestamp with a T or a zone. */
#define TIMESTAMP_FORMATS_WITH(gap)                                                                                    \
    "yyyy-MM-dd" gap "HH:mm:ss,yyyy-MM-dd" gap "HH:mm:ssZZ,yyyy-MM-dd" gap "HH:mm:ss.SSSSSSSSS,yyyy-MM-dd" gap         \
    "HH:mm:ss.SSSSSSSSSZZ"
#define TIMESTAMP_FORMATS TIMESTAMP_FORMATS_WITH("'T'") "," TIMESTAMP_FORMATS_WITH(" ")

/* Java's regular expressions recurse for each cell. */
#define MAX_TRIMMED_COLUMNS 200

/* How Spark is rid of the lines around the rows. It cannot skip a number of them: it drops blank lines, lines that
 * start with the comment character, and then one header. */
typedef struct {
    bool possible;
    char comment; /* NUL for none */
    bool header;
} SparkMargins;

typedef struct {
    SkepDraft *draft;
    const SkepType *schema;
    char delimiter[2];
    const char *quote;
    const char *encoding;
    bool quoted;
    bool padded;
    bool escaped;
    bool whole_files; /* Spark's multiLine */
    SparkMargins margins;
} Plan;

static const char *starts(const SkepShape *shape, const char *key)
{
    const char *text = skep_json_text(shape->details, key);
    return text ? text : "";
}

/* Whether no row starts with `comment`, nor is likely to in a file yet to come. */
static bool spares_rows(const Plan *plan, char comment)
{
    const SkepDraft *draft = plan->draft;
    if (g_ascii_isalpha(comment)) {
        SkepTypeKind first = plan->schema->fields[0].type->kind;
        return first != SKEP_TYPE_STRING && first != SKEP_TYPE_UNKNOWN && first != SKEP_TYPE_BOOLEAN;
    }
    if (comment == SKEP_CSV_OTHER_START || g_ascii_isdigit(comment) || comment == '-' || comment == *plan->quote)
        return false;
    for (unsigned i = 0; i < draft->shape_count; i++) {
        if (strchr(starts(draft->shapes[i], SKEP_CSV_DETAIL_STARTS_OF_ROWS), comment))
            return false;
    }
    return !skep_text_any(draft, SKEP_DETAIL_SAMPLED);
}

static SparkMargins try_comment(const Plan *plan, char comment)
{
    SparkMargins margins = {.possible = !comment || spares_rows(plan, comment), .comment = comment};
    for (unsigned i = 0; i < plan->draft->shape_count && margins.possible; i++) {
        const SkepShape *shape = plan->draft->shapes[i];
        unsigned left_above = 0;
        for (const char *start = starts(shape, SKEP_CSV_DETAIL_STARTS_ABOVE); *start; start++)
            left_above += *start != comment;
        const char *below = starts(shape, SKEP_CSV_DETAIL_STARTS_BELOW);
        margins.possible = left_above <= 1 && (i == 0 || margins.header == (left_above == 1)) &&
                           (!below[0] || (below[0] == comment && !below[1]));
        margins.header = left_above == 1;
    }
    return margins;
}

static SparkMargins find_spark_margins(const Plan *plan)
{
    SparkMargins margins = try_comment(plan, '\0');
    bool tried[128] = {0};
    for (unsigned i = 0; i < plan->draft->shape_count && !margins.possible; i++) {
        const SkepShape *shape = plan->draft->shapes[i];
        g_autofree char *candidates =
            g_strconcat(starts(shape, SKEP_CSV_DETAIL_STARTS_BELOW), starts(shape, SKEP_CSV_DETAIL_STARTS_ABOVE), NULL);
        for (const char *comment = candidates; *comment && !margins.possible; comment++) {
            if (!tried[*comment & 127])
                margins = try_comment(plan, *comment);
            tried[*comment & 127] = true;
        }
    }
    return margins;
}

static void settle_margins(Plan *plan)
{
    SkepDraft *draft = plan->draft;
    gint64 below = skep_text_common_count(draft, SKEP_DETAIL_LINES_BELOW);
    plan->margins = find_spark_margins(plan);

    /* Rows of bare delimiters count as blank lines if Spark can drop them and all files have as many. If not, they are
     * rightly rows of NULLs. */
    if (skep_text_any(draft, SKEP_CSV_DETAIL_EMPTY_ROWS)) {
        gint64 empty_rows = skep_text_common_count(draft, SKEP_CSV_DETAIL_EMPTY_ROWS);
        SparkMargins dropping = try_comment(plan, *plan->delimiter);
        if (dropping.possible && empty_rows > 0 && below >= 0) {
            plan->margins = dropping;
            below += empty_rows;
        } else {
            skep_notes_add(
                draft->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_NONE,
                "lines of bare delimiters below the table are read as rows of NULLs; remove them if unwanted");
        }
    }
    if (!plan->margins.possible)
        skep_text_rule_out(draft, SKEP_ENGINE_SPARK, "there is a title above the header or a remark below the rows",
                           "remove those lines, or start each with #");
    skep_text_skip_lines(draft, skep_text_common_count(draft, SKEP_DETAIL_LINES_ABOVE), below);
}

static void settle_quotes(const Plan *plan)
{
    static const char remedy[] = "put such values in quotes and double the quotes inside them";
    SkepDraft *draft = plan->draft;
    if (skep_text_any(draft, SKEP_CSV_DETAIL_LOOSE_QUOTES))
        skep_text_rule_out(draft, SKEP_ENGINE_BOTH, "a value starts with a quote that does not close at its end",
                           remedy);
    if (plan->escaped && skep_text_any(draft, SKEP_CSV_DETAIL_DOUBLED_QUOTES))
        skep_text_rule_out(draft, SKEP_ENGINE_BOTH, "quotes inside values are written both as \"\" and as \\\"",
                           remedy);
    if (plan->escaped && skep_text_any(draft, SKEP_CSV_DETAIL_BACKSLASHES))
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "backslashes both escape quotes and are part of values", remedy);
    if (!plan->escaped && skep_text_any(draft, SKEP_CSV_DETAIL_CTRL_A))
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "quoted text holds the byte 0x01, which its serde drops",
                           "remove those bytes");
    if (skep_text_any(draft, SKEP_CSV_DETAIL_INNER_QUOTES))
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "some values are in quotes while others hold a bare quote",
                           remedy);
    if (skep_text_any(draft, SKEP_DETAIL_MULTILINE))
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "quoted values hold line breaks",
                           "query it with Spark, or convert it to Parquet");
}

static void settle_padding(const Plan *plan)
{
    if (plan->quoted || skep_text_any(plan->draft, SKEP_DETAIL_ISO_TIMESTAMPS) ||
        plan->schema->field_count > MAX_TRIMMED_COLUMNS)
        skep_text_rule_out(plan->draft, SKEP_ENGINE_TRINO, "the cells are padded with spaces", "remove the padding");
}

static void use_simple_serde(const Plan *plan)
{
    /* Hive reads a delimiter that is a number as the code of a byte. */
    g_autofree char *code = g_strdup_printf("%d", *plan->delimiter);
    skep_text_set_serde(plan->draft, SKEP_SERDE_TEXT);
    skep_text_set_option(plan->draft, "field.delim", g_ascii_isdigit(*plan->delimiter) ? code : plan->delimiter);
    skep_text_set_option(plan->draft, "timestamp.formats", TIMESTAMP_FORMATS);
    if (*plan->delimiter != SKEP_HIVE_DELIMITER)
        skep_text_set_option(plan->draft, "serialization.null.format", "");
}

/* Trino takes every column of this serde for text, and fails on a partition that says otherwise. */
static void use_quoted_serde(const Plan *plan)
{
    g_autoptr(SkepType) texts = skep_type_copy(plan->schema);
    for (unsigned i = 0; i < texts->field_count && !(plan->draft->fails & SKEP_ENGINE_TRINO); i++)
        skep_type_reset(texts->fields[i].type, SKEP_TYPE_STRING);
    skep_text_retype_columns(plan->draft, texts);
    skep_text_set_serde(plan->draft, SKEP_SERDE_OPEN_CSV);
    skep_text_set_option(plan->draft, "separatorChar", plan->delimiter);
    skep_text_set_option(plan->draft, "quoteChar", plan->quote);
    /* The serde cannot do without an escape character, and drops it from the values. */
    skep_text_set_option(plan->draft, "escapeChar", plan->escaped ? "\\" : "\x01");
}

/* The simple serde reads " 2" as NULL, so a pattern trims each cell. */
static void use_trimming_serde(const Plan *plan)
{
    char delimiter = *plan->delimiter;
    const char *spaces = delimiter == '\t' ? " " : delimiter == ' ' ? "\\t" : " \\t";
    g_autofree char *cell = g_strdup_printf("[%s]*+([^\\x%02x]*[^\\x%02x%s])?[%s]*+(?:\\x%02x|$)", spaces, delimiter,
                                            delimiter, spaces, spaces, delimiter);
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (unsigned i = 0; i < plan->schema->field_count; i++)
        g_string_append(pattern, cell);
    skep_text_set_serde(plan->draft, SKEP_SERDE_REGEX);
    skep_text_set_option(plan->draft, "input.regex", g_string_append(pattern, ".*")->str);
}

static bool is_rectangular(const Plan *plan)
{
    for (unsigned i = 0; i < plan->draft->shape_count; i++) {
        if (plan->draft->shapes[i]->schema->field_count != plan->schema->field_count)
            return false;
    }
    return !skep_text_any(plan->draft, SKEP_CSV_DETAIL_RAGGED);
}

static void use_spark_reader(const Plan *plan)
{
    SkepDraft *draft = plan->draft;
    bool hive_text = *plan->delimiter == SKEP_HIVE_DELIMITER;
    skep_draft_set_spark_source(draft, "csv", plan->schema);
    skep_text_set_option(draft, "sep", *plan->delimiter == '\\' ? "\\\\" : plan->delimiter);
    skep_text_set_option(draft, "header", plan->margins.header ? "true" : "false");
    skep_text_set_option(draft, "encoding", plan->encoding);
    if (plan->quoted)
        skep_text_set_option(draft, "escape", plan->escaped ? "\\" : plan->quote);
    if (plan->quoted && *plan->quote != '"')
        skep_text_set_option(draft, "quote", plan->quote);
    if (!plan->quoted && (hive_text || *plan->quote != '"' || skep_text_any(draft, SKEP_CSV_DETAIL_LOOSE_QUOTES) ||
                          skep_text_any(draft, SKEP_CSV_DETAIL_SERDE)))
        skep_text_set_option(draft, "quote", "");
    if (hive_text)
        skep_text_set_option(draft, "nullValue", "\\N");
    if (plan->margins.comment)
        skep_text_set_option(draft, "comment", (char[]){plan->margins.comment, '\0'});
    if (plan->whole_files)
        skep_text_set_option(draft, "multiLine", "true");
    if (plan->padded) {
        skep_text_set_option(draft, "ignoreLeadingWhiteSpace", "true");
        skep_text_set_option(draft, "ignoreTrailingWhiteSpace", "true");
    }
    /* What was not read may not fit, and must not become NULL in silence. This mode also refuses ragged rows. */
    if (skep_text_any(draft, SKEP_DETAIL_SAMPLED) && is_rectangular(plan))
        skep_text_set_option(draft, "mode", "FAILFAST");
}

/* On Hive's own text Spark does better with the serde, since its reader cannot tell an empty string from NULL. */
static bool spark_can_use_serde(const Plan *plan)
{
    const SkepDraft *draft = plan->draft;
    return *plan->delimiter == SKEP_HIVE_DELIMITER && !draft->fails && !skep_text_any(draft, SKEP_DETAIL_LINES_ABOVE) &&
           !skep_text_any(draft, SKEP_DETAIL_LINES_BELOW) && !skep_text_any(draft, SKEP_DETAIL_ISO_TIMESTAMPS);
}

static void comment_columns(const SkepDraft *draft)
{
    g_autoptr(json_t) headings = json_object();
    for (unsigned i = 0; i < draft->shape_count; i++)
        json_object_update_missing(headings, json_object_get(draft->shapes[i]->details, SKEP_CSV_DETAIL_HEADINGS));
    const SkepColumns *columns = draft->table->descriptor->columns;
    for (unsigned i = 0; i < columns->len; i++) {
        SkepColumn *column = skep_column_at(columns, i);
        if (!column->comment)
            column->comment = g_strdup(skep_json_text(headings, column->name));
    }
}

static void define(SkepDraft *draft)
{
    const json_t *details = draft->shapes[0]->details;
    const char *quote = skep_json_text(details, SKEP_CSV_DETAIL_QUOTE);
    Plan plan = {
        .draft = draft,
        .schema = draft->schema,
        .delimiter = {*skep_json_text(details, SKEP_CSV_DETAIL_DELIMITER)},
        .quote = quote ? quote : "\"",
        .encoding = skep_text_settle_encoding(draft),
        .quoted = skep_text_any(draft, SKEP_CSV_DETAIL_QUOTED) ||
                  g_strcmp0(skep_json_text(details, SKEP_CSV_DETAIL_SERDE), "quoted") == 0,
        .padded = skep_text_any(draft, SKEP_CSV_DETAIL_PADDED),
        .escaped = skep_text_any(draft, SKEP_CSV_DETAIL_ESCAPED_QUOTES),
    };
    plan.whole_files = skep_text_any(draft, SKEP_DETAIL_MULTILINE) || g_strcmp0(plan.encoding, SKEP_UTF_16) == 0;
    if (plan.whole_files && skep_text_any(draft, SKEP_CSV_DETAIL_UNEVEN_LINES))
        skep_text_rule_out(draft, SKEP_ENGINE_SPARK, "a file mixes kinds of line end or has lines of spaces",
                           "save it again with one kind and no such lines");
    if (plan.quoted)
        settle_quotes(&plan);
    if (plan.padded)
        settle_padding(&plan);
    settle_margins(&plan);
    comment_columns(draft);

    if (plan.quoted)
        use_quoted_serde(&plan);
    else if (plan.padded && !(draft->fails & SKEP_ENGINE_TRINO))
        use_trimming_serde(&plan);
    else
        use_simple_serde(&plan);
    skep_params_set(draft->table->parameters, "delimiter", plan.delimiter);

    if (draft->fails & SKEP_ENGINE_SPARK)
        skep_text_shut_out_spark(draft);
    else if (!spark_can_use_serde(&plan))
        use_spark_reader(&plan);
}

/* Headings in another script all give names like col0, so the names do not show that they differ. */
static char *compare_headings(const SkepShape *first, const SkepShape *other)
{
    const char *name = NULL;
    json_t *heading = NULL;
    json_object_foreach (json_object_get(other->details, SKEP_CSV_DETAIL_HEADINGS), name, heading) {
        const char *usual = skep_json_text(json_object_get(first->details, SKEP_CSV_DETAIL_HEADINGS), name);
        g_autofree char *own = skep_type_fold_name(json_string_value(heading));
        g_autofree char *folded = usual ? skep_type_fold_name(usual) : NULL;
        if (folded && strcmp(own, folded) != 0)
            return g_strdup_printf("it has the heading '%s' in place of '%s'", json_string_value(heading), usual);
    }
    return NULL;
}

static char *misfit(const SkepShape *first, const SkepShape *other)
{
    if (!skep_details_same(first, other, SKEP_CSV_DETAIL_DELIMITER)) {
        g_autofree char *own = g_strescape(skep_json_text(other->details, SKEP_CSV_DETAIL_DELIMITER), NULL);
        g_autofree char *usual = g_strescape(skep_json_text(first->details, SKEP_CSV_DETAIL_DELIMITER), NULL);
        return g_strdup_printf("its delimiter is '%s', not '%s'", own, usual);
    }
    if (!skep_details_same(first, other, SKEP_CSV_DETAIL_HEADER))
        return g_strdup(skep_details_has(other, SKEP_CSV_DETAIL_HEADER) ? "it has a header and the others have none"
                                                                        : "it has no header and the others have one");
    if (!skep_details_same(first, other, SKEP_CSV_DETAIL_QUOTE) ||
        !skep_details_same(first, other, SKEP_CSV_DETAIL_SERDE))
        return g_strdup("it matches another classifier than the others do");
    return compare_headings(first, other);
}

const SkepFormat skep_format_csv = {
    .name = "csv",
    .read_text = skep_csv_read,
    .positional = true,
    .takes_any_file = true,
    .misfit = misfit,
    .refine = skep_text_keep_integers,
    .define = define,
};
