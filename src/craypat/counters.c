/*
 * Tables with too many metrics for columns, which are printed as one block for each label:
 *
 *     Group / Function / PE=HIDE
 *     ==========================================
 *       USER / main_
 *     ------------------------------------------
 *       Calls            63.8 /sec   403.0 calls
 *     ==========================================
 */
#include <ctype.h>

#include "craypat/section.h"

enum { METRIC, VALUE, UNIT, CELL_COUNT };

struct block {
    struct arena *arena;
    struct cray_table *table;
    size_t level;
    struct str path;
    struct str metric; /* a long name runs over several lines */
};

/* `USER / main_` gives `USER/main_` and 2. */
static struct str join_steps(struct arena *arena, struct str text, size_t *step_count)
{
    struct buf joined = { 0 };

    for (*step_count = 0; text.data; text = str_after(text, " / "), ++*step_count)
        buf_printf(&joined, "%s%.*s", *step_count ? "/" : "",
                   STR_ARG(str_trim(str_before(text, " / "))));
    return buf_finish(&joined, arena);
}

/* The value that a word starts with, as a unit may be attached: `0.115` of `0.115G/sec`. */
static struct str leading_value(struct str word)
{
    size_t size = str_starts_with(word, "-");

    while (size < word.size && (isdigit((unsigned char)word.data[size]) || word.data[size] == ',' ||
                                word.data[size] == '.'))
        size++;
    if (cray_is_value(word) && !str_ends_with(word, "%"))
        return word;
    return cray_is_value(str_head(word, size)) ? str_head(word, size) : STR_NULL;
}

/* Names hold digits and single spaces, so the values are sought after two spaces first. */
static size_t find_values(struct str line)
{
    struct str word;
    size_t first_whole = STR_NOT_FOUND;

    for (struct str rest = line; str_next_word(&rest, &word);) {
        size_t at = (size_t)(word.data - line.data);

        if (at >= 2 && line.data[at - 2] == ' ' && leading_value(word).size)
            return at;
        if (at && first_whole == STR_NOT_FOUND && cray_is_value(word))
            first_whole = at;
    }
    return MIN(first_whole, str_find(line, STR("  ")));
}

static struct str *add_value(struct block *block, struct str value)
{
    struct str *cells = ARENA_ARRAY(block->arena, struct str, CELL_COUNT);

    cells[METRIC] = block->metric;
    cells[VALUE] = str_copy(block->arena, value);
    cells[UNIT] = STR("");
    *ARRAY_PUSH(block->arena, &block->table->rows) =
        (struct cray_row){ block->level, CRAY_NONE, block->path, cells };
    return cells;
}

static void read_metric(struct block *block, struct str line)
{
    size_t start = find_values(line);
    struct str *cells = NULL, word;

    cray_join_piece(block->arena, &block->metric, str_trim(str_head(line, start)));
    if (start == STR_NOT_FOUND && str_ends_with(line, ":"))
        return;
    for (struct str rest = str_skip(line, start); str_next_word(&rest, &word);) {
        struct str value = leading_value(word);

        if (!value.size && !cells)
            value = word;
        if (value.size)
            cells = add_value(block, value);
        cray_join_piece(block->arena, &cells[UNIT], str_skip(word, value.size));
    }
    block->metric = STR_NULL;
}

/* The position of the rule under a block's path, which is indented; 0 when no block starts here. */
static size_t find_path_end(const struct cray_section *section, size_t opening_rule)
{
    for (size_t at = opening_rule + 1; at < section->lines.count; at++) {
        struct str line = section->lines.items[at].text;

        if (cray_is_rule(line, '-'))
            return at;
        if (cray_is_rule(line, '=') || at > opening_rule + 8)
            break;
    }
    return 0;
}

static void start_block(struct block *block, const struct cray_line *lines, size_t line_count)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < line_count; i++)
        buf_printf(&text, " %.*s", STR_ARG(str_trim(lines[i].text)));
    block->path = join_steps(block->arena, str_trim(buf_str(&text)), &block->level);
    if (str_is(block->path, "Total") || str_starts_with(block->path, "Avg of "))
        block->level = 0;
    block->metric = STR_NULL;
    buf_release(&text);
}

bool cray_read_counters(const struct cray_section *section, struct cray_table *table)
{
    struct block block = { section->arena, table };
    struct str hierarchy = STR("Name");
    bool open = false;
    size_t step_count;

    for (size_t at = 0; at < section->lines.count; at++) {
        struct str line = str_trim(section->lines.items[at].text);
        bool is_boundary = cray_is_rule(line, '=');
        size_t path_end = is_boundary ? find_path_end(section, at) : 0;

        if (path_end) {
            start_block(&block, &section->lines.items[at + 1], path_end - at - 1);
            at = path_end;
        } else if (open && line.size && !is_boundary && !cray_is_rule(line, '-')) {
            read_metric(&block, line);
        } else if (!block.path.data && line.size && !is_boundary) {
            hierarchy = line;
        }
        open = is_boundary ? path_end > 0 : open;
    }
    if (!block.path.data)
        return false;
    if (open)
        cray_add_problem(section, section->lines.items[section->lines.count - 1].number,
                         "the table has no closing rule, so it may be cut");
    table->layout = CRAY_COUNTERS;
    table->hierarchy = join_steps(section->arena, hierarchy, &step_count);
    *ARRAY_PUSH(section->arena, &table->columns) = STR("Metric");
    *ARRAY_PUSH(section->arena, &table->columns) = STR("Value");
    *ARRAY_PUSH(section->arena, &table->columns) = STR("Unit");
    return true;
}
