#include "table/table.h"

#include "base/units.h"
#include "base/utf8.h"

struct schema *schema_new(struct arena *arena, const char *name, const char *title,
                          const struct column *columns, size_t column_count)
{
    struct column *placed = arena_copy(arena, columns, column_count * sizeof(*columns));
    struct schema *schema = ARENA_NEW(arena, struct schema);

    for (size_t i = 0; i < column_count; i++)
        placed[i].offset = i * sizeof(union cell);
    *schema =
        (struct schema){ name, title, placed, column_count, column_count * sizeof(union cell) };
    return schema;
}

bool cell_is_null(union cell cell, enum column_type type)
{
    return (type == COLUMN_INT && cell.integer == INT_NULL) ||
           (type == COLUMN_REAL && !isfinite(cell.real)) ||
           (type == COLUMN_TEXT && !cell.text.data);
}

double cell_number(union cell cell, enum column_type type)
{
    if (type == COLUMN_TEXT || cell_is_null(cell, type))
        return REAL_NULL;
    return type == COLUMN_INT ? (double)cell.integer : type == COLUMN_REAL ? cell.real : cell.flag;
}

void column_add_label(struct buf *out, const struct column *column)
{
    static const char *const unit_suffixes[] = {
        "_bytes_per_second", "_ns", "_ms", "_seconds", "_bytes", "_percent",
    };
    struct str name = str_of(column->name);

    if (column->label) {
        utf8_add_printable(out, str_of(column->label));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(unit_suffixes) && column->unit != UNIT_NONE; i++)
        if (str_strip_suffix(&name, unit_suffixes[i]))
            break;

    size_t start = out->size;

    utf8_add_printable(out, name);
    for (size_t i = start; i < out->size; i++)
        if (out->data[i] == '_')
            out->data[i] = ' ';
}

static struct human human_number(double number, enum unit unit)
{
    switch (unit) {
    case UNIT_PERCENT:
        return human_percent(number);
    case UNIT_NS:
        return human_seconds(number / 1e9);
    case UNIT_MS:
        return human_seconds(number / 1e3);
    case UNIT_SECONDS:
        return human_seconds(number);
    case UNIT_EPOCH_MS:
        return human_date(fabs(number) < 1e18 ? (int64_t)number : INT_NULL);
    case UNIT_BYTES:
    case UNIT_BYTES_PER_SECOND:
        return human_bytes(number);
    default:
        return human_count(number);
    }
}

void cell_add_human(struct buf *out, union cell cell, const struct column *column)
{
    double number = cell_number(cell, column->type);
    bool is_plain = column->unit == UNIT_NONE || column->unit == UNIT_COUNT;

    if (cell_is_null(cell, column->type))
        buf_add_char(out, '-');
    else if (column->type == COLUMN_TEXT)
        utf8_add_printable(out, cell.text);
    else if (column->type == COLUMN_BOOL)
        buf_add_text(out, cell.flag ? "yes" : "no");
    else if (column->type == COLUMN_INT && column->unit == UNIT_NONE)
        buf_add_int(out, cell.integer);
    else if (is_plain && fabs(number) < 100)
        buf_printf(out, "%.3g", number);
    else
        buf_printf(out, "%s%s", human_number(number, column->unit).text,
                   column->unit == UNIT_BYTES_PER_SECOND ? "/s" : "");
}
