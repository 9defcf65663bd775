/* The least reading that a crawl of Parquet files needs: it lists a folder and reads the end of every file, on one
 * thread, and parses nothing.
 *
 *     skep-footers FOLDER
 *
 * It prints the nanoseconds taken, and the number of files that end as Parquet does. */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/clock.h"

#define TAIL_SIZE 8192

static bool ends_as_parquet(int file)
{
    char tail[TAIL_SIZE];
    off_t size = lseek(file, 0, SEEK_END);
    ssize_t count = pread(file, tail, sizeof tail, MAX(size - TAIL_SIZE, 0));
    close(file);
    return count >= 4 && memcmp(tail + count - 4, "PAR1", 4) == 0;
}

static long read_folder(int descriptor)
{
    DIR *folder = fdopendir(descriptor);
    if (!folder)
        err(1, "cannot list a folder");
    long files = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        int child = openat(descriptor, entry->d_name, O_RDONLY | O_CLOEXEC);
        if (child < 0)
            err(1, "%s", entry->d_name);
        files += entry->d_type == DT_DIR ? read_folder(child) : ends_as_parquet(child);
    }
    closedir(folder);
    return files;
}

int main(int argc, char **argv)
{
    gint64 start = now();
    int root = argc == 2 ? open(argv[1], O_RDONLY | O_CLOEXEC) : -1;
    if (root < 0)
        errx(2, "usage: skep-footers FOLDER");
    long files = read_folder(root);
    printf("%" G_GINT64_FORMAT " %ld\n", now() - start, files);
    return 0;
}
