#include "server/transfer/marks.h"

#include "server/transfer/compare.h"

#define MARKS_AT_ONCE 2000

static char *scope_of(const SkepSides *sides, const SkepName *name)
{
    g_autoptr(json_t) parts =
        json_pack("[s, s?, s?, s?]", sides->how.other->identity, name->catalog, name->database, name->table);
    return skep_json_digest(parts);
}

json_t *skep_marks_get(const SkepSides *sides, const SkepShelf *shelf, const SkepNames *keys, GError **error)
{
    if (!sides->how.other->identity)
        return json_object();
    g_autofree char *scope = scope_of(sides, &shelf->in);
    return sides->how.home->get_marks(sides->how.home, scope, shelf->kind, keys, error);
}

bool skep_marks_put(const SkepSides *sides, const SkepShelf *shelf, json_t *marks, GError **error)
{
    if (!sides->how.other->identity)
        return true;
    g_autofree char *scope = scope_of(sides, &shelf->in);
    for (void *next = json_object_iter(marks); next;) {
        g_autoptr(json_t) some = json_object();
        for (; next && json_object_size(some) < MARKS_AT_ONCE; next = json_object_iter_next(marks, next))
            json_object_set(some, json_object_iter_key(next), json_object_iter_value(next));
        if (!sides->how.home->put_marks(sides->how.home, scope, shelf->kind, some, error))
            return false;
    }
    return true;
}

bool skep_marks_forget_below(const SkepSides *sides, const SkepShelf *shelf, const char *key, GError **error)
{
    if (!sides->how.other->identity)
        return true;
    const SkepName name = skep_shelf_name(shelf, key);
    g_autofree char *scope = scope_of(sides, &name);
    return sides->how.home->put_marks(sides->how.home, scope, shelf->kind, NULL, error);
}

/* A released mark is a fingerprint behind the direction of the copy that released it. */
static const char *release_prefix(bool outward)
{
    return outward ? ">" : "<";
}

SkepMark skep_mark_find(const SkepSides *sides, const json_t *marks, const char *key)
{
    const char *text = skep_json_text(marks, key);
    /* A copy the other way must not take the gap that this one left for a drop. */
    if (!text || g_str_has_prefix(text, release_prefix(!sides->how.outward)))
        return (SkepMark){0};
    bool is_released = g_str_has_prefix(text, release_prefix(sides->how.outward));
    return (SkepMark){is_released ? text + 1 : text, is_released};
}

void skep_mark_release(const SkepSides *sides, const json_t *marks, const char *key, json_t *out)
{
    const SkepMark mark = skep_mark_find(sides, marks, key);
    if (mark.fingerprint)
        json_object_set_new(out, key, json_sprintf("%s%s", release_prefix(sides->how.outward), mark.fingerprint));
}
