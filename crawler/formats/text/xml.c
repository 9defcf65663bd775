/* Reads XML whose rows are the elements with one tag. */
#include "crawler/formats/text/xml.h"

#include <expat.h>

#include "crawler/formats/text/readers.h"
#include "crawler/formats/text/tree.h"

/* A repeated element becomes an array of structs, which is two levels of type. */
#define MAX_DEPTH (SKEP_TREE_MAX_DEPTH / 2)

/* No number or timestamp is longer. */
#define MAX_KEPT_TEXT 256

/* expat holds a tag or comment in one piece. */
#define MAX_SILENT_BYTES SKEP_TEXT_MAX_PIECE

/* expat goes through those of a DTD at every element. */
#define MAX_DECLARED_ATTRIBUTES 1000

typedef struct {
    SkepNode *node;
    SkepNode **expected;
    bool has_text;
    bool has_children;
} Frame;

typedef struct {
    XML_Parser parser;
    const char *row_tag;
    SkepTree tree;
    Frame frames[MAX_DEPTH];
    unsigned depth;       /* within a row */
    unsigned outer_depth; /* around it */
    GString *text;        /* of the open element */
    GString *scratch;
    gint64 rows;
    gint64 events;
    unsigned declared_attributes;
    GError *error;
} Scan;

static void scan_clear(Scan *scan)
{
    XML_ParserFree(scan->parser);
    skep_tree_clear(&scan->tree);
    g_string_free(scan->text, true);
    g_string_free(scan->scratch, true);
    g_clear_error(&scan->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scan, scan_clear)

static void add_value(SkepNode *node, GString *text)
{
    if (skep_tally_is_settled(&node->tally))
        return;
    skep_chars_add_slack(text);
    SkepValueKind kind = text->len > MAX_KEPT_TEXT ? SKEP_VALUE_TEXT : SKEP_VALUE_NONE;
    const char *start = text->str + strspn(text->str, " \t\r\n");
    const char *end = text->str + text->len;
    while (end > start && g_ascii_isspace(end[-1]))
        end--;
    size_t length = (size_t)(end - start);
    skep_tally_add(&node->tally, kind ? kind : skep_value_kind(start, length), start, length);
}

static SkepNode *enter_child(Scan *scan, Frame *parent, const char *name)
{
    SkepNode *child = *parent->expected;
    if (!child || strcmp(child->name, name) != 0) {
        child = skep_node_find(parent->node, name, strlen(name));
        if (!child)
            child = skep_tree_add_child(&scan->tree, parent->node, name, strlen(name), &scan->error);
        if (!child)
            return NULL;
    }
    *parent->expected = child;
    parent->expected = &child->expected_next;
    child->repeats |= child->last_parent == parent->node->visits;
    child->last_parent = parent->node->visits;
    return child;
}

static bool add_attributes(Scan *scan, Frame *frame, const XML_Char **attributes)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(*attributes, "xmlns") == 0 || g_str_has_prefix(*attributes, "xmlns:"))
            continue;
        g_string_append_c(g_string_truncate(scan->scratch, 0), SKEP_XML_ATTRIBUTE_PREFIX);
        SkepNode *attribute = enter_child(scan, frame, g_string_append(scan->scratch, attributes[0])->str);
        if (!attribute)
            return false;
        if (!*attributes[1]) /* Spark reads an empty element as NULL, but not an empty attribute */
            attribute->tally = (SkepTally)SKEP_TALLY_OF_TEXT;
        add_value(attribute, g_string_assign(scan->scratch, attributes[1]));
    }
    return true;
}

