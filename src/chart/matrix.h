/* Traffic between ranks or nodes as a heat chart: source down, destination across. */
#pragma once

#include "chart/chart.h"
#include "comm/layout.h"

enum { CHART_MATRIX_CELLS = 512 };

struct matrix_view {
    const struct matrix *matrix;
    struct chart_axis scale;     /* says what the values count */
    const struct layout *layout; /* for the lines between nodes; NULL for none */
    const char *party;           /* "rank" or "node" */
    bool is_difference;
    size_t max_cells; /* along a side */
};

/* What the values of `traffic->bytes` count. */
struct chart_axis chart_traffic_axis(const struct traffic *traffic);
/* Where pairs must share a cell, it shows the one farthest from zero, so none goes missing. */
struct chart chart_of_matrix(struct arena *arena, const struct matrix_view *view);
