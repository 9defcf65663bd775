/* Filling in a transfer's report. Private to server/transfer. */
#pragma once

#include "server/transfer/transfer.h"

void skep_transfer_report_init(SkepTransferReport *report);

/* "sales.orders", "sales.orders/day=1", "analyst". With a NULL key, the place of the shelf. */
char *skep_transfer_name(const SkepShelf *shelf, const char *key);

/* Adds a finding. With a NULL key it is about the whole shelf. `detail` may be NULL. */
void skep_transfer_report_find(SkepTransferReport *report, const char *outcome, const SkepShelf *shelf, const char *key,
                               const char *detail);
