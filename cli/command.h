/* A command of the skep program. Each is defined in a file of its own and listed in main.c. */
#pragma once

#include "common/settings.h"

typedef struct {
    const char *name;     /* one word, or two: "tokens create" */
    const char *operands; /* for the usage line: "URI", "[DATABASE]"; or NULL */
    unsigned min_operands;
    unsigned max_operands;
    const char *scopes;   /* which rows of the settings table are its flags: "crawl", "client crawl" */
    const char *summary;  /* one line, without a full stop */
    const char *examples; /* lines for --help, each ending in a newline */

    /* `operands` ends with NULL. On failure main() prints "skep: MESSAGE" and exits with 2 for INVALID_INPUT,
     * 130 for CANCELLED and 1 for anything else. */
    bool (*run)(const SkepSettings *settings, const char *const *operands, GError **error);
} SkepCommand;

/* Whether the command's first word is `word`. */
bool skep_command_in_family(const SkepCommand *command, const char *word);

/* Of `commands`, which end with NULL, the one with the longest name that `words` start with, or NULL. Moves `words`
 * past that name. */
const SkepCommand *skep_command_take(const SkepCommand *const *commands, const char *const **words);

extern const SkepCommand skep_command_crawl;
extern const SkepCommand skep_command_infer;
extern const SkepCommand skep_command_settings;
extern const SkepCommand skep_command_serve;
extern const SkepCommand skep_command_doctor;
extern const SkepCommand skep_command_engines;
extern const SkepCommand skep_command_tokens_create;
extern const SkepCommand skep_command_tokens_list;
extern const SkepCommand skep_command_tokens_revoke;
extern const SkepCommand skep_command_tokens_reset;
extern const SkepCommand skep_command_keys_create;
extern const SkepCommand skep_command_keys_list;
extern const SkepCommand skep_command_keys_revoke;
extern const SkepCommand skep_command_databases;
extern const SkepCommand skep_command_tables;
extern const SkepCommand skep_command_describe;
extern const SkepCommand skep_command_partitions;
extern const SkepCommand skep_command_search;
extern const SkepCommand skep_command_versions;
extern const SkepCommand skep_command_diff;
extern const SkepCommand skep_command_restore;
extern const SkepCommand skep_command_drop;
extern const SkepCommand skep_command_crawlers;
extern const SkepCommand skep_command_crawlers_create;
extern const SkepCommand skep_command_crawlers_describe;
extern const SkepCommand skep_command_crawlers_change;
extern const SkepCommand skep_command_crawlers_delete;
extern const SkepCommand skep_command_crawlers_run;
extern const SkepCommand skep_command_crawlers_stop;
extern const SkepCommand skep_command_crawlers_runs;
extern const SkepCommand skep_command_classifiers;
extern const SkepCommand skep_command_classifiers_create;
extern const SkepCommand skep_command_classifiers_describe;
extern const SkepCommand skep_command_classifiers_change;
extern const SkepCommand skep_command_classifiers_delete;
extern const SkepCommand skep_command_export;
extern const SkepCommand skep_command_import;
extern const SkepCommand skep_command_events;
extern const SkepCommand skep_command_locks;
extern const SkepCommand skep_command_locks_release;
