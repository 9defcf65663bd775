/* skep settings */
#include "cli/command.h"
#include "cli/print.h"

static char *shown_value(const SkepSettings *settings, const SkepSetting *row)
{
    if (!skep_settings_source(settings, row->name))
        return g_strdup(row->fallback);
    if (row->secret)
        return g_strdup("(hidden)");
    return g_strjoinv(";", (GStrv)skep_settings_list(settings, row->name));
}

static json_t *describe(const SkepSetting *row)
{
    return json_pack("{s:s, s:s, s:s?, s:s?, s:s, s:b}", "name", row->name, "scopes", row->scopes, "takes",
                     row->value_name, "default", row->fallback, "help", row->help, "repeats",
                     row->type == SKEP_SETTING_LIST);
}

static void print_as_json(const SkepSettings *settings)
{
    g_autoptr(json_t) all = json_pack("{s:[], s:[]}", "settings", "bucket_keys");
    for (const SkepSetting *row = skep_setting_table; row->name; row++) {
        json_t *item = describe(row);
        g_autofree char *value = shown_value(settings, row);
        json_object_set_new(item, "value", value ? json_string(value) : json_null());
        json_object_set_new(item, "source", json_pack("s?", skep_settings_source(settings, row->name)));
        json_array_append_new(json_object_get(all, "settings"), item);
    }
    for (const SkepSetting *row = skep_bucket_setting_table; row->name; row++)
        json_array_append_new(json_object_get(all, "bucket_keys"), describe(row));
    skep_print_json(all);
}

static bool run(const SkepSettings *settings, const char *const *operands G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    if (skep_settings_switch(settings, "json")) {
        print_as_json(settings);
        return true;
    }
    g_autoptr(SkepGrid) grid = skep_grid_new("SETTING", "VALUE", "FROM", NULL);
    for (const SkepSetting *row = skep_setting_table; row->name; row++) {
        g_autofree char *value = shown_value(settings, row);
        skep_grid_add(grid, row->name, value ? value : "", skep_settings_source(settings, row->name), NULL);
    }
    skep_grid_print(grid, stdout);
    return true;
}

const SkepCommand skep_command_settings = {
    .name = "settings",
    .scopes = "settings",
    .summary = "Show every setting, its value and where that comes from",
    .examples = "skep settings\n"
                "skep settings --config /etc/skep/skep.conf --json\n",
    .run = run,
};
