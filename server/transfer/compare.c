#include "server/transfer/compare.h"

#include "server/access/secrets.h"

#define DIGEST_DIGITS 32
#define SHOWN_CHARACTERS 200

static const char *const times[] = {"create_time", "analyzed_time", "created_by", NULL};
static const char *const flags[] = {SKEP_RECORD_BUILT_IN, SKEP_RECORD_STAMP, NULL};

/* A shallow copy. */
static json_t *content_of(const json_t *record)
{
    json_t *content = json_object();
    const char *member;
    json_t *value;
    json_object_foreach ((json_t *)record, member, value) {
        if (g_str_equal(member, "rows")) {
            json_t *rows = skep_json_ensure_object(content, member);
            const char *key;
            json_t *row;
            json_object_foreach (value, key, row)
                json_object_set_new(rows, key, content_of(row));
        } else if (!g_strv_contains(times, member) && !g_strv_contains(flags, member)) {
            json_object_set(content, member, value);
        }
    }
    return content;
}

/* Reports end up in logs, so secrets are masked. */
static char *shown(const char *path, const json_t *value)
{
    if (!value)
        return g_strdup("absent");
    g_autofree char *string = json_is_string(value) ? skep_secret_shown(path, json_string_value(value)) : NULL;
    g_autofree char *text = string ? g_strdup_printf("'%s'", string) : NULL;
    if (!text) {
        g_autoptr(json_t) masked = skep_secrets_mask(json_deep_copy(value));
        char *dumped = json_dumps(masked, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS);
        text = g_strdup(dumped);
        free(dumped);
    }
    if (g_utf8_strlen(text, -1) <= SHOWN_CHARACTERS)
        return g_steal_pointer(&text);
    *g_utf8_offset_to_pointer(text, SHOWN_CHARACTERS) = '\0';
    return g_strconcat(text, "...", NULL);
}

static char *difference(const char *path, const json_t *source, const json_t *target);

static char *difference_below(const char *path, const char *member, const json_t *source, const json_t *target)
{
    if (source == target || json_equal(source, target))
        return NULL;
    g_autofree char *below = g_strconcat(path, *path ? "." : "", member, NULL);
    return difference(below, source, target);
}

/* Among the members that `listed` has. */
static char *member_difference(const char *path, const json_t *listed, const json_t *source, const json_t *target)
{
    const char *member;
    json_t *value;
    json_object_foreach ((json_t *)listed, member, value) {
        char *found = difference_below(path, member, json_object_get(source, member), json_object_get(target, member));
        if (found)
            return found;
    }
    return NULL;
}

/* Of two values that differ. */
static char *difference(const char *path, const json_t *source, const json_t *target)
{
    char *found = NULL;
    if ((!source || json_is_object(source)) && (!target || json_is_object(target))) {
        found = member_difference(path, source, source, target);
        found = found ? found : member_difference(path, target, source, target);
    } else if (json_is_array(source) && json_is_array(target)) {
        for (size_t i = 0; !found && i < MAX(json_array_size(source), json_array_size(target)); i++) {
            g_autofree char *position = g_strdup_printf("%zu", i + 1);
            found = difference_below(path, position, json_array_get(source, i), json_array_get(target, i));
        }
    }
    if (found)
        return found;
    g_autofree char *has = shown(path, target);
    g_autofree char *wanted = shown(path, source);
    if (g_str_equal(has, wanted))
        return g_strdup_printf("%s differs in a part that is not shown", path);
    return g_strdup_printf("%s is %s, not %s", path, has, wanted);
}

char *skep_record_difference(const json_t *source, const json_t *target)
{
    g_autoptr(json_t) wanted = content_of(source);
    g_autoptr(json_t) found = content_of(target);
    return difference_below("", "", wanted, found);
}

char *skep_record_time_difference(const json_t *source, const json_t *target)
{
    char *found = NULL;
    for (const char *const *member = times; *member && !found; member++) {
        if (json_object_get(source, *member))
            found = difference_below("", *member, json_object_get(source, *member), json_object_get(target, *member));
    }
    const char *key;
    json_t *row;
    json_object_foreach (json_object_get(source, "rows"), key, row)
        found = found ? found : skep_record_time_difference(row, json_object_get(json_object_get(target, "rows"), key));
    return found;
}

char *skep_json_digest(const json_t *value)
{
    g_autofree char *text = skep_json_dump(value);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ? text : "", -1);
    digest[DIGEST_DIGITS] = '\0';
    return digest;
}

void skep_hasher_clear(SkepHasher *hasher)
{
    g_clear_pointer(&hasher->descriptor, json_decref);
    g_clear_pointer(&hasher->digest, g_free);
}

char *skep_record_fingerprint(SkepHasher *hasher, const json_t *record)
{
    g_autoptr(json_t) content = content_of(record);
    json_t *descriptor = json_object_get(record, "descriptor");
    if (descriptor && descriptor != hasher->descriptor) {
        skep_hasher_clear(hasher);
        *hasher = (SkepHasher){json_incref(descriptor), skep_json_digest(descriptor)};
    }
    if (descriptor)
        skep_json_set_text(content, "descriptor", hasher->digest);
    return skep_json_digest(content);
}

void skep_record_adopt(json_t *source, const json_t *target, const char *member)
{
    if (!json_object_get(source, member) && json_object_get(target, member))
        json_object_set(source, member, json_object_get(target, member));
}

void skep_record_keep_extra(json_t *record, const char *section)
{
    json_t *kept = skep_json_ensure_object(skep_json_ensure_object(record, "extra"), section);
    json_object_set_new(record, "extra", json_pack("{s:O}", section, kept));
}
