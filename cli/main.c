#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/print.h"
#include "common/log.h"
#include "common/suggest.h"
#include "common/version.h"

enum {
    EXIT_USAGE = 2,
    EXIT_INTERRUPTED = 130,
};

/* In the order that --help lists them. One a line, which the formatter would undo. */
// clang-format off
static const SkepCommand *const commands[] = {
    &skep_command_serve,
    &skep_command_crawl,
    &skep_command_infer,
    &skep_command_databases,
    &skep_command_tables,
    &skep_command_describe,
    &skep_command_partitions,
    &skep_command_search,
    &skep_command_versions,
    &skep_command_diff,
    &skep_command_restore,
    &skep_command_drop,
    &skep_command_crawlers,
    &skep_command_crawlers_create,
    &skep_command_crawlers_describe,
    &skep_command_crawlers_change,
    &skep_command_crawlers_delete,
    &skep_command_crawlers_run,
    &skep_command_crawlers_stop,
    &skep_command_crawlers_runs,
    &skep_command_classifiers,
    &skep_command_classifiers_create,
    &skep_command_classifiers_describe,
    &skep_command_classifiers_change,
    &skep_command_classifiers_delete,
    &skep_command_events,
    &skep_command_locks,
    &skep_command_locks_release,
    &skep_command_export,
    &skep_command_import,
    &skep_command_tokens_create,
    &skep_command_tokens_list,
    &skep_command_tokens_revoke,
    &skep_command_tokens_reset,
    &skep_command_keys_create,
    &skep_command_keys_list,
    &skep_command_keys_revoke,
    &skep_command_doctor,
    &skep_command_engines,
    &skep_command_settings,
    NULL,
};
// clang-format on

static bool is_help(const char *word)
{
    return g_str_equal(word, "--help") || g_str_equal(word, "-h");
}

static bool wants_help(const char *const *words)
{
    for (; *words && !g_str_equal(*words, "--"); words++)
        if (is_help(*words))
            return true;
    return false;
}

static char *suggest_command(const char *typed)
{
    SkepSuggestion suggestion = {.typed = typed};
    skep_suggestion_offer(&suggestion, "--help");
    skep_suggestion_offer(&suggestion, "--version");
    for (const SkepCommand *const *command = commands; *command; command++)
        skep_suggestion_offer(&suggestion, (*command)->name);
    return skep_suggestion_text(&suggestion, "skep ");
}

/* For words that name no command. The first word of a family alone lists the family. */
static bool explain_unknown(const char *const *words, bool help, GError **error)
{
    bool family = false;
    for (const SkepCommand *const *command = commands; *command; command++)
        family |= skep_command_in_family(*command, words[0]);
    if (family && (help || !words[1] || words[1][0] == '-')) {
        skep_help_print_commands(commands, words[0], help ? stdout : stderr);
        return help || skep_fail(error, SKEP_ERROR_INVALID_INPUT, "say which '%s' command to run", words[0]);
    }
    g_autofree char *typed = g_strjoin(" ", words[0], family ? words[1] : NULL, NULL);
    g_autofree char *hint = suggest_command(typed);
    if (!*hint && typed[0] == '-')
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "flags come after the command; 'skep --help' lists those");
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown command '%s'%s", typed,
                     *hint ? hint : "; 'skep --help' lists them");
}

/* In "crawlers craete" the slip reads as an argument of "crawlers". */
static bool refuse_operand(const SkepCommand *command, const char *operand, GError **error)
{
    g_autofree char *typed = g_strjoin(" ", command->name, operand, NULL);
    g_autofree char *hint = suggest_command(typed);
    g_autofree char *relative = g_strdup_printf("skep %s ", command->name);
    if (strstr(hint, relative))
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unknown command '%s'%s", typed, hint);
    return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "unexpected argument '%s'; see 'skep %s --help'", operand,
                     command->name);
}

static bool run_command(const SkepCommand *command, const char *const *arguments, GError **error)
{
    g_autoptr(SkepSettings) settings =
        skep_settings_load(command->scopes, arguments, (const char *const *)environ, error);
    if (!settings)
        return false;
    const char *const *operands = skep_settings_operands(settings);
    unsigned count = g_strv_length((GStrv)operands);
    if (count < command->min_operands)
        return skep_fail(error, SKEP_ERROR_INVALID_INPUT, "usage: skep %s %s [FLAGS]; --help says more", command->name,
                         command->operands);
    if (count > command->max_operands)
        return refuse_operand(command, operands[command->max_operands], error);
    /* The choices of both settings are in the order of their enums. */
    skep_log_configure(skep_settings_number(settings, "log-level"), skep_settings_number(settings, "log-format"));
    return command->run(settings, operands, error);
}

static bool run(const char *const *words, GError **error)
{
    bool help = words[0] && g_str_equal(words[0], "help");
    words += help;
    if (!words[0] || is_help(words[0])) {
        printf("skep is " SKEP_HELP_PURPOSE ".\n\n");
        skep_help_print_commands(commands, NULL, stdout);
        return true;
    }
    if (g_str_equal(words[0], "--version")) {
        puts("skep " SKEP_VERSION);
        return true;
    }
    if (g_str_equal(words[0], "--manual")) {
        skep_help_print_manual(commands);
        return true;
    }
    if (g_str_equal(words[0], "--complete")) {
        skep_complete(commands, words + 1);
        return true;
    }
    help |= wants_help(words);
    const SkepCommand *command = skep_command_take(commands, &words);
    if (!command)
        return explain_unknown(words, help, error);
    if (!help)
        return run_command(command, words, error);
    skep_help_print_command(command);
    return true;
}

/* A reader that has left, as `head` does, is no failure. */
static bool finish_output(GError **error)
{
    const char *cause = fflush(stdout) != 0 ? g_strerror(errno) : "an earlier write failed";
    const bool reader_left = ferror(stdout) && poll(&(struct pollfd){.fd = fileno(stdout)}, 1, 0) > 0;
    return !ferror(stdout) || reader_left || skep_fail(error, SKEP_ERROR_IO, "cannot write the output: %s", cause);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    /* Only the character set: numbers and messages read the same everywhere. */
    setlocale(LC_CTYPE, "");
    /* A peer that hangs up is an error from write(), not the end of the process. */
    signal(SIGPIPE, SIG_IGN);

    g_autoptr(GError) error = NULL;
    if (run((const char *const *)argv + 1, &error) && finish_output(&error))
        return EXIT_SUCCESS;

    g_autofree char *message = skep_printable(error->message);
    fprintf(stderr, "%sskep:%s %s\n", skep_style(stderr, SKEP_STYLE_RED), skep_style(stderr, SKEP_STYLE_PLAIN),
            message);
    if (skep_error_is(error, SKEP_ERROR_CANCELLED))
        return EXIT_INTERRUPTED;
    return skep_error_is(error, SKEP_ERROR_INVALID_INPUT) ? EXIT_USAGE : EXIT_FAILURE;
}
