/* skep --complete WORD...: what the scripts in packaging/completions/ ask, so that no shell needs its own list. */
#pragma once

#include "cli/command.h"

/* `words` are those typed after "skep", the last being the one to complete, which may be empty. Prints a line for each
 * candidate: the word, then a tab and its meaning if it has one. With no lines, shells offer file names. */
void skep_complete(const SkepCommand *const *commands, const char *const *words);
