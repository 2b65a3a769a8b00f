/* Users' text made fit for XML and for font libraries, which refuse more than a terminal does. */
#pragma once

#include "base/buf.h"

/*
 * Adds at most `max_characters`, with U+FFFD for invalid bytes and for Unicode's noncharacters, and
 * with a space for each control character but, if it is wanted, the line feed. Escapes nothing.
 */
void xml_add_legal_text(struct buf *out, struct str text, size_t max_characters, bool keep_lines);
