#include "crawler/formats/text/details.h"
#include "common/serdes.h"
#include "common/text.h"

void skep_details_mark(SkepShape *shape, const char *key, bool value)
{
    if (value)
        json_object_set_new(shape->details, key, json_true());
}

void skep_details_count(SkepShape *shape, const char *key, gint64 value)
{
    if (value)
        json_object_set_new(shape->details, key, json_integer(value));
}

json_t *skep_details_object(SkepShape *shape, const char *key)
{
    if (!skep_details_has(shape, key))
        json_object_set_new(shape->details, key, json_object());
    return json_object_get(shape->details, key);
}

void skep_details_add_wide_integer(SkepShape *shape, const char *field)
{
    g_autofree char *name = skep_type_fold_name(field);
    json_object_set_new(skep_details_object(shape, SKEP_DETAIL_WIDE_INTEGERS), name, json_true());
}

bool skep_details_has(const SkepShape *shape, const char *key)
{
    return json_object_get(shape->details, key) != NULL;
}

bool skep_details_same(const SkepShape *a, const SkepShape *b, const char *key)
{
    const json_t *first = json_object_get(a->details, key);
    const json_t *second = json_object_get(b->details, key);
    return first == second || json_equal(first, second);
}

bool skep_text_any(const SkepDraft *draft, const char *key)
{
    for (unsigned i = 0; i < draft->shape_count; i++) {
        if (skep_details_has(draft->shapes[i], key))
            return true;
    }
    return false;
}

static bool shapes_agree(const SkepDraft *draft, const char *key)
{
    for (unsigned i = 1; i < draft->shape_count; i++) {
        if (!skep_details_same(draft->shapes[0], draft->shapes[i], key))
            return false;
    }
    return true;
}

gint64 skep_text_common_count(const SkepDraft *draft, const char *key)
{
    return shapes_agree(draft, key) ? skep_json_integer(draft->shapes[0]->details, key) : -1;
}

void skep_text_rule_out(SkepDraft *draft, SkepEngines engines, const char *cause, const char *remedy)
{
    static const char *const who[] = {
        [SKEP_ENGINE_SPARK] = "Spark", [SKEP_ENGINE_TRINO] = "Trino", [SKEP_ENGINE_BOTH] = "Spark and Trino"};
    draft->fails |= engines;
    skep_notes_add(draft->notes, engines, SKEP_ENGINE_NONE,
                   "%s, so %s cannot read the table and will give an error; %s", cause, who[engines], remedy);
}

static unsigned count_encoded(const SkepDraft *draft, const char *encoding)
{
    unsigned count = 0;
    for (unsigned i = 0; i < draft->shape_count; i++)
        count += g_strcmp0(skep_json_text(draft->shapes[i]->details, SKEP_DETAIL_ENCODING), encoding) == 0;
    return count;
}

const char *skep_text_settle_encoding(SkepDraft *draft)
{
    static const char remedy[] = "save the files as UTF-8";
    unsigned utf16 = count_encoded(draft, SKEP_UTF_16);
    unsigned windows = count_encoded(draft, SKEP_WINDOWS_1252);
    bool western = windows || count_encoded(draft, SKEP_LATIN_1);
    if ((utf16 && utf16 < draft->shape_count) || (western && count_encoded(draft, SKEP_UTF_8))) {
        skep_text_rule_out(draft, SKEP_ENGINE_BOTH, "the files differ in encoding", remedy);
        return NULL;
    }
    if (!utf16 && !western)
        return NULL;

    skep_text_rule_out(draft, SKEP_ENGINE_TRINO,
                       utf16 ? "the text is UTF-16" : "the text is not UTF-8 and was taken for Windows-1252", remedy);
    if (windows) /* it fails by itself, so the table is still defined for it */
        skep_notes_add(draft->notes, SKEP_ENGINE_SPARK, SKEP_ENGINE_NONE,
                       "Spark 4 gives an error on Windows-1252 text; set spark.sql.legacy.javaCharsets=true");
    return utf16 ? SKEP_UTF_16 : windows ? SKEP_WINDOWS_1252 : SKEP_LATIN_1;
}

