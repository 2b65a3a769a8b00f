/* Turns events, and what the kernel and the JVM know, into records. For the writer alone. */
#pragma once

#include "walker.h"
#include "wire/jvm_options.h"

bool recorder_create(JNIEnv *jni, const struct jvm_options *options, const struct walker *walker);
/* Takes the ring's events. */
void recorder_drain(JNIEnv *jni);
/* Less urgent work, for a few times a second. */
void recorder_poll(JNIEnv *jni);
/* Ends a period: writes its sums, the CPU time that no sample saw, and a status. */
void recorder_report(JNIEnv *jni, bool ended);
