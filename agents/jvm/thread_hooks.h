/*
 * Wraps two native methods of java.lang.Thread. Spark names a thread after its task, so a rename
 * tells the stage at the very moment that it changes; a start lets PySpark's writer inherit it.
 */
#pragma once

#include "agent.h"

void thread_hooks_prepare(void);
/* For an agent that is loaded with the JVM. */
void JNICALL thread_hooks_on_bind(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                  void *address, void **new_address);
/* For one that is attached later. From JDK 17 on, the JVM logs a warning for each method. */
void thread_hooks_install(JNIEnv *jni);
