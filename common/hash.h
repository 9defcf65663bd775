/* Hashes for a GHashTable. GLib's own are fixed, so anyone can send keys that collide and take quadratic time. These
 * are seeded afresh in each process: never store one, and sort a table's keys before showing them. */
#pragma once

#include <glib.h>

guint skep_hash_text(gconstpointer text);
guint skep_hash_bytes(gconstpointer bytes); /* of a GBytes */

/* For a key that comes in pieces. `hash` is that of the pieces before, or 0. */
guint64 skep_hash_more(guint64 hash, const void *data, size_t size);

/* Sorts a list of a table's string keys, and returns its new head. */
GList *skep_hash_sort_keys(GList *keys);
