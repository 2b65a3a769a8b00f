/* A square sparse matrix of traffic between ranks or nodes, stored by source: 12 bytes a cell. */
#pragma once

#include "base/arena.h"

enum { MATRIX_MAX_SIZE = 1 << 22 };

/*
 * The cells of source s are those from row_starts[s] up to row_starts[s + 1], in order of
 * destination. No pair occurs twice and no value is zero. A zeroed matrix has size 0.
 */
struct matrix {
    size_t size;
    const size_t *row_starts;
    const uint32_t *destinations;
    const double *values;
};

/* `cell` takes the position of each of the source's cells in turn. */
#define MATRIX_EACH_IN_ROW(cell, matrix, source)                                                   \
    for (size_t cell = (matrix)->row_starts[source]; cell < (matrix)->row_starts[(source) + 1];    \
         cell++)

static inline size_t matrix_cell_count(const struct matrix *matrix)
{
    return matrix->size ? matrix->row_starts[matrix->size] : 0;
}

/* Zero for an absent pair, and outside the matrix. */
double matrix_get(const struct matrix *matrix, size_t source, size_t destination);
double matrix_row_total(const struct matrix *matrix, size_t source);
double matrix_total(const struct matrix *matrix);

/* Takes cells in any order; those of one pair add up. A zeroed builder is empty. */
struct matrix_builder {
    size_t size; /* grows to hold every cell; raise it to keep silent ranks at the end */
    size_t count, capacity;
    uint32_t *sources, *destinations;
    double *values;
};

/* Both positions must be below MATRIX_MAX_SIZE. Use one arena for all calls on a builder. */
void matrix_add(struct matrix_builder *builder, struct arena *arena, size_t source,
                size_t destination, double value);
/* Must be called even when the matrix is not wanted: it frees the builder's working memory. */
struct matrix matrix_finish(struct matrix_builder *builder, struct arena *arena);
