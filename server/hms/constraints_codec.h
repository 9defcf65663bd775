/* Constraints to and from Hive's SQLPrimaryKey and its kin. */
#pragma once

#include "hms_constraints_types.h"
#include "server/catalog/constraints.h"

/* Appends columns that borrow from `structs`. `catalog` is for structs that name none. */
void skep_hms_constraints_read(SkepConstraints *out, SkepConstraintKind kind, const GPtrArray *structs,
                               const char *catalog);

/* Appends the struct of the column's kind. */
void skep_hms_constraint_put(GString *out, const SkepConstraintColumn *column);
