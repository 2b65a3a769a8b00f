#include "launch/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { KEPT_ERROR_BYTES = 2048 };

static bool watch(struct pipe *pipe, int operation, int descriptor, uint32_t events)
{
    struct epoll_event event = {
        events, { .ptr = descriptor == pipe->data ? &pipe->data_watch : &pipe->errors_watch }
    };

    return epoll_ctl(pipe->epoll, operation, descriptor, &event) == 0;
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool pipe_open(struct pipe *pipe, void *owner, int epoll, const struct inheritance *inherited,
               struct child_spec spec, struct error *err)
{
    int data[2] = { -1, -1 }, errors[2] = { -1, -1 };
    bool ok = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, data) == 0 &&
              pipe2(errors, O_CLOEXEC) == 0 && fcntl(errors[0], F_SETFL, O_NONBLOCK) == 0;

    *pipe = (struct pipe){ .owns_group = spec.kind == CHILD_DETACHED,
                           .epoll = epoll,
                           .data = data[0],
                           .errors = errors[0],
                           .data_watch = { owner, false },
                           .errors_watch = { owner, true } };
    spec.input = spec.output = data[1];
    spec.errors = errors[1];
    if (!ok || !watch(pipe, EPOLL_CTL_ADD, pipe->data, EPOLLIN) ||
        !watch(pipe, EPOLL_CTL_ADD, pipe->errors, EPOLLIN))
        error_from_errno(err, "cannot open a link%s",
                         errno == EMFILE ? " (raise `ulimit -n`)" : "");
    else
        pipe->child = child_start(inherited, &spec, err);
    pipe->child = MAX(pipe->child, 0);
    close_end(&data[1]);
    close_end(&errors[1]);
    return pipe->child;
}

bool pipe_flush(struct pipe *pipe)
{
    struct outgoing *out = &pipe->outgoing;
    bool moved = false;

    while (pipe->data >= 0 && (out->bytes.size || out->borrowed.size)) {
        struct str next =
            out->bytes.size ? str_skip(buf_str(&out->bytes), out->sent) : out->borrowed;
        ssize_t count = send(pipe->data, next.data, next.size, MSG_DONTWAIT | MSG_NOSIGNAL);

        if (count < 0 && errno == EAGAIN)
            break;
        /* After any other failure, reading comes to the end of the stream. */
        moved |= count > 0;
        count = count < 0 ? (ssize_t)next.size : count;
        if (!out->bytes.size) {
            out->borrowed = str_skip(next, (size_t)count);
        } else if ((out->sent += (size_t)count) == out->bytes.size) {
            out->sent = 0;
            buf_release(&out->bytes);
        }
    }

    bool awaits_room = out->bytes.size || out->borrowed.size;

    if (pipe->data >= 0 && awaits_room != pipe->awaits_room)
        watch(pipe, EPOLL_CTL_MOD, pipe->data, awaits_room ? EPOLLIN | EPOLLOUT : EPOLLIN);
    pipe->awaits_room = awaits_room;
    return moved;
}

bool pipe_read(struct pipe *pipe, char *buffer, size_t capacity, struct str *bytes)
{
    ssize_t count = recv(pipe->data, buffer, capacity, MSG_DONTWAIT);

    *bytes = (struct str){ buffer, (size_t)MAX(count, 0) };
    return count > 0 || (count < 0 && errno == EAGAIN);
}

void pipe_read_errors(struct pipe *pipe)
{
    struct buf *text = &pipe->error_text;
    char bytes[1 << 16];
    ssize_t count = read(pipe->errors, bytes, sizeof(bytes));

    if (count == 0)
        close_end(&pipe->errors);
    buf_add(text, (struct str){ bytes, (size_t)MAX(count, 0) });
    if (text->size > KEPT_ERROR_BYTES) {
        memmove(text->data, text->data + text->size - KEPT_ERROR_BYTES, KEPT_ERROR_BYTES);
        text->size = KEPT_ERROR_BYTES;
    }
}

void pipe_hang_up(struct pipe *pipe)
{
    close_end(&pipe->data);
}

void pipe_signal(const struct pipe *pipe, int number)
{
    if (pipe->child)
        kill(pipe->owns_group ? -pipe->child : pipe->child, number);
}

bool pipe_has_ended(struct pipe *pipe)
{
    if (pipe->child && child_has_ended(pipe->child, &pipe->exit_status)) {
        pipe->child = 0;
        pipe_read_errors(pipe);
    }
    return !pipe->child;
}

void pipe_close(struct pipe *pipe)
{
    pipe_signal(pipe, SIGKILL);
    child_kill(pipe->child);
    pipe->child = 0;
    close_end(&pipe->data);
    close_end(&pipe->errors);
    buf_release(&pipe->outgoing.bytes);
    buf_release(&pipe->error_text);
}
