/* Defines an XML table, for Spark's own reader. Trino has none. */
#include "crawler/formats/text/readers.h"
#include "crawler/formats/text/xml.h"

static bool has_only_attributes(const SkepType *type)
{
    for (unsigned i = 0; i < type->field_count; i++) {
        if (*type->fields[i].name != SKEP_XML_ATTRIBUTE_PREFIX)
            return false;
    }
    return type->kind == SKEP_TYPE_STRUCT;
}

/* Moves a type down a level, to be the element of an array or the text of a struct. */
static void wrap(SkepType *type, SkepTypeKind kind)
{
    g_autoptr(SkepType) inner = skep_type_copy(type);
    skep_type_reset(type, kind);
    skep_type_merge(type->element ? type->element : skep_type_ensure_field(type, SKEP_XML_VALUE_FIELD)->type, inner);
}

/* XML does not say what may repeat or have attributes, so one file's value is another's array or struct. The usual
 * merge would make that a string, and Spark would keep one element of several. */
static void merge(SkepType *type, const SkepType *other)
{
    bool known = type->kind != SKEP_TYPE_UNKNOWN && other->kind != SKEP_TYPE_UNKNOWN;
    if (known && !type->element && other->element)
        wrap(type, SKEP_TYPE_ARRAY);
    else if (known && !type->element && type->kind != SKEP_TYPE_STRUCT && has_only_attributes(other))
        wrap(type, SKEP_TYPE_STRUCT);

    if (type->element) {
        merge(type->element, other->element ? other->element : other);
    } else if (type->kind == SKEP_TYPE_STRUCT && other->kind == SKEP_TYPE_STRUCT) {
        for (unsigned i = 0; i < other->field_count; i++) {
            SkepField *field = skep_type_ensure_field(type, other->fields[i].name);
            field->respelled |= other->fields[i].respelled;
            merge(field->type, other->fields[i].type);
        }
    } else if (known && has_only_attributes(type)) {
        merge(skep_type_ensure_field(type, SKEP_XML_VALUE_FIELD)->type, other);
    } else {
        skep_type_merge(type, other);
    }
}

/* Hive's type strings cannot hold "a-b" or "x:y". Only Spark's schema needs the true names. */
static SkepType *with_plain_names(const SkepType *type, bool nested)
{
    if (type->element)
        return skep_type_new_array(with_plain_names(type->element, true));
    if (type->kind != SKEP_TYPE_STRUCT)
        return skep_type_copy(type);
    SkepType *plain = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < type->field_count; i++) {
        g_autofree char *name = g_strdup(type->fields[i].name);
        if (nested)
            g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
        skep_type_add_field(plain, name, with_plain_names(type->fields[i].type, true));
    }
    return plain;
}

static void refine(SkepType *schema, const SkepShape *const *shapes, unsigned count)
{
    g_autoptr(SkepType) found = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < count; i++)
        merge(found, shapes[i]->schema);
    for (unsigned i = 0; i < schema->field_count; i++) {
        const SkepField *own = skep_type_find_field(found, schema->fields[i].name);
        if (own) {
            skep_type_reset(schema->fields[i].type, SKEP_TYPE_UNKNOWN);
            skep_type_merge(schema->fields[i].type, own->type);
        }
    }
    skep_text_keep_integers(schema, shapes, count);
}

static void define(SkepDraft *draft)
{
    const SkepType *schema = draft->schema;
    skep_text_rule_out(draft, SKEP_ENGINE_TRINO, "the files are XML",
                       "query it with Spark 4, or convert it to Parquet");
    const char *encoding = skep_text_settle_encoding(draft);
    if (skep_text_find_respelled(schema))
        skep_text_rule_out(draft, SKEP_ENGINE_SPARK, "a tag is spelled in more than one case",
                           "spell each tag one way");

    const char *row_tag = skep_json_text(draft->shapes[0]->details, SKEP_XML_DETAIL_ROW_TAG);
    g_autoptr(SkepType) columns = with_plain_names(schema, false);
    skep_text_retype_columns(draft, columns);
    skep_text_set_serde(draft, SKEP_SERDE_TEXT);
    skep_params_set(draft->table->parameters, "rowTag", row_tag);
    if (draft->fails & SKEP_ENGINE_SPARK)
        return;
    skep_draft_set_spark_source(draft, "xml", schema);
    skep_text_set_option(draft, "rowTag", row_tag);
    skep_text_set_option(draft, "charset", encoding);
    skep_text_set_option(draft, "mode", "FAILFAST");
}

static char *misfit(const SkepShape *first, const SkepShape *other)
{
    if (skep_details_same(first, other, SKEP_XML_DETAIL_ROW_TAG))
        return NULL;
    return g_strdup_printf("its rows seem to be <%s>, not <%s> (an XML classifier names the row tag)",
                           skep_json_text(other->details, SKEP_XML_DETAIL_ROW_TAG),
                           skep_json_text(first->details, SKEP_XML_DETAIL_ROW_TAG));
}

const SkepFormat skep_format_xml = {
    .name = "xml",
    .read_text = skep_xml_read,
    .takes_any_file = true,
    .misfit = misfit,
    .refine = refine,
    .define = define,
};
