#include "common/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

FILE *skep_scratch_file_open(GError **error)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "skep-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file)
        skep_scratch_file_fail(error);
    if (descriptor >= 0)
        unlink(path);
    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

bool skep_scratch_file_rewind(FILE *file, GError **error)
{
    return (fflush(file) == 0 && !ferror(file) && fseeko(file, 0, SEEK_SET) == 0) || skep_scratch_file_fail(error);
}

bool skep_scratch_file_fail(GError **error)
{
    const char *cause = g_strerror(errno);
    return skep_fail(error, SKEP_ERROR_IO, "cannot keep a temporary file in %s (TMPDIR): %s", g_get_tmp_dir(), cause);
}
