/*
 * A mutex that costs nothing unless MPI allows many threads. It is never held during a call into
 * MPI, which has locks of its own and may call us while it holds them.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

struct lock {
    bool is_needed;
    pthread_mutex_t mutex;
};

static inline void lock_take(struct lock *lock)
{
    if (lock->is_needed)
        pthread_mutex_lock(&lock->mutex);
}

static inline void lock_release(struct lock *lock)
{
    if (lock->is_needed)
        pthread_mutex_unlock(&lock->mutex);
}
