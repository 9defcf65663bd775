/* Planning and committing the deletes and moves that drops, truncations and renames need. */
#include "common/location.h"
#include "common/log.h"
#include "server/catalog/file_intents.h"
#include "server/catalog/internal.h"

/* Sets `out_place` to the location's place if files there may be touched, and leaves it NULL if they may not but
 * there are none. */
static bool admit(SkepSession *session, const char *location, const char *verb, SkepErrorKind refusal, char **out_place,
                  GError **error)
{
    bool within = false;
    bool present = false;
    if (!skep_guard_within_roots(session, location, &within, error) ||
        (!within && !skep_files_present(skep_session_catalog(session), location, &present, error)))
        return false;
    if (present)
        return skep_fail(error, refusal,
                         "refusing to %s %s: it is not below a warehouse root, or is reached through a symbolic link. "
                         "Add a directory above it with --warehouse-root, or make the table external",
                         verb, location);
    *out_place = within ? skep_place_of(location) : NULL;
    return true;
}

static void add_name(SkepNames **names, char *name)
{
    if (!*names)
        *names = skep_names_new();
    g_ptr_array_add(*names, name);
}

void skep_deletion_clear(SkepDeletion *deletion)
{
    g_clear_pointer(&deletion->places, g_ptr_array_unref);
    g_clear_pointer(&deletion->kept, g_ptr_array_unref);
    g_clear_pointer(&deletion->remove_if_empty, g_free);
}

bool skep_deletion_add(SkepSession *session, SkepDeletion *deletion, const char *location, GError **error)
{
    char *place = NULL;
    if (location && !admit(session, location, "delete", SKEP_ERROR_INVALID_INPUT, &place, error))
        return false;
    if (place)
        add_name(&deletion->places, place);
    return true;
}

static bool add_or_keep(SkepSession *session, SkepDeletion *deletion, const SkepTable *table, const char *location,
                        GError **error)
{
    if (skep_table_is_managed(table))
        return skep_deletion_add(session, deletion, location, error);
    char *place = skep_place_of(location);
    if (place)
        add_name(&deletion->kept, place);
    return true;
}

bool skep_deletion_add_table(SkepSession *session, SkepDeletion *deletion, const SkepTable *table, GError **error)
{
    if (!add_or_keep(session, deletion, table, table->location, error))
        return false;
    if (table->partition_keys->len == 0)
        return true;

    g_autofree char *home = skep_place_of(table->location);
    g_autoptr(SkepRows) rows =
        skep_sql_query(session, "SELECT location, place FROM partitions WHERE table_id = $1 AND location IS NOT NULL",
                       SKEP_ARGS(skep_arg_integer(table->id)), error);
    for (int row = 0; rows && row < skep_rows_count(rows); row++) {
        const char *place = skep_rows_text(rows, row, 1);
        bool elsewhere = place && (!home || !skep_location_below(place, home));
        if (elsewhere && !add_or_keep(session, deletion, table, skep_rows_text(rows, row, 0), error))
            return false;
    }
    return rows != NULL;
}

bool skep_deletion_commit(SkepSession *session, const SkepDeletion *deletion, GError **error)
{
    if (!deletion->places && !deletion->remove_if_empty)
        return skep_write_commit(session, error);

    /* A rename that died half way may have left these files elsewhere. */
    if (deletion->places && !skep_files_settle(session, deletion->places, error))
        return false;
    g_autoptr(SkepRows) intent = NULL;
    skep_sql_queue_rows(session, &intent,
                        "INSERT INTO file_intents (action, places, keep, table_id, remove_if_empty)"
                        " VALUES ('delete', coalesce($1, '{}'), $2, $3, $4) RETURNING id",
                        SKEP_ARGS(skep_arg_texts(deletion->places),
                                  skep_arg_texts(deletion->places ? deletion->kept : NULL),
                                  skep_arg_integer(deletion->table_id), skep_arg_text(deletion->remove_if_empty)));
    if (!skep_write_commit(session, error))
        return false;
    if (skep_intent_settle(session, skep_rows_integer(intent, 0, 0), SKEP_SETTLE_AT_ONCE, error))
        return true;
    g_prefix_error(error, "dropped from the catalog, but not all files were deleted: ");
    return false;
}

