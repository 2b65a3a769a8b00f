#include "wire/jvm_records.h"

#define INFO(...) WIRE_FIELD(struct jvm_info_record, __VA_ARGS__)
static const struct wire_field info_fields[] = {
    INFO(time_ns, WIRE_TIME, "When frames, stacks and threads began to be numbered afresh"),
    INFO(version, WIRE_TEXT, "Version of the JVM"),
    INFO(main_class, WIRE_TEXT, "Main class or jar, without its arguments"),
    INFO(session, WIRE_TEXT, "The agent's `sessionname` option"),
    INFO(app_id, WIRE_TEXT, "Spark application, for an executor"),
    INFO(executor, WIRE_TEXT, "Spark's id of the executor"),
    INFO(walker, WIRE_TEXT, "How stacks are taken: `async` or `safepoint`"),
    INFO(biased, WIRE_INT, "1 when stacks are taken at safepoints only"),
    INFO(interval_ns, WIRE_INT, "A thread's CPU time between its samples"),
    INFO(max_heap_bytes, WIRE_INT, "Limit of the heap"),
};
const struct wire_type jvm_info_type =
    WIRE_TYPE(48, "jvm_info", struct jvm_info_record, info_fields, "A JVM that is sampled");

#define FRAME(...) WIRE_FIELD(struct jvm_frame_record, __VA_ARGS__)
static const struct wire_field frame_fields[] = {
    FRAME(id, WIRE_INT, "Number of the frame"),
    FRAME(kind, WIRE_INT, "0 method, 1 allocated or locked class, 2 JVM stub, 3 label"),
    FRAME(class_signature, WIRE_TEXT, "As in `Ljava/lang/String;`"),
    FRAME(name, WIRE_TEXT, "Name of the method, stub or label"),
};
const struct wire_type jvm_frame_type =
    WIRE_TYPE(49, "jvm_frame", struct jvm_frame_record, frame_fields, "A frame of JVM stacks");

#define STACK(...) WIRE_FIELD(struct jvm_stack_record, __VA_ARGS__)
static const struct wire_field stack_fields[] = {
    STACK(first_id, WIRE_INT, "The stack that ends in the first frame; the next ones count on"),
    STACK(caller, WIRE_INT, "The stack that calls the first frame; 0 for none"),
    STACK(frames, WIRE_BLOB, "Frames, outermost first, as 16-bit little-endian numbers"),
};
const struct wire_type jvm_stack_type = WIRE_TYPE(50, "jvm_stack", struct jvm_stack_record,
                                                  stack_fields, "Stacks that extend a known one");

#define THREAD(...) WIRE_FIELD(struct jvm_thread_record, __VA_ARGS__)
static const struct wire_field thread_fields[] = {
    THREAD(id, WIRE_INT, "Number of the name"),
    THREAD(name, WIRE_TEXT, "The name, without Spark's task and stage"),
};
const struct wire_type jvm_thread_type =
    WIRE_TYPE(51, "jvm_thread", struct jvm_thread_record, thread_fields, "A JVM thread's name");

#define SAMPLE(...) WIRE_FIELD(struct jvm_sample_record, __VA_ARGS__)
static const struct wire_field sample_fields[] = {
    SAMPLE(time_ns, WIRE_TIME, "Middle of the period, of about a second, that is summed up"),
    SAMPLE(kind, WIRE_INT, "0 CPU, 1 wall clock, 2 allocation, 3 contended monitor"),
    SAMPLE(stack, WIRE_INT, "See jvm_stack"),
    SAMPLE(thread, WIRE_INT, "See jvm_thread; 0 for none"),
    SAMPLE(stage, WIRE_INT, "Spark stage; null outside tasks and before Spark 3.1"),
    SAMPLE(task, WIRE_INT, "Spark task id; null outside tasks"),
    SAMPLE(count, WIRE_INT, "Samples or events; 0 for CPU time that was read from the kernel"),
    SAMPLE(weight, WIRE_INT, "Nanoseconds, or bytes for allocations"),
};
const struct wire_type jvm_sample_type = WIRE_TYPE(52, "jvm_sample", struct jvm_sample_record,
                                                   sample_fields, "Like samples of a JVM, summed");

#define GC(...) WIRE_FIELD(struct jvm_gc_record, __VA_ARGS__)
static const struct wire_field gc_fields[] = {
    GC(time_ns, WIRE_TIME, "Start of the pause"),
    GC(duration_ns, WIRE_INT, "Length of the pause"),
};
const struct wire_type jvm_gc_type =
    WIRE_TYPE(53, "jvm_gc", struct jvm_gc_record, gc_fields, "A pause for garbage collection");

#define STATUS(...) WIRE_FIELD(struct jvm_status_record, __VA_ARGS__)
static const struct wire_field status_fields[] = {
    STATUS(time_ns, WIRE_TIME, "When it was read"),
    STATUS(sampling, WIRE_INT, "1 while sampling is on"),
    STATUS(ended, WIRE_INT, "1 in the last record of a JVM that shut down in order"),
    STATUS(threads, WIRE_INT, "Java threads"),
    STATUS(heap_used_bytes, WIRE_INT, "Heap in use, garbage included"),
    STATUS(heap_committed_bytes, WIRE_INT, "Heap taken from the system"),
    STATUS(cpu_ns, WIRE_INT, "The process's CPU time under sampling since the last status"),
    STATUS(samples, WIRE_INT, "CPU samples since the last status"),
    STATUS(failed, WIRE_INT, "Those of them that have no stack"),
    STATUS(repaired, WIRE_INT, "Those whose walk had to start from a calling frame"),
    STATUS(dropped, WIRE_INT, "Samples and events lost to a full buffer since the last status"),
};
const struct wire_type jvm_status_type = WIRE_TYPE(54, "jvm_status", struct jvm_status_record,
                                                   status_fields, "A JVM's state, every second");

const struct wire_type *const jvm_types[] = {
    &jvm_info_type,   &jvm_frame_type, &jvm_stack_type,  &jvm_thread_type,
    &jvm_sample_type, &jvm_gc_type,    &jvm_status_type, NULL,
};
