/* The whole catalog as one body. It passes through a scratch file, so a slow client holds no snapshot and no lock. */
#include <sys/stat.h>

#include "server/catalog/backup/backup.h"
#include "server/catalog/roles.h"
#include "server/rest/operations.h"

/* Each holds a connection to PostgreSQL and, until it is sent, a file as large as the catalog. */
#define MOST_EXPORTS 4

typedef struct {
    gint *under_way;
    FILE *file;
} Export;

static void export_free(gpointer data)
{
    Export *export = data;
    g_clear_pointer(&export->file, fclose);
    g_atomic_int_add(export->under_way, -1);
    g_free(export);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Export, export_free)

static size_t read_export(gpointer export, char *buffer, size_t capacity)
{
    return fread(buffer, 1, capacity, ((Export *)export)->file);
}

static json_t *export_backup(SkepRestCall *call, GError **error)
{
    g_autoptr(Export) export = g_new0(Export, 1);
    export->under_way = call->data;
    if (g_atomic_int_add(export->under_way, 1) >= MOST_EXPORTS)
        return skep_fail_null(error, SKEP_ERROR_UNAVAILABLE, "%d exports are under way already; try again",
                              MOST_EXPORTS);
    struct stat status;
    if (!(export->file = skep_scratch_file_open(error)) ||
        !skep_backup_export(call->catalog, call->actor, skep_rest_flag(call, "credentials"), export->file, error) ||
        (fstat(fileno(export->file), &status) != 0 && !skep_scratch_file_fail(error)))
        return NULL;
    SkepReplyStream stream = {status.st_size, read_export, g_steal_pointer(&export), export_free};
    skep_reply_stream(call->request, 200, "application/x-skep-backup", &stream);
    return json_null();
}

static json_t *import_backup(SkepRestCall *call, GError **error)
{
    FILE *file = skep_request_file(call->request, error);
    g_autoptr(json_t) report =
        file ? skep_backup_import(call->catalog, call->actor, file, skep_rest_flag(call, "dry_run"), error) : NULL;
    if (!report)
        return NULL;
    /* As at a start: the backup's roles have replaced this server's. */
    if (!skep_rest_flag(call, "dry_run") &&
        !skep_roles_appoint(call->catalog, skep_settings_list(call->services->settings, "admin-user"), error)) {
        g_prefix_error(error, "the backup is restored, but restart the server to apply --admin-user: ");
        return NULL;
    }
    return g_steal_pointer(&report);
}

const SkepOperation skep_backup_operations[] = {
    {"exportBackup", export_backup},
    {"importBackup", import_backup},
    {NULL, NULL},
};
