/* The schema's versions: migrations/NNN_name.sql, which are compiled into the binary. Private to the catalog. */
#pragma once

#include "server/catalog/script.h"

/* The highest migration's number. */
gint64 skep_schema_newest(void);

/* The version that the database is at: 0 if skep has never run on it. */
bool skep_schema_read_version(PGconn *connection, gint64 *out_version, GError **error);

/* Within the caller's transaction, brings the schema up to `target`, or refuses one from a newer skep. */
bool skep_schema_migrate(PGconn *connection, gint64 target, GError **error);
