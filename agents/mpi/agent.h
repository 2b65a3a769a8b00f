/* What happens around each intercepted call. Neither its result nor errno is changed. */
#pragma once

#include "library.h"
#include "stopwatch.h"

#define HIDDEN __attribute__((visibility("hidden")))

struct call_state {
    any_function next[ENTRY_COUNT];
    struct mpi_tally *tally;
    struct stopwatch stopwatch;
    /* The library's own function. Without it, as with many threads, every call is timed. */
    any_function short_way;
};

/* The functions that we stand in for take no context, so the agent's state is global. */
extern struct call_state call_states[CALL_COUNT] HIDDEN;
/* What MPI or another tool calls from inside an intercepted call is part of that call. */
extern __thread bool is_inside_call HIDDEN __attribute__((tls_model("initial-exec")));

/* One call on its way through. The caller sets the first two fields. */
struct visit {
    enum call_id id;
    const word *words;
    bool is_outermost, is_recorded, is_timed;
    int64_t began;
    word *requests_before;
};

/* Call the function that agent_enter returns with the same words, and give its result back. */
any_function agent_enter(struct visit *visit, enum entry entry);
int agent_leave(struct visit *visit, int result);

/* For polling calls: when true, the call is counted, and all that is left is to take short_way. */
static inline bool agent_pass_untimed(struct call_state *state)
{
    if (__builtin_expect(state->stopwatch.untimed_left <= 0 || is_inside_call, false))
        return false;
    state->stopwatch.untimed_left--;
    state->tally->count++;
    return true;
}
