#include "crawler/formats/declared.h"

#define SNIFFED_BYTES 256
#define ENOUGH_NOTES 20
#define SHOWN_BYTES 300 /* of a column's name or path */

/* A CSV file may well start with "ORC". Of the control characters, text has only Ctrl-A and white space. */
static bool holds_binary(const guint8 *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] < ' ' && bytes[i] != 1 && !g_ascii_isspace(bytes[i]))
            return true;
    }
    return false;
}

void skep_declared_no_footer(SkepSource *source, const SkepFormat *format, GError **error)
{
    size_t length = MIN(skep_source_size(source), SNIFFED_BYTES);
    const guint8 *head = skep_source_view(source, 0, length, error);
    if (!head)
        return;
    size_t magic_length = strlen(format->magic);
    bool has_magic = length >= magic_length && memcmp(head, format->magic, magic_length) == 0;
    bool named = g_str_has_suffix(skep_source_name(source), format->extension);
    if (has_magic && (named || length == magic_length || holds_binary(head, length)))
        g_set_error(error, SKEP_ERROR, SKEP_ERROR_DAMAGED,
                    "it starts as %s but has no footer, so it is cut short or still being written; "
                    "let its writer finish, or remove it",
                    format->name);
    else
        g_set_error(error, SKEP_ERROR, SKEP_ERROR_UNSUPPORTED, "it is not %s", format->name);
}

bool skep_declared_check_size(size_t field_count, int depth, GError **error)
{
    if (field_count > SKEP_MAX_DECLARED_FIELDS)
        return skep_fail(error, SKEP_ERROR_LIMIT, "its schema has more than %d fields; split the data or exclude it",
                         SKEP_MAX_DECLARED_FIELDS);
    if (depth > SKEP_TYPE_MAX_DEPTH)
        return skep_fail(error, SKEP_ERROR_LIMIT, "its schema is nested more than %d deep; flatten it or exclude it",
                         SKEP_TYPE_MAX_DEPTH);
    return true;
}

static const char *consequence(SkepVerdict verdict)
{
    static const char *const failures[] = {
        [SKEP_ENGINE_SPARK] = "Spark fails on it",
        [SKEP_ENGINE_TRINO] = "Trino fails on it",
        [SKEP_ENGINE_BOTH] = "Spark and Trino fail on it",
    };
    static const char *const misreadings[] = {
        [SKEP_ENGINE_SPARK] = "Spark would return wrong values",
        [SKEP_ENGINE_TRINO] = "Trino would return wrong values",
        [SKEP_ENGINE_BOTH] = "Spark and Trino would return wrong values",
    };
    if (verdict.misreads)
        return misreadings[verdict.misreads];
    return verdict.fails ? failures[verdict.fails] : verdict.caveat;
}

SkepShape *skep_declared_shape(SkepSource *source, const SkepFormat *format, SkepBytes schema, SkepShapeFunc make,
                               GError **error)
{
    SkepShape *shape = skep_source_recall(source, format, schema.at, skep_bytes_left(&schema));
    if (shape)
        return shape;
    shape = make(schema, error);
    if (shape)
        skep_source_remember(source, schema.at, skep_bytes_left(&schema), shape);
    return shape;
}

SkepShape *skep_declared_unshare(SkepShape *shape)
{
    g_autoptr(json_t) json = skep_shape_to_json(shape);
    skep_shape_unref(shape);
    return skep_shape_from_json(json);
}

SkepShape *skep_declared_note_codec(SkepShape *shape, const char *codec, SkepEngines fails)
{
    SkepShape *copy = skep_declared_unshare(shape);
    skep_notes_add(copy->notes, fails, SKEP_ENGINE_NONE,
                   "it is compressed with %s, and %s; write it with snappy or zstd", codec,
                   consequence((SkepVerdict){.fails = fails}));
    return copy;
}

static bool adds_nothing(const SkepNotes *notes, SkepVerdict verdict)
{
    for (unsigned i = 0; i < notes->len; i++) {
        verdict.fails &= ~skep_note_at(notes, i)->fails;
        verdict.misreads &= ~skep_note_at(notes, i)->misreads;
    }
    return !verdict.fails && !verdict.misreads;
}

