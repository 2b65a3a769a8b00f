#include "spark/events/task_lines.h"

#include "base/memory.h"
#include "io/shape.h"
#include "spark/events/accumulators.h"
#include "spark/events/task_fields.h"

enum { MAX_SHAPE_MEMORY_BYTES = 4 << 20 };

/* `source` is the value's place among the line's scalars, and then among a match's captures. */
struct binding {
    uint32_t source, target;
};

struct update_binding {
    uint32_t id_source, update_source;
    enum shape_slot update_slot;
    int64_t id, update; /* of the parsed line; a fixed update holds for the whole shape */
    struct str name;
};

struct task_shape {
    struct task_end fixed; /* what all its lines share */
    ARRAY(struct binding) numbers, texts;
    ARRAY(struct update_binding) updates;
};

struct task_lines {
    struct builder *builder;
    struct shape_set *shapes;
    struct arena shape_arena;
    size_t shape_arena_bytes;

    /* Of the line being parsed. Their memory is used again for the next. */
    struct arena arena;
    struct task_shape parsed;
    ARRAY(enum shape_slot) slots;
    bool learnable;
};

static void forget_shapes(struct task_lines *lines)
{
    bool portable = lines->builder->options.scanner == SCANNER_PORTABLE;

    shape_set_free(lines->shapes);
    arena_release(&lines->shape_arena);
    lines->shapes = shape_set_new(portable ? SHAPE_PORTABLE : SHAPE_BEST);
    lines->shape_arena_bytes = 0;
}

struct task_lines *task_lines_new(struct builder *builder)
{
    struct task_lines *lines = xcalloc(1, sizeof(*lines));

    lines->builder = builder;
    forget_shapes(lines);
    return lines;
}

void task_lines_free(struct task_lines *lines)
{
    shape_set_free(lines->shapes);
    arena_release(&lines->shape_arena);
    arena_release(&lines->arena);
    free(lines);
}

size_t task_lines_scan(struct task_lines *lines, struct str block)
{
    struct shape_match match = shape_match(lines->shapes, block);
    const struct task_shape *shape = match.meaning;
    const char *line = block.data;

    if (!shape)
        return 0;

    struct task_end end = shape->fixed;

    ARRAY_EACH(number, &shape->numbers)
        if ((end.numbers[number->target] = shape_number(line, match.captures[number->source])) ==
            INT_NULL)
            return 0;
    ARRAY_EACH(text, &shape->texts)
        end.texts[text->target] = shape_text(line, match.captures[text->source]);

    struct open_stage *stage = add_task_end(lines->builder, &end);

    if (!stage)
        return match.line_bytes;

    struct open_accumulator **link = &stage->first_listed;
    const struct update_binding *bound = shape->updates.items;

    for (size_t left = shape->updates.count; left; left--, bound++) {
        int64_t id = shape_number(line, match.captures[bound->id_source]), update = bound->update;

        if (bound->update_slot == SLOT_NUMBER)
            update = shape_number(line, match.captures[bound->update_source]);
        else if (bound->update_slot == SLOT_TEXT)
            update =
                accumulator_value_of_text(shape_text(line, match.captures[bound->update_source]));
        if (id != INT_NULL && update != INT_NULL)
            link =
                accumulator_add(lines->builder, stage->public.id, link, id, &bound->name, update);
    }
    return match.line_bytes;
}

static uint32_t add_slot(struct task_lines *lines, enum shape_slot slot)
{
    *ARRAY_PUSH(&lines->arena, &lines->slots) = slot;
    return (uint32_t)lines->slots.count - 1;
}

/* Negative numbers, which are nearly always -1, stay part of the shape. */
static enum shape_slot number_slot(struct json value)
{
    return json_bare_int(value) >= 0 ? SLOT_NUMBER : SLOT_FIXED;
}

/* Accumulators of SQL metrics put their digits in quotes. */
static enum shape_slot figure_slot(struct json value)
{
    struct str text = json_str(value);
    int64_t number;

    if (!text.data)
        return number_slot(value);
    if (!str_to_int(text, &number))
        return SLOT_TEXT;
    return text.data[0] > '0' || str_is(text, "0") ? SLOT_NUMBER : SLOT_FIXED;
}

static void walk(struct task_lines *lines, struct json value, const struct task_field *field);

static void walk_accumulable(struct task_lines *lines, struct json accumulable)
{
    struct update_binding bound = { .id = INT_NULL, .update = INT_NULL };
    struct json value;
    struct str key;

    JSON_EACH_MEMBER(key, value, accumulable) {
        if (json_type_of(value) < JSON_STRING) {
            walk(lines, value, NULL);
        } else if (str_is(key, "ID")) {
            bound.id = json_int(value);
            bound.id_source = add_slot(lines, SLOT_NUMBER);
            lines->learnable &= bound.id >= 0;
        } else if (str_is(key, "Update")) {
            bound.update = accumulator_value(value);
            bound.update_slot = figure_slot(value);
            bound.update_source = add_slot(lines, bound.update_slot);
        } else {
            add_slot(lines, str_is(key, "Value") ? figure_slot(value) : SLOT_FIXED);
            if (str_is(key, "Name"))
                bound.name = json_str(value);
        }
    }
    if (bound.id != INT_NULL && accumulator_is_wanted(lines->builder, bound.name))
        *ARRAY_PUSH(&lines->arena, &lines->parsed.updates) = bound;
}

