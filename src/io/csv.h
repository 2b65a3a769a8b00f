/*
 * Delimited text as programs and spreadsheets save it. The separator is found by looking: a comma,
 * semicolon, tab or bar, or else runs of spaces. A reader belongs to one thread at a time.
 */
#pragma once

#include "io/source.h"

enum { CSV_MAX_ROW_BYTES = 1 << 20 };

struct csv_reader;

struct csv_row {
    const struct str *fields; /* unquoted and trimmed; valid until the next row */
    size_t count;
    size_t line_number; /* where the row begins, from 1 */
};

/* Takes `source`, which must be text already: see text_open. Accepts NULL and returns it. */
struct csv_reader *csv_reader_new(struct source *source, struct error *err);
void csv_reader_free(struct csv_reader *reader); /* accepts NULL */
char csv_reader_separator(const struct csv_reader *reader);

/* Skips rows whose fields are all empty. At the end of the input, the row has no fields. */
bool csv_reader_next(struct csv_reader *reader, struct csv_row *row, struct error *err);

/* A number with a decimal point or comma, and with or without its thousands set apart. */
struct csv_number {
    double value;
    char decimal_mark; /* '.' or ',' when the way it is written shows which is in use; else 0 */
    /* In 1,234 and 1.234 the mark may be either kind. The value is then 1234, and this the mark. */
    char doubtful_mark;
};

bool csv_read_number(struct str field, struct csv_number *number);
