#pragma once

#include "hms_functions_types.h"
#include "server/catalog/functions.h"

HmsFunction *skep_hms_function_new(const SkepFunction *function);
SkepFunction *skep_hms_function_read(const HmsFunction *given, GError **error);