static bool open_element(Scan *scan, const XML_Char *name, const XML_Char **attributes)
{
    if (scan->depth + scan->outer_depth == MAX_DEPTH)
        return skep_fail(&scan->error, SKEP_ERROR_LIMIT, "it is nested deeper than the limit of %d levels; flatten it",
                         MAX_DEPTH);
    if (!scan->depth && strcmp(name, scan->row_tag) != 0) {
        scan->outer_depth++;
        return true;
    }
    SkepNode *node = scan->tree.root;
    if (scan->depth) {
        Frame *parent = &scan->frames[scan->depth - 1];
        parent->has_children = true;
        node = enter_child(scan, parent, name);
        if (!node)
            return false;
    }
    node->visits++;
    Frame *frame = &scan->frames[scan->depth++];
    *frame = (Frame){.node = node, .expected = &node->expected_first};
    g_string_truncate(scan->text, 0);
    return add_attributes(scan, frame, attributes);
}

static void XMLCALL on_start(void *data, const XML_Char *name, const XML_Char **attributes)
{
    Scan *scan = data;
    scan->events++;
    if (!scan->error && !open_element(scan, name, attributes))
        XML_StopParser(scan->parser, XML_FALSE);
}

static void XMLCALL on_end(void *data, G_GNUC_UNUSED const XML_Char *name)
{
    Scan *scan = data;
    if (scan->error)
        return;
    if (!scan->depth) {
        scan->outer_depth--;
        return;
    }
    const Frame *frame = &scan->frames[--scan->depth];
    if (frame->has_text && frame->has_children)
        frame->node->mixed = true;
    else if (frame->has_text)
        add_value(frame->node, scan->text);
    scan->rows += !scan->depth;
}

static void XMLCALL on_text(void *data, const XML_Char *text, int length)
{
    Scan *scan = data;
    scan->events++;
    if (!scan->depth || scan->error)
        return;
    Frame *frame = &scan->frames[scan->depth - 1];
    for (int i = 0; i < length && !frame->has_text; i++)
        frame->has_text = !g_ascii_isspace(text[i]);
    if (frame->has_text && scan->text->len <= MAX_KEPT_TEXT)
        g_string_append_len(scan->text, text, MIN(length, MAX_KEPT_TEXT + 1));
}

/* Spark does not expand them, and expanding them can take any amount of memory. */
static void XMLCALL on_entity(void *data, G_GNUC_UNUSED const XML_Char *name, G_GNUC_UNUSED int is_parameter,
                              G_GNUC_UNUSED const XML_Char *value, G_GNUC_UNUSED int length,
                              G_GNUC_UNUSED const XML_Char *base, G_GNUC_UNUSED const XML_Char *system_id,
                              G_GNUC_UNUSED const XML_Char *public_id, G_GNUC_UNUSED const XML_Char *notation)
{
    Scan *scan = data;
    if (!scan->error)
        g_set_error(&scan->error, SKEP_ERROR, SKEP_ERROR_DAMAGED,
                    "it declares XML entities, which engines do not expand; write their text in place");
    XML_StopParser(scan->parser, XML_FALSE);
}

static void XMLCALL on_declared_attribute(void *data, G_GNUC_UNUSED const XML_Char *element,
                                          G_GNUC_UNUSED const XML_Char *name, G_GNUC_UNUSED const XML_Char *type,
                                          G_GNUC_UNUSED const XML_Char *fallback, G_GNUC_UNUSED int is_required)
{
    Scan *scan = data;
    if (++scan->declared_attributes <= MAX_DECLARED_ATTRIBUTES || scan->error)
        return;
    g_set_error(&scan->error, SKEP_ERROR, SKEP_ERROR_LIMIT,
                "its DTD declares more than the limit of %d attributes; remove the DTD", MAX_DECLARED_ATTRIBUTES);
    XML_StopParser(scan->parser, XML_FALSE);
}

/* Where Windows-1252 differs from Latin-1 it has no characters that names are made of. */
static int XMLCALL on_unknown_encoding(G_GNUC_UNUSED void *data, const XML_Char *name, XML_Encoding *encoding)
{
    for (int byte = 0; byte < 256; byte++)
        encoding->map[byte] = byte;
    return g_ascii_strcasecmp(name, SKEP_WINDOWS_1252) == 0 ? XML_STATUS_OK : XML_STATUS_ERROR;
}

