#include "thrift/walker.h"

/* False at the container's end. */
static bool next_member(const SkepThriftLevel *level, SkepThriftCursor *in, SkepThriftValue *value)
{
    if (level->type == SKEP_THRIFT_STRUCT) {
        SkepThriftField field = {.id = level->field_id};
        bool found = skep_thrift_next_field(in, &field);
        value->type = field.type;
        value->field_id = field.id;
        return found;
    }
    bool map = level->type == SKEP_THRIFT_MAP;
    value->type = map && level->passed % 2 == 0 ? level->items.key : level->items.element;
    return level->passed < level->items.count * (map ? 2 : 1);
}

static void read_value(SkepThriftCursor *in, SkepThriftValue *value)
{
    switch (value->type) {
    case SKEP_THRIFT_STRUCT:
        break;
    case SKEP_THRIFT_MAP:
        value->items = skep_thrift_read_map(in, value->type);
        break;
    case SKEP_THRIFT_LIST:
    case SKEP_THRIFT_SET:
        value->items = skep_thrift_read_list(in, value->type);
        break;
    case SKEP_THRIFT_STRING:
        value->string = skep_thrift_read_string(in, value->type);
        break;
    case SKEP_THRIFT_UUID:
        value->string =
            (SkepThriftString){(const char *)skep_thrift_read_bytes(in, SKEP_THRIFT_UUID_SIZE), SKEP_THRIFT_UUID_SIZE};
        break;
    case SKEP_THRIFT_DOUBLE:
        value->real = skep_thrift_read_double(in, value->type);
        break;
    case SKEP_THRIFT_BOOL:
        value->integer = skep_thrift_read_bool(in, value->type);
        break;
    default:
        value->integer = skep_thrift_read_integer(in, value->type);
    }
}

/* Most containers have arrived whole, and skipping one is much quicker than stepping through it. */
static bool skip_whole(const SkepThriftWalker *walker, SkepThriftCursor *in, SkepThriftType type)
{
    if (walker->encoding || !skep_thrift_is_container(type))
        return false;
    SkepThriftCursor attempt = *in;
    attempt.depth = walker->depth;
    skep_thrift_skip(&attempt, type);
    if (!attempt.fault)
        in->at = attempt.at;
    return !attempt.fault;
}

static SkepThriftLevel *innermost(SkepThriftWalker *walker)
{
    return walker->depth ? &walker->levels[walker->depth - 1] : NULL;
}

/* Takes one value or one container's end. After a fault the walker is as it was. */
static void step(SkepThriftWalker *walker, SkepThriftCursor *in)
{
    SkepThriftLevel *parent = innermost(walker);
    SkepThriftValue value = {.type = SKEP_THRIFT_STRUCT};
    if (parent && !next_member(parent, in, &value)) {
        if (in->fault)
            return;
        walker->depth--;
        if (walker->encoding)
            walker->encoding->end(walker->out, innermost(walker), parent->type);
        return;
    }

    bool skipped = skip_whole(walker, in, value.type);
    bool enters = !skipped && skep_thrift_is_container(value.type);
    if (enters && walker->depth == SKEP_THRIFT_MAX_DEPTH)
        skep_thrift_set_fault(in, SKEP_THRIFT_TOO_DEEP);
    if (!skipped)
        read_value(in, &value);
    if (in->fault)
        return;

    if (walker->rewrite)
        walker->rewrite(walker->rewrite_data, parent, &value);
    if (walker->encoding)
        walker->encoding->begin(walker->out, parent, &value);
    if (parent) {
        parent->passed++;
        parent->field_id = value.field_id;
    }
    if (enters)
        walker->levels[walker->depth++] = (SkepThriftLevel){.type = value.type, .items = value.items};
    walker->started = true;
}

bool skep_thrift_walk(SkepThriftWalker *walker, SkepThriftCursor *in)
{
    while (!walker->started || walker->depth) {
        const guint8 *before = in->at;
        step(walker, in);
        if (in->fault) {
            in->at = before;
            return false;
        }
    }
    return true;
}

bool skep_thrift_transcode(SkepThriftCursor in, const SkepThriftEncoding *encoding, GString *out, GError **error)
{
    SkepThriftWalker walker = {.encoding = encoding, .out = out};
    skep_thrift_walk(&walker, &in);
    return skep_thrift_check(&in, error);
}

char *skep_thrift_to_json(const void *data, size_t size)
{
    GString *json = g_string_sized_new(2 * size);
    bool well_formed = skep_thrift_transcode(skep_thrift_cursor(SKEP_THRIFT_BINARY, data, size),
                                             &skep_thrift_json_encoding, json, NULL);
    g_assert(well_formed);
    return g_string_free(json, FALSE);
}
