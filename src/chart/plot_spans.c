#include "chart/plot.h"

enum { NARROWEST_LABEL = 22 };

static void draw_span(const struct plot *plot, const struct chart_span *span)
{
    const struct chart *chart = plot->chart;
    double left = plot_x(plot, span->start), width = plot_x(plot, span->end) - left;
    double top = plot->frame.y + LANE_PITCH * (double)span->lane;
    uint32_t colour = palette_series(chart, span->series);
    struct text_style style = { TICK_SIZE - 1, COLOUR_INK, .max_width = width - 4 };

    canvas_fill(plot->canvas, (struct rect){ left, top, fmax(width - 0.5, 0.5), LANE_PITCH - 1 },
                colour_blend(colour, COLOUR_PAPER, SPAN_PALENESS));
    if (width >= NARROWEST_LABEL)
        canvas_text(plot->canvas, (struct point){ left + 2, top + (LANE_PITCH - 1) / 2.0 },
                    span->label, style);
}

void plot_spans(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    /* A time line keeps in line with the charts over time above and below it. */
    double room = chart->x.unit == UNIT_SECONDS ? LEFT_AXIS_ROOM : 3, end = 0;

    ARRAY_EACH(span, &chart->spans)
        end = fmax(end, span->end);
    plot_take_margins(plot, room, 8, AXIS_ROOM);
    plot_bottom_axis(plot, &chart->x, end);

    ARRAY_EACH(span, &chart->spans)
        draw_span(plot, span);
}
