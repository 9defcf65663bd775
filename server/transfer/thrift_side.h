/* A Hive Metastore as a side. Private to server/transfer. It uses only methods that Hive 2.3, 3 and 4 all have, and
 * those of catalogs and the newer constraints where there are catalogs, as there are from Hive 3 on. Arguments are
 * written by hand, under the field ids in thrift/idl/. */
#pragma once

#include "server/transfer/side.h"
#include "thrift/client.h"
#include "thrift/model.h"

#define SKEP_THRIFT_ONE_CATALOG "only the catalog " SKEP_DEFAULT_CATALOG " is copied out"

typedef struct {
    SkepSide side;
    SkepMetastore *metastore;
    SkepThriftChannel *channel;
    char *uri;
    char *identity;
    GError *why_unknown;
    bool has_catalogs;
} SkepThriftSide;

/* As on the channel, but a call that the metastore hangs up on is not UNAVAILABLE if it answers the next: Hive does
 * that when it cannot encode an object. */
GString *skep_thrift_side_begin(SkepThriftSide *side, const char *method);
gpointer skep_thrift_side_call(SkepThriftSide *side, GType result_type, GError **error);
bool skep_thrift_side_run(SkepThriftSide *side, GType result_type, GError **error);

/* Starts a call whose one argument is a request, which the caller ends with a stop. */
GString *skep_thrift_side_begin_request(SkepThriftSide *side, const char *method);

typedef struct {
    const char *get;
    const char *add;
    GType (*result_type)(void);
    bool needs_catalogs;
} SkepThriftConstraintKind;

extern const SkepThriftConstraintKind skep_thrift_constraint_kinds[SKEP_CONSTRAINT_CHECK + 1];

json_t *skep_thrift_side_get(SkepSide *self, const SkepShelf *shelf, const SkepNames *keys, GError **error);
bool skep_thrift_side_each(SkepSide *self, const SkepShelf *shelf, SkepRecordsFunc visit, gpointer data,
                           GError **error);
bool skep_thrift_side_count(SkepSide *self, const SkepShelf *shelf, gint64 *out_count, GError **error);
bool skep_thrift_side_add(SkepSide *self, const SkepShelf *shelf, json_t *records, GError **error);
bool skep_thrift_side_change(SkepSide *self, const SkepShelf *shelf, const char *key, json_t *record,
                             const json_t *stored, GError **error);

/* The names of the catalogs, databases, tables, partitions or functions on a shelf. */
SkepNames *skep_thrift_side_list(SkepSide *self, const SkepShelf *shelf, GError **error);
