/* skep tokens. */
#include "server/catalog/tokens.h"
#include "cli/command.h"
#include "cli/credentials.h"
#include "cli/print.h"

static bool create_token(SkepCatalog *catalog, gconstpointer data, GError **error)
{
    const SkepCredentialOrder *order = data;
    bool admin = skep_settings_switch(order->settings, "admin");
    g_autofree char *token = skep_token_create(catalog, &order->actor, order->name, admin, error);
    if (!token)
        return false;
    if (skep_settings_switch(order->settings, "json")) {
        g_autoptr(json_t) made = json_pack("{s:s, s:b, s:s}", "name", order->name, "admin", admin, "token", token);
        skep_print_json(made);
        return true;
    }
    fprintf(stderr,
            "This %s token is shown only once. Every HTTP request now needs a token or a key, and so do other users of "
            "the Thrift port.\n",
            skep_credential_rights(admin));
    puts(token);
    return true;
}

static bool list_tokens(SkepCatalog *catalog, gconstpointer data, GError **error)
{
    const SkepCredentialOrder *order = data;
    return skep_credentials_print(order->settings, skep_tokens_list(catalog, error), false);
}

static bool revoke_token(SkepCatalog *catalog, gconstpointer data, GError **error)
{
    const SkepCredentialOrder *order = data;
    return skep_token_revoke(catalog, &order->actor, order->name, error);
}

static bool reset_tokens(SkepCatalog *catalog, gconstpointer data, GError **error)
{
    const SkepCredentialOrder *order = data;
    return skep_tokens_reset(catalog, &order->actor, error);
}

static bool run_create(const SkepSettings *settings, const char *const *operands, GError **error)
{
    return skep_credentials_visit(settings, operands[0], create_token, error);
}

static bool run_list(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    return skep_credentials_visit(settings, NULL, list_tokens, error);
}

static bool run_revoke(const SkepSettings *settings, const char *const *operands, GError **error)
{
    return skep_credentials_visit(settings, operands[0], revoke_token, error);
}

static bool run_reset(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error)
{
    return skep_credentials_visit(settings, NULL, reset_tokens, error);
}

const SkepCommand skep_command_tokens_create = {
    .name = "tokens create",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "tokens rights",
    .summary = "Make a token, which opens both ports",
    .examples = "export SKEP_TOKEN=$(skep tokens create ann --admin)\n"
                "skep tokens create dashboard --data-dir /srv/skep\n",
    .run = run_create,
};

const SkepCommand skep_command_tokens_list = {
    .name = "tokens list",
    .scopes = "tokens",
    .summary = "List the tokens' names and rights",
    .examples = "skep tokens list --postgres postgresql://skep@db/skep\n",
    .run = run_list,
};

const SkepCommand skep_command_tokens_revoke = {
    .name = "tokens revoke",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .scopes = "tokens",
    .summary = "Revoke a token, at once and on every server",
    .examples = "skep tokens revoke dashboard\n",
    .run = run_revoke,
};

const SkepCommand skep_command_tokens_reset = {
    .name = "tokens reset",
    .scopes = "tokens",
    .summary = "Revoke every token and access key, and let loopback requests go without one again",
    .examples = "skep tokens reset\n",
    .run = run_reset,
};
