/* How a schema changes to take in what files hold. */
#pragma once

#include "crawler/formats/format.h"

typedef enum {
    SKEP_EVOLVE_ADDED,
    SKEP_EVOLVE_WIDENED,
    SKEP_EVOLVE_ABSENT,   /* the files lack it, and it stays */
    SKEP_EVOLVE_NARROWER, /* the files would suit a narrower type, and it stays as it is */
} SkepEvolveKind;

typedef struct {
    SkepEvolveKind kind;
    char *path; /* "address.city", "tags[]" */
    char *from; /* NULL if added */
    char *to;   /* NULL if absent */
    bool safe;  /* both engines read the files of the narrower type under the wider */
} SkepEvolution;

/* An array of SkepEvolution, by value. */
typedef GArray SkepEvolutions;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SkepEvolutions, g_array_unref)

SkepEvolutions *skep_evolutions_new(void);

static inline const SkepEvolution *skep_evolution_at(const SkepEvolutions *evolutions, unsigned index)
{
    return &g_array_index(evolutions, SkepEvolution, index);
}

/* A schema that holds both, with the order of `old` and the spelling of `found`. Appends each difference. */
SkepType *skep_evolve(const SkepType *old, const SkepType *found, const SkepFormat *format, SkepEvolutions *out);
