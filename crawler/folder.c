#include "crawler/folder.h"

#include <string.h>

#include "common/location.h"

void skep_totals_add(SkepTotals *totals, const SkepTotals *more)
{
    totals->files += more->files;
    totals->bytes += more->bytes;
    totals->estimated |= more->estimated;
    /* Row counts come from footers, which may say anything. */
    if (totals->rows < 0 || more->rows < 0 || __builtin_add_overflow(totals->rows, more->rows, &totals->rows))
        totals->rows = -1;
}

static SkepFolder *folder_new(SkepFolder *parent, const char *name)
{
    size_t size = strlen(name) + 1;
    SkepFolder *folder = g_malloc(sizeof *folder + size);
    *folder = (SkepFolder){.parent = parent};
    memcpy(folder->name, name, size);
    if (parent && !parent->children)
        parent->children = g_ptr_array_new_with_free_func((GDestroyNotify)skep_folder_free);
    return folder;
}

SkepFolder *skep_folder_new_root(void)
{
    return folder_new(NULL, "");
}

void skep_folder_reset(SkepFolder *folder)
{
    g_clear_pointer(&folder->children, g_ptr_array_unref);
    for (unsigned i = 0; i < folder->file_count; i++)
        g_free(folder->files[i].name);
    g_free(folder->files);
    g_free(folder->problem);
    const SkepFolder blank = {.parent = folder->parent};
    memcpy(folder, &blank, offsetof(SkepFolder, name));
}

void skep_folder_free(SkepFolder *folder)
{
    skep_folder_reset(folder);
    g_free(folder);
}

/* Sets `out_position` to where the child is, or would be. */
static SkepFolder *search(const SkepFolder *folder, const char *name, unsigned *out_position)
{
    unsigned low = 0;
    unsigned high = skep_folder_child_count(folder);
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        int order = strcmp(skep_folder_child_at(folder, middle)->name, name);
        if (order == 0)
            return skep_folder_child_at(folder, middle);
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *out_position = low;
    return NULL;
}

SkepFolder *skep_folder_find_child(const SkepFolder *folder, const char *name)
{
    unsigned position;
    return search(folder, name, &position);
}

SkepFolder *skep_folder_ensure_child(SkepFolder *folder, const char *name)
{
    unsigned position = 0;
    SkepFolder *child = search(folder, name, &position);
    if (!child) {
        child = folder_new(folder, name);
        g_ptr_array_insert(folder->children, (int)position, child);
    }
    return child;
}

SkepFolder *skep_folder_append_child(SkepFolder *folder, const char *name)
{
    SkepFolder *child = folder_new(folder, name);
    g_ptr_array_add(folder->children, child);
    return child;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp((*(SkepFolder *const *)a)->name, (*(SkepFolder *const *)b)->name);
}

void skep_folder_sort_children(SkepFolder *folder)
{
    if (folder->children)
        g_ptr_array_sort(folder->children, compare_names);
}

SkepFolder *skep_folder_nearest(SkepFolder *root, const char *location, const char **out_rest)
{
    SkepFolder *folder = root;
    const char *rest = NULL;
    for (unsigned i = 0; !rest && i < skep_folder_child_count(root); i++) {
        rest = skep_location_below(location, skep_folder_child_at(root, i)->name);
        folder = rest ? skep_folder_child_at(root, i) : root;
    }
    while (rest && *rest) {
        g_autofree char *name = g_strndup(rest, strcspn(rest, "/"));
        SkepFolder *child = skep_folder_find_child(folder, name);
        if (!child)
            break;
        folder = child;
        rest += strlen(name);
        rest += *rest == '/';
    }
    *out_rest = rest ? rest : location;
    return folder;
}

SkepFolder *skep_folder_ensure(SkepFolder *root, const char *location)
{
    const char *rest;
    SkepFolder *folder = skep_folder_nearest(root, location, &rest);
    if (folder == root) {
        g_autofree char *top = g_strdup(location);
        for (char *parent; (parent = skep_location_parent(top)); top = parent)
            g_free(top);
        folder = skep_folder_ensure_child(root, top);
        rest = skep_location_below(location, top);
    }
    g_auto(GStrv) names = g_strsplit(rest, "/", -1);
    for (char **name = names; *name; name++)
        folder = skep_folder_ensure_child(folder, *name);
    return folder;
}

bool skep_folder_shows_empty(SkepFolder *root, const char *location)
{
    const char *rest;
    const SkepFolder *folder = skep_folder_nearest(root, location, &rest);
    if (folder->kind != SKEP_FOLDER_LISTED || folder->in_flux)
        return false;
    return *rest ? !skep_path_find_hidden(rest) : !folder->has_files;
}

unsigned skep_folder_depth(const SkepFolder *folder)
{
    unsigned depth = 0;
    for (; folder->parent; folder = folder->parent)
        depth++;
    return depth;
}

static void append_name(GString *path, const char *name)
{
    if (path->len > 0 && path->str[path->len - 1] != '/')
        g_string_append_c(path, '/');
    g_string_append(path, name);
}

void skep_folder_append_path(GString *path, const SkepFolder *ancestor, const SkepFolder *folder)
{
    if (folder == ancestor || !folder->parent)
        return;
    skep_folder_append_path(path, ancestor, folder->parent);
    append_name(path, folder->name);
}

char *skep_folder_location(const SkepFolder *folder, const char *name)
{
    GString *location = g_string_new(NULL);
    skep_folder_append_path(location, NULL, folder);
    if (name)
        append_name(location, name);
    return g_string_free(location, false);
}

bool skep_folder_holds_data(const SkepFolder *folder)
{
    for (unsigned i = 0; i < folder->file_count; i++) {
        if (!folder->files[i].shape->fault)
            return true;
    }
    return false;
}

static bool holds_unread(const SkepFolder *folder)
{
    for (unsigned i = 0; i < folder->file_count; i++) {
        const SkepFault fault = folder->files[i].shape->fault;
        if (fault == SKEP_FAULT_UNREADABLE || fault == SKEP_FAULT_DAMAGED)
            return true;
    }
    return folder->in_flux || folder->problem;
}

void skep_folder_sum_up(SkepFolder *folder)
{
    folder->has_unread = holds_unread(folder);
    folder->has_files =
        folder->file_count > 0 || folder->has_empty_file || folder->in_flux || folder->kind == SKEP_FOLDER_SKIPPED;
    folder->has_data = skep_folder_holds_data(folder);
    for (unsigned i = 0; i < skep_folder_child_count(folder); i++) {
        SkepFolder *child = skep_folder_child_at(folder, i);
        skep_folder_sum_up(child);
        folder->has_unread |= child->has_unread;
        folder->has_files |= child->has_files;
        folder->has_data |= child->has_data;
    }
}

bool skep_name_is_hidden(const char *name, size_t length)
{
    static const char marker[] = "$folder$";
    const size_t marker_length = sizeof marker - 1;
    return length == 0 || name[0] == '_' || name[0] == '.' ||
           (length >= marker_length && memcmp(name + length - marker_length, marker, marker_length) == 0);
}

const char *skep_path_find_hidden(const char *path)
{
    while (*path) {
        size_t length = strcspn(path, "/");
        if (skep_name_is_hidden(path, length))
            return path;
        path += length + (path[length] == '/');
    }
    return NULL;
}