static void walk_scalar(struct task_lines *lines, struct json value, const struct task_field *field)
{
    struct task_shape *parsed = &lines->parsed;
    enum field_kind kind = field ? field->kind : FIELD_OBJECT;
    bool is_text = (kind == FIELD_TEXT || kind == FIELD_UNREAD_TEXT) && json_str(value).data;
    enum shape_slot slot = is_text ? SLOT_TEXT : number_slot(value);
    struct binding binding = { add_slot(lines, slot), field ? field->target : 0 };

    if (kind == FIELD_NUMBER && json_int(value) != INT_NULL) {
        lines->learnable &= slot == SLOT_NUMBER;
        parsed->fixed.numbers[binding.target] = json_int(value);
        parsed->fixed.has_cpu_time |= binding.target == TASK_CPU_NS;
        *ARRAY_PUSH(&lines->arena, &parsed->numbers) = binding;
    } else if (kind == FIELD_TEXT && is_text) {
        parsed->fixed.texts[binding.target] = json_str(value);
        *ARRAY_PUSH(&lines->arena, &parsed->texts) = binding;
    } else if (kind == FIELD_SPECULATIVE) {
        parsed->fixed.speculative = json_is_true(value);
    }
}

/* Visits every scalar in order. `field` is NULL inside what we do not read. */
static void walk(struct task_lines *lines, struct json value, const struct task_field *field)
{
    struct json inner;
    struct str key;

    switch (json_type_of(value)) {
    case JSON_OBJECT:
        JSON_EACH_MEMBER(key, inner, value)
            walk(lines, inner, task_field_find(field, key));
        break;
    case JSON_ARRAY:
        JSON_EACH(inner, value) {
            if (field && field->kind == FIELD_ACCUMULABLES && json_is_object(inner))
                walk_accumulable(lines, inner);
            else
                walk(lines, inner, NULL);
        }
        break;
    default:
        walk_scalar(lines, value, field);
    }
}

#define COPY_LIST(lines, list)                                                                     \
    do {                                                                                           \
        size_t bytes = (list)->count * sizeof(*(list)->items);                                     \
        (list)->items = arena_copy(&(lines)->shape_arena, (list)->items, bytes);                   \
        (lines)->shape_arena_bytes += bytes;                                                       \
    } while (0)

static void learn(struct task_lines *lines, struct str line)
{
    if (shape_set_bytes(lines->shapes) + lines->shape_arena_bytes > MAX_SHAPE_MEMORY_BYTES)
        forget_shapes(lines);

    struct task_shape *shape = arena_copy(&lines->shape_arena, &lines->parsed, sizeof(*shape));
    uint32_t *captures = xcalloc(lines->slots.count, sizeof(*captures));

    lines->shape_arena_bytes += sizeof(*shape);
    if (shape_learn(lines->shapes, line, lines->slots.items, lines->slots.count, captures, shape)) {
        COPY_LIST(lines, &shape->numbers);
        COPY_LIST(lines, &shape->texts);
        COPY_LIST(lines, &shape->updates);
        ARRAY_EACH(number, &shape->numbers)
            number->source = captures[number->source];
        ARRAY_EACH(text, &shape->texts)
            text->source = captures[text->source];
        ARRAY_EACH(bound, &shape->updates) {
            bound->id_source = captures[bound->id_source];
            bound->update_source = captures[bound->update_source];
            bound->name = builder_keep(lines->builder, bound->name);
        }
    }
    free(captures);
}

void task_lines_parse(struct task_lines *lines, struct json event, struct str line)
{
    struct task_shape *parsed = &lines->parsed;

    parsed->fixed = (struct task_end){ .numbers[END_STAGE_ID] = INT_NULL };
    parsed->numbers.count = parsed->texts.count = parsed->updates.count = lines->slots.count = 0;
    read_end_reason(lines->builder, json_get(event, "Task End Reason"), &parsed->fixed);
    /* A failure's reason holds numbers, which the shape would not see change. */
    lines->learnable = line.data && parsed->fixed.outcome == TASK_SUCCEEDED &&
                       lines->builder->options.scanner != SCANNER_NONE;
    walk(lines, event, &task_end_fields);
    if (lines->learnable)
        learn(lines, line);

    struct open_stage *stage = add_task_end(lines->builder, &parsed->fixed);

    if (!stage)
        return;

    struct open_accumulator **link = &stage->first_listed;

    ARRAY_EACH(bound, &parsed->updates)
        if (bound->update != INT_NULL)
            link = accumulator_add(lines->builder, stage->public.id, link, bound->id, &bound->name,
                                   bound->update);
}
