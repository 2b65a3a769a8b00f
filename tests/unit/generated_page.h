/* Pages of docs/ whose end is generated from the code. */
#pragma once

#include <stdio.h>

#include "base/buf.h"
#include "io/output.h"
#include "tests/unit/unit.h"

#define GENERATED_MARK "<!-- The rest is generated from the code. -->\n"

/* With FLOCKPROF_UPDATE_DOCS set, it rewrites the page instead of failing. */
static void assert_page_is_current(const char *path, void (*generate)(struct buf *out))
{
    struct buf actual = { 0 }, expected = { 0 };
    FILE *file = fopen(path, "r");
    struct error err;

    assert_non_null(file);
    actual.size = fread(buf_reserve(&actual, MIB), 1, MIB, file);
    fclose(file);
    buf_add(&expected, str_before(buf_str(&actual), GENERATED_MARK));
    buf_add_text(&expected, GENERATED_MARK);
    generate(&expected);
    if (getenv("FLOCKPROF_UPDATE_DOCS"))
        assert_true(output_write_file(path, buf_str(&expected), &err));
    else if (!str_equals(buf_str(&actual), buf_str(&expected)))
        fail_msg("run `FLOCKPROF_UPDATE_DOCS=1 ctest --test-dir build` to update %s", path);
    buf_release(&actual);
    buf_release(&expected);
}
