/* Runs storage calls for the end-to-end tests. Each line of input is a JSON array of a verb and its arguments, and is
 * answered by a line that holds {"result": ...} or {"kind": ..., "message": ...}. */
#include <stdio.h>

#include "common/aws/aws.h"
#include "common/settings.h"
#include "common/storage/storage.h"

typedef struct {
    SkepStorage *storage;
    SkepFile *file;
} Shell;

static json_t *entry_json(const SkepEntry *entry)
{
    static const char *const kinds[] = {"absent", "file", "directory"};
    return json_pack("{ss* ss sI sI sI sb}", "path", entry->path, "kind", kinds[entry->kind], "size",
                     (json_int_t)entry->size, "modified_ns", (json_int_t)entry->modified_ns, "stamp",
                     (json_int_t)entry->stamp, "archived", entry->archived);
}

static bool add_entry(const SkepEntry *entry, gpointer entries)
{
    return json_array_append_new(entries, entry_json(entry)) == 0;
}

static json_t *run(Shell *shell, const json_t *call, GError **error)
{
    const char *verb = json_string_value(json_array_get(call, 0));
    const char *location = json_string_value(json_array_get(call, 1));
    const json_t *last = json_array_get(call, 2);
    bool changed = false;
    if (g_str_equal(verb, "files") || g_str_equal(verb, "children")) {
        json_t *entries = json_array();
        const SkepListDepth depth = g_str_equal(verb, "files") ? SKEP_LIST_FILES : SKEP_LIST_CHILDREN;
        skep_storage_list(shell->storage, location, depth, add_entry, entries, NULL, error);
        return entries;
    }
    if (g_str_equal(verb, "stat")) {
        SkepEntry entry;
        return skep_storage_stat(shell->storage, location, &entry, NULL, error) ? entry_json(&entry) : NULL;
    }
    if (g_str_equal(verb, "read")) {
        const gint64 offset = json_integer_value(json_array_get(call, 1));
        const size_t length = json_integer_value(last);
        g_autofree char *bytes = g_malloc0(length + 1);
        return skep_file_read(shell->file, offset, length, bytes, error) ? json_string(bytes) : NULL;
    }
    if (g_str_equal(verb, "access")) {
        g_autoptr(SkepBucketAccess) access = skep_storage_bucket_access(shell->storage, location, error);
        return access ? json_pack("[s?sb]", access->endpoint, access->region, access->path_style) : NULL;
    }
    if (g_str_equal(verb, "glue")) {
        g_autoptr(SkepAws) aws = skep_aws_new(NULL);
        const SkepAwsCall glue = {.service.name = "glue", .version = "1.1", .target = location};
        return skep_aws_call(aws, &glue, last, error);
    }
    if (g_str_equal(verb, "open")) {
        skep_file_close(shell->file);
        shell->file = skep_file_open(shell->storage, location, json_integer_value(last), NULL, error);
    } else if (g_str_equal(verb, "make_directory")) {
        skep_storage_make_directory(shell->storage, location, &changed, error);
    } else if (g_str_equal(verb, "remove_if_empty")) {
        skep_storage_remove_if_empty(shell->storage, location, &changed, error);
    } else if (g_str_equal(verb, "delete")) {
        skep_storage_delete(shell->storage, location, error);
    } else if (g_str_equal(verb, "move")) {
        skep_storage_move(shell->storage, location, json_string_value(last), error);
    } else {
        g_error("unknown verb %s", verb);
    }
    return json_boolean(changed);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SkepSettings) settings = skep_settings_load("", (const char *const *)argv + 1, NULL, &error);
    g_autoptr(SkepStorage) storage = settings ? skep_storage_new(settings) : NULL;
    g_assert_no_error(error);
    Shell shell = {.storage = storage};
    for (json_t *call; (call = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(call)) {
        g_autoptr(json_t) result = run(&shell, call, &error);
        g_autoptr(json_t) answer = error ? json_pack("{si ss}", "kind", error->code, "message", error->message)
                                         : json_pack("{sO}", "result", result);
        json_dumpf(answer, stdout, JSON_COMPACT);
        puts("");
        fflush(stdout);
        g_clear_error(&error);
    }
    skep_file_close(shell.file);
    return 0;
}
