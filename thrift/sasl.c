#include "thrift/sasl.h"

#include <string.h>

#include "thrift/writer.h"

#define MECHANISM "PLAIN"
#define MAX_PAYLOAD 8000 /* so that a whole login fits a connection's first buffer */

typedef struct {
    SkepSaslStatus status;
    const char *payload;
    size_t length;
    size_t size; /* of the whole step; 0 until it has all come */
} Step;

void skep_sasl_put_step(GString *out, SkepSaslStatus status, const char *payload, size_t size)
{
    skep_thrift_put_byte(out, status);
    skep_thrift_put_i32(out, (gint32)size);
    skep_thrift_put_raw(out, payload, size);
}

void skep_sasl_put_login(GString *out, const char *user, const char *password)
{
    g_autoptr(GString) response = g_string_new(NULL);
    g_string_append(g_string_append_c(response, '\0'), user);
    g_string_append(g_string_append_c(response, '\0'), password);
    skep_sasl_put_step(out, SKEP_SASL_START, MECHANISM, strlen(MECHANISM));
    skep_sasl_put_step(out, SKEP_SASL_COMPLETE, response->str, response->len);
}

static bool read_step(const char *data, size_t available, Step *out_step, GError **error)
{
    *out_step = (Step){0};
    if (available < SKEP_SASL_HEADER)
        return true;
    guint32 length;
    memcpy(&length, data + 1, sizeof length);
    length = GUINT32_FROM_BE(length);
    if (data[0] < SKEP_SASL_START || data[0] > SKEP_SASL_COMPLETE)
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the peer does not follow the steps of a SASL login");
    if (length > MAX_PAYLOAD)
        return skep_fail(error, SKEP_ERROR_LIMIT, "a step of the SASL login is larger than the limit of %d bytes",
                         MAX_PAYLOAD);
    if (available - SKEP_SASL_HEADER >= length)
        *out_step = (Step){(SkepSaslStatus)data[0], data + SKEP_SASL_HEADER, length, SKEP_SASL_HEADER + length};
    return true;
}

static bool check_mechanism(const Step *start, GError **error)
{
    g_autofree char *name = g_utf8_make_valid(start->payload, (gssize)MIN(start->length, 20));
    if (g_str_equal(name, MECHANISM))
        return true;
    const char *feature = g_str_equal(name, "GSSAPI")       ? "Kerberos"
                          : g_str_equal(name, "DIGEST-MD5") ? "delegation tokens"
                                                            : "this login";
    return skep_fail(error, SKEP_ERROR_UNSUPPORTED,
                     "skep does not support %s (SASL %s); turn off hive.metastore.sasl.enabled, and log in with "
                     "metastore.client.auth.mode=PLAIN and a token as the password",
                     feature, name);
}

bool skep_sasl_read_login(const char *data, size_t available, size_t *out_size, char **out_password, GError **error)
{
    *out_size = 0;
    Step start;
    Step response = {0};
    if (!read_step(data, available, &start, error))
        return false;
    if (start.size &&
        !(check_mechanism(&start, error) && read_step(data + start.size, available - start.size, &response, error)))
        return false;
    if (!response.size)
        return true;

    /* [AUTHORIZED] NUL USER NUL PASSWORD */
    const char *first = memchr(response.payload, '\0', response.length);
    const char *last = memrchr(response.payload, '\0', response.length);
    if (first == last || (response.status != SKEP_SASL_OK && response.status != SKEP_SASL_COMPLETE))
        return skep_fail(error, SKEP_ERROR_DAMAGED, "the SASL PLAIN login holds no user and password");
    *out_password = g_strndup(last + 1, response.payload + response.length - (last + 1));
    *out_size = start.size + response.size;
    return true;
}

bool skep_sasl_read_answer(const char *data, size_t available, size_t *out_size, GError **error)
{
    Step answer;
    if (!read_step(data, available, &answer, error))
        return false;
    *out_size = answer.size;
    if (!answer.size || answer.status == SKEP_SASL_COMPLETE)
        return true;
    g_autofree char *words = g_utf8_make_valid(answer.payload, (gssize)answer.length);
    return skep_fail(error, SKEP_ERROR_DENIED, "the login was refused: %s", words);
}
