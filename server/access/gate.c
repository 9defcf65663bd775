#include "server/access/gate.h"

#include <stdatomic.h>

#include "common/hash.h"
#include "common/log.h"
#include "server/catalog/seal.h"

enum {
    MOST_GUESSES = 30, /* by one address in one period */
    PERIOD_SECONDS = 10,
    MOST_REMEMBERED = 50000,
    RECALL_SECONDS = 600,
};

struct SkepGate {
    SkepCatalog *catalog;
    const char *const *secret_readers;
    const char *sealing_key;
    atomic_bool closed;

    GMutex lock; /* guards what follows */
    gint64 period_end;
    GHashTable *guesses;  /* in this period: how many by "ADDRESS", and how many at a key's secret by "ADDRESS KEY" */
    GHashTable *wrong;    /* the fingerprints of this period's guesses, since a stale token sent again is no guess */
    GHashTable *right;    /* of those that have worked, which a guesser behind the same proxy cannot lock out */
    GHashTable *regulars; /* of Regular, by its token's fingerprint */
};

typedef struct {
    char *name;
    gint64 last_seen;
} Regular;

static void regular_free(gpointer regular)
{
    g_free(((Regular *)regular)->name);
    g_free(regular);
}

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
}

SkepGate *skep_gate_new(SkepCatalog *catalog, const SkepSettings *settings)
{
    SkepGate *gate = g_new(SkepGate, 1);
    *gate = (SkepGate){.catalog = catalog,
                       .secret_readers = skep_settings_list(settings, "secret-reader"),
                       .sealing_key = skep_settings_text(settings, "sealing-key"),
                       .guesses = table_new(),
                       .wrong = table_new(),
                       .right = table_new(),
                       .regulars = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, regular_free)};
    g_mutex_init(&gate->lock);
    return gate;
}

void skep_gate_free(SkepGate *gate)
{
    g_hash_table_unref(gate->guesses);
    g_hash_table_unref(gate->wrong);
    g_hash_table_unref(gate->right);
    g_hash_table_unref(gate->regulars);
    g_mutex_clear(&gate->lock);
    g_free(gate);
}

static GMutexLocker *enter(SkepGate *gate)
{
    GMutexLocker *locker = g_mutex_locker_new(&gate->lock);
    gint64 now = g_get_monotonic_time();
    if (now >= gate->period_end) {
        gate->period_end = now + PERIOD_SECONDS * G_TIME_SPAN_SECOND;
        g_hash_table_remove_all(gate->guesses);
        g_hash_table_remove_all(gate->wrong);
    }
    return locker;
}

static unsigned guesses_by(const SkepGate *gate, const char *guesser)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(gate->guesses, guesser));
}

static void count_guess(SkepGate *gate, const char *guesser)
{
    unsigned count = guesses_by(gate, guesser) + 1;
    if (count > 1 || g_hash_table_size(gate->guesses) < MOST_REMEMBERED)
        g_hash_table_insert(gate->guesses, g_strdup(guesser), GUINT_TO_POINTER(count));
    if (count == MOST_GUESSES)
        skep_log_warning("too many wrong credentials; refusing more for a while", "client", guesser);
}

static char *forger_of(const SkepCaller *caller)
{
    return g_strjoin(" ", caller->address, caller->shown.access_key, NULL);
}

/* NULL if nothing is shown that could be a guess. */
static char *fingerprint_of(const SkepCaller *caller)
{
    const char *text = caller->shown.token ? caller->shown.token : caller->shown.access_key;
    return text ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1) : NULL;
}

static bool may_try(SkepGate *gate, const SkepCaller *caller, const char *fingerprint)
{
    g_autofree char *forger = caller->shown.access_key ? forger_of(caller) : NULL;
    g_autoptr(GMutexLocker) locker = enter(gate);
    if (forger && guesses_by(gate, forger) >= MOST_GUESSES)
        return false;
    return guesses_by(gate, caller->address) < MOST_GUESSES || g_hash_table_contains(gate->right, fingerprint);
}

