#include "host/native.h"

#include "base/demangle.h"
#include "model/records.h"

uint32_t native_frame(struct stacks *stacks, struct str symbol, struct str module, bool in_kernel)
{
    struct buf name = { 0 };

    if (symbol.size)
        demangle_add(&name, symbol);
    else if (str_starts_with(module, "["))
        buf_add(&name, module);
    else
        buf_printf(&name, "[%.*s]", STR_ARG(module));

    uint32_t frame =
        stacks_frame(stacks, buf_str(&name), module, in_kernel ? FRAME_KERNEL : FRAME_NATIVE);

    buf_release(&name);
    return frame;
}

static bool is_id(int64_t id, size_t count)
{
    return id >= 1 && (uint64_t)id <= count;
}

static void add_frame(struct native_reader *reader, const struct native_frame *frame)
{
    if (frame->id == (int64_t)reader->frames.count + 1)
        *ARRAY_PUSH(&reader->arena, &reader->frames) =
            native_frame(reader->stacks, str_of_wire(frame->symbol), str_of_wire(frame->module),
                         frame->in_kernel == 1);
}

static void add_stack(struct native_reader *reader, const struct native_stack *stack)
{
    if (stack->id != (int64_t)reader->entries.count + 1 ||
        !is_id(stack->frame_id, reader->frames.count))
        return;

    uint32_t frame = reader->frames.items[stack->frame_id - 1];
    uint32_t caller = is_id(stack->caller_id, reader->entries.count)
                          ? reader->entries.items[stack->caller_id - 1].stack
                          : STACK_EMPTY;

    *ARRAY_PUSH(&reader->arena, &reader->entries) =
        (struct native_entry){ stacks_push(reader->stacks, caller, frame), frame };
}

void native_add(struct native_reader *reader, const struct wire_type *type, const void *record)
{
    if (type->id == HOST_NATIVE_FRAME)
        add_frame(reader, record);
    else if (type->id == HOST_NATIVE_STACK)
        add_stack(reader, record);
}

const struct native_entry *native_find(const struct native_reader *reader,
                                       const struct native_sample *sample)
{
    bool is_sound =
        is_id(sample->stack_id, reader->entries.count) && sample->samples > 0 && sample->cpu_ns > 0;

    return is_sound ? &reader->entries.items[sample->stack_id - 1] : NULL;
}

struct str native_program(const struct native_sample *sample)
{
    if (sample->program.size)
        return str_of_wire(sample->program);
    return sample->pid == 0 ? STR("[outside the container]") : STR("[unknown]");
}

void native_release(struct native_reader *reader)
{
    arena_release(&reader->arena);
}
