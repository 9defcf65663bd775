/* Every setting is one row of settings_table.c. A row named "data-dir" is at once the flag --data-dir, the variable
 * SKEP_DATA_DIR and the config-file key data-dir, in that order of precedence. Values are checked when they are
 * loaded, so the getters cannot fail. Loaded settings never change, and any thread may read them. */
#pragma once

#include "common/error.h"

typedef enum {
    SKEP_SETTING_TEXT,
    SKEP_SETTING_CHOICE,   /* one of the words in `value_name`, which reads "a|b|c" */
    SKEP_SETTING_LIST,     /* the flag repeats; a variable or key parts its items with ';' */
    SKEP_SETTING_SWITCH,   /* --name or --no-name; elsewhere true or false */
    SKEP_SETTING_INTEGER,  /* from `min` to `max` */
    SKEP_SETTING_SIZE,     /* "64MB": bytes, from `min` to `max` */
    SKEP_SETTING_DURATION, /* "250ms", "30s", "5m", "2h", "7d": milliseconds, from `min` to `max` */
} SkepSettingType;

typedef struct {
    const char *name;
    const char *scopes; /* words that say which commands take the flag (SkepCommand.scopes); "all" is every one */
    SkepSettingType type;
    const char *value_name; /* "DIR" */
    const char *fallback;   /* the default, as a user would write it, or NULL */
    const char *help;       /* one sentence, without its full stop */
    gint64 min;
    gint64 max;  /* 0 for no bound */
    bool secret; /* never shown */
} SkepSetting;

/* Each ends with a row whose name is NULL. The second holds the keys of a config file's [bucket NAME] sections. */
extern const SkepSetting skep_setting_table[];
extern const SkepSetting skep_bucket_setting_table[];

typedef struct SkepSettings SkepSettings;

/* Reads the flags of `scopes` among `arguments` (which leave out the program and command), then `environment`, then
 * the config file. Either may be NULL; without `environment` only a file that --config names is read. Mistakes are
 * INVALID_INPUT, with a suggestion for a mistyped name. */
SkepSettings *skep_settings_load(const char *scopes, const char *const *arguments, const char *const *environment,
                                 GError **error);
void skep_settings_free(SkepSettings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepSettings, skep_settings_free)

/* The arguments that were not flags. Ends with NULL. */
const char *const *skep_settings_operands(const SkepSettings *settings);

/* The getters lend their results and abort on a name that has no row. NULL `settings` gives the defaults. */

/* NULL if it has neither a value nor a default. */
const char *skep_settings_text(const SkepSettings *settings, const char *name);
bool skep_settings_switch(const SkepSettings *settings, const char *name);

/* An integer, a size in bytes or a duration in milliseconds; 0 if it has neither a value nor a default. */
gint64 skep_settings_number(const SkepSettings *settings, const char *name);

/* Ends with NULL, and is never NULL itself. */
const char *const *skep_settings_list(const SkepSettings *settings, const char *name);

/* "flag", "environment" or "file"; NULL where the default stands. */
const char *skep_settings_source(const SkepSettings *settings, const char *name);

/* Whether it has a value from `source`, or with NULL from any. */
bool skep_settings_given(const SkepSettings *settings, const char *name, const char *source);

/* A key of the section [bucket NAME], or NULL if it is not given there. A switch reads "true" or "false". */
const char *skep_settings_bucket(const SkepSettings *settings, const char *bucket, const char *key);

/* The same as a number, a switch being 0 or 1; `fallback` if it is not given. */
gint64 skep_settings_bucket_number(const SkepSettings *settings, const char *bucket, const char *key, gint64 fallback);

/* The buckets that have a section. Ends with NULL. */
const char *const *skep_settings_buckets(const SkepSettings *settings);

bool skep_setting_in_scope(const SkepSetting *setting, const char *scopes);

/* "SKEP_DATA_DIR" */
char *skep_setting_variable(const SkepSetting *setting);

/* Checks one value against a row. `out_number` (which may be NULL) gets what it stands for, a switch as 0 or 1. */
bool skep_setting_parse(const SkepSetting *setting, const char *text, gint64 *out_number, GError **error);
