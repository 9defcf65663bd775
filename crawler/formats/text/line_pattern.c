#include "crawler/formats/text/line_pattern.h"

#include "common/hash.h"

#define MAX_REGEX_LENGTH (64 << 10)
#define MAX_GROK_DEPTH 20
#define MAX_GROK_REFERENCES 10000

typedef struct {
    SkepLinePattern *pattern;
    GString *regex;
    bool grok;
    GHashTable *custom_patterns;
    unsigned references;
} Rewrite;

static bool rewrite(Rewrite *out, const char *at, unsigned depth, GError **error);

/* Takes the name and the type. */
static void open_column(Rewrite *out, char *name, SkepType *type)
{
    g_ptr_array_add(out->pattern->names, name);
    g_ptr_array_add(out->pattern->types, type);
    g_string_append_c(out->regex, '(');
}

/* Each line is a name and its pattern. The first line for a name counts. */
static GHashTable *index_custom_patterns(const char *text)
{
    GHashTable *patterns = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, g_free);
    g_auto(GStrv) lines = g_strsplit_set(text ? text : "", "\r\n", -1);
    for (guint i = g_strv_length(lines); i-- > 0;) {
        const char *line = g_strchug(lines[i]);
        size_t length = strcspn(line, " \t\f");
        if (line[length])
            g_hash_table_replace(patterns, g_strndup(line, length), g_strchug(g_strdup(line + length)));
    }
    return patterns;
}

static const char *find_grok(GHashTable *custom_patterns, const char *name)
{
    const char *custom = g_hash_table_lookup(custom_patterns, name);
    return custom ? custom : skep_grok_find(name);
}

static bool expand_reference(Rewrite *out, const char **at, unsigned depth, GError **error)
{
    const char *end = strchr(*at, '}');
    if (!end)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "a %%{ is never closed");
    g_autofree char *reference = g_strndup(*at + 2, (gsize)(end - *at - 2));
    g_auto(GStrv) parts = g_strsplit(reference, ":", 3);
    const char *body = parts[0] && *parts[0] ? find_grok(out->custom_patterns, parts[0]) : NULL;
    if (!body)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%%{%s} names no built-in or custom pattern", reference);
    if (depth == MAX_GROK_DEPTH || ++out->references > MAX_GROK_REFERENCES)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%%{%s} refers to itself or to too many others", reference);

    if (parts[1] && strcmp(parts[1], "UNWANTED") != 0) {
        SkepType *type = parts[2] ? skep_classifier_parse_type(parts[2], error) : NULL;
        if (parts[2] && !type)
            return false;
        open_column(out, g_strdup(parts[1]), type);
    } else {
        g_string_append(out->regex, "(?:");
    }
    if (!rewrite(out, body, depth + 1, error))
        return false;
    g_string_append_c(out->regex, ')');
    *at = end + 1;
    return true;
}

static bool rewrite_group(Rewrite *out, const char **at, GError **error)
{
    const char *group = *at;
    const char *name = g_str_has_prefix(group, "(?P<") ? group + 4 : g_str_has_prefix(group, "(?<") ? group + 3 : NULL;
    if (name && *name != '=' && *name != '!' && strchr(name, '>')) {
        *at = strchr(name, '>') + 1;
        open_column(out, g_strndup(name, (gsize)(*at - 1 - name)), NULL);
        return true;
    }
    bool flags =
        group[1] == '?' && group[2 + strspn(group + 2, "is-")] && strchr(":)", group[2 + strspn(group + 2, "is-")]);
    if (group[1] == '*' || (group[1] == '?' && !flags && !(group[2] && strchr("=!<>", group[2]))))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "engines do not know the group at '%.12s'", group);
    if (group[1] == '?')
        g_string_append_c(out->regex, '(');
    else if (out->grok)
        g_string_append(out->regex, "(?:");
    else
        open_column(out, g_strdup(""), NULL);
    (*at)++;
    return true;
}

static bool copy_escape(Rewrite *out, const char **at, GError **error)
{
    const char *escape = *at;
    /* Back references would point at other groups once these are renumbered; the rest mean nothing in Java. */
    if (g_ascii_isalnum(escape[1]) && !strchr("dDsSwWbBAzZtnrfxpPhH", escape[1]))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the escape \\%c is not supported", escape[1]);
    *at += escape[1] ? 2 : 1;
    g_string_append_len(out->regex, escape, *at - escape);
    return true;
}

