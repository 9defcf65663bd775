#include "server/catalog/script.h"

SkepRows *skep_script_query(PGconn *connection, GError **error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *sql = g_strdup_vprintf(format, values);
    va_end(values);
    g_autoptr(SkepRows) result = PQexec(connection, sql);
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_COPY_IN || status == PGRES_COPY_OUT)
        return g_steal_pointer(&result);
    skep_sql_fail(connection, result, error);
    return NULL;
}

bool skep_script_succeeded(SkepRows *rows)
{
    bool succeeded = rows != NULL;
    PQclear(rows);
    return succeeded;
}

gint64 skep_script_integer(const SkepRows *rows, int row, int column)
{
    return g_ascii_strtoll(PQgetvalue(rows, row, column), NULL, 10);
}
