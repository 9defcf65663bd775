/* What skep says about itself, all made from the tables of commands and settings. Lists of commands end with NULL. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

#define SKEP_HELP_PURPOSE "a data-lake catalog: a Hive Metastore, a Glue catalog and a crawler"

/* The commands that start with the word `family`, or all if it is NULL. */
void skep_help_print_commands(const SkepCommand *const *commands, const char *family, FILE *stream);

/* Its usage, flags and examples. */
void skep_help_print_command(const SkepCommand *command);

/* The manual page skep(1), in roff. */
void skep_help_print_manual(const SkepCommand *const *commands);
