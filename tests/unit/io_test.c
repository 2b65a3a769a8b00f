#include "tests/unit/unit.h"

#include "base/buf.h"
#include "io/json.h"
#include "io/json_writer.h"
#include "io/lines.h"
#include "io/path.h"
#include "io/sorter.h"
#include "io/text.h"
#include "wire/hello.h"

static void read_lines_back(const char *line_end, bool read_ahead)
{
    enum { LINE_COUNT = 400 };
    struct buf text = { 0 };
    size_t sizes[LINE_COUNT];
    uint64_t seed = 1;
    struct error err;
    struct str line;

    for (size_t i = 0; i < LINE_COUNT; i++) {
        sizes[i] = 1 + random_below(&seed, i % 40 ? 9000 : 400000);
        buf_add_repeated(&text, (char)('a' + i % 26), sizes[i]);
        buf_add_text(&text, i + 1 < LINE_COUNT ? line_end : "");
    }

    struct line_reader *reader =
        line_reader_new(source_from_memory(buf_str(&text)),
                        (struct line_reader_options){ .read_ahead = read_ahead });

    for (size_t i = 0; i < LINE_COUNT; i++) {
        assert_int_equal(line_reader_next(reader, &line, &err), LINE_READY);
        assert_int_equal(line.size, sizes[i]);
        assert_int_equal(line.data[line.size - 1], 'a' + i % 26);
    }
    assert_int_equal(line_reader_next(reader, &line, &err), LINE_END);
    line_reader_free(reader);
    buf_release(&text);
}

static void lines_of_any_length_and_ending_come_back(void **state)
{
    (void)state;
    read_lines_back("\n", false);
    read_lines_back("\n", true);
    read_lines_back("\r\n", true);
    read_lines_back("\r", false);
}

static void an_endless_line_is_refused(void **state)
{
    struct buf text = { 0 };
    struct error err;
    struct str line;

    (void)state;
    buf_add_text(&text, "short\n");
    buf_add_repeated(&text, 'x', MIB);

    struct line_reader *reader =
        line_reader_new(source_from_memory(buf_str(&text)),
                        (struct line_reader_options){ .max_line_bytes = 200 * KIB });

    assert_int_equal(line_reader_next(reader, &line, &err), LINE_READY);
    assert_int_equal(line_reader_next(reader, &line, &err), LINE_FAILED);
    assert_string_equal(err.message, "a line is longer than the limit of 200 KiB");
    line_reader_free(reader);
    buf_release(&text);
}

static void a_false_block_length_is_refused(void **state)
{
    struct error err;
    struct str bytes = STR("LZ4Block\x25\x00\x00\x00\xf0\x00\x00\x00\xf0\x00\x00\x00\x00");

    (void)state;
    assert_null(text_open(source_from_memory(bytes), &err));
    assert_true(str_contains(str_of(err.message), "claims 4026531840 bytes"));
}

static void json_survives_bad_unicode_and_round_trips(void **state)
{
    struct json_parser *parser = json_parser_new();
    struct buf written = { 0 };
    struct json root;
    struct error err;

    (void)state;
    assert_true(
        json_parse(parser, STR("{\"a\":\"x\\ud83d \\\\ud800 \xe9 \\ud83d\\ude00\"}"), &root, &err));
    assert_str(json_str(json_get(root, "a")),
               "x\xef\xbf\xbd \\ud800 \xef\xbf\xbd \xf0\x9f\x98\x80");
    json_open_array(&written, NULL);
    json_put_str(&written, NULL, STR("</script>\"\\\n\001"));
    json_put_int(&written, NULL, INT_NULL);
    json_close_array(&written);
    assert_str(buf_str(&written), "[\"\\u003c/script>\\\"\\\\\\n\\u0001\",null]");
    buf_release(&written);
    json_parser_free(parser);
}

static bool take_in_order(void *context, struct str record, struct error *err)
{
    int64_t *previous = context, value;

    (void)err;
    assert_true(str_to_int(str_trim(record), &value) && value > previous[0]);
    previous[0] = value;
    previous[1]++;
    return true;
}

static void the_sorter_is_stable_through_its_file(void **state)
{
    enum { COUNT = 5000 };
    struct sorter *sorter = sorter_new(100 * KIB);
    int64_t last_and_count[2] = { -1, 0 };
    struct buf record = { 0 };
    uint64_t seed = 2;
    struct error err;

    (void)state;
    for (int64_t i = 0; i < COUNT; i++) {
        int64_t key = (int64_t)random_below(&seed, 50);

        record.size = 0;
        buf_add_int(&record, key * COUNT + i);
        buf_add_repeated(&record, ' ', random_below(&seed, i % 1000 ? 200 : 90000));
        assert_true(sorter_add(sorter, key, buf_str(&record), &err));
    }
    assert_true(sorter_drain(sorter, take_in_order, last_and_count, &err));
    assert_int_equal(last_and_count[1], COUNT);
    sorter_free(sorter);
    buf_release(&record);
}

static void names_stay_inside_their_folder(void **state)
{
    struct arena arena = { 0 };

    (void)state;
    assert_str(path_safe_name(&arena, STR("../../etc/x\n")), "_._.._etc_x_");
    assert_str(path_absolute(&arena, STR("/a/./b//../c/")), "/a/c");
    arena_release(&arena);
}

static void a_frame_is_whole_or_waits_for_more(void **state)
{
    char storage[256];
    struct wire_buffer buffer = { storage, 0, sizeof(storage) };
    struct hello_record sent = { wire_text(WIRE_MAGIC), -1, .pid = WIRE_NULL,
                                 .realtime_ns = INT64_MAX },
                        got;
    struct wire_frame frame;

    (void)state;
    assert_true(wire_append(&buffer, &hello_type, &sent));
    for (size_t size = 0; size < buffer.size; size++)
        assert_int_equal(wire_take_frame(&(struct wire_bytes){ storage, size }, &frame),
                         WIRE_INCOMPLETE);
    assert_true(wire_peek_hello((struct wire_bytes){ storage, buffer.size }, &got));
    assert_true(got.version == -1 && got.pid == WIRE_NULL && got.realtime_ns == INT64_MAX);
    buffer.capacity = 2 * buffer.size - 1;
    assert_false(wire_append(&buffer, &hello_type, &sent));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_of_any_length_and_ending_come_back),
        cmocka_unit_test(an_endless_line_is_refused),
        cmocka_unit_test(a_false_block_length_is_refused),
        cmocka_unit_test(json_survives_bad_unicode_and_round_trips),
        cmocka_unit_test(the_sorter_is_stable_through_its_file),
        cmocka_unit_test(names_stay_inside_their_folder),
        cmocka_unit_test(a_frame_is_whole_or_waits_for_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
