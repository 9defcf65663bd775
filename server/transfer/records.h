/* Every kind of object that a metastore holds, in one form that can be compared, hashed and sent: a JSON object, here
 * called a record. "Records" are a JSON object of key to record, all from one shelf. A record leaves out the names that
 * its shelf and its key give. */
#pragma once

#include "server/catalog/catalogs.h"
#include "server/catalog/constraints.h"
#include "server/catalog/functions.h"
#include "server/catalog/grants.h"
#include "server/catalog/statistics.h"

typedef enum {
    SKEP_KIND_CATALOG,
    SKEP_KIND_DATABASE,
    SKEP_KIND_TABLE,
    SKEP_KIND_PARTITION,
    SKEP_KIND_STATISTICS, /* all of one partition's under its name, or the table's own under "" */
    SKEP_KIND_FUNCTION,
    SKEP_KIND_CONSTRAINT, /* all but foreign keys, which can be made only once every table is there */
    SKEP_KIND_FOREIGN_KEY,
    SKEP_KIND_ROLE,
    SKEP_KIND_MEMBERSHIP,
    SKEP_KIND_GRANT,
} SkepKind;

#define SKEP_KIND_COUNT (SKEP_KIND_GRANT + 1)
#define SKEP_KIND_BIT(kind) (1U << (kind))

typedef struct {
    const char *name;
    const char *plural;
    unsigned depth; /* how many of catalog, database and table name its shelf */
    unsigned batch; /* how many are handled at a time; 0 if a shelf is read whole */
} SkepKindInfo;

extern const SkepKindInfo skep_kinds[SKEP_KIND_COUNT];

/* The objects of one kind in one place: the tables of a database, the partitions of a table, all roles. */
typedef struct {
    SkepKind kind;
    SkepName in;
    const SkepTable *table; /* the definition, on a shelf below a table */
    bool referring;         /* of foreign keys: in their place, the names of the tables that have one to this table */
} SkepShelf;

/* The name of a catalog, database, table or function on this shelf. */
SkepName skep_shelf_name(const SkepShelf *shelf, const char *key);

/* Members that a side may add to a record, which are no part of the object. */
#define SKEP_RECORD_UNREADABLE "unreadable"   /* why it could not be read */
#define SKEP_RECORD_UNSUPPORTED "unsupported" /* why it cannot be carried */
#define SKEP_RECORD_BUILT_IN "built_in"       /* true for one that the metastore made itself and nobody has changed */
#define SKEP_RECORD_STAMP "stamp"             /* tells whether it has changed since it was read */

/* Adds one of those with a reason, to the record under `key` or to a new one. */
void skep_records_flag(json_t *records, const char *key, const char *member, const char *reason);

SkepNames *skep_records_keys(const json_t *records);

/* Visits each distinct descriptor once: partitions share theirs. */
void skep_records_each_descriptor(json_t *records, void (*visit)(json_t *descriptor, gconstpointer data),
                                  gconstpointer data);

/* To and from the form that is sent, {"records": {...}, "descriptors": [...]}, in which a record has the position of
 * its descriptor. Unpacking changes `packed`, and lends its records. */
json_t *skep_records_pack(json_t *records);
json_t *skep_records_unpack(json_t *packed);

/* From the model. Statistics, constraints and grants are gathered as the "rows" of the record that they belong to. */
void skep_records_add_catalog(json_t *records, const SkepCatalogEntry *entry);
json_t *skep_records_add_database(json_t *records, const SkepDatabase *database); /* these two lend the record */
json_t *skep_records_add_table(json_t *records, const SkepTable *table);
void skep_records_add_partitions(json_t *records, const SkepTable *table, const SkepPartitions *partitions);
void skep_records_add_statistics(json_t *records, const SkepStatistics *statistics);
void skep_records_add_function(json_t *records, const SkepFunction *function);
void skep_records_add_constraint(json_t *records, SkepKind kind, const SkepConstraintColumn *column); /* if of `kind` */
void skep_records_add_referrer(json_t *records, const SkepName *table);
void skep_records_add_role(json_t *records, const SkepRole *role);
void skep_records_add_membership(json_t *records, const SkepMembership *membership);
json_t *skep_records_add_grant(json_t *records, const SkepGrant *grant);

/* The `catalog.database.table.column` in the key of a grant, as far as it has those; NULL for a global one. */
char *skep_grant_key_object(const char *key);

/* To the model. They are lenient, and leave it to the metastore to refuse what makes no sense. The last four borrow
 * from their arguments. */
SkepCatalogEntry *skep_record_catalog(const char *key, const json_t *record);
SkepDatabase *skep_record_database(const SkepShelf *shelf, const char *key, const json_t *record);
SkepTable *skep_record_table(const SkepShelf *shelf, const char *key, const json_t *record);
SkepPartitions *skep_records_partitions(const json_t *records);
SkepStatistics *skep_records_statistics(const json_t *records);
SkepFunction *skep_record_function(const SkepShelf *shelf, const char *key, const json_t *record);
SkepConstraints *skep_record_constraint(const SkepShelf *shelf, const char *key, const json_t *record);
SkepRole skep_record_role(const char *key, const json_t *record);
SkepMembership skep_record_membership(const json_t *record);
SkepGrants *skep_record_grants(const json_t *record);
