/* What the ranks of an MPI job sent to each other, and the time that they spent in MPI. */
#pragma once

#include "base/error.h"
#include "base/str.h"
#include "model/matrix.h"
#include "wire/mpi_records.h" /* enum mpi_call_kind */

/* All calls of one MPI function by one rank. */
struct mpi_call {
    struct str name; /* "MPI_Allreduce" */
    enum mpi_call_kind kind;
    int64_t count, duration_ns;
    int64_t bytes; /* that this rank handed to MPI; receives count none */
};

struct mpi_rank {
    /* A rank that never reported has a null host and INT_NULL for every number. */
    struct str host; /* as the node calls itself */
    struct str node; /* as the user calls it: the name in the profile's nodes */
    int64_t pid;
    int64_t start_ns, end_ns; /* from the end of MPI_Init to MPI_Finalize, or to the last news */
    int64_t elapsed_ns;       /* less than end minus start when a script launched MPI again */
    int64_t mpi_ns;           /* in all its calls; threads add up, so it can exceed elapsed_ns */
    bool finalized;           /* false when it crashed, aborted or was killed */
    ARRAY(struct mpi_call) calls; /* most time first */
};

struct traffic {
    /* Point-to-point and one-sided traffic between world ranks. Its size is the number of ranks. */
    struct matrix bytes;
    /* What `bytes` counts. A mosaic names it in its header; null when it does not say. */
    struct str metric;

    /* Only a recording has these. Otherwise the matrix has size 0 and the array is empty. */
    struct matrix messages;
    ARRAY(struct mpi_rank) ranks; /* by world rank */
    struct str library;           /* "Open MPI v4.1.4" */
};

const char *mpi_call_kind_name(enum mpi_call_kind kind); /* "collective" */
int64_t mpi_rank_time_in(const struct mpi_rank *rank, enum mpi_call_kind kind);
/* Whether the values are known to be bytes, and can be shown as such. */
bool traffic_counts_bytes(const struct traffic *traffic);
/* The matrix of "bytes" or of "messages". `traffic` may be NULL, which gives a helpful error. */
const struct matrix *traffic_choose_matrix(const struct traffic *traffic, const char *metric,
                                           struct error *err);