void skep_text_skip_lines(SkepDraft *draft, gint64 above, gint64 below)
{
    if (above > 0)
        skep_params_set_integer(draft->table->parameters, "skip.header.line.count", above);
    if (draft->fails & SKEP_ENGINE_TRINO)
        return;
    if (skep_text_any(draft, SKEP_DETAIL_BLANK_LINES)) {
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "there are blank lines between the rows", "remove them");
    } else if (above < 0 || below < 0) {
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "the files differ in the blank or other lines around their rows",
                           "remove those lines");
    } else if (below > 0 && !draft->allow_misreads) {
        /* Trino drops the lines unseen, so a later file that ends with its rows would lose them. */
        skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "there are blank or other lines below the rows",
                           "remove them or, if every file will always end alike, set the option allow-misreads");
    } else if (below > 0) {
        skep_params_set_integer(draft->table->parameters, SKEP_SKIP_FOOTER, below);
        skep_notes_add(draft->notes, SKEP_ENGINE_NONE, SKEP_ENGINE_NONE,
                       "each file ends with %" G_GINT64_FORMAT " blank or other line%s below its rows, which engines "
                       "are told to skip; crawl again after adding a file that ends otherwise",
                       below, skep_plural(below));
    }
}

static void keep_integers(SkepType *type, const json_t *wide_fields, bool wide)
{
    if (wide && type->kind == SKEP_TYPE_DOUBLE)
        skep_type_reset(type, SKEP_TYPE_STRING);
    if (type->element)
        keep_integers(type->element, wide_fields, wide);
    for (unsigned i = 0; i < type->field_count; i++) {
        g_autofree char *name = skep_type_fold_name(type->fields[i].name);
        keep_integers(type->fields[i].type, wide_fields, json_object_get(wide_fields, name) != NULL);
    }
}

void skep_text_keep_integers(SkepType *schema, const SkepShape *const *shapes, unsigned count)
{
    g_autoptr(json_t) wide_fields = json_object();
    for (unsigned i = 0; i < count; i++)
        json_object_update(wide_fields, json_object_get(shapes[i]->details, SKEP_DETAIL_WIDE_INTEGERS));
    if (json_object_size(wide_fields))
        keep_integers(schema, wide_fields, false);
}

const char *skep_text_find_respelled(const SkepType *type)
{
    const char *name = type->element ? skep_text_find_respelled(type->element) : NULL;
    for (unsigned i = 0; i < type->field_count && !name; i++)
        name = type->fields[i].respelled ? type->fields[i].name : skep_text_find_respelled(type->fields[i].type);
    return name;
}

void skep_text_retype_columns(SkepDraft *draft, const SkepType *schema)
{
    for (unsigned i = 0; i < schema->field_count; i++) {
        SkepColumn *column = skep_column_at(draft->table->descriptor->columns, i);
        g_free(column->type);
        column->type = skep_type_to_string(schema->fields[i].type);
    }
}

void skep_text_set_serde(SkepDraft *draft, SkepSerdeKind serde)
{
    if (draft->fails & SKEP_ENGINE_TRINO)
        skep_draft_shut_out_trino(draft);
    else
        skep_draft_set_serde(draft, skep_serdes[serde]);

    const char *classification = skep_json_text(draft->shapes[0]->details, SKEP_DETAIL_CLASSIFICATION);
    if (classification)
        skep_params_set(draft->table->parameters, "classification", classification);
}

void skep_text_set_option(SkepDraft *draft, const char *key, const char *value)
{
    skep_params_set(draft->table->descriptor->serde_parameters, key, value);
}

void skep_text_shut_out_spark(SkepDraft *draft)
{
    skep_params_set(draft->table->parameters, SKEP_SPARK_PROVIDER, "not-readable-by-spark");
}
