#include "crawler/glob.h"

#include <string.h>

struct SkepGlobs {
    GRegex *include; /* NULL where there are no patterns */
    GRegex *exclude;
    GRegex *exclude_folder;
};

static void append_literal(GString *regex, char character)
{
    if (g_ascii_ispunct(character))
        g_string_append_c(regex, '\\');
    g_string_append_c(regex, character);
}

/* Returns the closing bracket, or NULL if there is none. */
static const char *append_class(GString *regex, const char *opening)
{
    bool negated = opening[1] == '!';
    const char *first = opening + 1 + negated;
    const char *closing = *first ? strchr(first + 1, ']') : NULL;
    if (!closing)
        return NULL;
    g_string_append(regex, negated ? "(?!/)[^" : "(?!/)[");
    for (const char *at = first; at < closing; at++) {
        if (*at == '-')
            g_string_append_c(regex, '-');
        else
            append_literal(regex, *at);
    }
    g_string_append_c(regex, ']');
    return closing;
}

/* Returns the last character that it used. */
static const char *append_stars(GString *regex, const char *first)
{
    size_t count = strspn(first, "*");
    if (count > 1 && first[count] == '/') {
        g_string_append(regex, "(?:.*/)?");
        return first + count;
    }
    g_string_append(regex, count > 1 ? ".*" : "[^/]*");
    return first + count - 1;
}

static bool append_glob(GString *regex, const char *glob, GError **error)
{
    const char *slash = strchr(glob, '/');
    if (!slash || !slash[1])
        g_string_append(regex, "(?:.*/)?");
    int braces = 0;
    for (const char *at = glob + (*glob == '/'); *at; at++) {
        if (*at == '*') {
            at = append_stars(regex, at);
        } else if (*at == '?') {
            g_string_append(regex, "[^/]");
        } else if (*at == '[') {
            if (!(at = append_class(regex, at)))
                return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the pattern '%s' has a [ with no ]", glob);
        } else if (*at == '{') {
            braces++;
            g_string_append(regex, "(?:");
        } else if (braces > 0 && (*at == ',' || *at == '}')) {
            braces -= *at == '}';
            g_string_append_c(regex, *at == ',' ? '|' : ')');
        } else if (*at != '/' || at[1]) {
            at += *at == '\\' && at[1];
            append_literal(regex, *at);
        }
    }
    return braces == 0 || skep_fail(error, SKEP_ERROR_INVALID_INPUT, "the pattern '%s' has a { with no }", glob);
}

/* A pattern that ends in a slash and stars takes all that is in a folder, so for folders that ending is dropped. */
static char *folder_glob(const char *glob)
{
    const char *slash = strrchr(glob, '/');
    if (!slash || slash == glob || slash[-1] == '/' || slash[-1] == '\\' || !slash[1] ||
        slash[1 + strspn(slash + 1, "*")])
        return g_strdup(glob);
    return g_strdup_printf("%s%.*s", *glob == '/' ? "" : "/", (int)(slash - glob), glob);
}

static bool compile(char *const *globs, char *(*adapt)(const char *glob), GRegex **out, GError **error)
{
    if (!globs[0])
        return true;
    g_autoptr(GString) regex = g_string_new("^(?:");
    for (char *const *glob = globs; *glob; glob++) {
        if (!g_utf8_validate(*glob, -1, NULL))
            return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "a pattern is not UTF-8; write ? for a byte that is not");
        g_autofree char *adapted = adapt(*glob);
        if (!append_glob(regex, adapted, error))
            return false;
        g_string_append_c(regex, glob[1] ? '|' : ')');
    }
    g_string_append(regex, "(?:/|\\z)");
    *out = g_regex_new(regex->str, G_REGEX_DOTALL, 0, NULL);
    if (*out)
        return true;
    g_autofree char *all = g_strjoinv("', '", (char **)globs);
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "cannot understand '%s'; check the ranges in [ ]", all);
}

SkepGlobs *skep_globs_new(char *const *include, char *const *exclude, GError **error)
{
    g_autoptr(SkepGlobs) globs = g_new0(SkepGlobs, 1);
    if (!compile(include, g_strdup, &globs->include, error) || !compile(exclude, g_strdup, &globs->exclude, error) ||
        !compile(exclude, folder_glob, &globs->exclude_folder, error))
        return NULL;
    return g_steal_pointer(&globs);
}

void skep_globs_free(SkepGlobs *globs)
{
    g_clear_pointer(&globs->include, g_regex_unref);
    g_clear_pointer(&globs->exclude, g_regex_unref);
    g_clear_pointer(&globs->exclude_folder, g_regex_unref);
    g_free(globs);
}

/* GRegex trusts its input to be UTF-8, and a file's name may be any bytes. */
static bool matches(const GRegex *regex, const char *path)
{
    g_autofree char *mended = g_utf8_validate(path, -1, NULL) ? NULL : g_utf8_make_valid(path, -1);
    return g_regex_match(regex, mended ? mended : path, 0, NULL);
}

bool skep_globs_admit_file(const SkepGlobs *globs, const char *path)
{
    return (!globs->include || matches(globs->include, path)) && !(globs->exclude && matches(globs->exclude, path));
}

bool skep_globs_admit_folder(const SkepGlobs *globs, const char *path)
{
    return !globs->exclude_folder || !matches(globs->exclude_folder, path);
}
