#include "base/pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/memory.h"

struct pool {
    atomic_size_t next_item;
    size_t item_count;
    void (*work)(void *context, size_t item);
    void *context;
};

size_t pool_cpu_count(void)
{
    cpu_set_t cpus;

    return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}

static void *take_items(void *argument)
{
    struct pool *pool = argument;

    for (size_t item; (item = atomic_fetch_add(&pool->next_item, 1)) < pool->item_count;)
        pool->work(pool->context, item);
    return NULL;
}

void pool_run(size_t thread_count, size_t item_count, void (*work)(void *context, size_t item),
              void *context)
{
    struct pool pool = { .item_count = item_count, .work = work, .context = context };
    size_t wanted = MIN(thread_count, item_count), started = 0;
    pthread_t *threads = xcalloc(wanted, sizeof(*threads));

    /* Where the system refuses a thread, the others do its share. */
    while (started + 1 < wanted && !pthread_create(&threads[started], NULL, take_items, &pool))
        started++;
    take_items(&pool);
    while (started)
        pthread_join(threads[--started], NULL);
    free(threads);
}