/* In Java a [ inside a class opens another, and && intersects two. */
static bool copy_class(Rewrite *out, const char **at, GError **error)
{
    const char *first = *at + 1 + ((*at)[1] == '^');
    g_string_append_len(out->regex, *at, first - *at);
    for (*at = first; **at && (**at != ']' || *at == first);) {
        if (g_str_has_prefix(*at, "[:") && g_ascii_isalpha((*at)[2]))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "engines do not know classes like '%.9s'", *at);
        if (**at == '\\') {
            if (!copy_escape(out, at, error))
                return false;
            continue;
        }
        if (strchr("[]&", **at))
            g_string_append_c(out->regex, '\\');
        g_string_append_c(out->regex, *(*at)++);
    }
    return true;
}

/* Java refuses a brace that starts no count. */
static void copy_brace(Rewrite *out, const char **at)
{
    const char *brace = (*at)++;
    const GString *regex = out->regex;
    bool argument = regex->len >= 2 && regex->str[regex->len - 2] == '\\' && strchr("pPx", regex->str[regex->len - 1]);
    bool count = g_ascii_isdigit(brace[1]) && brace[1 + strspn(brace + 1, "0123456789,")] == '}';
    g_string_append(out->regex, argument || count ? "{" : "\\{");
}

static bool rewrite(Rewrite *out, const char *at, unsigned depth, GError **error)
{
    bool valid = true;
    while (*at && valid) {
        if (out->regex->len > MAX_REGEX_LENGTH)
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "it expands to more than %d KiB", MAX_REGEX_LENGTH >> 10);
        if (out->grok && at[0] == '%' && at[1] == '{')
            valid = expand_reference(out, &at, depth, error);
        else if (*at == '(')
            valid = rewrite_group(out, &at, error);
        else if (*at == '\\')
            valid = copy_escape(out, &at, error);
        else if (*at == '[')
            valid = copy_class(out, &at, error);
        else if (*at == '{')
            copy_brace(out, &at);
        else
            g_string_append_c(out->regex, *at++);
    }
    return valid;
}

static bool compile(SkepLinePattern *pattern, GError **error)
{
    /* As the engines match: the whole line, with a dot for any character. */
    uint32_t options = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_DOTALL | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
    int fault = 0;
    PCRE2_SIZE offset = 0;
    pattern->code = pcre2_compile((PCRE2_SPTR)pattern->regex, PCRE2_ZERO_TERMINATED, options, &fault, &offset, NULL);
    if (!pattern->code) {
        PCRE2_UCHAR message[128];
        pcre2_get_error_message(fault, message, sizeof message);
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "%s", (const char *)message);
    }
    if (!pattern->names->len)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "it captures no column");
    pcre2_jit_compile(pattern->code, PCRE2_JIT_COMPLETE); /* where there is no JIT, matching is only slower */
    return true;
}

static SkepLinePattern *make_pattern(const char *text, bool grok, const char *custom_patterns, GError **error)
{
    g_autoptr(SkepLinePattern) pattern = g_new0(SkepLinePattern, 1);
    pattern->names = g_ptr_array_new_with_free_func(g_free);
    pattern->types = g_ptr_array_new_with_free_func((GDestroyNotify)skep_type_free);
    g_autoptr(GHashTable) custom = index_custom_patterns(custom_patterns);
    Rewrite out = {pattern, g_string_new(NULL), grok, custom, 0};
    bool valid = rewrite(&out, text, 0, error);
    if (grok) /* spaces at the end of a line are no reason not to match */
        g_string_append(g_string_prepend(out.regex, "(?:"), ")[ \\t]*");
    pattern->regex = g_string_free(out.regex, false);
    return valid && compile(pattern, error) ? g_steal_pointer(&pattern) : NULL;
}

SkepLinePattern *skep_line_pattern_from_regex(const char *regex, GError **error)
{
    return make_pattern(regex, false, NULL, error);
}

SkepLinePattern *skep_line_pattern_from_grok(const char *grok, const char *custom_patterns, GError **error)
{
    return make_pattern(grok, true, custom_patterns, error);
}

void skep_line_pattern_free(SkepLinePattern *pattern)
{
    pcre2_code_free(pattern->code);
    g_free(pattern->regex);
    g_ptr_array_unref(pattern->names);
    g_ptr_array_unref(pattern->types);
    g_free(pattern);
}