static SkepClaims *claims_of_others(SkepSession *session, const SkepFileOwner *owner, const SkepNames *places,
                                    GError **error)
{
    g_autofree char *home = skep_place_of(owner->table->location);
    const SkepClaimant self = {owner->table->id, home, !owner->partitions, owner->partitions};
    return skep_claims_find(session, places, &self, error);
}

bool skep_files_empty(SkepSession *session, const SkepFileOwner *owner, const SkepNames *locations, GError **error)
{
    g_auto(SkepDeletion) deletion = {0};
    for (unsigned i = 0; i < locations->len; i++) {
        if (!skep_deletion_add(session, &deletion, locations->pdata[i], error))
            return false;
    }
    if (!deletion.places)
        return true;
    g_autoptr(SkepClaims) claims = NULL;
    if (!skep_files_settle(session, deletion.places, error) ||
        !(claims = claims_of_others(session, owner, deletion.places, error)))
        return false;

    /* Unlike a drop, this promises that the rows are gone, so shared files cannot just be left. */
    for (unsigned i = 0; i < deletion.places->len; i++) {
        const char *place = deletion.places->pdata[i];
        if (skep_claims_cover(claims, place))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                             "refusing to empty %s: another table or partition uses its files", place);
    }
    for (unsigned i = 0; i < deletion.places->len; i++) {
        if (!skep_delete_unclaimed(skep_session_catalog(session)->options.storage, claims, deletion.places->pdata[i],
                                   true, error))
            return false;
    }
    return true;
}

void skep_moves_clear(SkepMoves *moves)
{
    g_clear_pointer(&moves->places, g_ptr_array_unref);
    g_clear_pointer(&moves->fresh, g_ptr_array_unref);
}

static bool check_target_is_free(SkepSession *session, const char *to, GError **error)
{
    SkepEntry entry = {0};
    if (skep_storage_supports(to) &&
        !skep_storage_stat(skep_session_catalog(session)->options.storage, to, &entry, NULL, error))
        return false;
    return entry.kind == SKEP_ENTRY_ABSENT ||
           skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "the new location %s already exists", to);
}

static bool check_unclaimed(SkepSession *session, const SkepFileOwner *owner, const char *place, GError **error)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    g_ptr_array_add(places, (char *)place);
    g_autoptr(SkepClaims) claims = claims_of_others(session, owner, places, error);
    return claims && (claims->len == 0 ||
                      skep_fail(error, SKEP_ERROR_INVALID_OPERATION,
                                "refusing to move files from or to %s: another table, partition or database is at %s",
                                place, (const char *)claims->pdata[0]));
}

bool skep_moves_add(SkepSession *session, SkepMoves *moves, const SkepFileOwner *owner, const char *from,
                    const char *to, GError **error)
{
    g_autoptr(GPtrArray) both = g_ptr_array_new();
    g_ptr_array_add(both, (char *)from);
    g_ptr_array_add(both, (char *)to);
    g_autofree char *source = NULL;
    if (!skep_files_settle(session, both, error) || !check_target_is_free(session, to, error) ||
        !admit(session, from, "move", SKEP_ERROR_INVALID_OPERATION, &source, error))
        return false;
    if (!source) {
        add_name(&moves->fresh, g_strdup(to));
        return true;
    }

    bool within = false;
    if (!skep_guard_within_roots(session, to, &within, error))
        return false;
    if (!within)
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION,
                         "refusing to move files to %s: it is not below a warehouse root. "
                         "Add a directory above it with --warehouse-root",
                         to);

    g_autofree char *target = skep_place_of(to);
    if (skep_places_overlap(source, target))
        return skep_fail(error, SKEP_ERROR_INVALID_OPERATION, "cannot move %s to %s: one holds the other", from, to);
    const SkepFileOwner receiver = {owner->receiver ? owner->receiver : owner->table, owner->partitions, NULL};
    if (!check_unclaimed(session, owner, source, error) || !check_unclaimed(session, &receiver, target, error))
        return false;

    moves->table_id = owner->partitions ? owner->table->id : 0;
    add_name(&moves->places, g_steal_pointer(&source));
    add_name(&moves->places, g_steal_pointer(&target));
    return true;
}