static void record(SkepGate *gate, const SkepCaller *caller, const char *fingerprint, bool is_right)
{
    g_autoptr(GMutexLocker) locker = enter(gate);
    if (is_right) {
        g_hash_table_add(gate->right, g_strdup(fingerprint));
        return;
    }
    g_hash_table_remove(gate->right, fingerprint);
    g_hash_table_remove(gate->regulars, fingerprint);
    if (g_hash_table_size(gate->wrong) >= MOST_REMEMBERED || g_hash_table_add(gate->wrong, g_strdup(fingerprint)))
        count_guess(gate, caller->address);
}

bool skep_gate_check(SkepGate *gate, const SkepCaller *caller, SkepTokenCheck *out_check, GError **error)
{
    g_autofree char *fingerprint = fingerprint_of(caller);
    if (fingerprint && !may_try(gate, caller, fingerprint))
        return skep_fail(error, SKEP_ERROR_LIMIT,
                         "too many wrong credentials have come from this address; try again in %d seconds",
                         PERIOD_SECONDS);
    /* The cause may name the database's host and user, and this caller is still a stranger. */
    if (!skep_token_check(gate->catalog, &caller->shown, out_check, NULL))
        return skep_fail(error, SKEP_ERROR_UNAVAILABLE, "the catalog's database does not answer; try again");
    gate->closed = out_check->required;
    /* Until then, Glue's clients sign with any key. */
    if (fingerprint && out_check->required)
        record(gate, caller, fingerprint, out_check->name || out_check->key.name);
    if (!out_check->key.name)
        return true;
    g_autofree char *stored = out_check->key.secret;
    out_check->key.secret = skep_unseal(gate->sealing_key, out_check->key.access_key, stored, error);
    return out_check->key.secret != NULL;
}

static void remember(SkepGate *gate, const char *fingerprint, const char *name)
{
    const Regular regular = {g_strdup(name), g_get_monotonic_time()};
    g_autoptr(GMutexLocker) locker = enter(gate);
    g_hash_table_insert(gate->regulars, g_strdup(fingerprint), g_memdup2(&regular, sizeof regular));
}

static char *recall(SkepGate *gate, const char *fingerprint)
{
    g_autoptr(GMutexLocker) locker = enter(gate);
    const Regular *regular = g_hash_table_lookup(gate->regulars, fingerprint);
    bool recent = regular && g_get_monotonic_time() - regular->last_seen < RECALL_SECONDS * G_TIME_SPAN_SECOND;
    return recent ? g_strdup(regular->name) : NULL;
}

bool skep_gate_check_or_recall(SkepGate *gate, const SkepCaller *caller, SkepTokenCheck *out_check, GError **error)
{
    g_autofree char *fingerprint = caller->shown.token ? fingerprint_of(caller) : NULL;
    g_autoptr(GError) failure = NULL;
    if (!skep_gate_check(gate, caller, out_check, &failure)) {
        skep_token_check_clear(out_check);
        *out_check = (SkepTokenCheck){.required = gate->closed, .name = fingerprint ? recall(gate, fingerprint) : NULL};
        if (fingerprint && !out_check->name) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
    }
    if (fingerprint && out_check->name)
        remember(gate, fingerprint, out_check->name);
    return true;
}

void skep_gate_count_forgery(SkepGate *gate, const SkepCaller *caller)
{
    g_autofree char *forger = forger_of(caller);
    g_autoptr(GMutexLocker) locker = enter(gate);
    count_guess(gate, forger);
}

bool skep_gate_is_closed(const SkepGate *gate)
{
    return gate->closed;
}

bool skep_gate_refresh(SkepGate *gate, GError **error)
{
    g_auto(SkepTokenCheck) check = {0};
    return skep_gate_check(gate, &(SkepCaller){0}, &check, error);
}

bool skep_gate_withholds_from(const SkepGate *gate, const SkepActor *actor)
{
    return actor->read_only && !(actor->name && g_strv_contains(gate->secret_readers, actor->name));
}
