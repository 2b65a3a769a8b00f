/*
 * What JVMTI does not tell of a thread that was running before the agent: it comes from the tables
 * that HotSpot exports for debuggers. Nothing here writes to the JVM.
 */
#pragma once

#include <sys/types.h>

#include "agent.h"

struct native_thread {
    pid_t tid;
    JNIEnv *jni;
    uintptr_t stack_start, stack_end;
};

/* False when the thread has ended, or the JVM is not HotSpot. */
bool hotspot_find_thread(JNIEnv *jni, jthread thread, struct native_thread *found);
