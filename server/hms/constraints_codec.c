#include "server/hms/constraints_codec.h"

#include "thrift/writer.h"

/* Pairs a field of one of Hive's structs with a member of SkepConstraintColumn. A field's id is its place in its
 * list, from 1. */
typedef struct {
    SkepThriftType type;
    size_t in_struct;
    size_t in_column;
} Field;

#define FIELD(wire_type, struct_type, field, member)                                                                   \
    {                                                                                                                  \
        SKEP_THRIFT_##wire_type, offsetof(struct_type, field), offsetof(SkepConstraintColumn, member)                  \
    }
#define CATALOG(type) FIELD(STRING, type, catName, table.catalog)
#define NAME(type) FIELD(STRING, type, name, name)
#define POSITION(type) FIELD(I32, type, key_seq, position)
#define COLUMN(type)                                                                                                   \
    FIELD(STRING, type, table_db, table.database), FIELD(STRING, type, table_name, table.table),                       \
        FIELD(STRING, type, column_name, column)
#define FLAGS(type)                                                                                                    \
    FIELD(BOOL, type, enable_cstr, enabled), FIELD(BOOL, type, validate_cstr, validated),                              \
        FIELD(BOOL, type, rely_cstr, relied_on)

static const Field primary_key_fields[] = {
    COLUMN(HmsPrimaryKey), POSITION(HmsPrimaryKey), NAME(HmsPrimaryKey),
    FLAGS(HmsPrimaryKey),  CATALOG(HmsPrimaryKey),  {0},
};

static const Field unique_fields[] = {
    CATALOG(HmsUniqueConstraint), COLUMN(HmsUniqueConstraint), POSITION(HmsUniqueConstraint),
    NAME(HmsUniqueConstraint),    FLAGS(HmsUniqueConstraint),  {0},
};

static const Field foreign_key_fields[] = {
    FIELD(STRING, HmsForeignKey, pktable_db, parent.database),
    FIELD(STRING, HmsForeignKey, pktable_name, parent.table),
    FIELD(STRING, HmsForeignKey, pkcolumn_name, parent_column),
    COLUMN(HmsForeignKey),
    POSITION(HmsForeignKey),
    FIELD(I32, HmsForeignKey, update_rule, update_rule),
    FIELD(I32, HmsForeignKey, delete_rule, delete_rule),
    NAME(HmsForeignKey),
    FIELD(STRING, HmsForeignKey, pk_name, parent_key),
    FLAGS(HmsForeignKey),
    CATALOG(HmsForeignKey),
    {0},
};

static const Field not_null_fields[] = {
    CATALOG(HmsNotNullConstraint),
    COLUMN(HmsNotNullConstraint),
    NAME(HmsNotNullConstraint),
    FLAGS(HmsNotNullConstraint),
    {0},
};

static const Field expression_fields[] = {
    CATALOG(HmsExpressionConstraint),
    COLUMN(HmsExpressionConstraint),
    FIELD(STRING, HmsExpressionConstraint, expression, expression),
    NAME(HmsExpressionConstraint),
    FLAGS(HmsExpressionConstraint),
    {0},
};

static const Field *const fields_of_kind[] = {
    [SKEP_CONSTRAINT_PRIMARY_KEY] = primary_key_fields, [SKEP_CONSTRAINT_FOREIGN_KEY] = foreign_key_fields,
    [SKEP_CONSTRAINT_UNIQUE] = unique_fields,           [SKEP_CONSTRAINT_NOT_NULL] = not_null_fields,
    [SKEP_CONSTRAINT_DEFAULT] = expression_fields,      [SKEP_CONSTRAINT_CHECK] = expression_fields,
};

void skep_hms_constraints_read(SkepConstraints *out, SkepConstraintKind kind, const GPtrArray *structs,
                               const char *catalog)
{
    for (unsigned i = 0; i < structs->len; i++) {
        SkepConstraintColumn column = {.kind = kind};
        for (const Field *field = fields_of_kind[kind]; field->type; field++) {
            const void *from = (const char *)structs->pdata[i] + field->in_struct;
            void *to = (char *)&column + field->in_column;
            if (field->type == SKEP_THRIFT_STRING)
                *(const char **)to = *(char *const *)from;
            else if (field->type == SKEP_THRIFT_I32)
                *(int *)to = *(const gint32 *)from;
            else
                *(bool *)to = *(const gboolean *)from;
        }
        column.parent.catalog = column.table.catalog ? column.table.catalog : catalog;
        column.parent.database = column.parent.database ? column.parent.database : "";
        column.parent.table = column.parent.table ? column.parent.table : "";
        column.table.database = column.table.database ? column.table.database : "";
        column.table.table = column.table.table ? column.table.table : "";
        g_array_append_val(out->columns, column);
    }
}

void skep_hms_constraint_put(GString *out, const SkepConstraintColumn *column)
{
    const Field *fields = fields_of_kind[column->kind];
    for (int i = 0; fields[i].type; i++) {
        const void *member = (const char *)column + fields[i].in_column;
        if (fields[i].type == SKEP_THRIFT_STRING)
            skep_thrift_field_string(out, i + 1, *(const char *const *)member);
        else if (fields[i].type == SKEP_THRIFT_I32)
            skep_thrift_field_i32(out, i + 1, *(const int *)member);
        else
            skep_thrift_field_bool(out, i + 1, *(const bool *)member);
    }
    skep_thrift_put_stop(out);
}
