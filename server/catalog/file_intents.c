#include "server/catalog/file_intents.h"

#include <string.h>

#include "common/location.h"
#include "common/log.h"
#include "common/text.h"
#include "server/catalog/internal.h"

static bool add_child(const SkepEntry *entry, gpointer children)
{
    g_ptr_array_add(children, g_strdup(entry->path));
    return true;
}

bool skep_delete_unclaimed(SkepStorage *storage, const SkepClaims *claims, const char *place, bool keep_directory,
                           GError **error)
{
    if (skep_claims_cover(claims, place)) {
        skep_log_warning("files kept, since another table, partition or database uses them", "location", place);
        return true;
    }
    if (!keep_directory && !skep_claims_below(claims, place))
        return skep_storage_delete(storage, place, error);

    SkepEntry entry;
    g_autoptr(SkepNames) children = skep_names_new();
    if (!skep_storage_stat(storage, place, &entry, NULL, error) ||
        (entry.kind == SKEP_ENTRY_DIRECTORY &&
         !skep_storage_list(storage, place, SKEP_LIST_CHILDREN, add_child, children, NULL, error)))
        return false;
    for (unsigned i = 0; i < children->len; i++) {
        g_autofree char *child = skep_location_join(place, children->pdata[i]);
        if (!skep_delete_unclaimed(storage, claims, child, false, error))
            return false;
    }
    /* On S3 a directory goes with its last object unless it has a marker. */
    return !keep_directory || skep_storage_make_directory(storage, place, NULL, error);
}

/* Removes the levels that dropped partitions leave empty, such as `year=2023`, but never the table's directory. */
static bool remove_empty_parents(SkepStorage *storage, const SkepNames *places, const char *table_place, GError **error)
{
    g_autofree char *previous = NULL;
    for (unsigned i = 0; i < places->len; i++) {
        g_autofree char *level = skep_location_parent(places->pdata[i]);
        if (g_strcmp0(level, previous) == 0)
            continue;
        g_free(previous);
        previous = g_strdup(level);

        bool removed = true;
        while (removed && level) {
            const char *rest = skep_location_below(level, table_place);
            if (!rest || !*rest)
                break;
            if (!skep_storage_remove_if_empty(storage, level, &removed, error))
                return false;
            g_autofree char *child = level;
            level = skep_location_parent(child);
        }
    }
    /* On S3 the table's directory goes with its last object unless it has a marker. */
    return skep_storage_make_directory(storage, table_place, NULL, error);
}

/* The files below a place, as paths, by whether they were written after some moment. */
typedef struct {
    gint64 moment_ns;
    SkepNames *older;
    SkepNames *newer;
} Ages;

