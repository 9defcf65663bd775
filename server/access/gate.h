/* Turns the credentials that a caller shows at any door into a name and rights, and slows down whoever guesses.
 * Any thread may call. */
#pragma once

#include "common/settings.h"
#include "server/catalog/tokens.h"

typedef struct SkepGate SkepGate;

/* Both must outlive it. */
SkepGate *skep_gate_new(SkepCatalog *catalog, const SkepSettings *settings);
void skep_gate_free(SkepGate *gate);

typedef struct {
    const char *address; /* of the caller */
    SkepShownCredentials shown;
} SkepCaller;

/* Asks the database each time. Unknown credentials are no failure: they leave `out_check` without a name or key.
 * Fails with LIMIT while the address has guessed too often, with DENIED for a key that it cannot unseal, and with
 * UNAVAILABLE. `out_check` starts zeroed, and is the caller's to clear either way. */
bool skep_gate_check(SkepGate *gate, const SkepCaller *caller, SkepTokenCheck *out_check, GError **error);

/* The same for a route that must answer while the database does not. Then a caller who has been let in here within
 * the last ten minutes passes, with read-only rights; so does anyone if no credentials had been made.
 * `out_check` must start zeroed. */
bool skep_gate_check_or_recall(SkepGate *gate, const SkepCaller *caller, SkepTokenCheck *out_check, GError **error);

/* Counts a wrong signature by a known access key as a guess at its secret. */
void skep_gate_count_forgery(SkepGate *gate, const SkepCaller *caller);

/* Whether a token or key has been made, as of the last check. It costs nothing; a refresh makes such a check. */
bool skep_gate_is_closed(const SkepGate *gate);
bool skep_gate_refresh(SkepGate *gate, GError **error);

/* Whether this caller's replies must go through server/access/withhold.h. */
bool skep_gate_withholds_from(const SkepGate *gate, const SkepActor *actor);
