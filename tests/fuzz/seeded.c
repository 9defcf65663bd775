/* The quick run, which needs no libFuzzer and tries the same inputs every time.
 *
 *     skep-fuzz                          lists the harnesses
 *     skep-fuzz HARNESS COUNT FILE...    tries each file, then COUNT damaged copies of them
 *
 * It prints how many of the files, and how many of the copies, the parser took. */
#include <stdio.h>

#include "tests/fuzz/harness.h"

#define LONGEST_PIECE 64

static size_t below(GRand *random, size_t end)
{
    return (size_t)g_rand_int_range(random, 0, (int)end);
}

static void edit(GString *input, const GString *other, GRand *random)
{
    static const char edges[] = "\0\1\x7f\x80\xff\n\"'\\,%/<[{(-9";
    size_t at = below(random, input->len);
    size_t length = 1 + below(random, 1 + below(random, LONGEST_PIECE));
    size_t from = below(random, other->len + 1);
    switch (below(random, 10)) {
    case 0:
        g_string_erase(input, (gssize)at, (gssize)MIN(length, input->len - at));
        break;
    case 1:
        g_string_insert_len(input, (gssize)at, other->str + from, (gssize)MIN(length, other->len - from));
        break;
    case 2:
        g_string_overwrite_len(input, at, other->str + from, (gssize)MIN(length, other->len - from));
        break;
    case 3:
        for (size_t times = below(random, 200); times > 0; times--)
            g_string_insert_len(input, (gssize)at, input->str + at, (gssize)MIN(length, input->len - at));
        break;
    case 4:
        g_string_truncate(input, at);
        break;
    case 5:
    case 6:
        input->str[at] = edges[below(random, sizeof edges - 1)];
        break;
    default:
        input->str[at] ^= (char)(1 << below(random, 8));
    }
}

static void free_string(gpointer string)
{
    g_string_free(string, true);
}

static GPtrArray *read_seeds(char **paths)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func(free_string);
    for (; *paths; paths++) {
        g_autofree char *content = NULL;
        gsize size;
        if (!g_file_get_contents(*paths, &content, &size, NULL))
            g_error("cannot read %s", *paths);
        g_ptr_array_add(seeds, g_string_new_len(content, (gssize)size));
    }
    return seeds;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        for (const FuzzHarness *harness = fuzz_harnesses; harness->name; harness++)
            puts(harness->name);
        return argc > 1;
    }
    g_autoptr(GPtrArray) seeds = read_seeds(argv + 3);
    const FuzzHarness *harness = fuzz_start(argv[1]);
    unsigned seeds_taken = 0;
    for (unsigned i = 0; i < seeds->len; i++) {
        const GString *seed = seeds->pdata[i];
        seeds_taken += fuzz_try(harness, seed->str, seed->len);
    }

    g_autoptr(GRand) random = g_rand_new_with_seed(g_str_hash(harness->name));
    unsigned copies_taken = 0;
    for (guint64 left = g_ascii_strtoull(argv[2], NULL, 10); left > 0; left--) {
        const GString *seed = seeds->pdata[below(random, seeds->len)];
        g_autoptr(GString) input = g_string_new_len(seed->str, (gssize)seed->len);
        for (size_t edits = 1 + below(random, 3); edits > 0 && input->len > 0; edits--)
            edit(input, seeds->pdata[below(random, seeds->len)], random);
        copies_taken += fuzz_try(harness, input->str, input->len);
    }
    printf("%u %u\n", seeds_taken, copies_taken);
    return 0;
}
