#include "cli/console.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/command.h"
#include "io/output.h"

#define CLEAR_LINE "\r\033[K"

enum { DEFAULT_WIDTH = 100, NARROWEST = 60, WIDEST = 140 };

static bool is_terminal(int descriptor)
{
    return isatty(descriptor) && !str_is(str_of(getenv("TERM")), "dumb");
}

__attribute__((format(printf, 2, 0))) static void print_line(const char *prefix, const char *format,
                                                             va_list arguments)
{
    struct buf raw = { 0 }, line = { 0 };

    buf_vprintf(&raw, format, arguments);
    buf_printf(&line, "%s%s", is_terminal(STDERR_FILENO) ? CLEAR_LINE : "", prefix);
    utf8_add_printable(&line, buf_str(&raw));
    buf_add_char(&line, '\n');
    write_fully(STDERR_FILENO, buf_str(&line));
    buf_release(&raw);
    buf_release(&line);
}

#define DEFINE_PRINTER(function, prefix)                                                           \
    void function(const char *format, ...)                                                         \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        print_line(prefix, format, arguments);                                                     \
        va_end(arguments);                                                                         \
    }

DEFINE_PRINTER(console_error, "flockprof: ")
DEFINE_PRINTER(console_warning, "flockprof: warning: ")
DEFINE_PRINTER(console_status, "")

void console_progress(struct str text)
{
    if (is_terminal(STDERR_FILENO))
        dprintf(STDERR_FILENO, CLEAR_LINE "%.*s",
                STR_ARG(utf8_head(text, console_screen(STDERR_FILENO).width - 1)));
}

struct screen console_screen(int descriptor)
{
    struct winsize size = { 0 };

    ioctl(descriptor, TIOCGWINSZ, &size);
    return (struct screen){
        .width = size.ws_col ? MIN(MAX(size.ws_col, NARROWEST), WIDEST) : DEFAULT_WIDTH,
        .colour = is_terminal(descriptor) && !str_of(getenv("NO_COLOR")).size,
    };
}

int console_print(struct str bytes)
{
    if (write_fully(STDOUT_FILENO, bytes))
        return EXIT_DONE;
    console_error("cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILED;
}

int console_show(struct screen *screen)
{
    int status = console_print(buf_str(&screen->text));

    buf_release(&screen->text);
    return status;
}
