/* Thrift's SASL login, with the one mechanism PLAIN (RFC 4616). Each step is a status byte, a 32-bit size and that
 * many bytes. Once the server has sent COMPLETE, messages go both ways in frames. */
#pragma once

#include "common/error.h"

#define SKEP_SASL_HEADER 5

typedef enum {
    SKEP_SASL_START = 1,
    SKEP_SASL_OK = 2,
    SKEP_SASL_BAD = 3,
    SKEP_SASL_ERROR = 4,
    SKEP_SASL_COMPLETE = 5,
} SkepSaslStatus;

void skep_sasl_put_step(GString *out, SkepSaslStatus status, const char *payload, size_t size);

/* Both of a client's steps, which it sends without waiting. */
void skep_sasl_put_login(GString *out, const char *user, const char *password);

/* These two look at what has arrived. `out_size` gets how many bytes they have used, or 0 if they need more. */

/* A client's login. `out_password` gets new text. Another mechanism is UNSUPPORTED, and is named. */
bool skep_sasl_read_login(const char *data, size_t available, size_t *out_size, char **out_password, GError **error);

/* The server's answer. A refusal is DENIED, in the server's words. */
bool skep_sasl_read_answer(const char *data, size_t available, size_t *out_size, GError **error);
