/* Column types as a tree: what files declare, what text suggests, and what Hive's type strings spell.
 * A schema is a struct. Each type owns its children; any number of threads may read one that nobody changes. */
#pragma once

#include "common/error.h"
#include "common/json.h"
#include "common/model.h"

/* The functions here recurse, so whoever builds a type from outside bytes refuses deeper nesting. */
#define SKEP_TYPE_MAX_DEPTH 100
#define SKEP_DECIMAL_MAX_PRECISION 38
#define SKEP_CHAR_MAX_LENGTH 255
#define SKEP_VARCHAR_MAX_LENGTH 65535

typedef enum {
    SKEP_TYPE_UNKNOWN, /* nothing was said: gives way to any other type, and is written as string */
    SKEP_TYPE_BOOLEAN,
    SKEP_TYPE_VOID, /* only nulls: gives way like an unknown type, but is written as int, as Parquet stores it */
    SKEP_TYPE_TINYINT,
    SKEP_TYPE_SMALLINT,
    SKEP_TYPE_INT,
    SKEP_TYPE_BIGINT,
    SKEP_TYPE_UINT64, /* written as bigint, but as decimal(20,0) for Spark */
    SKEP_TYPE_FLOAT,
    SKEP_TYPE_DOUBLE,
    SKEP_TYPE_DECIMAL,
    SKEP_TYPE_STRING,
    SKEP_TYPE_CHAR,
    SKEP_TYPE_VARCHAR,
    SKEP_TYPE_BINARY,
    SKEP_TYPE_DATE,
    SKEP_TYPE_TIMESTAMP,
    SKEP_TYPE_TIMESTAMP_LOCAL, /* timestamp with local time zone */
    SKEP_TYPE_ARRAY,
    SKEP_TYPE_MAP,
    SKEP_TYPE_STRUCT,
    SKEP_TYPE_UNION,
} SkepTypeKind;

typedef struct SkepType SkepType;

typedef struct {
    char *name; /* as first spelled */
    SkepType *type;
    bool respelled; /* also met in another case */
} SkepField;

struct SkepType {
    SkepTypeKind kind;
    int precision;     /* of a decimal; the length of a char or varchar */
    int scale;         /* of a decimal */
    SkepType *key;     /* of a map */
    SkepType *element; /* of an array; the value of a map */
    SkepField *fields; /* of a struct; the branches of a union, named field0, field1... */
    unsigned field_count;
    GHashTable *index; /* private */
};

/* A struct or union starts with no fields; the parts of an array or map start unknown. */
SkepType *skep_type_new(SkepTypeKind kind);
SkepType *skep_type_new_decimal(int precision, int scale);

/* These take their arguments. */
SkepType *skep_type_new_array(SkepType *element);
SkepType *skep_type_new_map(SkepType *key, SkepType *value);

SkepType *skep_type_copy(const SkepType *type);
void skep_type_free(SkepType *type);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepType, skep_type_free)

/* Makes `type`, in place, what skep_type_new(kind) gives. */
void skep_type_reset(SkepType *type, SkepTypeKind kind);

bool skep_type_is_integer(const SkepType *type);

/* The same kinds and fields in the same order. Names may differ in case. */
bool skep_type_equal(const SkepType *a, const SkepType *b);

/* The field with this name in any case, or NULL. Takes constant time. The pointer lasts until the next field is
 * added or removed; its `type` lasts as long as the field. */
SkepField *skep_type_find_field(const SkepType *parent, const char *name);

/* The field with this name in any case, appended with an unknown type if it is new. Sets `respelled`. */
SkepField *skep_type_ensure_field(SkepType *parent, const char *name);

/* Appends a field, taking `type`. If the name is there already in any case, `type` is merged into that field. */
SkepField *skep_type_add_field(SkepType *parent, const char *name, SkepType *type);

/* Appends a branch to a union, taking `type`. */
void skep_type_add_branch(SkepType *parent, SkepType *type);

/* Whether there was such a field. Takes time in proportion to the number of fields. */
bool skep_type_remove_field(SkepType *parent, const char *name);

/* Widens `type`, in place, to hold `other` too, and says whether it changed. Integers widen to the widest; a float or
 * an integer with a double or float to double; decimals to hold both; structs field by field, new fields last; arrays
 * and maps by element; anything else to string. */
bool skep_type_merge(SkepType *type, const SkepType *other);

/* The name in lower case, as the catalog stores it. */
char *skep_type_fold_name(const char *name);

/* Reads a Hive type such as "map<string,struct<a:decimal(9,2)>>". Fails with INVALID_OBJECT or LIMIT. */
SkepType *skep_type_parse(const char *text, GError **error);

/* The Hive spelling, with field names in lower case. A struct with no fields is written as string. */
char *skep_type_to_string(const SkepType *type);

/* A column for each field of a struct, named in lower case. */
SkepColumns *skep_type_to_columns(const SkepType *schema);
SkepType *skep_type_from_columns(const SkepColumns *columns, GError **error);

/* Spark's JSON form of a type, with field names as spelled and everything nullable. */
json_t *skep_type_to_spark(const SkepType *type);
SkepType *skep_type_from_spark(const json_t *json, GError **error);

/* A form that loses nothing, for caches. Reading gives NULL for any other JSON. */
json_t *skep_type_to_json(const SkepType *type);
SkepType *skep_type_from_json(const json_t *json);
