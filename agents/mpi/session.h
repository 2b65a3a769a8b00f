/* One rank's recording, from MPI_Init to MPI_Finalize. */
#pragma once

#include "pairs.h"
#include "ticks.h"

struct session {
    bool is_recording;
    const struct adapter *mpi;
    struct ticks ticks;
    int64_t start_ticks, next_report_ns;
    struct mpi_tally *progress;

    struct lock lock; /* of what follows */
    struct ledger ledger;
    struct pairs pairs;
    struct descriptor connection;
};

/* When MPI_Init has succeeded. Without a node agent or an adapter, nothing is recorded. */
void session_begin(struct session *session);
void session_end(struct session *session);
void session_report(struct session *session, int64_t elapsed_ns);

static inline void session_note_time(struct session *session, int64_t now_ticks)
{
    int64_t elapsed_ns = ticks_to_ns(&session->ticks, now_ticks - session->start_ticks);

    STORE(session->progress->duration_ns, elapsed_ns);
    if (elapsed_ns >= LOAD(session->next_report_ns))
        session_report(session, elapsed_ns);
}
