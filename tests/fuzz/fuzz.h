/*
 * A fuzz target is NAME_fuzz.c with this one function. Its seeds, and every input that once broke
 * it, are the files of seeds/NAME/. `make test` replays them and `make fuzz` searches for more.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns 0. A broken invariant calls abort(). */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
