/* What every unit test includes: cmocka, with the headers that it needs, and seeded randomness. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/str.h"

#define assert_str(actual, expected)                                                               \
    do {                                                                                           \
        struct str got = (actual);                                                                 \
        if (!str_is(got, (expected)))                                                              \
            fail_msg("got \"%.*s\", expected \"%s\"", STR_ARG(got), (expected));                   \
    } while (0)

/* SplitMix64: the same sequence on every machine. */
static inline uint64_t random_next(uint64_t *seed)
{
    uint64_t mixed = (*seed += 0x9e3779b97f4a7c15U);

    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
    return mixed ^ (mixed >> 31);
}

static inline uint64_t random_below(uint64_t *seed, uint64_t limit)
{
    return random_next(seed) % limit;
}
