/* A metastore as one side of a copy. One thread uses it at a time. Nothing here moves or deletes a data file.
 *
 * UNAVAILABLE means that the metastore is gone, and ends the copy. Any other error is about one shelf or object. */
#pragma once

#include "common/metastore.h"
#include "server/transfer/records.h"

typedef struct SkepSide SkepSide;

/* May change the records, and call either side. False ends the visit, with or without an error. */
typedef bool (*SkepRecordsFunc)(json_t *records, gpointer data, GError **error);

struct SkepSide {
    const char *name;     /* for people */
    const char *identity; /* differs between two metastores, even at one address; NULL if unknown */
    const char *why_unknown;
    unsigned kinds; /* the SKEP_KIND_BIT of each that it holds */
    bool may_mask;  /* it is another skep, which hides secrets from callers who may only read */

    /* Of a kind that comes in batches, those of `keys` that exist; of any other, the whole shelf. The side that is not
     * skep may leave catalogs, databases, functions and roles out of its lists, so it asks for any `keys` of those by
     * name instead. What a side lists but does not return is flagged as unreadable, here and in `each`. */
    json_t *(*get)(SkepSide *self, const SkepShelf *shelf, const SkepNames *keys, GError **error);

    /* All tables or partitions, a batch at a time and in any order. False if the visit ended early. */
    bool (*each)(SkepSide *self, const SkepShelf *shelf, SkepRecordsFunc visit, gpointer data, GError **error);

    /* Of the side that is not skep: takes out of either side's records whatever it has no place for. */
    void (*reduce)(SkepSide *self, SkepKind kind, json_t *records);

    /* The rest are for a target. */

    bool (*count)(SkepSide *self, const SkepShelf *shelf, gint64 *out_count, GError **error);

    /* Makes a source's record what this side would store for it. `stored` may be NULL. */
    void (*adapt)(SkepSide *self, SkepKind kind, const char *key, json_t *record, const json_t *stored);

    /* Only partitions and statistics come several at once. After a failure they come again, in smaller batches. */
    bool (*add)(SkepSide *self, const SkepShelf *shelf, json_t *records, GError **error);

    /* Replaces `stored`, or with a NULL `record` drops it. Where it can tell that the object has changed since it was
     * read, it fails with CONFLICT. */
    bool (*change)(SkepSide *self, const SkepShelf *shelf, const char *key, json_t *record, const json_t *stored,
                   GError **error);

    void (*free)(SkepSide *self);
};

static inline void skep_side_free(SkepSide *side)
{
    side->free(side);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepSide, skep_side_free)

/* The side that is skep, which also keeps the marks of server/catalog/transfer_marks.h. */
typedef struct SkepHome SkepHome;

struct SkepHome {
    SkepSide side;
    GStrv roots; /* under which it may move and delete managed files */
    json_t *(*get_marks)(SkepHome *self, const char *scope, SkepKind kind, const SkepNames *keys, GError **error);
    bool (*put_marks)(SkepHome *self, const char *scope, SkepKind kind, json_t *marks, GError **error);
};

/* Takes a client from thrift/client.h, of a Hive Metastore 2.3 or later. */
SkepSide *skep_thrift_side_open(SkepMetastore *metastore, const char *uri, GError **error);

/* A source only. A NULL `endpoint` is the configured one, or else AWS's own. */
SkepSide *skep_glue_side_open(const char *endpoint, GError **error);
