#include "crawler/formats/text/tree.h"

#include "crawler/formats/text/input.h"

static guint hash_name(gconstpointer data)
{
    const SkepNode *node = data;
    guint hash = 2166136261U;
    for (size_t i = 0; i < node->name_length; i++)
        hash = (hash ^ ((guchar)node->name[i] | ' ')) * 16777619U;
    return hash;
}

static gboolean same_name_in_any_case(gconstpointer first, gconstpointer second)
{
    const SkepNode *a = first;
    const SkepNode *b = second;
    return a->name_length == b->name_length && (memcmp(a->name, b->name, a->name_length) == 0 ||
                                                g_ascii_strncasecmp(a->name, b->name, a->name_length) == 0);
}

static void free_node(SkepTree *tree, SkepNode *node)
{
    if (!node)
        return;
    skep_tree_drop_children(tree, node);
    free_node(tree, node->element);
    free_node(tree, node->values);
    skep_type_free(node->folded);
    g_free(node);
    tree->node_count--;
}

static SkepNode *new_node(SkepTree *tree, const char *name, size_t length)
{
    SkepNode *node = g_malloc0(sizeof *node + length + 1);
    node->name = memcpy(node + 1, name, length);
    node->name_length = length;
    node->first_spelling = node;
    node->named_with_digits = true;
    tree->node_count++;
    return node;
}

SkepNode *skep_tree_new_node(SkepTree *tree)
{
    return new_node(tree, "", 0);
}

SkepTree skep_tree_make(void)
{
    SkepTree tree = {0};
    tree.root = skep_tree_new_node(&tree);
    return tree;
}

void skep_tree_clear(SkepTree *tree)
{
    free_node(tree, g_steal_pointer(&tree->root));
}

static SkepNode *find_first_spelling(const SkepNode *parent, const char *name, size_t length)
{
    SkepNode probe;
    probe.name = name;
    probe.name_length = length;
    return parent->index ? g_hash_table_lookup(parent->index, &probe) : NULL;
}

SkepNode *skep_node_find(const SkepNode *parent, const char *name, size_t length)
{
    SkepNode *child = find_first_spelling(parent, name, length);
    while (child && memcmp(child->name, name, length) != 0)
        child = child->next_spelling;
    return child;
}

static unsigned count_spellings(const SkepNode *node)
{
    unsigned count = 0;
    for (; node; node = node->next_spelling)
        count++;
    return count;
}

SkepNode *skep_tree_add_child(SkepTree *tree, SkepNode *parent, const char *name, size_t length, GError **error)
{
    static const size_t max_name_length = 1024;
    static const unsigned max_spellings = 100;
    if (parent == tree->root && skep_node_child_count(parent) == SKEP_TEXT_MAX_COLUMNS)
        return skep_fail_null(error, SKEP_ERROR_LIMIT,
                              "its records have more than the limit of %d different keys; if the keys are ids, move "
                              "them into a nested object or make them values",
                              SKEP_TEXT_MAX_COLUMNS);
    if (tree->node_count >= SKEP_TREE_MAX_NODES)
        return skep_fail_null(error, SKEP_ERROR_LIMIT,
                              "its records have more than the limit of %d nested fields; split them by kind",
                              SKEP_TREE_MAX_NODES);
    if (length > max_name_length)
        return skep_fail_null(error, SKEP_ERROR_LIMIT, "a key is longer than the limit of %zu bytes; shorten it",
                              max_name_length);
    SkepNode *first = find_first_spelling(parent, name, length);
    if (count_spellings(first) == max_spellings)
        return skep_fail_null(
            error, SKEP_ERROR_LIMIT,
            "a key has more than the limit of %u spellings that differ only in case; spell it one way", max_spellings);
    if (!parent->children) {
        parent->children = g_ptr_array_new();
        parent->index = g_hash_table_new(hash_name, same_name_in_any_case);
    }

    SkepNode *child = new_node(tree, name, length);
    if (first) {
        child->first_spelling = first;
        child->next_spelling = first->next_spelling;
        first->next_spelling = child;
    } else {
        g_hash_table_add(parent->index, child);
    }
    g_ptr_array_add(parent->children, child);
    parent->named_with_digits &= strpbrk(child->name, "0123456789") != NULL;
    return child;
}

void skep_tree_drop_children(SkepTree *tree, SkepNode *parent)
{
    for (unsigned i = 0; i < skep_node_child_count(parent); i++)
        free_node(tree, g_ptr_array_index(parent->children, i));
    g_clear_pointer(&parent->children, g_ptr_array_unref);
    g_clear_pointer(&parent->index, g_hash_table_unref);
    parent->expected_first = NULL;
}
