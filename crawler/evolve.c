#include "crawler/evolve.h"

typedef struct {
    const SkepFormat *format;
    GString *path;
    SkepEvolutions *evolutions;
} Walk;

static void clear_evolution(gpointer data)
{
    SkepEvolution *evolution = data;
    g_free(evolution->path);
    g_free(evolution->from);
    g_free(evolution->to);
}

SkepEvolutions *skep_evolutions_new(void)
{
    SkepEvolutions *evolutions = g_array_new(false, false, sizeof(SkepEvolution));
    g_array_set_clear_func(evolutions, clear_evolution);
    return evolutions;
}

static void record(const Walk *walk, SkepEvolveKind kind, const SkepType *from, const SkepType *to)
{
    bool (*reads_widened)(const SkepType *, const SkepType *) = walk->format->reads_widened;
    SkepEvolution evolution = {
        .kind = kind,
        .path = skep_type_fold_name(walk->path->str),
        .from = from ? skep_type_to_string(from) : NULL,
        .to = to ? skep_type_to_string(to) : NULL,
        .safe = !from || !to || !reads_widened ||
                (kind == SKEP_EVOLVE_WIDENED ? reads_widened(from, to) : reads_widened(to, from)),
    };
    g_array_append_val(walk->evolutions, evolution);
}

/* Whether the catalog would have stored `found` as `old`. It cannot spell all that readers tell apart. */
static bool is_stored_as(const SkepType *found, const SkepType *old)
{
    if (found->kind == SKEP_TYPE_UNKNOWN || (found->kind == SKEP_TYPE_STRUCT && found->field_count == 0))
        return old->kind == SKEP_TYPE_STRING;
    if (found->kind == SKEP_TYPE_TIMESTAMP_LOCAL && old->kind == SKEP_TYPE_TIMESTAMP)
        return true;
    return skep_type_equal(found, old);
}

static SkepType *evolve(const Walk *walk, const SkepType *old, const SkepType *found);

static SkepType *evolve_part(const Walk *walk, const char *step, const SkepType *old, const SkepType *found)
{
    size_t length = walk->path->len;
    if (length > 0 && *step != '[')
        g_string_append_c(walk->path, '.');
    g_string_append(walk->path, step);
    if (!old || !found)
        record(walk, old ? SKEP_EVOLVE_ABSENT : SKEP_EVOLVE_ADDED, old, found);
    SkepType *type = old && found ? evolve(walk, old, found) : skep_type_copy(old ? old : found);
    g_string_truncate(walk->path, length);
    return type;
}

static void add_field(const Walk *walk, SkepType *parent, const SkepField *old, const SkepField *found)
{
    const SkepField *spelled = found ? found : old;
    SkepType *type = evolve_part(walk, spelled->name, old ? old->type : NULL, found ? found->type : NULL);
    skep_type_add_field(parent, spelled->name, type)->respelled = spelled->respelled;
}

static SkepType *evolve_struct(const Walk *walk, const SkepType *old, const SkepType *found)
{
    SkepType *type = skep_type_new(SKEP_TYPE_STRUCT);
    for (unsigned i = 0; i < old->field_count; i++)
        add_field(walk, type, &old->fields[i], skep_type_find_field(found, old->fields[i].name));
    for (unsigned i = 0; i < found->field_count; i++) {
        if (!skep_type_find_field(old, found->fields[i].name))
            add_field(walk, type, NULL, &found->fields[i]);
    }
    return type;
}

static SkepType *evolve(const Walk *walk, const SkepType *old, const SkepType *found)
{
    if (old->kind == found->kind && old->kind == SKEP_TYPE_STRUCT)
        return evolve_struct(walk, old, found);
    if (old->kind == found->kind && old->kind == SKEP_TYPE_ARRAY)
        return skep_type_new_array(evolve_part(walk, "[]", old->element, found->element));
    if (old->kind == found->kind && old->kind == SKEP_TYPE_MAP) {
        SkepType *key = evolve_part(walk, "[key]", old->key, found->key);
        return skep_type_new_map(key, evolve_part(walk, "[]", old->element, found->element));
    }
    if (is_stored_as(found, old))
        return skep_type_copy(found);

    SkepType *type = skep_type_copy(old);
    if (skep_type_merge(type, found))
        record(walk, SKEP_EVOLVE_WIDENED, old, type);
    else if (found->kind != SKEP_TYPE_UNKNOWN && found->kind != SKEP_TYPE_VOID)
        record(walk, SKEP_EVOLVE_NARROWER, old, found);
    return type;
}

SkepType *skep_evolve(const SkepType *old, const SkepType *found, const SkepFormat *format, SkepEvolutions *out)
{
    g_autoptr(GString) path = g_string_new(NULL);
    return evolve(&(Walk){format, path, out}, old, found);
}