static void start_scan(Scan *scan, const SkepTextInput *input, const char *row_tag)
{
    *scan = (Scan){
        .parser = XML_ParserCreate(skep_text_input_is_utf16(input) ? SKEP_UTF_8 : NULL),
        .row_tag = row_tag,
        .tree = skep_tree_make(),
        .text = g_string_new(NULL),
        .scratch = g_string_new(NULL),
    };
    XML_SetUserData(scan->parser, scan);
    XML_SetElementHandler(scan->parser, on_start, on_end);
    XML_SetCharacterDataHandler(scan->parser, on_text);
    XML_SetEntityDeclHandler(scan->parser, on_entity);
    XML_SetAttlistDeclHandler(scan->parser, on_declared_attribute);
    XML_SetUnknownEncodingHandler(scan->parser, on_unknown_encoding, NULL);
}

static bool parse_window(Scan *scan, const SkepTextWindow *window, GError **error)
{
    int length = (int)(window->end - window->start);
    if (XML_Parse(scan->parser, window->start, length, window->last && !window->cut) == XML_STATUS_OK)
        return true;
    if (scan->error) {
        g_propagate_error(error, g_steal_pointer(&scan->error));
        return false;
    }
    return skep_fail(error, SKEP_ERROR_DAMAGED, "line %lu is not valid XML: %s; correct or remove the file",
                     (unsigned long)XML_GetCurrentLineNumber(scan->parser),
                     XML_ErrorString(XML_GetErrorCode(scan->parser)));
}

static bool is_attribute(const SkepNode *node)
{
    return !node->visits;
}

/* The shallowest element that repeats and has parts. Failing that, the only child of the root if it has parts. */
static const SkepNode *find_row(const SkepNode *root)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, (gpointer)root);
    const SkepNode *only = NULL;
    unsigned elements = 0;
    for (unsigned i = 0; i < queue->len; i++) {
        const SkepNode *parent = g_ptr_array_index(queue, i);
        const SkepNode *commonest = NULL;
        for (unsigned j = 0; j < skep_node_child_count(parent); j++) {
            SkepNode *child = g_ptr_array_index(parent->children, j);
            elements += parent == root && !is_attribute(child);
            if (!child->children)
                continue;
            only = parent == root ? child : only;
            if (child->repeats && (!commonest || child->visits > commonest->visits))
                commonest = child;
            g_ptr_array_add(queue, child);
        }
        if (commonest)
            return commonest;
        /* A file of one record must get the tag that its neighbours get: <books><book>. */
        if (parent == root && only && elements == 1 && g_str_has_prefix(root->name, only->name))
            return only;
    }
    return only && elements == 1 ? only : root;
}

static char *guess_row_tag(SkepTextInput *input, GError **error)
{
    g_auto(Scan) scan;
    start_scan(&scan, input, "");
    /* The tree's root stands above the document here, so that the document's own element gets a named node. */
    scan.tree.root->visits = 1;
    scan.frames[scan.depth++] = (Frame){.node = scan.tree.root, .expected = &scan.tree.root->expected_first};
    g_autoptr(GError) fault = NULL;
    parse_window(&scan, skep_text_input_window(input), &fault);
    const SkepNode *document = scan.tree.root->expected_first;
    if (document && (g_ascii_strcasecmp(document->name, "html") == 0 || strcmp(document->name, "svg") == 0))
        return skep_fail_null(error, SKEP_ERROR_DAMAGED, "it is a page or an image, not XML records; exclude it");
    if (fault) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    return g_strdup(document ? find_row(document)->name : "");
}

static bool has_child_elements(const SkepNode *node)
{
    for (unsigned i = 0; i < skep_node_child_count(node); i++) {
        if (!is_attribute(g_ptr_array_index(node->children, i)))
            return true;
    }
    return false;
}

