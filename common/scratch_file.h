/* A file for what is too large to hold in memory. It has no name, so it goes when it is closed or the process ends. */
#pragma once

#include <stdio.h>

#include "common/error.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* Empty, in TMPDIR, and open for writing and reading. */
FILE *skep_scratch_file_open(GError **error);

/* Turns from writing to reading, and fails if any write did. */
bool skep_scratch_file_rewind(FILE *file, GError **error);

/* Sets `error` from errno after a call on such a file, and is false. */
bool skep_scratch_file_fail(GError **error);
