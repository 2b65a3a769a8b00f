#include "base/xml_text.h"

#include "base/utf8.h"

void xml_add_legal_text(struct buf *out, struct str text, size_t max_characters, bool keep_lines)
{
    for (; text.size && max_characters; max_characters--) {
        uint32_t character = utf8_take(&text);
        bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);

        if (is_control && !(keep_lines && character == '\n'))
            character = ' ';
        else if ((character & 0xfffe) == 0xfffe || (character >= 0xfdd0 && character <= 0xfdef))
            character = UTF8_REPLACEMENT;
        utf8_add(out, character);
    }
}
