#include "comm/delta.h"

struct row_cursor {
    const struct matrix *matrix;
    size_t cell, end;
};

static struct row_cursor row_of(const struct matrix *matrix, size_t source)
{
    if (source >= matrix->size)
        return (struct row_cursor){ matrix, 0, 0 };
    return (struct row_cursor){ matrix, matrix->row_starts[source],
                                matrix->row_starts[source + 1] };
}

static size_t next_destination(const struct row_cursor *row)
{
    return row->cell < row->end ? row->matrix->destinations[row->cell] : SIZE_MAX;
}

static double take_value(struct row_cursor *row, size_t destination)
{
    return next_destination(row) == destination ? row->matrix->values[row->cell++] : 0;
}

struct matrix matrix_delta(struct arena *arena, const struct matrix *first,
                           const struct matrix *second)
{
    struct matrix_builder delta = { .size = MAX(first->size, second->size) };

    for (size_t source = 0; source < delta.size; source++) {
        struct row_cursor a = row_of(first, source), b = row_of(second, source);

        while (a.cell < a.end || b.cell < b.end) {
            size_t destination = MIN(next_destination(&a), next_destination(&b));
            double difference = take_value(&a, destination) - take_value(&b, destination);

            if (difference != 0)
                matrix_add(&delta, arena, source, destination, difference);
        }
    }
    return matrix_finish(&delta, arena);
}
