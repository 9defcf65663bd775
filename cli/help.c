#include "cli/help.h"

#include "cli/print.h"
#include "common/version.h"

#define SPELLINGS "Each flag is also a variable (--log-level is SKEP_LOG_LEVEL) and a key in the config file."
#define STATUSES "0 done, 1 failed, 2 wrong usage or input, 130 interrupted."

static char *usage_of(const SkepCommand *command)
{
    return g_strjoin(" ", "skep", command->name, command->operands, NULL);
}

/* "data-dir DIR" */
static char *form_of(const SkepSetting *row)
{
    return g_strjoin(" ", row->name, row->value_name, NULL);
}

static char *meaning_of(const SkepSetting *row)
{
    const char *ending = row->type == SKEP_SETTING_LIST ? ". May be repeated." : ".";
    return row->fallback ? g_strdup_printf("%s (default: %s)%s", row->help, row->fallback, ending)
                         : g_strconcat(row->help, ending, NULL);
}

void skep_help_print_commands(const SkepCommand *const *commands, const char *family, FILE *stream)
{
    fprintf(stream, "Usage: skep COMMAND [FLAGS]\n\nCommands:\n");
    g_autoptr(SkepGrid) grid = skep_grid_new(NULL);
    for (const SkepCommand *const *command = commands; *command; command++)
        if (!family || skep_command_in_family(*command, family))
            skep_grid_add(grid, "", (*command)->name, (*command)->summary, NULL);
    skep_grid_print(grid, stream);
    fprintf(stream, "\n'skep COMMAND --help' shows a command's flags and examples; 'skep --version' the version.\n"
                    "Exit status: " STATUSES "\n");
}

void skep_help_print_command(const SkepCommand *command)
{
    g_autofree char *usage = usage_of(command);
    printf("%s.\n\nUsage: %s [FLAGS]\n\nFlags:\n", command->summary, usage);
    for (const SkepSetting *row = skep_setting_table; row->name; row++) {
        if (!skep_setting_in_scope(row, command->scopes))
            continue;
        g_autofree char *form = form_of(row);
        g_autofree char *meaning = meaning_of(row);
        printf("  %s--%s%s\n      %s\n", skep_style(stdout, SKEP_STYLE_BOLD), form,
               skep_style(stdout, SKEP_STYLE_PLAIN), meaning);
    }
    puts("\n" SPELLINGS "\n\nExamples:");
    g_auto(GStrv) lines = g_strsplit(command->examples, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        printf("  %s\n", *line);
}

/* Prints `request` as it is, then `text` so that roff shows it as typed and it can be pasted into a shell. */
static void print_roff(const char *request, const char *text)
{
    static const char *const escapes[][2] = {{"\\", "\\e"},  {"-", "\\-"},   {"'", "\\(aq"}, {"\"", "\\(dq"},
                                             {"`", "\\(ga"}, {"~", "\\(ti"}, {"^", "\\(ha"}, {"\n", "\n\\&"}};
    g_autoptr(GString) line = g_string_new(text);
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        g_string_replace(line, escapes[i][0], escapes[i][1], 0);
    printf("%s\\&%s\n", request, line->str);
}

static void print_manual_command(const SkepCommand *command)
{
    g_autofree char *usage = usage_of(command);
    g_autofree char *summary = g_strconcat(command->summary, ".", NULL);
    g_autoptr(GString) flags = g_string_new("Flags:");
    for (const SkepSetting *row = skep_setting_table; row->name; row++)
        if (skep_setting_in_scope(row, command->scopes))
            g_string_append_printf(flags, " --%s", row->name);
    g_autofree char *examples = g_strchomp(g_strdup(command->examples));
    print_roff(".SS ", usage);
    print_roff("", summary);
    print_roff(".PP\n", flags->str);
    print_roff(".PP\n.RS 4\n.EX\n", examples);
    puts(".EE\n.RE");
}

static void print_manual_settings(const SkepSetting *table, const char *request)
{
    for (const SkepSetting *row = table; row->name; row++) {
        g_autofree char *form = form_of(row);
        g_autofree char *meaning = meaning_of(row);
        print_roff(request, form);
        print_roff("", meaning);
    }
}

void skep_help_print_manual(const SkepCommand *const *commands)
{
    puts(".TH SKEP 1 \"\" \"skep " SKEP_VERSION "\"\n.nr HY 0\n.nh\n.ad l\n"
         ".SH NAME\nskep \\- " SKEP_HELP_PURPOSE "\n"
         ".SH SYNOPSIS\n.B skep\n.I COMMAND\n.RI [ FLAGS ]\n.br\n"
         ".B skep\n.RI [ COMMAND ]\n.B \\-\\-help\n.br\n.B skep \\-\\-version\n"
         ".SH COMMANDS");
    for (const SkepCommand *const *command = commands; *command; command++)
        print_manual_command(*command);
    print_roff(".SH FLAGS\n",
               SPELLINGS " A flag beats a variable, which beats the file. --no-NAME turns a switch off.");
    print_manual_settings(skep_setting_table, ".TP\n.B \\-\\-");
    print_roff(".SH BUCKETS\n", "A section [bucket NAME] of the config file takes these keys.");
    print_manual_settings(skep_bucket_setting_table, ".TP\n.B ");
    print_roff(".SH ENVIRONMENT\n", "S3 takes the standard AWS_* variables and files. NO_COLOR turns colour off.");
    print_roff(".SH EXIT STATUS\n", STATUSES);
    print_roff(".SH SEE ALSO\n", "The manual, which starts at share/doc/skep/README.md in the same installation.");
}
