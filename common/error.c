#include "common/error.h"

/* Not G_DEFINE_QUARK, whose cache is a data race. */
GQuark skep_error_quark(void)
{
    return g_quark_from_static_string("skep-error-quark");
}
