/* Mosaics: CSV files of `source,destination,value`, as Cray's Apprentice2 exports them. */
#pragma once

#include "io/output.h"
#include "model/traffic.h"

/* Whether a text file with this beginning is meant as a mosaic. */
bool mosaic_recognises(struct str head);

/*
 * The matrix reaches to the highest rank that is named, as source or as destination. NULL on
 * failure: the error has the line and the cause, and the caller names the file.
 */
struct traffic *mosaic_read(struct arena *arena, const char *path, struct error *err);

/* `metric` heads the third column. The caller commits the output. */
bool mosaic_write(struct output *output, const struct matrix *matrix, struct str metric,
                  struct error *err);
