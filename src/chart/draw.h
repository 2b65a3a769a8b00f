/* Charts on a canvas. */
#pragma once

#include "chart/canvas.h"
#include "chart/chart.h"

/* The height that suits the chart at this width, with its title. */
double chart_height(const struct chart *chart, double width);

/* `area` should have that height. */
void chart_draw(struct canvas *canvas, const struct chart *chart, struct rect area);
/* The chart alone, in the format of the path's extension: see canvas_check_path. */
bool chart_write_picture(const struct chart *chart, const char *path, struct error *err);
