/*
 * Preloaded into a JVM, this times any profiler's signal handler from outside. At exit it appends
 * the count, median and mean, in microseconds, of the calls on Spark's task threads to the file
 * that HANDLER_TIMES names.
 */
#include <dlfcn.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

/* Longer calls were preempted, and are left out. */
enum { MAX_US = 2000 };

static void (*handlers[NSIG])(int, siginfo_t *, void *);
static _Atomic long calls_by_us[MAX_US];

static long now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void timed_handler(int number, siginfo_t *info, void *context)
{
    long start_ns = now_ns();

    handlers[number](number, info, context);

    long spent_us = (now_ns() - start_ns + 500) / 1000;
    char thread[16] = "";

    prctl(PR_GET_NAME, thread);
    if (spent_us < MAX_US && strcmp(thread, "Executor task l") == 0)
        calls_by_us[spent_us]++;
}

int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    int (*real)(int, const struct sigaction *, struct sigaction *) = dlsym(RTLD_NEXT, "sigaction");

    if (!act || !(act->sa_flags & SA_SIGINFO) || (sig != SIGPROF && sig < SIGRTMIN))
        return real(sig, act, oact);

    struct sigaction timed = *act;

    handlers[sig] = act->sa_sigaction;
    timed.sa_sigaction = timed_handler;
    return real(sig, &timed, oact);
}

__attribute__((destructor)) static void write_times(void)
{
    const char *path = getenv("HANDLER_TIMES");
    long count = 0, total_us = 0, median_us = 0;

    for (long us = 0; us < MAX_US; us++) {
        count += calls_by_us[us];
        total_us += us * calls_by_us[us];
    }
    for (long seen = calls_by_us[0]; seen * 2 < count;)
        seen += calls_by_us[++median_us];

    FILE *file = count && path ? fopen(path, "a") : NULL;

    if (file) {
        fprintf(file, "%ld %ld %.1f\n", count, median_us, (double)total_us / (double)count);
        fclose(file);
    }
}
