#include "journal.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "wire/hello.h"

enum { CHAPTER_BYTES = 8 << 20 };

static struct wire_buffer chapters[2];
static uint64_t current; /* counts from 1 */

bool journal_create(void)
{
    for (size_t i = 0; i < COUNT_OF(chapters); i++)
        chapters[i] = (struct wire_buffer){ reserve_memory(CHAPTER_BYTES), 0, CHAPTER_BYTES };
    return chapters[0].data && chapters[1].data;
}

size_t journal_room(void)
{
    return CHAPTER_BYTES - chapters[current % 2].size;
}

void journal_begin_chapter(void)
{
    chapters[++current % 2].size = 0;
}

void journal_append(const struct wire_type *type, const void *record)
{
    wire_append(&chapters[current % 2], type, record);
}

void journal_close_reader(struct journal_reader *reader)
{
    int saved_errno = errno;

    if (reader->descriptor >= 0)
        close(reader->descriptor);
    reader->descriptor = -1;
    errno = saved_errno;
}

static enum reader_status send_rest(struct journal_reader *reader, const struct wire_buffer *bytes)
{
    while (reader->offset < bytes->size) {
        const char *start = bytes->data + reader->offset;
        size_t size = bytes->size - reader->offset;
        ssize_t sent = reader->is_socket ? send(reader->descriptor, start, size, MSG_NOSIGNAL)
                                         : write(reader->descriptor, start, size);

        if (sent < 0 && errno == EAGAIN)
            return READER_WAITING;
        if (sent < 0 && errno != EINTR) {
            journal_close_reader(reader);
            return READER_FAILED;
        }
        reader->offset += sent > 0 ? (size_t)sent : 0;
    }
    return READER_DONE;
}

bool journal_open_reader(struct journal_reader *reader, int descriptor, bool is_socket)
{
    char bytes[512];
    struct wire_buffer hello = { bytes, 0, sizeof(bytes) };

    *reader = (struct journal_reader){ .descriptor = descriptor, .is_socket = is_socket };
    if (descriptor < 0 || !wire_append_hello(&hello, "jvm") ||
        send_rest(reader, &hello) != READER_DONE) {
        journal_close_reader(reader);
        return false;
    }
    reader->chapter = current > 1 ? current - 1 : 1;
    reader->offset = 0;
    return true;
}

enum reader_status journal_send(struct journal_reader *reader)
{
    if (reader->descriptor < 0)
        return READER_DONE;
    if (reader->chapter + 1 < current) {
        errno = ETIMEDOUT;
        journal_close_reader(reader);
        return READER_FAILED;
    }
    for (;; reader->chapter++, reader->offset = 0) {
        enum reader_status status = send_rest(reader, &chapters[reader->chapter % 2]);

        if (status != READER_DONE || reader->chapter >= current)
            return status;
    }
}
