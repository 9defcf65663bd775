/* Comparing records. An object's content leaves out when it was made, which a Java metastore cannot be told. */
#pragma once

#include "server/transfer/records.h"

/* The first difference in content, as "parameters.owner is 'a', not 'b'" with the target's value first; or NULL. */
char *skep_record_difference(const json_t *source, const json_t *target);

/* The same for the times that the source has. */
char *skep_record_time_difference(const json_t *source, const json_t *target);

/* Start with all zero. It hashes a descriptor once for a run of records that share it, so none may change meanwhile. */
typedef struct {
    json_t *descriptor;
    char *digest;
} SkepHasher;

void skep_hasher_clear(SkepHasher *hasher);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SkepHasher, skep_hasher_clear)

/* Equal for equal content. Fingerprints are stored, so a change to any record's form needs a migration that empties
 * transfer_marks. */
char *skep_record_fingerprint(SkepHasher *hasher, const json_t *record);

/* 32 hexadecimal digits. */
char *skep_json_digest(const json_t *value);

/* Gives `source` the member, if it has none and `target` does. */
void skep_record_adopt(json_t *source, const json_t *target, const char *member);

/* Leaves one section in the `extra` of a record or descriptor, empty if need be: written so, it replaces that section
 * and no other. */
void skep_record_keep_extra(json_t *record, const char *section);
