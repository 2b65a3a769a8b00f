#include "thread_hooks.h"

#include <string.h>

#include "task_tag.h"
#include "threads.h"

static void(JNICALL *set_native_name)(JNIEnv *jni, jobject thread, jstring name);
static void(JNICALL *start_thread)(JNIEnv *jni, jobject thread);

static void JNICALL on_rename(JNIEnv *jni, jobject thread, jstring name)
{
    const char *text = name ? (*jni)->GetStringUTFChars(jni, name, NULL) : NULL;

    if (text) {
        threads_rename(thread, text);
        (*jni)->ReleaseStringUTFChars(jni, name, text);
    }
    clear_exception(jni);
    set_native_name(jni, thread, name);
}

/* Tasks also start threads that outlive them, so only those that feed a child process inherit. */
static bool works_for_task(jthread thread)
{
    jvmtiThreadInfo info = { 0 };
    bool feeds = !(*jvmti)->GetThreadInfo(jvmti, thread, &info) && info.name &&
                 (strstr(info.name, "stdout writer for ") == info.name ||
                  strstr(info.name, "stdin writer for ") == info.name);

    release_jvmti(info.name);
    return feeds;
}

static void JNICALL on_start(JNIEnv *jni, jobject thread)
{
    struct thread *parent = threads_current();

    if (parent && parent->tag != TAG_NONE && works_for_task(thread))
        (*jvmti)->SetTag(jvmti, thread, (jlong)parent->tag); /* the thread reads it as it starts */
    start_thread(jni, thread);
}

void thread_hooks_prepare(void)
{
    set_native_name = find_jvm_symbol("JVM_SetNativeThreadName");
    start_thread = find_jvm_symbol("JVM_StartThread");
}

void JNICALL thread_hooks_on_bind(jvmtiEnv *env UNUSED, JNIEnv *jni UNUSED, jthread thread UNUSED,
                                  jmethodID method UNUSED, void *address, void **new_address)
{
    if (address == (void *)set_native_name)
        *new_address = (void *)on_rename;
    else if (address == (void *)start_thread)
        *new_address = (void *)on_start;
}

void thread_hooks_install(JNIEnv *jni)
{
    const JNINativeMethod methods[] = {
        { "setNativeName", "(Ljava/lang/String;)V", (void *)on_rename },
        { "start0", "()V", (void *)on_start },
    };
    jclass class = (*jni)->FindClass(jni, "java/lang/Thread");

    if (class && set_native_name && start_thread)
        (*jni)->RegisterNatives(jni, class, methods, COUNT_OF(methods));
    clear_exception(jni);
}
