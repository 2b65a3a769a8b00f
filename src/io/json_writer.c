#include "io/json_writer.h"

#include "base/utf8.h"

static void add_quoted(struct buf *out, struct str text)
{
    buf_add_char(out, '"');
    while (text.size) {
        uint32_t character = utf8_take(&text);

        if (character == '"' || character == '\\')
            buf_printf(out, "\\%c", (char)character);
        else if (character == '\n')
            buf_add_text(out, "\\n");
        else if (character < ' ' || character == '<' || (character >= 0x7f && character < 0xa0))
            buf_printf(out, "\\u%04x", character);
        else
            utf8_add(out, character);
    }
    buf_add_char(out, '"');
}

/* The last byte tells whether a value came before, so the writer needs no state. */
static void begin_value(struct buf *out, const char *key)
{
    if (out->size && !strchr("{[>\n", out->data[out->size - 1]))
        buf_add_char(out, ',');
    if (key) {
        add_quoted(out, str_of(key));
        buf_add_char(out, ':');
    }
}

void json_open_object(struct buf *out, const char *key)
{
    begin_value(out, key);
    buf_add_char(out, '{');
}

void json_close_object(struct buf *out)
{
    buf_add_char(out, '}');
}

void json_open_array(struct buf *out, const char *key)
{
    begin_value(out, key);
    buf_add_char(out, '[');
}

void json_close_array(struct buf *out)
{
    buf_add_char(out, ']');
}

void json_put_int(struct buf *out, const char *key, int64_t value)
{
    begin_value(out, key);
    if (value == INT_NULL)
        buf_add_text(out, "null");
    else
        buf_add_int(out, value);
}

void json_put_real(struct buf *out, const char *key, double value)
{
    begin_value(out, key);
    if (isfinite(value))
        buf_add_real(out, value);
    else
        buf_add_text(out, "null");
}

void json_put_bool(struct buf *out, const char *key, bool value)
{
    begin_value(out, key);
    buf_add_text(out, value ? "true" : "false");
}

void json_put_str(struct buf *out, const char *key, struct str value)
{
    begin_value(out, key);
    if (value.data)
        add_quoted(out, value);
    else
        buf_add_text(out, "null");
}
