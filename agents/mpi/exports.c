/*
 * The functions that the program calls in place of its library's. Every argument of theirs is an
 * integer or a pointer, and each takes one word in the calling conventions of 64-bit Linux. So one
 * definition serves every MPI, whatever its handles are.
 */
#include "agent.h"

/* clang-format off */
#define LIST_1(item) item(0)
#define LIST_2(item) LIST_1(item), item(1)
#define LIST_3(item) LIST_2(item), item(2)
#define LIST_4(item) LIST_3(item), item(3)
#define LIST_5(item) LIST_4(item), item(4)
#define LIST_6(item) LIST_5(item), item(5)
#define LIST_7(item) LIST_6(item), item(6)
#define LIST_8(item) LIST_7(item), item(7)
#define LIST_9(item) LIST_8(item), item(8)
#define LIST_10(item) LIST_9(item), item(9)
#define LIST_11(item) LIST_10(item), item(10)
#define LIST_12(item) LIST_11(item), item(11)
#define LIST_13(item) LIST_12(item), item(12)
#define LIST_0 LIST_1 /* passing on a register that nobody reads does no harm */

#define PARAMETER(position) word argument_##position
#define ARGUMENT(position) argument_##position
#define ELEMENT(position) words[position]
#define CALL(function, arity, item) \
    ((int (*)(LIST_##arity(PARAMETER)))(function))(LIST_##arity(item))

#define INVOKER(arity) \
    static int invoke_##arity(any_function function, const word *words) \
    { \
        return CALL(function, arity, ELEMENT); \
    }
INVOKER(0) INVOKER(1) INVOKER(2) INVOKER(3) INVOKER(4) INVOKER(5) INVOKER(6) INVOKER(7) INVOKER(8)
INVOKER(9) INVOKER(10) INVOKER(12) INVOKER(13)

#define EXPORT(symbol, id, entry, arity, only_polls) \
    __attribute__((visibility("default"))) int symbol(LIST_##arity(PARAMETER)); \
    int symbol(LIST_##arity(PARAMETER)) \
    { \
        any_function untimed = only_polls ? agent_enter_untimed(id, entry) : NULL; \
        if (untimed) { \
            int result = CALL(untimed, arity, ARGUMENT); \
            is_inside_call = false; \
            return result; \
        } \
        return agent_intercept(id, entry, (word[]){ LIST_##arity(ARGUMENT) }, invoke_##arity); \
    }
#define ONLY_POLLS(shape, flags) ((flags) & POLLS && SHAPE_##shape == SHAPE_TIMED)
#define EXPORT_BOTH(name, arity, kind, shape, flags) \
    EXPORT(MPI_##name, CALL_##name, ENTRY_MPI, arity, ONLY_POLLS(shape, flags)) \
    EXPORT(PMPI_##name, CALL_##name, ENTRY_PMPI, arity, ONLY_POLLS(shape, flags))

EACH_CALL(EXPORT_BOTH)
