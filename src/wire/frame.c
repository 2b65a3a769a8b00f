#include "wire/frame.h"

#include <string.h>

enum { MAX_LENGTH_BYTES = 3, MAX_VARINT_BYTES = 10 };

static bool is_number(const struct wire_field *field)
{
    return field->kind == WIRE_INT || field->kind == WIRE_TIME;
}

static uint64_t pack_int(int64_t value)
{
    return (((uint64_t)value << 1) ^ (uint64_t)(value >> 63)) + 1;
}

static int64_t unpack_int(uint64_t packed)
{
    return (int64_t)(((packed - 1) >> 1) ^ -((packed - 1) & 1));
}

static size_t varint_bytes(uint64_t value)
{
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

static char *put_varint(char *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (char)(value | 0x80);
    *out++ = (char)value;
    return out;
}

static void drop_bytes(struct wire_bytes *input, size_t count)
{
    input->data += count;
    input->size -= count;
}

static bool take_varint(struct wire_bytes *input, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < input->size && i < MAX_VARINT_BYTES; i++) {
        *value |= (uint64_t)(input->data[i] & 0x7f) << (7 * i);
        if (!(input->data[i] & 0x80)) {
            drop_bytes(input, i + 1);
            return true;
        }
    }
    return false;
}

static size_t frame_length(const struct wire_type *type, const void *record)
{
    size_t length = varint_bytes(type->id);

    for (size_t i = 0; i < type->field_count; i++) {
        const void *value = (const char *)record + type->fields[i].offset;
        const struct wire_bytes *bytes = value;

        if (is_number(&type->fields[i]))
            length += varint_bytes(pack_int(*(const int64_t *)value));
        else
            length += varint_bytes(bytes->size) + bytes->size;
    }
    return length;
}

bool wire_append(struct wire_buffer *buffer, const struct wire_type *type, const void *record)
{
    size_t length = frame_length(type, record);

    if (length > WIRE_MAX_FRAME_BYTES ||
        varint_bytes(length) + length > buffer->capacity - buffer->size)
        return false;

    char *out = put_varint(put_varint(buffer->data + buffer->size, length), type->id);

    for (size_t i = 0; i < type->field_count; i++) {
        const void *value = (const char *)record + type->fields[i].offset;
        const struct wire_bytes *bytes = value;

        if (is_number(&type->fields[i])) {
            out = put_varint(out, pack_int(*(const int64_t *)value));
        } else {
            out = put_varint(out, bytes->size);
            if (bytes->size)
                memcpy(out, bytes->data, bytes->size);
            out += bytes->size;
        }
    }
    buffer->size = (size_t)(out - buffer->data);
    return true;
}

enum wire_status wire_take_frame(struct wire_bytes *input, struct wire_frame *frame)
{
    struct wire_bytes rest = *input;
    uint64_t length, id;

    if (!take_varint(&rest, &length))
        return input->size < MAX_LENGTH_BYTES ? WIRE_INCOMPLETE : WIRE_DAMAGED;
    if (length > WIRE_MAX_FRAME_BYTES)
        return WIRE_DAMAGED;
    if (length > rest.size)
        return WIRE_INCOMPLETE;
    frame->body = (struct wire_bytes){ rest.data, length };
    if (!take_varint(&frame->body, &id) || id > UINT16_MAX)
        return WIRE_DAMAGED;
    frame->id = (unsigned)id;
    drop_bytes(&rest, length);
    *input = rest;
    return WIRE_FRAME;
}

bool wire_decode(const struct wire_type *type, struct wire_frame frame, void *record)
{
    for (size_t i = 0; i < type->field_count; i++) {
        void *value = (char *)record + type->fields[i].offset;
        uint64_t packed = 0;

        if (frame.body.size && !take_varint(&frame.body, &packed))
            return false;
        if (is_number(&type->fields[i])) {
            *(int64_t *)value = unpack_int(packed);
        } else if (packed <= frame.body.size) {
            *(struct wire_bytes *)value = (struct wire_bytes){ frame.body.data, packed };
            drop_bytes(&frame.body, packed);
        } else {
            return false;
        }
    }
    return true;
}

struct wire_bytes wire_text(const char *text)
{
    return (struct wire_bytes){ text, text ? strlen(text) : 0 };
}
