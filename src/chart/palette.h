/* Colours as 0xRRGGBB, which people with any common colour blindness can tell apart. */
#pragma once

#include "chart/chart.h"

enum {
    COLOUR_PAPER = 0xffffff,
    COLOUR_INK = 0x1c2430,
    COLOUR_FAINT_INK = 0x5b6675,
    COLOUR_RULE = 0xb4bcc8,
    COLOUR_GRID = 0xe4e8ee,
    COLOUR_PANEL = 0xf3f5f8,
    COLOUR_ACCENT = 0x0072b2,
    COLOUR_ALERT = 0xd55e00,
};

uint32_t palette_series(const struct chart *chart, size_t series);
/* From yellow at 0 to dark blue at 1, like PATtools' plots. */
uint32_t palette_magnitude(double fraction);
/* From dark blue at -1 through white to dark red at 1. */
uint32_t palette_difference(double fraction);
/* `from` at 0, and `to` at 1. */
uint32_t colour_blend(uint32_t from, uint32_t to, double fraction);
