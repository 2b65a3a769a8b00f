/* What the parts of the document writer share. */
#pragma once

#include "chart/document.h"
#include "chart/palette.h"

enum { PAGE_WIDTH = 595, PAGE_HEIGHT = 842, PAGE_MARGIN = 42, PAGE_FOOT = 50 };
enum { TEXT_WIDTH = PAGE_WIDTH - 2 * PAGE_MARGIN };

struct document {
    struct canvas *canvas;
    struct str footer;
    size_t page_number;
    double y; /* where the next thing goes */
};

/* Starts a new page if `height` does not fit on this one, and says whether it did. */
bool page_make_room(struct document *document, double height);
