#include "base/utf8.h"
#include "table/table.h"

enum { GAP = 2, NARROWEST_TEXT = 12 };

/* Line 0 is the header. */
static struct str render(struct buf *scratch, const struct table *table, size_t line, size_t column)
{
    scratch->size = 0;
    if (line == 0)
        column_add_label(scratch, &table->schema->columns[column]);
    else
        cell_add_human(scratch, table_cell(table, line - 1, column),
                       &table->schema->columns[column]);
    return buf_str(scratch);
}

/* Numbers are never cut, so the widest text gives way, a character at a time. */
static void shrink_to_fit(const struct schema *schema, size_t *widths, size_t width)
{
    size_t total = 0;

    for (size_t i = 0; i < schema->column_count; i++) {
        if (schema->columns[i].type == COLUMN_TEXT)
            widths[i] = MIN(widths[i], width);
        total += GAP + widths[i];
    }
    for (; total > width; total--) {
        size_t *widest = NULL;

        for (size_t i = 0; i < schema->column_count; i++)
            if (schema->columns[i].type == COLUMN_TEXT && widths[i] > NARROWEST_TEXT &&
                (!widest || widths[i] > *widest))
                widest = &widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

static void add_aligned(struct buf *out, struct str text, size_t width, bool to_left)
{
    const char *ellipsis = utf8_width(text) > width ? "..." : "";

    for (size_t kept = width; utf8_width(text) + strlen(ellipsis) > width; kept--)
        text = utf8_head(text, kept);

    size_t padding = width - utf8_width(text) - strlen(ellipsis);

    buf_add_repeated(out, ' ', GAP + (to_left ? 0 : padding));
    buf_add(out, text);
    buf_add_text(out, ellipsis);
    buf_add_repeated(out, ' ', to_left ? padding : 0);
}

void table_write_text(struct buf *out, const struct table *table, size_t width)
{
    const struct schema *schema = table->schema;
    struct arena arena = { 0 };
    struct buf scratch = { 0 };
    size_t *widths = ARENA_ARRAY(&arena, size_t, schema->column_count);

    for (size_t line = 0; line <= table->row_count; line++) {
        for (size_t i = 0; i < schema->column_count; i++) {
            size_t cell_width = utf8_width(render(&scratch, table, line, i));

            widths[i] = MAX(widths[i], cell_width);
        }
    }
    shrink_to_fit(schema, widths, width);
    for (size_t line = 0; line <= table->row_count; line++) {
        for (size_t i = 0; i < schema->column_count; i++)
            add_aligned(out, render(&scratch, table, line, i), widths[i],
                        schema->columns[i].type == COLUMN_TEXT);
        while (out->size && out->data[out->size - 1] == ' ')
            out->size--;
        buf_add_char(out, '\n');
    }
    buf_release(&scratch);
    arena_release(&arena);
}
