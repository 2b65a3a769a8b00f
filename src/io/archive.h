/* Reading zip archives that are local files. */
#pragma once

#include "io/location.h"

bool archive_recognises(struct str head);
/* Fills `entries`, in the order of their indexes. The path of each is its name in the archive. */
bool archive_list(struct arena *arena, const char *path, struct location_list *entries,
                  struct error *err);
struct source *archive_open_entry(const char *path, int64_t index, struct error *err);
