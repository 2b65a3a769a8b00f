/* A node agent's records, from frames to series. */
#include "host/reader.h"
#include "store/frames.h"
#include "store/schema.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct wire_bytes rest = { (const char *)data, size };
    struct record_stream stream = { .node = STR_INIT("node") };
    struct profile *profile = profile_new();
    void *state = host_reader.begin(profile);

    for (struct wire_frame frame; wire_take_frame(&rest, &frame) == WIRE_FRAME;) {
        const struct wire_type *type = schema_record_table(frame.id);
        struct any_record record;

        if (type && record_decode(type, frame, 0, &record))
            host_reader.add(state, &stream, type, &record);
    }
    host_reader.finish(state);
    profile_free(profile);
    return 0;
}
