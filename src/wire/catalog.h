/*
 * Every record that is kept in a recording. An id is never reused: 1 to 15 belong to the link and
 * the run, 16 to 47 to the node agent, 48 to 79 to the JVM agent and 80 to 111 to the MPI agent.
 */
#pragma once

#include "wire/frame.h"

#define WIRE_ID_LIMIT 112

/* NULL for an id that this version does not know; a reader skips such frames. */
const struct wire_type *wire_find_type(unsigned id);
