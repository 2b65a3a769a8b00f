/* What a JVM agent sends to `flockprof live`, through to the screen and the page. */
#include "fuzz.h"

#include "live/view.h"
#include "stacks/jvm_reader.h"
#include "store/frames.h"
#include "store/schema.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct record_stream stream = { 0, STR("node"), STR("jvm"), 1, INT_NULL, INT_NULL };
    struct profile *profile = profile_new();
    void *reader = jvm_reader.begin(profile);
    struct wire_bytes input = { (const char *)data, size };
    struct screen screen = { .width = 80 };
    struct wire_frame frame;
    struct any_record record;

    stacks_of(profile);
    while (wire_take_frame(&input, &frame) == WIRE_FRAME) {
        const struct wire_type *type = schema_record_table(frame.id);

        if (type && record_decode(type, frame, 0, &record))
            jvm_reader.add(reader, &stream, type, &record);
    }
    jvm_reader.finish(reader);
    for (struct view view = { .stage = INT_NULL }; view.kind < SAMPLE_KIND_COUNT; view.kind++) {
        view_draw(&screen, profile, &view, 24);
        view_write_json(&screen.text, profile, &view);
    }
    buf_release(&screen.text);
    profile_free(profile);
    return 0;
}
