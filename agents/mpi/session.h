/* One rank's recording, from MPI_Init to MPI_Finalize. */
#pragma once

#include <pthread.h>

#include "pairs.h"
#include "ticks.h"

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STORE(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

struct session {
    bool is_recording, has_many_threads;
    const struct adapter *mpi;
    struct ticks ticks;
    int64_t start_ticks, next_report_ns;
    struct mpi_tally *progress;

    pthread_mutex_t lock; /* of what follows; never held while MPI may wait */
    struct ledger ledger;
    struct pairs pairs;
    struct descriptor connection;
};

/* When MPI_Init has succeeded. Without a node agent or an adapter, nothing is recorded. */
void session_begin(struct session *session);
void session_end(struct session *session);
void session_report(struct session *session, int64_t elapsed_ns);

static inline void session_lock(struct session *session)
{
    if (session->has_many_threads)
        pthread_mutex_lock(&session->lock);
}

static inline void session_unlock(struct session *session)
{
    if (session->has_many_threads)
        pthread_mutex_unlock(&session->lock);
}

static inline void session_note_time(struct session *session, int64_t now_ticks)
{
    int64_t elapsed_ns = ticks_to_ns(&session->ticks, now_ticks - session->start_ticks);

    STORE(session->progress->duration_ns, elapsed_ns);
    if (elapsed_ns >= LOAD(session->next_report_ns))
        session_report(session, elapsed_ns);
}
