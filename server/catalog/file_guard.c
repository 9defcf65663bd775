#include "server/catalog/file_guard.h"

#include <string.h>

#include "common/hash.h"
#include "common/location.h"
#include "server/catalog/internal.h"

char *skep_place_of(const char *location)
{
    g_autofree char *normal = location && *location ? skep_location_normalise(location, NULL) : NULL;
    return normal ? skep_storage_resolve(normal) : NULL;
}

bool skep_places_overlap(const char *a, const char *b)
{
    return skep_location_below(a, b) || skep_location_below(b, a);
}

/* Adds the place and every directory above it. */
static void add_lineage(GHashTable *lineage, const char *place)
{
    char *level = g_strdup(place);
    while (level && !g_hash_table_contains(lineage, level)) {
        g_hash_table_add(lineage, level);
        level = skep_location_parent(level);
    }
    g_free(level);
}

static GHashTable *lineage_new(void)
{
    return g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
}

/* `place` is where `location` leads, and `root` is a place too. */
static bool lies_plainly_below(const char *location, const char *place, const char *root)
{
    const char *rest = skep_location_below(place, root);
    if (!rest || !*rest)
        return false;
    if (g_str_equal(location, place))
        return true;

    /* Links may lead to the root, as when the warehouse is one, but not on from it. */
    if (!g_str_has_suffix(location, rest - 1))
        return false;
    g_autofree char *head = g_strndup(location, strlen(location) - strlen(rest));
    g_autofree char *reached = skep_place_of(head);
    return g_strcmp0(reached, root) == 0;
}

bool skep_guard_holds_root(SkepCatalog *catalog, const char *place)
{
    for (size_t i = 0; catalog->root_places[i]; i++) {
        if (skep_location_below(catalog->root_places[i], place))
            return true;
    }
    return false;
}

bool skep_guard_within_roots(SkepSession *session, const char *location, bool *out_within, GError **error)
{
    SkepCatalog *catalog = skep_session_catalog(session);
    g_autofree char *normal = skep_location_normalise(location, NULL);
    g_autofree char *place = normal && skep_storage_supports(normal) ? skep_storage_resolve(normal) : NULL;
    *out_within = false;
    if (!place || skep_guard_holds_root(catalog, place))
        return true;

    for (size_t i = 0; catalog->root_places[i]; i++)
        *out_within = *out_within || lies_plainly_below(normal, place, catalog->root_places[i]);
    if (*out_within)
        return true;

    g_autoptr(GHashTable) lineage = lineage_new();
    add_lineage(lineage, place);
    g_autofree char **levels = (char **)g_hash_table_get_keys_as_array(lineage, NULL);
    g_autoptr(SkepRows) rows =
        skep_sql_query(session, "SELECT own_directory FROM databases WHERE own_directory = ANY ($1)",
                       SKEP_ARGS(skep_arg_strv(levels)), error);
    for (int row = 0; rows && row < skep_rows_count(rows); row++)
        *out_within = *out_within || lies_plainly_below(normal, place, skep_rows_text(rows, row, 0));
    return rows != NULL;
}

/* Everything below a directory `d` sorts between `d/` and `d0`. */
#define PLACE_BELOW "place > directory || '/' AND place < directory || '0'"
#define NAME_BELOW "name > directory || '/' AND name < directory || '0'"
#define NOT_SELF " AND NOT (table_id = $3 AND ($4 OR name = ANY ($5)))"

/* $1 is the places asked about, and $2 adds all above them. $7 and $8 are the same as names below the claimant's
 * table, whose partitions at their default locations have no place of their own. */
static const char find_claims[] =
    "SELECT place FROM tables WHERE place = ANY ($2) AND (id <> $3 OR (NOT $4 AND place = ANY ($1)))"
    " UNION SELECT place FROM partitions WHERE place IS NOT NULL AND place = ANY ($2)" NOT_SELF
    " UNION SELECT place FROM databases WHERE place = ANY ($1)"
    " UNION SELECT claim.place FROM unnest($1) asked (directory), LATERAL ("
    "  SELECT place FROM tables WHERE " PLACE_BELOW " UNION ALL SELECT place FROM databases WHERE " PLACE_BELOW
    "  UNION ALL SELECT place FROM partitions WHERE " PLACE_BELOW NOT_SELF " OFFSET 0) claim"
    " UNION SELECT $6 || claim.name FROM unnest($8) asked (directory), LATERAL ("
    "  SELECT name FROM partitions WHERE table_id = $3 AND name = directory AND location IS NULL" NOT_SELF
    "  OFFSET 0) claim"
    " UNION SELECT $6 || claim.name FROM unnest($7) asked (directory), LATERAL ("
    "  SELECT name FROM partitions WHERE table_id = $3 AND " NAME_BELOW " AND location IS NULL" NOT_SELF
    "  OFFSET 0) claim"
    " ORDER BY 1";

/* The parts of `places` that lie below `directory`. */
static SkepArg names_below(char *const *places, unsigned count, const char *directory)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; directory && i < count; i++) {
        const char *rest = skep_location_below(places[i], directory);
        if (rest && *rest)
            g_ptr_array_add(names, (char *)rest);
    }
    return skep_arg_texts(names);
}

SkepClaims *skep_claims_find(SkepSession *session, const SkepNames *places, const SkepClaimant *self, GError **error)
{
    g_autoptr(GHashTable) lineage = lineage_new();
    for (unsigned i = 0; i < places->len; i++)
        add_lineage(lineage, places->pdata[i]);
    unsigned level_count;
    g_autofree char **levels = (char **)g_hash_table_get_keys_as_array(lineage, &level_count);

    const char *home = self->whole_table ? NULL : self->table_place;
    char *prefix = home ? skep_location_prefix(home) : NULL;
    g_autoptr(SkepRows) rows = skep_sql_query(
        session, find_claims,
        SKEP_ARGS(skep_arg_texts(places), skep_arg_strv(levels), skep_arg_integer(self->table_id),
                  skep_arg_bool(self->whole_table),
                  self->partitions ? skep_arg_texts(self->partitions) : skep_arg_strv((char *[]){NULL}),
                  skep_arg_take_text(prefix), names_below((char *const *)places->pdata, places->len, home),
                  names_below(levels, level_count, home)),
        error);
    return rows ? skep_rows_names(rows) : NULL;
}

/* The first claim that does not sort before `text`, or "". */
static const char *first_from(const SkepClaims *claims, const char *text)
{
    unsigned low = 0;
    unsigned high = claims->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (strcmp(claims->pdata[middle], text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < claims->len ? claims->pdata[low] : "";
}

bool skep_claims_cover(const SkepClaims *claims, const char *place)
{
    if (claims->len == 0)
        return false;
    if (g_str_equal(first_from(claims, place), place))
        return true;
    g_autofree char *parent = skep_location_parent(place);
    return parent && skep_claims_cover(claims, parent);
}

bool skep_claims_below(const SkepClaims *claims, const char *place)
{
    g_autofree char *prefix = g_strconcat(place, "/", NULL);
    return g_str_has_prefix(first_from(claims, prefix), prefix);
}
