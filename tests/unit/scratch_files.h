/* Bytes in a file that a format's reader can be pointed at, and seeded damage to them. */
#pragma once

#include <glib/gstdio.h>

#include "crawler/formats/format.h"

typedef struct {
    char *directory;
    char *location;
    SkepReadContext context;
    SkepSource *source;
} Scratch;

static inline Scratch *scratch_new(void)
{
    Scratch *scratch = g_new0(Scratch, 1);
    scratch->directory = g_dir_make_tmp("skep-test-XXXXXX", NULL);
    scratch->location = g_strconcat("file:", scratch->directory, "/file", NULL);
    scratch->context = (SkepReadContext){.storage = skep_storage_new(NULL), .text_budget = G_MAXINT64};
    scratch->source = skep_source_new(&scratch->context);
    return scratch;
}

static inline void scratch_free(Scratch *scratch)
{
    skep_source_free(scratch->source);
    skep_storage_free(scratch->context.storage);
    g_unlink(scratch->location + strlen("file:"));
    g_rmdir(scratch->directory);
    g_free(scratch->location);
    g_free(scratch->directory);
    g_free(scratch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

/* Lends a source that is open on the content. */
static inline SkepSource *scratch_open(Scratch *scratch, const GString *content)
{
    const char *path = scratch->location + strlen("file:");
    g_unlink(path); /* some file systems flush a file that is written over */
    g_assert_true(
        g_file_set_contents_full(path, content->str, (gssize)content->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_assert_true(skep_source_open(scratch->source, scratch->location, (gint64)content->len, NULL));
    return scratch->source;
}

/* A copy with a few bytes changed, dropped or added. */
static inline GString *mutated(const GString *original, GRand *random)
{
    static const char edges[] = {0, 1, 0x7f, (char)0x80, (char)0xff};
    GString *copy = g_string_new_len(original->str, (gssize)original->len);
    for (int left = g_rand_int_range(random, 1, 4); left > 0 && copy->len > 0; left--) {
        int at = g_rand_int_range(random, 0, (int)copy->len);
        switch (g_rand_int_range(random, 0, 8)) {
        case 0:
            g_string_erase(copy, at, 1);
            break;
        case 1:
            g_string_insert_c(copy, at, (char)g_rand_int(random));
            break;
        case 2:
        case 3:
            copy->str[at] = edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))];
            break;
        default:
            copy->str[at] ^= (char)(1 << g_rand_int_range(random, 0, 8));
        }
    }
    return copy;
}
