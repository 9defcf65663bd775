/* SQL as text on a connection of its own, for work that the pipeline of sql.h cannot do: changes to the schema, and
 * COPY. Private to the catalog. */
#pragma once

#include "server/catalog/session.h"

/* The last statement's result, in text form. */
SkepRows *skep_script_query(PGconn *connection, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same for a caller that wants no rows. */
#define skep_script_run(...) skep_script_succeeded(skep_script_query(__VA_ARGS__))
bool skep_script_succeeded(SkepRows *rows);

gint64 skep_script_integer(const SkepRows *rows, int row, int column);
