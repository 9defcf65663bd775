/* The tree itself, and widening. */
#include "common/hive_type.h"

#include "common/hash.h"

/* A struct this narrow is searched faster than it is hashed. */
#define MAX_UNINDEXED_FIELDS 8

static gunichar next_folded(const char **position)
{
    guchar byte = (guchar) * *position;
    gunichar character = byte < 0x80 ? byte : g_utf8_get_char_validated(*position, -1);
    if (byte < 0x80 || !g_unichar_validate(character)) {
        *position += byte != 0;
        return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    }
    *position = g_utf8_next_char(*position);
    return g_unichar_tolower(character);
}

static guint name_hash(gconstpointer name)
{
    const char *position = name;
    guint64 hash = 0;
    while (*position) {
        gunichar piece[32];
        size_t length = 0;
        while (*position && length < G_N_ELEMENTS(piece))
            piece[length++] = next_folded(&position);
        hash = skep_hash_more(hash, piece, length * sizeof *piece);
    }
    return (guint)hash;
}

static gboolean names_match(gconstpointer first, gconstpointer second)
{
    const char *a = first;
    const char *b = second;
    while (*a && *b) {
        if (next_folded(&a) != next_folded(&b))
            return false;
    }
    return *a == *b;
}

char *skep_type_fold_name(const char *name)
{
    GString *folded = g_string_sized_new(strlen(name));
    while (*name)
        g_string_append_unichar(folded, next_folded(&name));
    return g_string_free(folded, false);
}

static void clear(SkepType *type)
{
    skep_type_free(type->key);
    skep_type_free(type->element);
    for (unsigned i = 0; i < type->field_count; i++) {
        g_free(type->fields[i].name);
        skep_type_free(type->fields[i].type);
    }
    g_free(type->fields);
    g_clear_pointer(&type->index, g_hash_table_unref);
    *type = (SkepType){0};
}

void skep_type_reset(SkepType *type, SkepTypeKind kind)
{
    clear(type);
    type->kind = kind;
    if (kind == SKEP_TYPE_MAP)
        type->key = g_new0(SkepType, 1);
    if (kind == SKEP_TYPE_MAP || kind == SKEP_TYPE_ARRAY)
        type->element = g_new0(SkepType, 1);
}

SkepType *skep_type_new(SkepTypeKind kind)
{
    SkepType *type = g_new0(SkepType, 1);
    skep_type_reset(type, kind);
    return type;
}

SkepType *skep_type_new_decimal(int precision, int scale)
{
    SkepType *type = skep_type_new(SKEP_TYPE_DECIMAL);
    type->precision = precision;
    type->scale = scale;
    return type;
}

SkepType *skep_type_new_array(SkepType *element)
{
    SkepType *type = g_new(SkepType, 1);
    *type = (SkepType){.kind = SKEP_TYPE_ARRAY, .element = element};
    return type;
}

SkepType *skep_type_new_map(SkepType *key, SkepType *value)
{
    SkepType *type = g_new(SkepType, 1);
    *type = (SkepType){.kind = SKEP_TYPE_MAP, .key = key, .element = value};
    return type;
}

void skep_type_free(SkepType *type)
{
    if (!type)
        return;
    clear(type);
    g_free(type);
}

static void update_index(SkepType *parent)
{
    if (parent->field_count <= MAX_UNINDEXED_FIELDS)
        return;
    if (!parent->index)
        parent->index = g_hash_table_new(name_hash, names_match);
    for (unsigned i = g_hash_table_size(parent->index); i < parent->field_count; i++)
        g_hash_table_insert(parent->index, parent->fields[i].name, GUINT_TO_POINTER(i + 1));
}

/* The name must be new. */
static SkepField *append_field(SkepType *parent, const char *name, SkepType *type, bool respelled)
{
    unsigned count = parent->field_count++;
    bool full = (count & (count - 1)) == 0; /* the array doubles at each power of two */
    if (full)
        parent->fields = g_renew(SkepField, parent->fields, MAX(2 * count, 1));
    parent->fields[count] = (SkepField){g_strdup(name), type, respelled};
    update_index(parent);
    return &parent->fields[count];
}

static void copy_into(SkepType *copy, const SkepType *type)
{
    *copy = (SkepType){.kind = type->kind, .precision = type->precision, .scale = type->scale};
    copy->key = type->key ? skep_type_copy(type->key) : NULL;
    copy->element = type->element ? skep_type_copy(type->element) : NULL;
    for (unsigned i = 0; i < type->field_count; i++)
        append_field(copy, type->fields[i].name, skep_type_copy(type->fields[i].type), type->fields[i].respelled);
}

SkepType *skep_type_copy(const SkepType *type)
{
    SkepType *copy = g_new(SkepType, 1);
    copy_into(copy, type);
    return copy;
}

static bool is_integer(SkepTypeKind kind)
{
    return kind >= SKEP_TYPE_VOID && kind <= SKEP_TYPE_UINT64;
}

bool skep_type_is_integer(const SkepType *type)
{
    return is_integer(type->kind);
}

