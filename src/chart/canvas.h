/*
 * A picture or a PDF document under construction, drawn by cairo. Lengths are in points, from the
 * top left. A colour is 0xRRGGBB, with its transparency in the byte above.
 */
#pragma once

#include "base/error.h"
#include "base/str.h"

enum { CANVAS_PIXELS_PER_POINT = 3 }; /* in PNG and JPEG */

struct point {
    double x, y;
};

struct rect {
    double x, y, width, height;
};

enum text_align { ALIGN_LEFT, ALIGN_CENTRE, ALIGN_RIGHT };

struct text_style {
    double size;
    uint32_t colour;
    enum text_align align;
    double max_width; /* 0 for no limit; longer words lose their end, and one long name its start */
    bool bold;
    bool upwards; /* turned to read from the bottom up */
};

struct canvas;

/* For failing before the work starts: whether the extension is png, svg, pdf, jpg or jpeg. */
bool canvas_check_path(const char *path, struct error *err);
struct canvas *canvas_open(const char *path, double width, double height, struct error *err);
/* Writes the file and frees the canvas. A failure leaves an earlier file whole. */
bool canvas_finish(struct canvas *canvas, struct error *err);

/* For PDF only. A bookmark leads to this page; a nested one goes under the last that was not. */
void canvas_next_page(struct canvas *canvas);
void canvas_bookmark(struct canvas *canvas, struct str title, double y, bool nested);

/* With sharp edges, so that neighbours meet without a seam. */
void canvas_fill_rects(struct canvas *canvas, const struct rect *rects, size_t count,
                       uint32_t colour);
void canvas_fill_polygon(struct canvas *canvas, const struct point *points, size_t count,
                         uint32_t colour);
void canvas_stroke(struct canvas *canvas, const struct point *points, size_t count, double width,
                   uint32_t colour);
/* One line of any bytes, centred vertically on `at`. Returns its width. */
double canvas_text(struct canvas *canvas, struct point at, struct str text,
                   struct text_style style);
double canvas_text_width(struct canvas *canvas, struct str text, struct text_style style);

static inline void canvas_fill(struct canvas *canvas, struct rect rect, uint32_t colour)
{
    canvas_fill_rects(canvas, &rect, 1, colour);
}

static inline void canvas_line(struct canvas *canvas, struct point from, struct point to,
                               double width, uint32_t colour)
{
    canvas_stroke(canvas, (struct point[]){ from, to }, 2, width, colour);
}
