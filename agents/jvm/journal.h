/*
 * The recent records, and those who read them. The journal is two chapters, each of which makes
 * sense alone; a reader is a place in them. So a live client gets the history, and a slow reader
 * costs no memory: it is cut off when its chapter is written over.
 */
#pragma once

#include "agent.h"
#include "wire/frame.h"

enum reader_status { READER_DONE, READER_WAITING, READER_FAILED };

struct journal_reader {
    int descriptor; /* a file or a non-blocking socket; -1 for none */
    bool is_socket;
    uint64_t chapter;
    size_t offset;
};

bool journal_create(void);
size_t journal_room(void); /* bytes left in the chapter */
void journal_begin_chapter(void);
void journal_append(const struct wire_type *type, const void *record);

/* Takes the descriptor and sends the hello. False, with errno set and it closed, on failure. */
bool journal_open_reader(struct journal_reader *reader, int descriptor, bool is_socket);
/* Sends what the reader has not had. A failure sets errno and closes the reader. */
enum reader_status journal_send(struct journal_reader *reader);
void journal_close_reader(struct journal_reader *reader);
