#include "cli/progress.h"

#include "base/clock.h"
#include "base/units.h"
#include "cli/console.h"

enum { BAR_WIDTH = 24 };

#define REDRAW_NS (100 * NS_PER_MS)

struct progress progress_begin(const char *things, size_t count, double weight)
{
    int64_t now_ns = clock_monotonic_ns();

    return (struct progress){ things, count, .weight = weight, .start_ns = now_ns,
                              .shown_ns = now_ns };
}

void progress_advance(struct progress *progress, double weight)
{
    int64_t now_ns = clock_monotonic_ns();

    progress->done++;
    progress->weight_done += weight;
    if (now_ns - progress->shown_ns < REDRAW_NS)
        return;
    progress->shown_ns = now_ns;

    double seconds = (double)(now_ns - progress->start_ns) / 1e9;
    double share = MIN(progress->weight_done / progress->weight, 1),
           rate = (double)progress->done / seconds;
    size_t filled = (size_t)(share * BAR_WIDTH);
    struct buf line = { 0 };

    buf_add_char(&line, '[');
    buf_add_repeated(&line, '#', filled);
    buf_add_repeated(&line, '.', BAR_WIDTH - filled);
    buf_printf(&line, "] %s of %s %s, %.*f/s, %s left", human_count((double)progress->done).text,
               human_count((double)progress->count).text, progress->things, rate < 10, rate,
               human_seconds(ceil(seconds / share - seconds)).text);
    console_progress(buf_str(&line));
    buf_release(&line);
}

void progress_end(void)
{
    console_progress(STR(""));
}
