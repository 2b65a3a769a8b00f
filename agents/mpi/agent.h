/* What happens around each intercepted call. Neither its result nor errno is changed. */
#pragma once

#include "library.h"

#define HIDDEN __attribute__((visibility("hidden")))

struct call_state {
    any_function next[ENTRY_COUNT];
    struct mpi_tally *tally;
    int32_t untimed_left; /* so many more calls are only counted */
    int32_t weight;       /* how many untimed calls the next timed one stands for */
};

/* The functions that we stand in for take no context, so the agent's state is global. */
extern struct call_state call_states[CALL_COUNT] HIDDEN;
/* What MPI or another tool calls from inside an intercepted call is part of that call. */
extern __thread bool is_inside_call HIDDEN __attribute__((tls_model("initial-exec")));

/* Calls `function` with the words. There is one for each number of arguments. */
typedef int (*invoker)(any_function function, const word *words);

int agent_intercept(enum call_id id, enum entry entry, const word *words, invoker invoke);

/*
 * The short way through a polling call. When it returns a function, the call is counted: make it,
 * and then clear is_inside_call.
 */
static inline any_function agent_enter_untimed(enum call_id id, enum entry entry)
{
    struct call_state *state = &call_states[id];

    if (state->untimed_left <= 0 || is_inside_call || !state->next[entry])
        return NULL;
    state->untimed_left--;
    state->tally->count++;
    is_inside_call = true;
    return state->next[entry];
}
