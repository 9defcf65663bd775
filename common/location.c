#include "common/location.h"

#include <string.h>

#define FILE_SCHEME "file:"

/* The length of a leading scheme with its colon, or 0. */
static size_t scheme_length(const char *text)
{
    if (!g_ascii_isalpha(*text))
        return 0;
    size_t length = 1;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr("+-.", text[length])))
        length++;
    return text[length] == ':' ? length + 1 : 0;
}

static bool has_scheme(const char *text, const char *scheme)
{
    return g_ascii_strncasecmp(text, scheme, strlen(scheme)) == 0;
}

/* Lends what follows the colon of any of S3's schemes. */
static const char *after_s3_scheme(const char *text)
{
    if (has_scheme(text, "s3:") || has_scheme(text, "s3a:") || has_scheme(text, "s3n:"))
        return strchr(text, ':') + 1;
    return NULL;
}

/* Lends the path, which follows the scheme and any authority. */
static const char *path_of(const char *location)
{
    const char *rest = location + scheme_length(location);
    return g_str_has_prefix(rest, "//") ? strchrnul(rest + 2, '/') : rest;
}

static char *finish_with_path(GString *location, const char *path)
{
    const size_t top = location->len;
    while (*(path += strspn(path, "/"))) {
        const size_t length = strcspn(path, "/");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            const char *slash = strrchr(location->str + top, '/');
            g_string_truncate(location, slash ? (size_t)(slash - location->str) : top);
        } else if (length != 1 || path[0] != '.') {
            g_string_append_len(g_string_append_c(location, '/'), path, (gssize)length);
        }
        path += length;
    }
    if (location->len == top)
        g_string_append_c(location, '/');
    return g_string_free(location, false);
}

static char *normalise_file(const char *text, GError **error)
{
    const char *rest = text + scheme_length(text);
    const char *path = rest == text ? text : path_of(text);
    if (path != rest && path != rest + 2 && !g_str_has_prefix(rest, "//localhost/"))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "location '%s' names a host; a local path is written file:/path", text);
    if (*path != '/')
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT, "location '%s' is not an absolute path", text);
    return finish_with_path(g_string_new(FILE_SCHEME), path);
}

static char *normalise_s3(const char *text, GError **error)
{
    const char *rest = after_s3_scheme(text);
    const char *path = path_of(text);
    if (path - rest <= 2)
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "location '%s' names no bucket; write it as s3://bucket/path", text);
    /* The message leaves the location out, since what stands before an @ is a secret key. */
    if (rest + 2 + strspn(rest + 2, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-") != path || !g_ascii_isalnum(rest[2]))
        return skep_fail_null(error, SKEP_ERROR_INVALID_INPUT,
                              "a bucket's name starts with a letter or digit and holds only those, '.', '_' and '-'; "
                              "endpoints and keys belong in the settings");
    GString *location = g_string_ascii_down(g_string_new_len(text, rest - text));
    return finish_with_path(g_string_append_len(location, rest, path - rest), path);
}

char *skep_location_normalise(const char *text, GError **error)
{
    if (after_s3_scheme(text))
        return normalise_s3(text, error);
    if (has_scheme(text, FILE_SCHEME) || scheme_length(text) == 0)
        return normalise_file(text, error);
    return g_strdup(text);
}

char *skep_location_from_argument(const char *text, GError **error)
{
    /* `logs:2024` is a folder's name, while `hdfs:/logs` has a scheme. */
    const bool has_path = text[scheme_length(text)] == '/';
    if (!*text || has_path || after_s3_scheme(text))
        return skep_location_normalise(text, error);
    g_autofree char *current = g_get_current_dir();
    const char *relative = has_scheme(text, FILE_SCHEME) ? text + strlen(FILE_SCHEME) : text;
    g_autofree char *path = g_strconcat(current, "/", relative, NULL);
    return normalise_file(path, error);
}

char *skep_location_join(const char *directory, const char *relative)
{
    return g_strconcat(directory, !*relative || g_str_has_suffix(directory, "/") ? "" : "/", relative, NULL);
}

char *skep_location_prefix(const char *directory)
{
    return g_strconcat(directory, g_str_has_suffix(directory, "/") ? "" : "/", NULL);
}

char *skep_location_parent(const char *location)
{
    const char *path = path_of(location);
    const char *slash = *path ? memrchr(path, '/', strlen(path) - 1) : NULL;
    return slash ? g_strndup(location, slash - location + (slash == path)) : NULL;
}

char *skep_location_place(const char *location)
{
    const char *rest = after_s3_scheme(location);
    return rest ? g_strconcat("s3:", rest, NULL) : g_strdup(location);
}

const char *skep_location_below(const char *location, const char *directory)
{
    if (after_s3_scheme(location) && after_s3_scheme(directory)) {
        location = after_s3_scheme(location);
        directory = after_s3_scheme(directory);
    }
    size_t length = strlen(directory);
    if (length > 0 && directory[length - 1] == '/')
        length--;
    if (strncmp(location, directory, length) != 0)
        return NULL;
    const char *rest = location + length;
    if (*rest == '/')
        return rest + 1;
    return *rest ? NULL : rest;
}

const char *skep_location_local_path(const char *location)
{
    return g_str_has_prefix(location, FILE_SCHEME) ? location + strlen(FILE_SCHEME) : NULL;
}

const char *skep_location_s3_key(const char *location, char **out_bucket)
{
    const char *rest = after_s3_scheme(location);
    if (!rest || !g_str_has_prefix(rest, "//"))
        return NULL;
    const char *path = path_of(location);
    if (out_bucket)
        *out_bucket = g_strndup(rest + 2, path - rest - 2);
    return *path ? path + 1 : path;
}
