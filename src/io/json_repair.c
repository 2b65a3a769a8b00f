#include "io/json_repair.h"

#include "base/utf8.h"

enum { ESCAPE_BYTES = 6 };

/* Whether the text starts with \uD and then one of `third_digits`. */
static bool starts_with_surrogate(struct str text, const char *third_digits)
{
    return text.size >= ESCAPE_BYTES && str_starts_with(text, "\\u") &&
           (text.data[2] | 0x20) == 'd' && text.data[3] && strchr(third_digits, text.data[3]);
}

void json_repair_text(struct buf *out, struct str text)
{
    static const char high[] = "89abAB", low[] = "cdefCDEF";

    while (text.size) {
        size_t kept = 0;

        if (starts_with_surrogate(text, high) &&
            starts_with_surrogate(str_skip(text, ESCAPE_BYTES), low)) {
            kept = 2 * ESCAPE_BYTES;
        } else if (starts_with_surrogate(text, high) || starts_with_surrogate(text, low)) {
            utf8_add(out, UTF8_REPLACEMENT);
            text = str_skip(text, ESCAPE_BYTES);
        } else if (str_starts_with(text, "\\\\")) {
            kept = 2;
        } else {
            utf8_add(out, utf8_take(&text));
        }
        buf_add(out, str_head(text, kept));
        text = str_skip(text, kept);
    }
}
