#include "cli/complete.h"

#include <stdio.h>
#include <string.h>

#include "common/hash.h"

static void offer(const char *typed, const char *prefix, const char *word, const char *meaning)
{
    g_autofree char *whole = g_strconcat(prefix, word, NULL);
    if (g_str_has_prefix(whole, typed))
        printf("%s%s%s\n", whole, meaning ? "\t" : "", meaning ? meaning : "");
}

/* `choices` reads "a|b|c". */
static void offer_choices(const char *typed, const char *prefix, const char *choices)
{
    g_auto(GStrv) words = g_strsplit(choices, "|", -1);
    for (char **word = words; *word; word++)
        offer(typed, prefix, *word, NULL);
}

static void offer_first_words(const SkepCommand *const *commands, const char *typed)
{
    g_autoptr(GHashTable) offered = g_hash_table_new_full(skep_hash_text, g_str_equal, g_free, NULL);
    for (const SkepCommand *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        char *word = g_strndup(name, strcspn(name, " "));
        if (g_hash_table_add(offered, word))
            offer(typed, "", word, strchr(name, ' ') ? NULL : (*command)->summary);
    }
    if (typed[0] == '-')
        offer_choices(typed, "--", "help|version");
}

static void offer_second_words(const SkepCommand *const *commands, const char *first, const char *typed)
{
    for (const SkepCommand *const *command = commands; *command; command++) {
        const char *space = strchr((*command)->name, ' ');
        if (space && skep_command_in_family(*command, first))
            offer(typed, "", space + 1, (*command)->summary);
    }
}

static void offer_flags(const SkepCommand *command, const char *typed)
{
    for (const SkepSetting *row = skep_setting_table; row->name; row++) {
        if (!skep_setting_in_scope(row, command->scopes))
            continue;
        g_autofree char *joined = g_strdup_printf("--%s=", row->name);
        offer(typed, "--", row->name, row->help);
        if (row->type == SKEP_SETTING_SWITCH && g_str_has_prefix(typed, "--no"))
            offer(typed, "--no-", row->name, NULL);
        if (row->type == SKEP_SETTING_CHOICE && g_str_has_prefix(typed, joined))
            offer_choices(typed, joined, row->value_name);
    }
    offer(typed, "--", "help", "Show this command's flags and examples");
}

/* The flag whose value comes after `word`, or NULL. */
static const SkepSetting *awaiting_value(const char *word)
{
    for (const SkepSetting *row = skep_setting_table; row->name; row++)
        if (row->type != SKEP_SETTING_SWITCH && g_str_has_prefix(word, "--") && g_str_equal(word + 2, row->name))
            return row;
    return NULL;
}

void skep_complete(const SkepCommand *const *commands, const char *const *words)
{
    if (words[0] && words[1] && g_str_equal(words[0], "help"))
        words++;
    unsigned count = g_strv_length((GStrv)words);
    const char *typed = count ? words[count - 1] : "";
    if (count <= 1) {
        offer_first_words(commands, typed);
        return;
    }
    if (count == 2)
        offer_second_words(commands, words[0], typed);

    const char *const *rest = words;
    const SkepCommand *command = skep_command_take(commands, &rest);
    if (!command || !rest[0])
        return;
    const SkepSetting *flag = awaiting_value(words[count - 2]);
    if (flag) {
        if (flag->type == SKEP_SETTING_CHOICE)
            offer_choices(typed, "", flag->value_name);
    } else if (typed[0] == '-') {
        offer_flags(command, typed);
    } else if (!rest[1] && command->operands && command->operands[0] == '{') {
        /* "{spark|trino} [LAKE-URI]" */
        g_autofree char *choices = g_strndup(command->operands + 1, strcspn(command->operands + 1, "}"));
        if (strcspn(choices, G_CSET_A_2_Z) == strlen(choices))
            offer_choices(typed, "", choices);
    }
}
