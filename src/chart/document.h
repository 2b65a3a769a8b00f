/* A PDF of A4 pages, filled from the top. Each call starts a new page when it needs one. */
#pragma once

#include "chart/canvas.h"
#include "chart/chart.h"

struct document;

enum text_role { TEXT_TITLE, TEXT_HEADING, TEXT_SUBHEADING, TEXT_LABEL, TEXT_BODY, TEXT_NOTE };

/* A figure in the margin, with a bar for its share, and beside it a title and paragraphs. */
struct card {
    struct str figure, caption;
    double share; /* from 0 to 1, or REAL_NULL */
    struct str title, subtitle;
    struct str labels[2], paragraphs[2];
};

/* Borrows the path and the footer. */
struct document *document_open(const char *path, struct str footer, struct error *err);
/* Writes the file and frees the document. A failure leaves an earlier file whole. */
bool document_finish(struct document *document, struct error *err);

/* Starts a new page if asked to, or if headings and this chart, which may be NULL, need one. */
void document_keep_with(struct document *document, const struct chart *chart, bool new_page);
/* Wrapped. Headings also become bookmarks. */
void document_text(struct document *document, enum text_role role, struct str text);
void document_card(struct document *document, const struct card *card);
/* Under its title, in human units. Long text is cut, and columns that cannot fit are left out. */
void document_table(struct document *document, const struct table *table, size_t max_rows);
void document_charts(struct document *document, const struct chart_list *charts, size_t abreast);