static void ages_clear(Ages *ages)
{
    g_clear_pointer(&ages->older, g_ptr_array_unref);
    g_clear_pointer(&ages->newer, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ages, ages_clear)

static bool sort_by_age(const SkepEntry *entry, gpointer data)
{
    Ages *ages = data;
    g_ptr_array_add(entry->modified_ns > ages->moment_ns ? ages->newer : ages->older, g_strdup(entry->path));
    return true;
}

static bool list_ages(SkepStorage *storage, const char *place, gint64 moment_ns, Ages *out, GError **error)
{
    *out = (Ages){moment_ns, skep_names_new(), skep_names_new()};
    SkepEntry entry;
    return skep_storage_stat(storage, place, &entry, NULL, error) &&
           (entry.kind != SKEP_ENTRY_DIRECTORY ||
            skep_storage_list(storage, place, SKEP_LIST_FILES, sort_by_age, out, NULL, error));
}

typedef struct {
    SkepNames *places;
    SkepNames *kept;
    gint64 spare_after_ns; /* 0 to spare nothing for its age */
    SkepClaimant self;
    const char *remove_if_empty;
} Delete;

static bool delete_files(SkepStorage *storage, const Delete *work, const SkepClaims *claims, GError **error)
{
    for (unsigned i = 0; i < work->places->len; i++) {
        if (!skep_delete_unclaimed(storage, claims, work->places->pdata[i], false, error))
            return false;
    }
    if (work->self.table_place && skep_storage_supports(work->self.table_place) &&
        !remove_empty_parents(storage, work->places, work->self.table_place, error))
        return false;
    return !work->remove_if_empty || skep_claims_cover(claims, work->remove_if_empty) ||
           skep_storage_remove_if_empty(storage, work->remove_if_empty, NULL, error);
}

/* Adds to the claims what must stay although the catalog knows no owner for it. */
static bool claim_the_rest(SkepStorage *storage, const Delete *work, SkepClaims *claims, GError **error)
{
    for (unsigned i = 0; i < work->kept->len; i++)
        g_ptr_array_add(claims, g_strdup(work->kept->pdata[i]));
    for (unsigned i = 0; work->spare_after_ns && i < work->places->len; i++) {
        g_auto(Ages) ages = {0};
        if (!list_ages(storage, work->places->pdata[i], work->spare_after_ns, &ages, error))
            return false;
        for (unsigned j = 0; j < ages.newer->len; j++) {
            /* Resolved, since a listing follows links and a delete must not. */
            g_autofree char *file = skep_location_join(work->places->pdata[i], ages.newer->pdata[j]);
            g_ptr_array_add(claims, skep_storage_resolve(file));
        }
    }
    g_ptr_array_sort(claims, skep_compare_strings);
    return true;
}

/* A delete that storage refuses is reported and forgotten: tried again later, it might meet files put there since. */
static bool finish_delete(SkepSession *session, const Delete *work, GError **error)
{
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    g_ptr_array_extend(asked, work->places, NULL, NULL);
    if (work->remove_if_empty)
        g_ptr_array_add(asked, (char *)work->remove_if_empty);
    g_autoptr(SkepClaims) claims = skep_claims_find(session, asked, &work->self, error);
    if (!claims)
        return false;

    SkepStorage *storage = skep_session_catalog(session)->options.storage;
    bool deleted = claim_the_rest(storage, work, claims, error) && delete_files(storage, work, claims, error);
    return skep_write_commit(session, deleted ? error : NULL) && deleted;
}

/* On S3 the source is still whole, so what the target has twice is a copy, and goes. */
static bool remove_copies(SkepStorage *storage, const char *from, const char *to, gint64 made_ns, GError **error)
{
    g_auto(Ages) source = {0};
    if (!list_ages(storage, from, made_ns, &source, error))
        return false;
    for (unsigned i = 0; i < source.older->len; i++) {
        g_autofree char *copy = skep_location_join(to, source.older->pdata[i]);
        if (!skep_storage_delete(storage, copy, error))
            return false;
    }
    return true;
}

/* The directory goes back whole if nobody has written to either place since, and otherwise file by file. */
static bool move_back(SkepCatalog *catalog, const char *from, const char *to, gint64 made_ns, GError **error)
{
    SkepStorage *storage = catalog->options.storage;
    g_auto(Ages) target = {0};
    bool source_in_use = false;
    if (!list_ages(storage, to, made_ns, &target, error) || !skep_files_present(catalog, from, &source_in_use, error))
        return false;
    if (!source_in_use && target.newer->len == 0)
        return skep_storage_move(storage, to, from, error);

    for (unsigned i = 0; i < target.older->len; i++) {
        g_autofree char *moved = skep_location_join(to, target.older->pdata[i]);
        g_autofree char *home = skep_location_join(from, target.older->pdata[i]);
        g_autofree char *place = skep_storage_resolve(moved);
        SkepEntry taken;
        if (!skep_storage_stat(storage, home, &taken, NULL, error))
            return false;
        if (g_str_equal(place, moved) && taken.kind == SKEP_ENTRY_ABSENT &&
            !skep_storage_move(storage, moved, home, error))
            return false;
    }
    return true;
}

static bool undo_moves(SkepSession *session, const SkepNames *places, gint64 made_ns, GError **error)
{
    SkepCatalog *catalog = skep_session_catalog(session);
    SkepStorage *storage = catalog->options.storage;
    for (unsigned i = 0; i + 1 < places->len; i += 2) {
        const char *from = places->pdata[i];
        const char *to = places->pdata[i + 1];
        bool undone = skep_storage_move_copies(from) ? remove_copies(storage, from, to, made_ns, error)
                                                     : move_back(catalog, from, to, made_ns, error);
        if (!undone || !skep_storage_remove_if_empty(storage, to, NULL, error)) {
            g_prefix_error(error, "an unfinished rename left files in %s that belong in %s: ", to, from);
            return false;
        }
    }
    return skep_write_commit(session, error);
}

bool skep_intent_settle(SkepSession *session, gint64 id, SkepSettling when, GError **error)
{
    skep_session_begin(session);
    g_autoptr(SkepRows) rows =
        skep_sql_query(session,
                       "DELETE FROM file_intents i WHERE id = $1 RETURNING action = 'move', places, table_id,"
                       " (SELECT place FROM tables WHERE id = i.table_id), remove_if_empty, keep,"
                       " (extract(epoch FROM made_at) * 1000000000)::bigint",
                       SKEP_ARGS(skep_arg_integer(id)), error);
    if (!rows)
        return false;
    if (skep_rows_count(rows) == 0)
        return skep_write_commit(session, error);

    g_autoptr(SkepNames) places = skep_packed_to_names(skep_rows_packed(rows, 0, 1));
    g_autoptr(SkepNames) kept = skep_packed_to_names(skep_rows_packed(rows, 0, 5));
    const gint64 made_ns = skep_rows_integer(rows, 0, 6);
    if (skep_rows_bool(rows, 0, 0))
        return undo_moves(session, places, made_ns, error);
    const Delete work = {
        .places = places,
        .kept = kept,
        .spare_after_ns = when == SKEP_SETTLE_LATE ? made_ns : 0,
        .self = {.table_id = skep_rows_integer(rows, 0, 2), .table_place = skep_rows_text(rows, 0, 3)},
        .remove_if_empty = skep_rows_text(rows, 0, 4),
    };
    return finish_delete(session, &work, error);
}

static bool settle_aside(SkepCatalog *catalog, gint64 id, GError **error)
{
    g_autoptr(SkepSession) spare = skep_session_borrow_spare(catalog, error);
    return spare && skep_intent_settle(spare, id, SKEP_SETTLE_LATE, error);
}

static bool any_overlap(const SkepNames *some, const SkepNames *others)
{
    for (unsigned i = 0; i < some->len; i++) {
        for (unsigned j = 0; j < others->len; j++) {
            if (skep_places_overlap(some->pdata[i], others->pdata[j]))
                return true;
        }
    }
    return false;
}

bool skep_files_settle(SkepSession *session, const SkepNames *locations, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_query(
        session, "SELECT id, array_remove(places || remove_if_empty, NULL) FROM file_intents ORDER BY id", SKEP_NO_ARGS,
        error);
    if (!rows || skep_rows_count(rows) == 0)
        return rows != NULL;

    g_autoptr(SkepNames) wanted = skep_names_new();
    for (unsigned i = 0; i < locations->len; i++) {
        char *place = skep_place_of(locations->pdata[i]);
        if (place)
            g_ptr_array_add(wanted, place);
    }
    for (int row = 0; row < skep_rows_count(rows); row++) {
        g_autoptr(SkepNames) places = skep_packed_to_names(skep_rows_packed(rows, row, 1));
        if (any_overlap(places, wanted) &&
            !settle_aside(skep_session_catalog(session), skep_rows_integer(rows, row, 0), error))
            return false;
    }
    return true;
}

bool skep_files_settle_one(SkepSession *session, const char *location, GError **error)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    g_ptr_array_add(locations, (char *)location);
    return skep_files_settle(session, locations, error);
}

