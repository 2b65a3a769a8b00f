#include "model/matrix.h"

#include "base/array.h"
#include "base/memory.h"

double matrix_get(const struct matrix *matrix, size_t source, size_t destination)
{
    if (source >= matrix->size)
        return 0;

    size_t low = matrix->row_starts[source], high = matrix->row_starts[source + 1];

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (matrix->destinations[middle] == destination)
            return matrix->values[middle];
        if (matrix->destinations[middle] < destination)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

double matrix_row_total(const struct matrix *matrix, size_t source)
{
    double total = 0;

    MATRIX_EACH_IN_ROW(cell, matrix, source)
        total += matrix->values[cell];
    return total;
}

double matrix_total(const struct matrix *matrix)
{
    double total = 0;

    for (size_t source = 0; source < matrix->size; source++)
        total += matrix_row_total(matrix, source);
    return total;
}

static void grow(struct matrix_builder *builder, struct arena *arena)
{
    size_t old = builder->capacity, room = MAX(old * 2, 64);

    builder->sources = xrealloc(builder->sources, room * sizeof(uint32_t));
    builder->destinations =
        arena_grow(arena, builder->destinations, old * sizeof(uint32_t), room * sizeof(uint32_t));
    builder->values =
        arena_grow(arena, builder->values, old * sizeof(double), room * sizeof(double));
    builder->capacity = room;
}

void matrix_add(struct matrix_builder *builder, struct arena *arena, size_t source,
                size_t destination, double value)
{
    if (builder->count == builder->capacity)
        grow(builder, arena);
    builder->size = MAX(builder->size, MAX(source, destination) + 1);
    builder->sources[builder->count] = (uint32_t)source;
    builder->destinations[builder->count] = (uint32_t)destination;
    builder->values[builder->count++] = value;
}

static bool is_in_order(const struct matrix_builder *cells)
{
    for (size_t i = 1; i < cells->count; i++)
        if (cells->sources[i] < cells->sources[i - 1] ||
            (cells->sources[i] == cells->sources[i - 1] &&
             cells->destinations[i] < cells->destinations[i - 1]))
            return false;
    return true;
}

/* A stable counting sort from one set of cells into another. */
static void sort_by(const uint32_t *keys, const struct matrix_builder *from,
                    struct matrix_builder *to)
{
    size_t *next = xcalloc(from->size + 1, sizeof(*next));

    for (size_t i = 0; i < from->count; i++)
        next[keys[i] + 1]++;
    for (size_t key = 0; key < from->size; key++)
        next[key + 1] += next[key];
    for (size_t i = 0; i < from->count; i++) {
        size_t place = next[keys[i]]++;

        to->sources[place] = from->sources[i];
        to->destinations[place] = from->destinations[i];
        to->values[place] = from->values[i];
    }
    free(next);
}

static void sort_cells(struct matrix_builder *cells)
{
    struct arena scratch = { 0 };
    struct matrix_builder spare = *cells;

    spare.sources = ARENA_ARRAY(&scratch, uint32_t, cells->count);
    spare.destinations = ARENA_ARRAY(&scratch, uint32_t, cells->count);
    spare.values = ARENA_ARRAY(&scratch, double, cells->count);
    sort_by(cells->destinations, cells, &spare);
    sort_by(spare.sources, &spare, cells);
    arena_release(&scratch);
}

struct matrix matrix_finish(struct matrix_builder *builder, struct arena *arena)
{
    size_t *row_starts = ARENA_ARRAY(arena, size_t, builder->size + 1);
    size_t kept = 0;

    if (!is_in_order(builder))
        sort_cells(builder);
    for (size_t i = 0; i < builder->count;) {
        uint32_t source = builder->sources[i], destination = builder->destinations[i];
        double sum = 0;

        while (i < builder->count && builder->sources[i] == source &&
               builder->destinations[i] == destination)
            sum += builder->values[i++];
        if (sum != 0) {
            builder->destinations[kept] = destination;
            builder->values[kept++] = sum;
            row_starts[source + 1]++;
        }
    }
    for (size_t source = 0; source < builder->size; source++)
        row_starts[source + 1] += row_starts[source];

    struct matrix matrix = { builder->size, row_starts, builder->destinations, builder->values };

    free(builder->sources);
    *builder = (struct matrix_builder){ 0 };
    return matrix;
}