/* Records the moves on a session of their own, so that the record outlives a write that fails. */
static bool record_moves(SkepCatalog *catalog, const SkepNames *places, gint64 *out_id, GError **error)
{
    g_autoptr(SkepSession) spare = skep_session_borrow_spare(catalog, error);
    g_autoptr(SkepRows) intent =
        spare ? skep_sql_query(spare, "INSERT INTO file_intents (action, places) VALUES ('move', $1) RETURNING id",
                               SKEP_ARGS(skep_arg_texts(places)), error)
              : NULL;
    if (intent)
        *out_id = skep_rows_integer(intent, 0, 0);
    return intent != NULL;
}

/* What a move only copies, and so must be deleted after the commit. */
static SkepNames *copied_sources(const SkepNames *places)
{
    SkepNames *sources = g_ptr_array_new();
    for (unsigned i = 0; i < places->len; i += 2) {
        if (skep_storage_move_copies(places->pdata[i]))
            g_ptr_array_add(sources, places->pdata[i]);
    }
    return sources;
}

static bool move_and_commit(SkepSession *session, const SkepMoves *moves, const SkepNames *copied, gint64 intent,
                            GError **error)
{
    /* Changing the record holds it until the commit, which keeps anyone else from undoing the move meanwhile. */
    g_autoptr(SkepRows) held =
        copied->len
            ? skep_sql_query(
                  session, "UPDATE file_intents SET action = 'delete', places = $2, table_id = $3 WHERE id = $1",
                  SKEP_ARGS(skep_arg_integer(intent), skep_arg_texts(copied), skep_arg_integer(moves->table_id)), error)
            : skep_sql_query(session, "DELETE FROM file_intents WHERE id = $1", SKEP_ARGS(skep_arg_integer(intent)),
                             error);
    if (!held)
        return false;
    if (skep_rows_affected(held) == 0)
        return skep_fail(error, SKEP_ERROR_CONFLICT, "another call took the new location first; try again");

    SkepStorage *storage = skep_session_catalog(session)->options.storage;
    for (unsigned i = 0; i + 1 < moves->places->len; i += 2) {
        if (!skep_storage_move(storage, moves->places->pdata[i], moves->places->pdata[i + 1], error))
            return false;
    }
    return skep_write_commit(session, error);
}

bool skep_moves_commit(SkepSession *session, const SkepMoves *moves, GError **error)
{
    SkepCatalog *catalog = skep_session_catalog(session);
    if (!moves->places && !moves->fresh)
        return skep_write_commit(session, error);

    /* Files move only once every row has been accepted. */
    if (!skep_sql_wait(session, error))
        return false;
    for (unsigned i = 0; moves->fresh && i < moves->fresh->len; i++) {
        if (!skep_storage_make_directory(catalog->options.storage, moves->fresh->pdata[i], NULL, error))
            return false;
    }
    if (!moves->places)
        return skep_write_commit(session, error);

    gint64 intent = 0;
    if (!record_moves(catalog, moves->places, &intent, error))
        return false;
    g_autoptr(GPtrArray) copied = copied_sources(moves->places);
    if (move_and_commit(session, moves, copied, intent, error)) {
        if (copied->len == 0 || skep_intent_settle(session, intent, SKEP_SETTLE_LATE, error))
            return true;
        g_prefix_error(error, "renamed, but not all files were deleted from the old location: ");
        return false;
    }

    /* If the commit did go through after all, this finds the record gone or turned into a delete. */
    skep_write_abandon(session);
    g_autoptr(GError) failure = NULL;
    g_autoptr(SkepSession) spare = skep_session_borrow_spare(catalog, &failure);
    if (!spare || !skep_intent_settle(spare, intent, SKEP_SETTLE_LATE, &failure))
        skep_log_error("a failed rename is not undone yet", "cause", failure->message);
    return false;
}