static SkepType *scalar_of(SkepShape *shape, const SkepNode *node, const char *name)
{
    if (node->tally.kinds & SKEP_VALUE_WIDE_INTEGER)
        skep_details_add_wide_integer(shape, name);
    return skep_type_new(skep_value_type(node->tally.kinds));
}

static void add_fields(SkepShape *shape, SkepType *parent, const SkepNode *node)
{
    for (unsigned i = 0; i < skep_node_child_count(node); i++) {
        const SkepNode *child = g_ptr_array_index(node->children, i);
        SkepType *type = NULL;
        if (child->mixed || (child->tally.kinds && has_child_elements(child))) {
            type = skep_type_new(SKEP_TYPE_STRING); /* Spark gives the markup inside it */
        } else if (child->children) {
            type = skep_type_new(SKEP_TYPE_STRUCT);
            add_fields(shape, type, child);
        } else {
            type = scalar_of(shape, child, child->name);
        }
        skep_type_add_field(parent, child->name, child->repeats ? skep_type_new_array(type) : type);
    }
    if (node->mixed) /* only a row can be */
        skep_type_add_field(parent, SKEP_XML_VALUE_FIELD, skep_type_new_array(skep_type_new(SKEP_TYPE_STRING)));
    else if (node->tally.kinds)
        skep_type_add_field(parent, SKEP_XML_VALUE_FIELD, scalar_of(shape, node, SKEP_XML_VALUE_FIELD));
}

static bool parse_file(Scan *scan, SkepTextInput *input, GError **error)
{
    const SkepTextWindow *window = skep_text_input_window(input);
    for (gint64 silent_bytes = 0;;) {
        gint64 events = scan->events;
        if (!parse_window(scan, window, error))
            return false;
        if (window->last)
            return true;
        silent_bytes = scan->events == events ? silent_bytes + (window->end - window->start) : 0;
        if (silent_bytes > MAX_SILENT_BYTES)
            return skep_fail(error, SKEP_ERROR_LIMIT, "a tag or comment is longer than the limit of %d MiB; shorten it",
                             MAX_SILENT_BYTES >> 20);
        if (!skep_text_input_advance(input, window->end, error))
            return false;
    }
}

bool skep_xml_is_likely(const SkepTextWindow *head)
{
    const char *at = head->start + strspn(head->start, " \t\r\n");
    if (*at != '<')
        return false;
    return at[1] == '?' || at[1] == '!' ||
           ((g_ascii_isalpha(at[1]) || at[1] == '_') && (strstr(at, "</") || strstr(at, "/>")));
}

bool skep_xml_read(SkepTextInput *input, const SkepClassifier *classifier, SkepReading *out, GError **error)
{
    if (!skep_xml_is_likely(skep_text_input_window(input)))
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "it is not XML");
    const json_t *definition = classifier ? classifier->definition : NULL;
    g_autofree char *row_tag =
        classifier ? g_strdup(skep_json_text(definition, "row_tag")) : guess_row_tag(input, error);
    if (!row_tag)
        return false;

    g_auto(Scan) scan;
    start_scan(&scan, input, row_tag);
    if (!parse_file(&scan, input, error))
        return false;
    if (classifier && !scan.tree.root->visits)
        return skep_fail(error, SKEP_ERROR_UNSUPPORTED, "it has no such element");

    g_autoptr(SkepShape) shape = skep_shape_new(&skep_format_xml, skep_type_new(SKEP_TYPE_STRUCT));
    add_fields(shape, shape->schema, scan.tree.root);
    if (!shape->schema->field_count)
        return skep_fail(error, SKEP_ERROR_DAMAGED, "its XML holds no records; exclude it");
    skep_json_set_text(shape->details, SKEP_XML_DETAIL_ROW_TAG, row_tag);
    skep_json_set_text(shape->details, SKEP_DETAIL_CLASSIFICATION, skep_json_text(definition, "classification"));
    return skep_text_input_finish(input, shape, scan.rows, out, error);
}