bool skep_type_equal(const SkepType *a, const SkepType *b)
{
    if (a == b)
        return true;
    if (a->kind != b->kind || a->precision != b->precision || a->scale != b->scale || a->field_count != b->field_count)
        return false;
    if ((a->key && !skep_type_equal(a->key, b->key)) || (a->element && !skep_type_equal(a->element, b->element)))
        return false;
    for (unsigned i = 0; i < a->field_count; i++) {
        if (!names_match(a->fields[i].name, b->fields[i].name) ||
            !skep_type_equal(a->fields[i].type, b->fields[i].type))
            return false;
    }
    return true;
}

SkepField *skep_type_find_field(const SkepType *parent, const char *name)
{
    if (parent->index) {
        unsigned position = GPOINTER_TO_UINT(g_hash_table_lookup(parent->index, name));
        return position ? &parent->fields[position - 1] : NULL;
    }
    for (unsigned i = 0; i < parent->field_count; i++) {
        if (names_match(parent->fields[i].name, name))
            return &parent->fields[i];
    }
    return NULL;
}

SkepField *skep_type_ensure_field(SkepType *parent, const char *name)
{
    SkepField *field = skep_type_find_field(parent, name);
    if (!field)
        return append_field(parent, name, skep_type_new(SKEP_TYPE_UNKNOWN), false);
    field->respelled = field->respelled || strcmp(field->name, name) != 0;
    return field;
}

SkepField *skep_type_add_field(SkepType *parent, const char *name, SkepType *type)
{
    if (!skep_type_find_field(parent, name))
        return append_field(parent, name, type, false);
    SkepField *field = skep_type_ensure_field(parent, name);
    skep_type_merge(field->type, type);
    skep_type_free(type);
    return field;
}

void skep_type_add_branch(SkepType *parent, SkepType *type)
{
    g_autofree char *name = g_strdup_printf("field%u", parent->field_count);
    skep_type_add_field(parent, name, type);
}

bool skep_type_remove_field(SkepType *parent, const char *name)
{
    SkepField *field = skep_type_find_field(parent, name);
    if (!field)
        return false;
    g_clear_pointer(&parent->index, g_hash_table_unref);
    g_free(field->name);
    skep_type_free(field->type);
    parent->field_count--;
    memmove(field, field + 1, (size_t)(parent->fields + parent->field_count - field) * sizeof *field);
    update_index(parent);
    return true;
}

static bool gives_way(SkepTypeKind kind, SkepTypeKind other)
{
    return kind != other && (kind == SKEP_TYPE_UNKNOWN || (kind == SKEP_TYPE_VOID && other != SKEP_TYPE_UNKNOWN));
}

static bool is_number(SkepTypeKind kind)
{
    return is_integer(kind) || kind == SKEP_TYPE_FLOAT || kind == SKEP_TYPE_DOUBLE;
}

static SkepTypeKind common_kind(SkepTypeKind a, SkepTypeKind b)
{
    if (a == b || gives_way(b, a))
        return a;
    if (gives_way(a, b))
        return b;
    if (is_integer(a) && is_integer(b))
        return MAX(a, b);
    return is_number(a) && is_number(b) ? SKEP_TYPE_DOUBLE : SKEP_TYPE_STRING;
}

/* Merges a bare kind that has no precision. Merging SKEP_TYPE_STRUCT leaves a struct as it is, makes an unknown
 * type an empty struct, and makes anything else a string; arrays and maps go likewise. */
static bool merge_kind(SkepType *type, SkepTypeKind kind)
{
    SkepTypeKind common = common_kind(type->kind, kind);
    if (common == type->kind)
        return false;
    skep_type_reset(type, common);
    return true;
}

static bool merge_decimals(SkepType *type, const SkepType *other)
{
    int scale = MAX(type->scale, other->scale);
    int precision = scale + MAX(type->precision - type->scale, other->precision - other->scale);
    if (precision > SKEP_DECIMAL_MAX_PRECISION)
        return merge_kind(type, SKEP_TYPE_STRING);
    bool changed = precision != type->precision || scale != type->scale;
    type->precision = precision;
    type->scale = scale;
    return changed;
}

static bool merge_fields(SkepType *type, const SkepType *other)
{
    unsigned count = type->field_count;
    bool changed = false;
    for (unsigned i = 0; i < other->field_count; i++) {
        const SkepField *incoming = &other->fields[i];
        bool in_place = i < count && strcmp(type->fields[i].name, incoming->name) == 0;
        SkepField *field = in_place ? &type->fields[i] : skep_type_ensure_field(type, incoming->name);
        field->respelled |= incoming->respelled;
        changed |= skep_type_merge(field->type, incoming->type);
    }
    return changed || type->field_count != count;
}

bool skep_type_merge(SkepType *type, const SkepType *other)
{
    if (gives_way(type->kind, other->kind)) {
        copy_into(type, other);
        return true;
    }
    if (type->kind != other->kind)
        return merge_kind(type, other->kind);

    switch (type->kind) {
    case SKEP_TYPE_DECIMAL:
        return merge_decimals(type, other);
    case SKEP_TYPE_STRUCT:
        return merge_fields(type, other);
    case SKEP_TYPE_ARRAY:
        return skep_type_merge(type->element, other->element);
    case SKEP_TYPE_MAP: {
        bool key_changed = skep_type_merge(type->key, other->key);
        return skep_type_merge(type->element, other->element) || key_changed;
    }
    default:
        return !skep_type_equal(type, other) && merge_kind(type, SKEP_TYPE_STRING);
    }
}
