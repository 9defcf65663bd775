#include "cli/command.h"

#include <string.h>

bool skep_command_in_family(const SkepCommand *command, const char *word)
{
    size_t length = strcspn(command->name, " ");
    return strlen(word) == length && strncmp(command->name, word, length) == 0;
}

const SkepCommand *skep_command_take(const SkepCommand *const *commands, const char *const **words)
{
    if (!(*words)[0])
        return NULL;
    g_autofree char *both = g_strjoin(" ", (*words)[0], (*words)[1], NULL);
    const SkepCommand *single = NULL;
    for (const SkepCommand *const *command = commands; *command; command++) {
        if (g_str_equal((*command)->name, (*words)[0])) {
            single = *command;
        } else if (g_str_equal((*command)->name, both)) {
            *words += 2;
            return *command;
        }
    }
    *words += single != NULL;
    return single;
}
