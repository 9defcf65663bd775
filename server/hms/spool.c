/* A reply is its literal bytes, first those in the file and then those in the string, and the splices between them. */
#include "server/hms/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "common/scratch_file.h"
#include "thrift/writer.h"

#define COPY_BELOW (32 * 1024) /* a reply this small is sent straight from its string */
#define LITERAL_IN_MEMORY (8 * 1024 * 1024)
#define HELD_IN_MEMORY (8 * 1024 * 1024)
#define STAGE_SIZE (256 * 1024) /* stays in the processor's cache between filling and sending */

typedef struct {
    guint64 after; /* how many literal bytes come before it */
    GBytes *bytes;
} Splice;

struct SkepSpool {
    GString *out;
    FILE *file;
    guint64 filed;
    GError *error;

    GArray *splices;
    guint64 spliced_size;
    GHashTable *held; /* a reference to each of the splices' bytes */
    size_t held_size;

    /* Reading. */
    guint64 literal_read;
    unsigned splices_read;
    size_t splice_offset;
    char *stage;
    const char *next;
    size_t next_size;
};

SkepSpool *skep_spool_new(void)
{
    SkepSpool *spool = g_new0(SkepSpool, 1);
    spool->out = g_string_sized_new(500);
    return spool;
}

void skep_spool_free(SkepSpool *spool)
{
    g_string_free(spool->out, TRUE);
    g_clear_pointer(&spool->file, fclose);
    g_clear_error(&spool->error);
    g_clear_pointer(&spool->splices, g_array_unref);
    g_clear_pointer(&spool->held, g_hash_table_unref);
    g_free(spool->stage);
    g_free(spool);
}

GString *skep_spool_out(SkepSpool *spool)
{
    return spool->out;
}

static guint64 literal_size(const SkepSpool *spool)
{
    return spool->filed + spool->out->len;
}

guint64 skep_spool_size(const SkepSpool *spool)
{
    return literal_size(spool) + spool->spliced_size;
}

static bool fail_file(GError **error)
{
    const char *cause = g_strerror(errno);
    return skep_fail(error, SKEP_ERROR_IO, "cannot keep a large reply in %s: %s", g_get_tmp_dir(), cause);
}

static bool write_file(SkepSpool *spool, GError **error)
{
    if (!spool->file && !(spool->file = skep_scratch_file_open(error)))
        return false;
    return (fwrite(spool->out->str, spool->out->len, 1, spool->file) == 1 && fflush(spool->file) == 0) ||
           fail_file(error);
}

void skep_spool_settle(SkepSpool *spool)
{
    if (spool->out->len < LITERAL_IN_MEMORY)
        return;
    if (!spool->error)
        write_file(spool, &spool->error);
    spool->filed += spool->out->len;
    g_string_truncate(spool->out, 0);
}

static bool hold(SkepSpool *spool, GBytes *bytes)
{
    if (!spool->splices) {
        spool->splices = g_array_new(FALSE, FALSE, sizeof(Splice));
        spool->held = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_bytes_unref, NULL);
    }
    if (g_hash_table_contains(spool->held, bytes))
        return true;
    if (spool->held_size > HELD_IN_MEMORY)
        return false;
    spool->held_size += g_bytes_get_size(bytes);
    return g_hash_table_add(spool->held, g_bytes_ref(bytes));
}

void skep_spool_splice(SkepSpool *spool, GBytes *bytes)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    if (size && skep_spool_size(spool) >= COPY_BELOW && hold(spool, bytes)) {
        Splice splice = {literal_size(spool), bytes};
        g_array_append_val(spool->splices, splice);
        spool->spliced_size += size;
    } else {
        skep_thrift_put_raw(spool->out, data, size);
    }
    skep_spool_settle(spool);
}

guint64 skep_spool_reserve_i32(SkepSpool *spool)
{
    guint64 reservation = literal_size(spool);
    skep_thrift_put_i32(spool->out, 0);
    return reservation;
}

void skep_spool_fill_i32(SkepSpool *spool, guint64 reservation, guint32 value)
{
    guint32 bytes = GUINT32_TO_BE(value);
    if (reservation >= spool->filed)
        memcpy(spool->out->str + (reservation - spool->filed), &bytes, sizeof bytes);
    else if (!spool->error && pwrite(fileno(spool->file), &bytes, sizeof bytes, (off_t)reservation) != sizeof bytes)
        fail_file(&spool->error);
}

bool skep_spool_finish(SkepSpool *spool, GError **error)
{
    if (spool->error) {
        g_propagate_error(error, g_steal_pointer(&spool->error));
        return false;
    }
    spool->next = spool->out->str;
    if (spool->file || spool->splices)
        spool->stage = g_malloc(STAGE_SIZE);
    else
        spool->next_size = spool->out->len;
    return !spool->file || fseek(spool->file, 0, SEEK_SET) == 0 || fail_file(error);
}

/* Copies from the next run of literal or spliced bytes. Gives how many, which is 0 at the end, or -1. */
static gssize read_run(SkepSpool *spool, char *buffer, size_t room)
{
    bool more_splices = spool->splices && spool->splices_read < spool->splices->len;
    const Splice *splice = more_splices ? &g_array_index(spool->splices, Splice, spool->splices_read) : NULL;
    if (splice && splice->after == spool->literal_read) {
        size_t total;
        const char *data = g_bytes_get_data(splice->bytes, &total);
        size_t size = MIN(room, total - spool->splice_offset);
        memcpy(buffer, data + spool->splice_offset, size);
        spool->splice_offset = (spool->splice_offset + size) % total;
        spool->splices_read += spool->splice_offset == 0;
        return (gssize)size;
    }

    size_t size = MIN(room, (splice ? splice->after : literal_size(spool)) - spool->literal_read);
    if (spool->literal_read < spool->filed) {
        size = MIN(size, spool->filed - spool->literal_read);
        if (fread(buffer, 1, size, spool->file) != size)
            return -1;
    } else {
        memcpy(buffer, spool->out->str + (spool->literal_read - spool->filed), size);
    }
    spool->literal_read += size;
    return (gssize)size;
}

const char *skep_spool_peek(SkepSpool *spool, size_t *out_size, GError **error)
{
    if (spool->stage && !spool->next_size) {
        spool->next = spool->stage;
        for (gssize size; (size = read_run(spool, spool->stage + spool->next_size, STAGE_SIZE - spool->next_size));) {
            if (size < 0) {
                fail_file(error);
                return NULL;
            }
            spool->next_size += size;
        }
    }
    *out_size = spool->next_size;
    return spool->next;
}

void skep_spool_consume(SkepSpool *spool, size_t size)
{
    spool->next += size;
    spool->next_size -= size;
}
