#include "python_workers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "task_tag.h"
#include "threads.h"

enum { MAX_PROCESSES = 1024 };

struct process {
    pid_t pid;
    bool is_child; /* of the JVM itself */
    int64_t ticks;
};

static struct process processes[MAX_PROCESSES];
static size_t process_count;

static void add_children(pid_t process, pid_t thread, bool of_jvm)
{
    char text[8192], *next = text;

    read_small_file(text, sizeof(text), "/proc/%d/task/%d/children", process, thread);
    for (pid_t child; process_count < MAX_PROCESSES && (child = (pid_t)strtol(next, &next, 10));) {
        size_t i = 0;

        while (i < process_count && processes[i].pid != child)
            i++;
        if (i == process_count)
            processes[process_count++] = (struct process){ child, of_jvm };
    }
}

/*
 * Tasks start the workers or their daemon, and Java gives each child a "process reaper" thread. So
 * the tasks' threads are looked at only while there are more reapers than known children.
 */
static void find_children(void)
{
    size_t reapers = 0, known = 0;

    for (size_t i = 0; i < process_count; i++)
        known += processes[i].is_child;
    threads_lock();
    for (size_t i = 0; i < threads_limit(); i++)
        reapers += threads_at(i)->state == THREAD_LIVE &&
                   strncmp(threads_at(i)->name, "process reaper", strlen("process reaper")) == 0;
    threads_unlock();
    if (reapers <= known)
        return;
    add_children(getpid(), getpid(), true); /* the first thread inherits from those that ended */
    for (size_t i = 0; i < threads_limit(); i++)
        if (threads_at(i)->state == THREAD_LIVE && threads_at(i)->tag != TAG_NONE)
            add_children(getpid(), threads_at(i)->native.tid, true);
}

/* User and system time; 0 for a program other than Python, and -1 when the process is gone. */
static int64_t read_ticks(pid_t pid)
{
    char text[1024];
    char *field =
        read_small_file(text, sizeof(text), "/proc/%d/stat", pid) > 0 ? strrchr(text, ')') : NULL;

    for (int skipped = 0; field && skipped < 12; skipped++)
        field = strchr(field + 1, ' ');
    if (!field)
        return -1;
    if (!strcasestr(text, "(python") && !strstr(text, "(pypy"))
        return 0;

    int64_t user_ticks = strtoll(field, &field, 10);

    return user_ticks + strtoll(field, NULL, 10);
}

int64_t python_workers_read(void)
{
    int64_t spent_ticks = 0;

    find_children();
    for (size_t i = 0; i < process_count;) {
        struct process *process = &processes[i];
        int64_t ticks = read_ticks(process->pid);

        if (ticks < process->ticks) {
            *process = processes[--process_count];
            continue;
        }
        spent_ticks += ticks - process->ticks;
        process->ticks = ticks;
        add_children(process->pid, process->pid, false);
        i++;
    }
    return spent_ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

size_t python_workers_find_tasks(uint64_t *tags, size_t capacity)
{
    size_t count = 0;

    /* Only the writer frees a record, so it may use one without the lock. */
    for (size_t i = 0; i < threads_limit() && count < capacity; i++) {
        const struct thread *thread = threads_at(i);
        jint state = 0;

        if (thread->state == THREAD_LIVE && thread->tag != TAG_NONE &&
            !(*jvmti)->GetThreadState(jvmti, thread->object, &state) &&
            state & JVMTI_THREAD_STATE_IN_NATIVE)
            tags[count++] = thread->tag;
    }
    return count;
}
