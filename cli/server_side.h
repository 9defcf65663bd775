/* The skep server that the settings name, as one side of a copy. */
#pragma once

#include "common/settings.h"
#include "server/transfer/side.h"

/* `settings` must outlive it. Free it through its `side`. */
SkepHome *skep_server_side_open(const SkepSettings *settings, GError **error);
