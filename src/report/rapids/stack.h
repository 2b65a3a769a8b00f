/*
 * Many applications' tables, stacked. Each application is rendered as soon as it is read and goes
 * to a scratch file, so memory holds only where its pieces are.
 */
#pragma once

#include <pthread.h>

#include "report/rapids/batch.h"
#include "spark/rapids/tables.h"

/* An application's pieces: three for each table, then the two below. */
enum piece_kind {
    PIECE_CSV,
    PIECE_CELLS,
    PIECE_EXTRA, /* struct sorted_row for each row, or the settings as pairs of C strings */
    PIECES_PER_TABLE,
};

enum { PIECE_BUILD_INFO = RAPIDS_TABLE_COUNT * PIECES_PER_TABLE, PIECE_OUTLINES, PIECE_COUNT };

struct sorted_row {
    int64_t key;
    uint32_t size[PIECE_EXTRA]; /* in the two pieces */
};

struct stacked_app {
    uint64_t offset;
    uint32_t piece_bytes[PIECE_COUNT];
};

struct stack_totals {
    uint64_t row_counts[RAPIDS_TABLE_COUNT];
    uint32_t widths[RAPIDS_TABLE_COUNT][RAPIDS_MAX_COLUMNS];
};

struct stack {
    int file;
    pthread_mutex_t lock; /* of the two below */
    size_t file_bytes;
    struct stack_totals totals;
};

bool stack_open(struct stack *stack, struct error *err);
void stack_close(struct stack *stack);

/* These three are safe from any thread. */
bool stack_add_app(struct stack *stack, const struct rapids_app *source,
                   const struct rapids_options *options, struct stacked_app *stacked,
                   struct error *err);
bool stack_add_bytes(struct stack *stack, struct str bytes, uint64_t *offset, struct error *err);
void stack_add_totals(struct stack *stack, const struct stack_totals *totals);

/* Adds the piece to `out`. */
bool stack_read(const struct stack *stack, const struct stacked_app *app, size_t piece,
                struct buf *out, struct error *err);

/* Past 100 applications, settings have a row for each application instead of a column. */
struct schema long_settings_schema(const struct rapids_table *table);

/* stack_report.c */
bool stack_write_report(struct stack *stack, const struct log_results *results,
                        const struct rapids_options *options, struct error *err);

/* stack_parts.c: a stack and its results as one file, for another process to take up. */
bool stack_write_part(const struct stack *stack, const struct log_results *results,
                      const char *path, struct error *err);
bool stack_read_part(struct arena *arena, struct stack *stack, struct log_results *results,
                     const char *path, struct error *err);
