/* Names for new tables. */
#include <string.h>

#include "common/hash.h"
#include "crawler/layout.h"

#define MAX_NAME_LENGTH 128
#define MAX_SUFFIX_LENGTH 8

/* A name in the making. */
typedef struct {
    SkepCandidate *candidate;
    const SkepFolder *highest; /* the last folder whose name went into it */
    bool has_extension;
    GString *text;
} Naming;

static char *clean(const char *name, size_t length)
{
    GString *cleaned = g_string_sized_new(length);
    for (const char *at = name; at < name + length; at = g_utf8_next_char(at))
        g_string_append_c(cleaned, g_ascii_isalnum(*at) ? g_ascii_tolower(*at) : '_');
    return g_string_free(cleaned, false);
}

/* A file system gives no name, and a bucket its own. */
static char *part_of(const SkepFolder *folder)
{
    const char *name = folder->name;
    if (skep_folder_depth(folder) == 1) {
        name = strstr(name, "//") ? strstr(name, "//") + 2 : "root";
        return clean(name, strcspn(name, "/"));
    }
    return clean(name, strlen(name));
}

/* "sales.2023.csv.gz" gives "sales.2023". */
static size_t stem_length(const char *name)
{
    size_t length = strlen(name);
    for (int dropped = 0; dropped < 2; dropped++) {
        const char *dot = memrchr(name, '.', length);
        if (!dot || dot == name || !g_ascii_isalpha(dot[1]) || name + length - dot > (ptrdiff_t)sizeof ".parquet" - 1)
            break;
        length = (size_t)(dot - name);
    }
    return length;
}

static Naming start_naming(SkepCandidate *candidate)
{
    const SkepFolder *folder = candidate->folder;
    bool is_file = folder->kind == SKEP_FOLDER_FILE;
    g_autofree char *part = is_file ? clean(folder->name, stem_length(folder->name)) : part_of(folder);
    return (Naming){candidate, folder, !is_file, g_string_new(part)};
}

static void clear_naming(gpointer naming)
{
    g_string_free(((Naming *)naming)->text, true);
}

/* Says whether there was a way to tell it from `rival`, which is NULL for a registered table. */
static bool lengthen(Naming *naming, const Naming *rival)
{
    if (rival && rival->highest->parent == naming->highest->parent) {
        if (naming->has_extension)
            return false;
        const char *name = naming->candidate->folder->name;
        g_autofree char *extension = clean(name + stem_length(name), strlen(name) - stem_length(name));
        g_string_append(naming->text, extension);
        naming->has_extension = true;
        return true;
    }
    if (skep_folder_depth(naming->highest) <= 1)
        return false;
    naming->highest = naming->highest->parent;
    g_autofree char *part = part_of(naming->highest);
    g_string_prepend(g_string_prepend_c(naming->text, '_'), part);
    return true;
}

/* Lengthens each name that another table has or wants. Says whether any changed. */
static bool settle_round(GArray *namings, GHashTable *taken, const char *prefix)
{
    g_autoptr(GHashTable) first_with = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
    g_autofree Naming *rivals = g_new0(Naming, namings->len); /* as they stood when the round began */
    for (unsigned i = 0; i < namings->len; i++) {
        const Naming *naming = &g_array_index(namings, Naming, i);
        const Naming *first = g_hash_table_lookup(first_with, naming->text->str);
        if (!first) {
            g_hash_table_insert(first_with, g_strdup(naming->text->str), (gpointer)naming);
            continue;
        }
        rivals[i] = *first;
        rivals[first - &g_array_index(namings, Naming, 0)] = *naming;
    }
    bool changed = false;
    for (unsigned i = 0; i < namings->len; i++) {
        Naming *naming = &g_array_index(namings, Naming, i);
        g_autofree char *name = g_strconcat(prefix, naming->text->str, NULL);
        if (rivals[i].candidate || g_hash_table_contains(taken, name))
            changed |= lengthen(naming, rivals[i].candidate ? &rivals[i] : NULL);
    }
    return changed;
}

static char *claim(GHashTable *taken, const char *prefix, const char *text)
{
    g_autofree char *whole = g_strconcat(prefix, text, NULL);
    char *name = g_strndup(whole, MAX_NAME_LENGTH);
    for (unsigned number = 2; g_hash_table_contains(taken, name); number++) {
        g_free(name);
        name = g_strdup_printf("%.*s_%u", MAX_NAME_LENGTH - MAX_SUFFIX_LENGTH, whole, number);
    }
    g_hash_table_add(taken, name);
    return name;
}

void skep_name_tables(SkepCandidates *candidates, GHashTable *taken, const char *prefix)
{
    prefix = prefix ? prefix : "";
    g_autoptr(GArray) namings = g_array_new(false, false, sizeof(Naming));
    g_array_set_clear_func(namings, clear_naming);
    for (unsigned i = 0; i < candidates->len; i++) {
        SkepCandidate *candidate = g_ptr_array_index(candidates, i);
        if (candidate->folder->registered) {
            candidate->name = g_strdup(candidate->folder->registered->name);
        } else {
            Naming naming = start_naming(candidate);
            g_array_append_val(namings, naming);
        }
    }
    while (settle_round(namings, taken, prefix))
        continue;
    for (unsigned i = 0; i < namings->len; i++) {
        const Naming *naming = &g_array_index(namings, Naming, i);
        naming->candidate->name = claim(taken, prefix, naming->text->str);
    }
}
