/* Defines a JSON table. Spark reads it with its own reader, and Trino with the OpenX serde. */
#include "common/serdes.h"
#include "crawler/formats/text/json.h"
#include "crawler/formats/text/readers.h"

/* A java.time pattern. Without it Trino gives NULL for most timestamps with a zone. */
#define TIMESTAMP_FORMAT                                                                                               \
    "yyyy-MM-dd['T'][ ]HH:mm:ss[.SSSSSSSSS][.SSSSSSSS][.SSSSSSS][.SSSSSS][.SSSSS][.SSSS][.SSS][.SS][.S][XXX][X]"

static bool is_named_with_digits(const SkepType *type)
{
    for (unsigned i = 0; i < type->field_count; i++) {
        if (!strpbrk(type->fields[i].name, "0123456789"))
            return false;
    }
    return true;
}

/* Ids as keys may show only across files. Such an object is kept as its JSON text, which is also what a struct in one
 * file and a map in another merge to. `parts` holds the type that each file has in this place. */
static void flatten_id_keys(SkepType *type, const GPtrArray *parts, bool nested)
{
    unsigned widest = 0;
    for (unsigned i = 0; i < parts->len; i++)
        widest = MAX(widest, ((const SkepType *)g_ptr_array_index(parts, i))->field_count);
    if (nested &&
        (type->field_count > SKEP_JSON_MAX_STRUCT_KEYS ||
         (type->field_count > MAX(SKEP_JSON_MAX_ID_KEYS, widest * SKEP_JSON_ID_RARITY) && is_named_with_digits(type))))
        skep_type_reset(type, SKEP_TYPE_STRING);

    for (unsigned i = 0; i < (type->element ? 1 : type->field_count); i++) {
        SkepType *inner = type->element ? type->element : type->fields[i].type;
        if (!inner->element && !inner->field_count)
            continue;
        g_autoptr(GPtrArray) inner_parts = g_ptr_array_new();
        for (unsigned j = 0; j < parts->len; j++) {
            const SkepType *part = g_ptr_array_index(parts, j);
            const SkepField *field = type->element ? NULL : skep_type_find_field(part, type->fields[i].name);
            if (field || (type->element && part->element))
                g_ptr_array_add(inner_parts, field ? field->type : part->element);
        }
        flatten_id_keys(inner, inner_parts, true);
    }
}

static void refine(SkepType *schema, const SkepShape *const *shapes, unsigned count)
{
    skep_text_keep_integers(schema, shapes, count);
    g_autoptr(GPtrArray) parts = g_ptr_array_sized_new(count);
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(parts, shapes[i]->schema);
    flatten_id_keys(schema, parts, false);
}

static void settle_keys(SkepDraft *draft)
{
    const char *respelled = skep_text_find_respelled(draft->schema);
    if (respelled) {
        bool clash = skep_text_any(draft, SKEP_JSON_DETAIL_CLASHING_KEYS);
        g_autofree char *cause = g_strdup_printf("the key '%s' is spelled in more than one case%s", respelled,
                                                 clash ? ", even within one record" : "");
        skep_text_rule_out(draft, clash ? SKEP_ENGINE_BOTH : SKEP_ENGINE_SPARK, cause, "spell each key one way");
    }
}

/* Returns whether Spark must take each file for one document. */
static bool settle_lines(SkepDraft *draft, const char *encoding)
{
    static const char remedy[] = "write one record on each line";
    bool multiline = skep_text_any(draft, SKEP_DETAIL_MULTILINE);
    bool whole_files = multiline || g_strcmp0(encoding, SKEP_UTF_16) == 0;
    if (multiline)
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "the JSON is spread over several lines", remedy);
    else if (skep_text_any(draft, SKEP_JSON_DETAIL_ARRAYS))
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "the records are in a JSON array", remedy);

    if (whole_files && skep_text_any(draft, SKEP_JSON_DETAIL_SEVERAL))
        skep_text_rule_out(draft, SKEP_ENGINE_SPARK,
                           multiline ? "some JSON spans lines while a file holds more than one document"
                                     : "the JSON lines are UTF-16",
                           multiline ? remedy : "save the files as UTF-8");
    else if (!whole_files && encoding && skep_text_any(draft, SKEP_JSON_DETAIL_BARE_CR))
        skep_text_rule_out(draft, SKEP_ENGINE_SPARK, "lines that are not UTF-8 end with CR alone",
                           "save the files as UTF-8");
    skep_text_skip_lines(draft,
                         draft->fails & SKEP_ENGINE_TRINO ? 0 : skep_text_common_count(draft, SKEP_DETAIL_LINES_ABOVE),
                         skep_text_common_count(draft, SKEP_DETAIL_LINES_BELOW));
    return whole_files;
}

static void use_spark_reader(SkepDraft *draft, const char *encoding, bool whole_files)
{
    skep_draft_set_spark_source(draft, "json", draft->schema);
    skep_text_set_option(draft, "mode", "FAILFAST"); /* by default a value that does not fit becomes NULL */
    if (whole_files)
        skep_text_set_option(draft, "multiLine", "true");
    if (encoding && strcmp(encoding, SKEP_UTF_16) != 0) { /* it finds UTF-16 by itself, byte order included */
        skep_text_set_option(draft, "encoding", encoding);
        skep_text_set_option(draft, "lineSep", whole_files ? NULL : "\n");
    }
    if (skep_text_any(draft, SKEP_JSON_DETAIL_COMMENTS))
        skep_text_set_option(draft, "allowComments", "true");
    if (skep_text_any(draft, SKEP_JSON_DETAIL_CONTROL_CHARACTERS))
        skep_text_set_option(draft, "allowUnquotedControlChars", "true");
}

static void define(SkepDraft *draft)
{

    const char *path = skep_json_text(draft->shapes[0]->details, SKEP_JSON_DETAIL_PATH);
    if (path) {
        skep_params_set(draft->table->parameters, "jsonPath", path);
        skep_text_rule_out(
            draft, SKEP_ENGINE_BOTH, "the classifier's path selects rows inside the JSON documents",
            "to query the files as they are, crawl without it and unnest the column that holds the rows");
    }
    const char *encoding = skep_text_settle_encoding(draft);
    settle_keys(draft);
    bool whole_files = !path && settle_lines(draft, encoding);

    skep_text_set_serde(draft, SKEP_SERDE_OPENX_JSON);
    skep_text_set_option(draft, "timestamp.formats", TIMESTAMP_FORMAT);
    /* Otherwise Spark turns to the serde, which it lacks, or to the formats that shut out Trino, and fails. */
    if (!(draft->fails & SKEP_ENGINE_SPARK))
        use_spark_reader(draft, encoding, whole_files);
}

static char *misfit(const SkepShape *first, const SkepShape *other)
{
    if (skep_details_same(first, other, SKEP_JSON_DETAIL_PATH))
        return NULL;
    return g_strdup("its records are not at the same JSON path as the others'");
}

const SkepFormat skep_format_json = {
    .name = "json",
    .read_text = skep_json_read,
    .takes_any_file = true,
    .misfit = misfit,
    .refine = refine,
    .define = define,
};