bool skep_files_recover(SkepCatalog *catalog, gint64 seconds, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_read(catalog,
                                             "SELECT id FROM file_intents WHERE made_at <= now() - $1 * interval '1 s'"
                                             " ORDER BY id FOR UPDATE SKIP LOCKED",
                                             SKEP_ARGS(skep_arg_integer(seconds)), error);
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        g_autoptr(GError) failure = NULL;
        if (settle_aside(catalog, skep_rows_integer(rows, row, 0), &failure))
            skep_log_info("settled file work that a stopped server left");
        else
            skep_log_error("cannot settle file work that a stopped server left", "cause", failure->message);
    }
    return rows != NULL;
}

/* Whether the record is still there once whoever holds it has let go. */
static bool is_abandoned(SkepSession *session, gint64 id)
{
    skep_sql_queue(session, "SELECT set_config('lock_timeout', '2s', true)", SKEP_NO_ARGS);
    g_autoptr(SkepRows) rows = skep_sql_query(session, "SELECT FROM file_intents WHERE id = $1 FOR UPDATE",
                                              SKEP_ARGS(skep_arg_integer(id)), NULL);
    return rows && skep_rows_count(rows) > 0;
}

bool skep_files_move_back(SkepSession *session, GError **error)
{
    g_autoptr(SkepRows) rows = skep_sql_query(
        session, "SELECT id, places[1] FROM file_intents WHERE action = 'move' ORDER BY id", SKEP_NO_ARGS, error);
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        const gint64 id = skep_rows_integer(rows, row, 0);
        if (!skep_location_local_path(skep_rows_text(rows, row, 1)) || !is_abandoned(session, id))
            continue;
        g_autoptr(GError) failure = NULL;
        if (skep_intent_settle(session, id, SKEP_SETTLE_LATE, &failure)) {
            skep_log_info("undid an unfinished rename", "location", skep_rows_text(rows, row, 1));
        } else {
            skep_log_error("a failed rename is not undone yet", "cause", failure->message);
            skep_write_abandon(session);
        }
    }
    return rows && (skep_rows_count(rows) == 0 || skep_sql_wait(session, error));
}
