#include "agent.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "payload.h"
#include "session.h"

#define RARE __attribute__((noinline, cold))

enum {
    MPI_OK = 0,
    MPI_FAILED = 15, /* an error class in every MPI */
    /*
     * A polling call can cost less than reading the clock twice. Once it has proved frequent and
     * short, one call in a stride stands for the time of all. A prime avoids a program's rhythms.
     */
    ALWAYS_TIMED_CALLS = 4096,
    SHORT_CALL_NS = 1000,
    TIMING_STRIDE = 127,
};

struct call_state call_states[CALL_COUNT];
__thread bool is_inside_call __attribute__((tls_model("initial-exec")));
static struct session session = { .lock = PTHREAD_MUTEX_INITIALIZER };

static RARE struct mpi_tally *open_tally(enum call_id id)
{
    session_lock(&session);

    struct mpi_tally *tally = call_states[id].tally;

    if (!tally && (tally = ledger_add(&session.ledger, MPI_TALLY_CALL, calls[id].kind))) {
        snprintf(tally->name, sizeof(tally->name), "%s", calls[id].name);
        __atomic_store_n(&call_states[id].tally, tally, __ATOMIC_RELEASE);
    }
    session_unlock(&session);
    return tally;
}

static void add(int64_t *total, int64_t amount)
{
    if (session.has_many_threads)
        __atomic_fetch_add(total, amount, __ATOMIC_RELAXED);
    else
        *total += amount;
}

static int64_t count_traffic(const struct arguments *arguments, const word *requests_before)
{
    if (arguments->call->shape >= SHAPE_BCAST)
        return payload_bytes(arguments);
    session_lock(&session);
    if (requests_before)
        pairs_follow_requests(&session.pairs, arguments, requests_before);

    int64_t bytes = pairs_count(&session.pairs, arguments);

    session_unlock(&session);
    return bytes;
}

static void add_time(enum call_id id, struct mpi_tally *tally, int64_t began, int64_t ended)
{
    struct call_state *state = &call_states[id];
    int64_t duration_ns = ticks_to_ns(&session.ticks, ended - began - session.ticks.reading_cost);

    add(&tally->duration_ns, duration_ns * (1 + state->weight));
    if (calls[id].flags & POLLS && !session.has_many_threads) {
        bool is_cheap =
            tally->count >= ALWAYS_TIMED_CALLS && tally->duration_ns < tally->count * SHORT_CALL_NS;

        state->untimed_left = state->weight = is_cheap ? TIMING_STRIDE - 1 : 0;
    }
    session_note_time(&session, ended);
}

/* All the counting follows the call, when its message is already on its way. */
static int record_call(enum call_id id, any_function next, const word *words, invoker invoke)
{
    struct call_state *state = &call_states[id];
    struct arguments arguments = { session.mpi, &calls[id], words };
    word *requests_before =
        LOAD(session.pairs.has_buffered_requests) ? pairs_note_requests(&arguments) : NULL;
    bool is_timed = state->untimed_left <= 0;
    int64_t began = is_timed ? ticks_now(&session.ticks) : 0;
    int result = invoke(next, words);
    int64_t ended = is_timed ? ticks_now(&session.ticks) : 0;
    int saved_errno = errno;
    struct mpi_tally *tally = __atomic_load_n(&state->tally, __ATOMIC_ACQUIRE);

    if (tally || (tally = open_tally(id))) {
        add(&tally->count, 1);
        if (calls[id].shape != SHAPE_TIMED && result == MPI_OK)
            add(&tally->bytes, count_traffic(&arguments, requests_before));
        if (is_timed)
            add_time(id, tally, began, ended);
        else
            state->untimed_left--;
    }
    if (requests_before)
        free(requests_before);
    errno = saved_errno;
    return result;
}

static RARE int initialise(any_function next, const word *words, invoker invoke)
{
    if (session.mpi)
        return invoke(next, words);
    ticks_begin_calibration(&session.ticks);

    int result = invoke(next, words), saved_errno = errno;

    if (result == MPI_OK)
        session_begin(&session);
    errno = saved_errno;
    return result;
}

static RARE void finalise(void)
{
    for (size_t id = 0; id < CALL_COUNT; id++)
        call_states[id].untimed_left = 0;
    session_end(&session);
}

/* Also from inside another call: libraries free their communicators in attribute callbacks. */
static void forget_handle(enum call_id id, const word *words)
{
    struct arguments arguments = { session.mpi, &calls[id], words };

    if (!words[0])
        return;
    session_lock(&session);
    if (calls[id].shape == SHAPE_FREE_GROUP)
        pairs_forget_group(&session.pairs, argument_handle_at(&arguments, 0, 0));
    else
        pairs_forget_request(&session.pairs, argument_handle_at(&arguments, 0, 0));
    session_unlock(&session);
}

static bool count_fits_int(const word *words, int position)
{
    return (int64_t)words[position] == (int)words[position];
}

/*
 * A program that tests for MPI 4's functions, as mpi4py does, finds ours even when its library has
 * none. It then gets the older function, which it would have chosen itself.
 */
static RARE int stand_in(enum call_id id, enum entry entry, const word *words, invoker invoke)
{
    const struct call *call = &calls[id];
    bool fits = call->flags & (LARGE | LARGE_AT_2) &&
                count_fits_int(words, call->flags & LARGE ? 1 : 2) &&
                (call->shape != SHAPE_SENDRECV || count_fits_int(words, 6));

    for (enum call_id older = 0; fits && older < id; older++)
        if (strlen(calls[older].name) + strlen("_c") == strlen(call->name) &&
            strncmp(calls[older].name, call->name, strlen(calls[older].name)) == 0)
            return agent_intercept(older, entry, words, invoke);
    return MPI_FAILED;
}

static RARE any_function find_next(enum call_id id, enum entry entry)
{
    static bool is_missing[CALL_COUNT][ENTRY_COUNT];
    any_function next = LOAD(is_missing[id][entry]) ? NULL : library_find_call(id, entry);

    STORE(is_missing[id][entry], !next);
    STORE(call_states[id].next[entry], next);
    return next;
}

int agent_intercept(enum call_id id, enum entry entry, const word *words, invoker invoke)
{
    any_function next = LOAD(call_states[id].next[entry]);
    enum shape shape = calls[id].shape;
    bool is_recording = LOAD(session.is_recording);
    int result;

    if (!next && !(next = find_next(id, entry)))
        return stand_in(id, entry, words, invoke);
    if (is_recording && (shape == SHAPE_FREE_GROUP || shape == SHAPE_FREE_REQUEST))
        forget_handle(id, words);
    if (is_inside_call)
        return invoke(next, words);

    is_inside_call = true;
    if (shape == SHAPE_INIT) {
        result = initialise(next, words, invoke);
    } else if (!is_recording) {
        result = invoke(next, words);
    } else if (shape == SHAPE_FINALIZE) {
        finalise();
        result = invoke(next, words);
    } else {
        result = record_call(id, next, words, invoke);
    }
    is_inside_call = false;
    return result;
}
