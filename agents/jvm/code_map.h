/* Where the JVM's generated code lies: names the stub or method that a repaired walk skipped. */
#pragma once

#include "agent.h"

struct code {
    jmethodID method; /* or */
    const char *stub; /* lives for ever */
};

/* Listening to the compilers also makes them record where methods are between safepoints. */
bool code_map_start(void);
/* For an agent that is attached late: asks for the code that exists already. */
void code_map_catch_up(void);
void JNICALL code_map_on_method(jvmtiEnv *env, jmethodID method, jint size_bytes, const void *start,
                                jint map_length, const jvmtiAddrLocationMap *map, const void *info);
void JNICALL code_map_on_stub(jvmtiEnv *env, const char *name, const void *start, jint size_bytes);

bool code_map_may_hold(uintptr_t address);    /* async-signal-safe */
struct code code_map_find(uintptr_t address); /* zeroed when unknown */
