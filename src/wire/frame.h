/*
 * The agents' frame format. A stream is a run of frames, each holding one record:
 *
 *     varint length of the rest | varint record id | the record's fields, in order
 *
 * Integers are zigzag varints plus one, so that null is the single byte 0. Text and blobs are a
 * varint length and bytes. A reader takes missing fields as null and ignores extra ones, so a
 * record may gain fields at its end. Nothing here allocates, and all of it is async-signal-safe.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WIRE_NULL INT64_MIN
#define WIRE_MAX_FRAME_BYTES (1 << 20)
#define WIRE_MAX_RECORD_BYTES 512 /* of a record's struct */

struct wire_bytes {
    const char *data;
    size_t size;
};

enum wire_kind {
    WIRE_INT,  /* int64_t */
    WIRE_TIME, /* int64_t: ns on the sender's CLOCK_MONOTONIC, moved to one clock on arrival */
    WIRE_TEXT, /* struct wire_bytes */
    WIRE_BLOB, /* struct wire_bytes */
};

struct wire_field {
    const char *name;
    enum wire_kind kind;
    size_t offset;
    const char *help;
};

/* A record is a plain struct, described once. The description also gives its table and its docs. */
struct wire_type {
    unsigned id;
    const char *name;
    const char *help;
    const struct wire_field *fields;
    size_t field_count;
    size_t record_bytes;
};

/* clang-format off */
#define WIRE_FIELD(record, field, kind, help) { #field, kind, offsetof(record, field), help }
#define WIRE_TYPE(id, name, record, fields, help) \
    { id, name, help, fields, sizeof(fields) / sizeof((fields)[0]), sizeof(record) }
/* clang-format on */

/* Memory that the caller supplies, filled with whole frames. */
struct wire_buffer {
    char *data;
    size_t size, capacity;
};

/* False, with the buffer unchanged, when the frame does not fit in it or in a frame. */
bool wire_append(struct wire_buffer *buffer, const struct wire_type *type, const void *record);

struct wire_frame {
    unsigned id;
    struct wire_bytes body;
};

enum wire_status { WIRE_FRAME, WIRE_INCOMPLETE, WIRE_DAMAGED };

/* Takes one frame off the front of `input`, which only WIRE_FRAME changes. */
enum wire_status wire_take_frame(struct wire_bytes *input, struct wire_frame *frame);
/* Fills `record`, whose text then points into the frame. False when the frame is damaged. */
bool wire_decode(const struct wire_type *type, struct wire_frame frame, void *record);

struct wire_bytes wire_text(const char *text);
