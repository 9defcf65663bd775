#include "server/access/withhold.h"

#include "common/hash.h"
#include "server/access/secrets.h"

typedef enum {
    HARMLESS = 1,
    ADDRESS, /* may have a secret inside */
    SECRET,
} KeyKind;

struct SkepWithholder {
    GHashTable *kinds; /* KeyKind by key */
    const SkepThriftWalker *walker;
    GString *key; /* the last one that the walk met */
    char *shown;  /* the last value that was changed */
};

typedef struct {
    GRegex *needed;
    GRegex *secret;
    GRegex *address;
} Patterns;

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

static gpointer compile_patterns(void)
{
    Patterns *all = g_new(Patterns, 1);
    *all = (Patterns){
        /* Those that end in a column's name, which may be "token", and where a table's schema is. */
        .needed = compile("^(?:mapping|delta\\.constraints|spark\\.sql\\.statistics)\\.|\\.column\\.|#|"
                          "^avro\\.schema\\."),
        .secret = compile("(?:secret|passw(?:or)?d|passphrase|pwd|token|credentials?|authorization|jaas\\.config|"
                          "user\\.info|(?:secret|access|account|api|private|encryption)[._-]?key|"
                          "(?<![a-z])(?:pass|sas))$|\\.account\\.key\\.|\\.sas\\."),
        .address = compile("(?:ur[il]s?|dsn|connection[._-]?(?:string|properties)|(?<![a-z])connect)$"),
    };
    return all;
}

static KeyKind classify(const char *key)
{
    static gpointer compiled;
    if (g_once_init_enter(&compiled))
        g_once_init_leave(&compiled, compile_patterns());
    const Patterns *patterns = compiled;
    if (g_regex_match(patterns->needed, key, 0, NULL))
        return HARMLESS;
    if (g_regex_match(patterns->secret, key, 0, NULL))
        return SECRET;
    return g_regex_match(patterns->address, key, 0, NULL) ? ADDRESS : HARMLESS;
}

SkepWithholder *skep_withholder_new(void)
{
    SkepWithholder *withholder = g_new(SkepWithholder, 1);
    *withholder = (SkepWithholder){.kinds = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL),
                                   .key = g_string_new(NULL)};
    return withholder;
}

void skep_withholder_free(SkepWithholder *withholder)
{
    g_hash_table_unref(withholder->kinds);
    g_string_free(withholder->key, true);
    g_free(withholder->shown);
    g_free(withholder);
}

/* Lends what to show in the value's place, or gives NULL to show the value. */
static const char *replacement(SkepWithholder *withholder, const char *key, const char *value, size_t length)
{
    enum {
        MOST_KEYS = 10000
    };
    KeyKind kind = GPOINTER_TO_INT(g_hash_table_lookup(withholder->kinds, key));
    if (!kind) {
        kind = classify(key);
        if (g_hash_table_size(withholder->kinds) < MOST_KEYS)
            g_hash_table_insert(withholder->kinds, g_strdup(key), GINT_TO_POINTER(kind));
    }
    if (kind == HARMLESS || !length)
        return NULL;
    if (kind == SECRET)
        return SKEP_MASK;
    g_autofree char *text = g_strndup(value, length);
    g_free(withholder->shown);
    return withholder->shown = skep_secret_shown("url", text);
}

static void rewrite(gpointer data, const SkepThriftLevel *parent, SkepThriftValue *value)
{
    /* A map that is itself the result holds no parameters, but such things as a partition's keys and values. */
    enum {
        DEPTH_OF_RESULT = 2
    };
    SkepWithholder *withholder = data;
    if (value->type != SKEP_THRIFT_STRING || parent->type != SKEP_THRIFT_MAP ||
        parent->items.key != SKEP_THRIFT_STRING || withholder->walker->depth == DEPTH_OF_RESULT)
        return;
    if (parent->passed % 2 == 0) {
        g_string_append_len(g_string_truncate(withholder->key, 0), value->string.data, (gssize)value->string.length);
        return;
    }
    const char *shown = replacement(withholder, withholder->key->str, value->string.data, value->string.length);
    if (shown)
        value->string = (SkepThriftString){shown, strlen(shown)};
}

void skep_withhold_in_walk(SkepWithholder *withholder, SkepThriftWalker *walker)
{
    withholder->walker = walker;
    walker->rewrite = rewrite;
    walker->rewrite_data = withholder;
}

/* Once `masks` is true, it is so for all that lies below. */
static void mask_json(SkepWithholder *withholder, json_t *node, bool masks)
{
    for (size_t i = 0; i < json_array_size(node); i++)
        mask_json(withholder, json_array_get(node, i), masks);
    const char *key = NULL;
    json_t *child = NULL;
    json_object_foreach (node, key, child) {
        const char *shown =
            masks ? replacement(withholder, key, json_string_value(child), json_string_length(child)) : NULL;
        if (shown)
            json_string_set_nocheck(child, shown);
        else
            mask_json(withholder, child, masks || g_str_equal(key, "Parameters"));
    }
}

void skep_withhold_in_glue(json_t *reply)
{
    g_autoptr(SkepWithholder) withholder = skep_withholder_new();
    mask_json(withholder, reply, false);
}

/* Masks the objects that a string, or an array of them, holds. One that cannot be read is masked whole. */
static void mask_nested(SkepWithholder *withholder, json_t *member)
{
    for (size_t i = 0; i < json_array_size(member); i++)
        mask_nested(withholder, json_array_get(member, i));
    if (!json_is_string(member))
        return;
    g_autoptr(json_t) object = json_loads(json_string_value(member), 0, NULL);
    mask_json(withholder, object, true);
    g_autofree char *text = object ? json_dumps(object, JSON_COMPACT) : NULL;
    json_string_set_nocheck(member, text ? text : SKEP_MASK);
}

char *skep_withhold_in_event(const char *message)
{
    g_autoptr(SkepWithholder) withholder = skep_withholder_new();
    g_autoptr(json_t) fields = json_loads(message, 0, NULL);
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (fields, key, member)
        if (g_str_has_suffix(key, "Json"))
            mask_nested(withholder, member);
    return fields ? json_dumps(fields, JSON_COMPACT) : g_strdup(SKEP_MASK);
}

bool skep_withhold_check_filter(const char *key, GError **error)
{
    return classify(key) == HARMLESS ||
           skep_fail(error, SKEP_ERROR_DENIED,
                     "these credentials are read-only, and the parameter %s may hold a secret; see --secret-reader",
                     key);
}
