#include "server/catalog/transfer_marks.h"

#include "server/catalog/sql.h"

#define ALL_MARKS "SELECT key, fingerprint FROM transfer_marks WHERE scope = $1 AND kind = $2"

json_t *skep_transfer_marks_get(SkepCatalog *catalog, const char *scope, const char *kind, const SkepNames *keys,
                                GError **error)
{
    g_autoptr(SkepRows) rows =
        keys ? skep_sql_read(catalog,
                             "SELECT m.* FROM unnest($3) wanted (name), LATERAL (" ALL_MARKS
                             " AND key = wanted.name OFFSET 0) m",
                             SKEP_ARGS(skep_arg_text(scope), skep_arg_text(kind), skep_arg_texts(keys)), error)
             : skep_sql_read(catalog, ALL_MARKS, SKEP_ARGS(skep_arg_text(scope), skep_arg_text(kind)), error);
    json_t *marks = rows ? json_object() : NULL;
    for (int row = 0; rows && row < skep_rows_count(rows); row++)
        skep_json_set_text(marks, skep_rows_text(rows, row, 0), skep_rows_text(rows, row, 1));
    return marks;
}

bool skep_transfer_marks_put(SkepCatalog *catalog, const SkepActor *actor, const char *scope, const char *kind,
                             const json_t *marks, GError **error)
{
    g_autoptr(SkepSession) session = skep_write_begin(catalog, actor, error);
    if (!session)
        return false;
    if (marks)
        skep_sql_queue(session,
                       "WITH removed AS (DELETE FROM transfer_marks WHERE ctid = ANY (ARRAY("
                       "  SELECT m.ctid FROM jsonb_each_text($3) given, LATERAL (SELECT ctid FROM transfer_marks"
                       "  WHERE scope = $1 AND kind = $2 AND key = given.key OFFSET 0) m WHERE given.value IS NULL)))"
                       " INSERT INTO transfer_marks SELECT $1, $2, key, value FROM jsonb_each_text($3)"
                       " WHERE value IS NOT NULL"
                       " ON CONFLICT (scope, kind, key) DO UPDATE SET fingerprint = excluded.fingerprint",
                       SKEP_ARGS(skep_arg_text(scope), skep_arg_text(kind), skep_arg_json(marks)));
    else
        skep_sql_queue(session, "DELETE FROM transfer_marks WHERE scope = $1", SKEP_ARGS(skep_arg_text(scope)));
    return skep_write_commit(session, error);
}
