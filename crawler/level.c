#include "crawler/level.h"

#include <stdlib.h>
#include <string.h>

#include "common/hash.h"
#include "common/hive_type.h"
#include "common/partition_name.h"

#define DIGITS "0123456789"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

enum {
    FIRST_YEAR = 1970,
    LAST_YEAR = 2099,
    SHORTEST_HEX_ID = 6,
    ENOUGH_NAMES = 5,
};

static bool made_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

bool skep_text_is_digits(const char *text)
{
    return made_of(text, DIGITS);
}

static int number_at(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

bool skep_text_is_date(const char *text)
{
    return strspn(text, DIGITS) == 4 && text[4] == '-' && strspn(text + 5, DIGITS) == 2 && text[7] == '-' &&
           strspn(text + 8, DIGITS) == 2 && !text[10] &&
           g_date_valid_dmy(number_at(text + 8), number_at(text + 5), number_at(text));
}

SkepLevel skep_level_of(const char *name, SkepLevel above)
{
    const char *equals = strchr(name, '=');
    if (equals && equals != name)
        return SKEP_LEVEL_KEY;
    if (skep_text_is_date(name))
        return SKEP_LEVEL_DATE;
    size_t digits = skep_text_is_digits(name) ? strlen(name) : 0;
    if (digits == 4 && number_at(name) >= FIRST_YEAR && number_at(name) <= LAST_YEAR)
        return SKEP_LEVEL_YEAR;
    return digits > 0 && digits <= 2 && above >= SKEP_LEVEL_YEAR && above < SKEP_LEVEL_HOUR ? above + 1
                                                                                            : SKEP_LEVEL_PLAIN;
}

/* What a Hive path spells, unless that is not text. */
static char *decode(const char *text, size_t length)
{
    g_autofree char *spelled = g_strndup(text, length);
    if (!strchr(spelled, '%') || strstr(spelled, "%00"))
        return g_steal_pointer(&spelled);
    g_autofree char *decoded = skep_partition_unescape(text, length);
    return g_utf8_validate(decoded, -1, NULL) ? g_steal_pointer(&decoded) : g_steal_pointer(&spelled);
}

void skep_level_append_word(GString *levels, const char *name, SkepLevel level)
{
    static const char *const words[] = {"*", "=", "date", "year", "month", "day", "hour"};
    if (level == SKEP_LEVEL_KEY) {
        g_autofree char *key = decode(name, strcspn(name, "="));
        g_autofree char *folded = skep_type_fold_name(g_strdelimit(key, "/=", '_'));
        g_string_append(levels, folded);
    }
    g_string_append(levels, words[level]);
}

char *skep_level_value(const char *name)
{
    const char *value = skep_level_of(name, SKEP_LEVEL_PLAIN) == SKEP_LEVEL_KEY ? strchr(name, '=') + 1 : name;
    return *value ? decode(value, strlen(value)) : g_strdup(SKEP_NULL_PARTITION);
}

static bool is_number(const char *name, const char *first G_GNUC_UNUSED)
{
    return skep_text_is_digits(name + (*name == '-'));
}

static bool is_hex_id(const char *name, const char *first)
{
    return strlen(name) >= SHORTEST_HEX_ID && strlen(name) == strlen(first) && made_of(name, DIGITS "abcdefABCDEF-");
}

/* device-17, batch_0042 */
static bool is_numbered_id(const char *name, const char *first)
{
    size_t stem = strcspn(first, DIGITS);
    return strncmp(name, first, stem) == 0 && g_ascii_isdigit(name[stem]) && made_of(name + stem, DIGITS "abcdef-_.T");
}

/* eu, us-east-1, europe-west4 */
static bool is_region(const char *name, const char *first G_GNUC_UNUSED)
{
    static const char *const directions[] = {"east", "west", "north", "south", "central"};
    bool directed = false;
    for (size_t i = 0; i < G_N_ELEMENTS(directions); i++)
        directed |= strstr(name, directions[i]) != NULL;
    return made_of(name, LOWER DIGITS "-") && (strlen(name) == 2 || (directed && strchr(name, '-')));
}

static bool is_code(const char *name, const char *first G_GNUC_UNUSED)
{
    return made_of(name, UPPER DIGITS "-_");
}

/* The length of "orders" in "orders_backup", or 0 if the name does not end as copies do. */
static size_t original_length(const char *name)
{
    static const char *const endings[] = {"archive", "backup", "bak", "bkp",     "copy", "dev",  "new", "old",
                                          "orig",    "prod",   "raw", "staging", "temp", "test", "tmp", "v"};
    for (const char *at = name + 1; (at = strpbrk(at, "_-. ")); at++) {
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
            size_t length = strlen(endings[i]);
            if (g_ascii_strncasecmp(at + 1, endings[i], length) == 0 && !g_ascii_isalpha(at[1 + length]))
                return (size_t)(at - name);
        }
    }
    return 0;
}

static bool holds_a_copy(const char *const *names, unsigned count)
{
    g_autoptr(GHashTable) all = g_hash_table_new(skep_hash_text, g_str_equal);
    for (unsigned i = 0; i < count; i++)
        g_hash_table_add(all, (char *)names[i]);
    for (unsigned i = 0; i < count; i++) {
        g_autofree char *original = g_strndup(names[i], original_length(names[i]));
        if (g_hash_table_contains(all, original))
            return true;
    }
    return false;
}

const char *skep_level_names_are_values(const char *const *names, unsigned count)
{
    static const struct {
        bool (*matches)(const char *name, const char *first);
        const char *description;
    } kinds[] = {
        {is_number, "numbers"}, {is_hex_id, "ids"}, {is_numbered_id, "ids"}, {is_region, "regions"}, {is_code, "codes"},
    };
    if (holds_a_copy(names, count))
        return NULL;
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        unsigned matched = 0;
        while (matched < count && kinds[kind].matches(names[matched], names[0]))
            matched++;
        if (matched == count)
            return kinds[kind].description;
    }
    return count >= ENOUGH_NAMES ? "five or more" : NULL;
}
