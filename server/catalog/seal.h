/* Encrypts secrets that must be stored and cannot be hashed, under a key that the database never sees. */
#pragma once

#include "common/error.h"

/* New text that holds no secret. It opens only for the same `owner`, so it cannot be moved to another row. */
char *skep_seal(const char *sealing_key, const char *owner, const char *secret, GError **error);

bool skep_is_sealed(const char *stored);

/* The secret in stored text, sealed or not. `sealing_key` may be NULL. Fails with DENIED if it does not fit. */
char *skep_unseal(const char *sealing_key, const char *owner, const char *stored, GError **error);
