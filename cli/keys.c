/* skep keys. A secret is never taken from a flag, which other users could read in the list of processes. */
#include "cli/command.h"
#include "cli/credentials.h"
#include "cli/print.h"
#include "common/text.h"
#include "server/catalog/access_keys.h"

static bool read_variables(SkepAccessKey *key, GError **error)
{
    key->access_key = g_strdup(g_getenv("AWS_ACCESS_KEY_ID"));
    key->secret = g_strdup(g_getenv("AWS_SECRET_ACCESS_KEY"));
    return (key->access_key && key->secret) ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                     "--register env needs both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
}

/* NULL at the end of the input. */
static char *read_line(void)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, stdin) < 0)
        return NULL;
    return g_strstrip(g_strdup(line + skep_bom_length(line)));
}

static bool read_input(SkepAccessKey *key, GError **error)
{
    key->access_key = read_line();
    key->secret = read_line();
    return (key->access_key && key->secret) ||
           skep_fail(error, SKEP_ERROR_INVALID_INPUT,
                     "--register stdin needs two lines: the access key, then the secret key");
}

static void print_key(const SkepSettings *settings, const SkepAccessKey *key, bool issued)
{
    if (skep_settings_switch(settings, "json")) {
        g_autoptr(json_t) made = json_pack("{s:s, s:b, s:s, s:s*}", "name", key->name, "admin", key->admin,
                                           "access_key", key->access_key, "secret", issued ? key->secret : NULL);
        skep_print_json(made);
        return;
    }
    fprintf(stderr, "This %s key is %s. Every HTTP request now needs a key or a token.\n",
            skep_credential_rights(key->admin), issued ? "shown only once" : "registered");
    if (issued)
        printf("AWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s\n", key->access_key, key->secret);
}

static bool create_key(SkepCatalog *catalog, gconstpointer data, GError **error)
{
    const SkepCredentialOrder *order = data;
    const char *source = skep_settings_text(order->settings, "register");
    g_auto(SkepAccessKey) key = {.name = g_strdup(order->name),
                                 .admin = skep_settings_switch(order->settings, "admin")};
    if (source && !(g_str_equal(source, "env") ? read_variables(&key, error) : read_input(&key, error)))
        return false;
    if (!skep_access_key_create(catalog, &order->actor, &key, skep_settings_text(order->settings, "sealing-key"),
                                error))
        return false;
    print_key(order->settings, &key, !source);
    return true;
}

static bool list_keys(SkepCatalog *catalog, gconstpointer data, GError **error)
{
    const SkepCredentialOrder *order = data;
    return skep_credentials_print(order->settings, skep_access_keys_list(catalog, error), true);
}

static bool revoke_key(SkepCatalog *catalog, gconstpointer data, GError **error)
{
    const SkepCredentialOrder *order = data;
    return skep_access_key_revoke(catalog, &order->actor, order->name, error);
}

static bool run_create(const SkepSettings *settings, const char *const *operands, GError **error)
{
    return skep_credentials_visit(settings, operands[0], create_key, error);
}

static bool run_list(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    return skep_credentials_visit(settings, NULL, list_keys, error);
}

static bool run_revoke(const SkepSettings *settings, const char *const *operands, GError **error)
{
    return skep_credentials_visit(settings, operands[0], revoke_key, error);
}

const SkepCommand skep_command_keys_create = {
    .name = "keys create",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "tokens rights keys",
    .summary = "Issue an access key for the Glue API, or register one of your own",
    .examples = "export $(skep keys create ann --admin)\n"
                "skep keys create trino --admin --register env\n"
                "skep keys create dashboard --register stdin < pair.txt\n",
    .run = run_create,
};

const SkepCommand skep_command_keys_list = {
    .name = "keys list",
    .scopes = "tokens",
    .summary = "List the access keys and their rights",
    .examples = "skep keys list --postgres postgresql://skep@db/skep\n",
    .run = run_list,
};

const SkepCommand skep_command_keys_revoke = {
    .name = "keys revoke",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "tokens",
    .summary = "Revoke an access key, at once and on every server",
    .examples = "skep keys revoke dashboard\n",
    .run = run_revoke,
};