void skep_declared_note(SkepNotes *notes, SkepVerdict verdict, const char *column, const char *cause,
                        const char *remedy)
{
    const char *outcome = consequence(verdict);
    if (outcome && (notes->len < ENOUGH_NOTES || !adds_nothing(notes, verdict)))
        skep_notes_add(notes, verdict.fails, verdict.misreads, "column %.*s %s, and %s; %s", SHOWN_BYTES, column, cause,
                       outcome, remedy);
}

static SkepEngines engines_refusing_name(const char *name, bool nested)
{
    if (!nested)
        return strchr(name, ',') ? SKEP_ENGINE_TRINO : SKEP_ENGINE_NONE;
    if (!*name || strpbrk(name, ":<>,`"))
        return SKEP_ENGINE_BOTH;
    for (; *name; name = g_utf8_next_char(name)) {
        if (!g_unichar_isalnum(g_utf8_get_char(name)) && !strchr("_ .$", *name))
            return SKEP_ENGINE_TRINO;
    }
    return SKEP_ENGINE_NONE;
}

/* `path` is NULL for the schema itself. */
static char *child_path(const char *path, const char *name)
{
    char *child = g_malloc(SHOWN_BYTES + 1);
    g_snprintf(child, SHOWN_BYTES + 1, "%s%s%.*s", path ? path : "", path ? "." : "", SHOWN_BYTES, name);
    return child;
}

static void note_type(SkepNotes *notes, const SkepType *type, const char *path, const SkepQuirks *quirks)
{
    if (type->kind == SKEP_TYPE_UNION)
        skep_declared_note(notes, quirks->unions, path, "is a union", "write a struct instead");
    if (type->key)
        note_type(notes, type->key, path, quirks);
    if (type->element)
        note_type(notes, type->element, path, quirks);
    for (unsigned i = 0; i < type->field_count; i++) {
        const SkepField *field = &type->fields[i];
        g_autofree char *inner = child_path(path, field->name);
        skep_declared_note(notes, (SkepVerdict){.fails = engines_refusing_name(field->name, path != NULL)}, inner,
                           "has a name that does not fit Hive's types", "rename it with letters, digits and _");
        if (field->respelled)
            skep_declared_note(notes, quirks->respelled, inner, "is also spelled in another case",
                               "rename one of the two");
        note_type(notes, field->type, inner, quirks);
    }
}

void skep_declared_note_schema(SkepNotes *notes, const SkepType *schema, const SkepQuirks *quirks)
{
    note_type(notes, schema, NULL, quirks);
}

static void note_widening(SkepDraft *draft, SkepJudgeFunc judge, const SkepType *from, const SkepType *to,
                          const char *path, int depth)
{
    if (from->kind == to->kind && from->kind == SKEP_TYPE_STRUCT) {
        for (unsigned i = 0; i < from->field_count; i++) {
            const SkepField *field = skep_type_find_field(to, from->fields[i].name);
            if (!field || skep_type_equal(from->fields[i].type, field->type))
                continue;
            g_autofree char *inner = child_path(path, field->name);
            note_widening(draft, judge, from->fields[i].type, field->type, inner, depth + 1);
        }
    } else if (from->kind == to->kind && from->element) {
        if (from->key)
            note_widening(draft, judge, from->key, to->key, path, depth + 1);
        note_widening(draft, judge, from->element, to->element, path, depth + 1);
    } else if (!skep_type_equal(from, to)) {
        g_autofree char *stored = skep_type_to_string(from);
        g_autofree char *declared = skep_type_to_string(to);
        g_autofree char *cause = g_strdup_printf("is %s in the table but %s in some files", declared,
                                                 from->kind == SKEP_TYPE_VOID ? "null with no type" : stored);
        bool kept = depth == 1 && draft->table->partition_keys->len > 0;
        skep_declared_note(draft->notes, judge(from, to, kept), path, cause, "rewrite those files with one type");
    }
}

void skep_declared_note_widenings(SkepDraft *draft, SkepJudgeFunc judge)
{
    for (unsigned i = 0; i < draft->shape_count; i++)
        note_widening(draft, judge, draft->shapes[i]->schema, draft->schema, NULL, 0);
}
