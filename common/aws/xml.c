#include "common/aws/xml.h"

#include <expat.h>
#include <string.h>

#define MAX_PATH_LENGTH 1024

typedef struct {
    XML_Parser parser;
    GString *path;
    GString *text;
    SkepAwsElementFunc visit;
    gpointer data;
} Walk;

static void start_element(void *data, const char *name, const char **attributes G_GNUC_UNUSED)
{
    Walk *walk = data;
    g_string_append(g_string_append_c(walk->path, '/'), name);
    g_string_truncate(walk->text, 0);
    if (walk->path->len > MAX_PATH_LENGTH)
        XML_StopParser(walk->parser, false);
}

static void end_element(void *data, const char *name)
{
    Walk *walk = data;
    walk->visit(walk->path->str, walk->text->str, walk->data);
    g_string_truncate(walk->path, walk->path->len - strlen(name) - 1);
    g_string_truncate(walk->text, 0);
}

static void add_text(void *data, const char *text, int length)
{
    g_string_append_len(((Walk *)data)->text, text, length);
}

bool skep_aws_xml_walk(const GString *xml, SkepAwsElementFunc visit, gpointer data)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    Walk walk = {.parser = XML_ParserCreate(NULL), .path = path, .text = text, .visit = visit, .data = data};
    XML_SetUserData(walk.parser, &walk);
    XML_SetElementHandler(walk.parser, start_element, end_element);
    XML_SetCharacterDataHandler(walk.parser, add_text);
    /* S3 keeps a slow request alive with spaces, which XML forbids before its declaration. */
    const size_t padding = strspn(xml->str, " \r\n");
    const bool ok = XML_Parse(walk.parser, xml->str + padding, (int)(xml->len - padding), true) == XML_STATUS_OK;
    XML_ParserFree(walk.parser);
    return ok;
}

bool skep_aws_xml_is_whole(const GString *xml)
{
    const char *first = strchr(xml->str, '<');
    while (first && (first[1] == '?' || first[1] == '!'))
        first = strchr(first + 1, '<');
    if (!first)
        return false;
    const char *last = memrchr(xml->str, '<', xml->len);
    if (last == first)
        return strstr(first, "/>") != NULL;
    return last[1] == '/' && strchr(last, '>') && strncmp(first + 1, last + 2, strcspn(first + 1, " \t\r\n>")) == 0;
}

typedef struct {
    const char *suffix;
    char *found;
} Search;

static void keep_first_match(const char *path, const char *text, gpointer data)
{
    Search *search = data;
    if (!search->found && g_str_has_suffix(path, search->suffix))
        search->found = g_strdup(text);
}

char *skep_aws_xml_find(const GString *xml, const char *suffix)
{
    Search search = {.suffix = suffix};
    skep_aws_xml_walk(xml, keep_first_match, &search);
    return search.found;
}
