#pragma once

#include "arguments.h"

/* The data that this rank contributes to a collective, or writes to a file. */
int64_t payload_bytes(const struct arguments *arguments);
