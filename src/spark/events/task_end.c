#include "spark/events/task_end.h"

#include "base/buf.h"

static long long number_at(struct json object, const char *key)
{
    return int_or(json_int(json_get(object, key)), -1);
}

#define TEXT_AT(object, key) STR_ARG(json_str(json_get(object, key)))

static void describe_fetch_failure(struct buf *out, struct json reason)
{
    struct json address = json_get(reason, "Block Manager Address");

    buf_add_text(out, "FetchFailed(");
    if (json_is_object(address))
        buf_printf(out, "BlockManagerId(%.*s, %.*s, %lld, None)", TEXT_AT(address, "Executor ID"),
                   TEXT_AT(address, "Host"), number_at(address, "Port"));
    else
        buf_add_text(out, "null");
    buf_printf(out, ", shuffleId=%lld, mapIndex=", number_at(reason, "Shuffle ID"));
    if (number_at(reason, "Map Index") < 0)
        buf_add_text(out, "Unknown");
    else
        buf_add_int(out, number_at(reason, "Map Index"));
    buf_printf(out, ", mapId=%lld, reduceId=%lld, message=\n%.*s\n)", number_at(reason, "Map ID"),
               number_at(reason, "Reduce ID"), TEXT_AT(reason, "Message"));
}

static void describe_lost_executor(struct buf *out, struct json reason)
{
    buf_printf(out, "ExecutorLostFailure (executor %.*s exited %s)", TEXT_AT(reason, "Executor ID"),
               json_is_false(json_get(reason, "Exit Caused By App"))
                   ? "unrelated to the running tasks"
                   : "caused by one of the running tasks");
    if (json_str(json_get(reason, "Loss Reason")).data)
        buf_printf(out, " Reason: %.*s", TEXT_AT(reason, "Loss Reason"));
}

/* Rebuilds the wording of Spark's own UI. */
static enum task_outcome describe_failure(struct buf *out, struct str kind, struct json reason)
{
    if (str_is(kind, "FetchFailed")) {
        describe_fetch_failure(out, reason);
        return TASK_FETCH_FAILED;
    }
    if (str_is(kind, "ExecutorLostFailure")) {
        describe_lost_executor(out, reason);
        return TASK_EXECUTOR_LOST;
    }
    if (str_is(kind, "TaskKilled")) {
        buf_printf(
            out, "TaskKilled (%.*s)",
            STR_ARG(str_or(json_str(json_get(reason, "Kill Reason")), STR("unknown reason"))));
        return TASK_KILLED;
    }
    if (str_is(kind, "TaskCommitDenied")) {
        buf_printf(out,
                   "TaskCommitDenied (Driver denied task commit) for job: %lld, partition: %lld, "
                   "attemptNumber: %lld",
                   number_at(reason, "Job ID"), number_at(reason, "Partition ID"),
                   number_at(reason, "Attempt Number"));
        return TASK_KILLED;
    }
    if (json_str(json_get(reason, "Full Stack Trace")).data)
        buf_add(out, json_str(json_get(reason, "Full Stack Trace")));
    else if (str_is(kind, "ExceptionFailure"))
        buf_printf(out, "%.*s: %.*s", TEXT_AT(reason, "Class Name"),
                   TEXT_AT(reason, "Description"));
    else if (str_is(kind, "TaskResultLost"))
        buf_add_text(out, "TaskResultLost (result lost from block manager)");
    else
        buf_add(out, kind);
    return TASK_THREW;
}

void read_end_reason(struct builder *builder, struct json reason, struct task_end *end)
{
    struct str kind = str_or(json_str(json_get(reason, "Reason")), STR("Success"));
    struct buf text = { 0 };

    end->outcome = TASK_SUCCEEDED;
    end->reason = STR("Success");
    end->is_resubmission = str_is(kind, "Resubmitted");
    if (str_is(kind, "Success") || end->is_resubmission)
        return;
    end->outcome = describe_failure(&text, kind, reason);
    end->reason = builder_keep(builder, buf_str(&text));
    buf_release(&text);
}

static int32_t narrow(int64_t value)
{
    return (int32_t)MIN(MAX(value, 0), INT32_MAX);
}

static void keep_task(struct builder *builder, struct spark_stage *stage,
                      const struct task_end *end, uint32_t executor)
{
    enum { MAX_RESERVED_TASKS = 1024 };
    const int64_t *of = end->numbers;

    /* Small arrays leave their old copies in the arena when they grow. */
    if (!stage->tasks.capacity && stage->planned_tasks > 0) {
        stage->tasks.capacity = (size_t)MIN(stage->planned_tasks, MAX_RESERVED_TASKS);
        stage->tasks.items = arena_grow(builder->arena, NULL, 0,
                                        stage->tasks.capacity * sizeof(*stage->tasks.items));
    }
    *ARRAY_PUSH(builder->arena, &stage->tasks) = (struct spark_task){
        .id = of[END_TASK_ID],
        .launch_ms = of[END_LAUNCH_MS],
        .index = narrow(of[END_INDEX]),
        .executor = executor,
        .duration_ms = narrow(of[TASK_DURATION_MS]),
        .run_ms = narrow(of[TASK_RUN_MS]),
        .cpu_ms = narrow(of[TASK_CPU_NS] / NS_PER_MS),
        .gc_ms = narrow(of[TASK_GC_MS]),
        .deserialize_ms = narrow(of[TASK_DESERIALIZE_MS]),
        .fetch_wait_ms = narrow(of[TASK_FETCH_WAIT_MS]),
        .shuffle_write_ms = narrow(of[TASK_SHUFFLE_WRITE_NS] / NS_PER_MS),
        .input_bytes = (float)of[TASK_INPUT_BYTES],
        .shuffle_read_bytes = (float)of[TASK_SHUFFLE_READ_BYTES],
        .records_read = (float)of[TASK_INPUT_RECORDS] + (float)of[TASK_SHUFFLE_READ_RECORDS],
        .written_bytes = (float)of[TASK_OUTPUT_BYTES] + (float)of[TASK_SHUFFLE_WRITE_BYTES],
        .disk_spill_bytes = (float)of[TASK_DISK_SPILL_BYTES],
        .attempt = (uint16_t)MIN(narrow(of[END_ATTEMPT]), UINT16_MAX),
        .outcome = (uint8_t)end->outcome,
        .speculative = end->speculative,
    };
}

static void keep_notable_task(struct builder *builder, const struct spark_stage *stage,
                              const struct task_end *end, uint32_t executor)
{
    const int64_t *of = end->numbers;

    *ARRAY_PUSH(builder->arena, &builder->app->notable_tasks) = (struct notable_task){
        stage->id,
        stage->attempt,
        of[END_TASK_ID],
        of[END_ATTEMPT],
        of[END_FINISH_MS],
        of[TASK_DURATION_MS],
        of[TASK_SHUFFLE_READ_BYTES],
        of[TASK_PEAK_MEMORY_BYTES],
        executor,
        end->outcome,
        end->reason,
    };
}

static void add_to_totals(struct task_totals *totals, const struct task_end *end)
{
    const int64_t *of = end->numbers;

    totals->min_duration_ms =
        totals->count ? MIN(totals->min_duration_ms, of[TASK_DURATION_MS]) : of[TASK_DURATION_MS];
    totals->max_duration_ms = MAX(totals->max_duration_ms, of[TASK_DURATION_MS]);
    totals->max_result_bytes = MAX(totals->max_result_bytes, of[TASK_RESULT_BYTES]);
    totals->max_peak_memory_bytes = MAX(totals->max_peak_memory_bytes, of[TASK_PEAK_MEMORY_BYTES]);
    totals->count++;
    totals->killed += end->outcome == TASK_KILLED;
    totals->failed += end->outcome != TASK_KILLED && end->outcome != TASK_SUCCEEDED;
    for (size_t i = 0; i < TASK_METRIC_COUNT; i++)
        totals->sum[i] = int_add(totals->sum[i], of[i]);
}

static uint32_t note_executor(struct builder *builder, const struct task_end *end)
{
    uint32_t position = builder_executor(builder, end->texts[END_EXECUTOR]);
    struct spark_executor *executor = &builder->app->executors.items[position];

    if (!executor->host.data)
        executor->host = builder_keep(builder, end->texts[END_HOST]);
    executor->peak_heap_bytes = MAX(executor->peak_heap_bytes, end->numbers[END_HEAP_BYTES]);
    return position;
}

struct open_stage *add_task_end(struct builder *builder, struct task_end *end)
{
    int64_t *of = end->numbers;

    if (valid_id(of[END_STAGE_ID]) == INT_NULL || valid_id(of[END_STAGE_ATTEMPT]) == INT_NULL)
        return NULL;

    struct open_stage *stage = builder_stage(builder, of[END_STAGE_ID], of[END_STAGE_ATTEMPT]);

    if (end->is_resubmission) {
        *ARRAY_PUSH(&builder->scratch, &stage->resubmitted_task_ids) = of[END_TASK_ID];
        return NULL;
    }
    of[END_LAUNCH_MS] = int_or(builder_time(builder, of[END_LAUNCH_MS]), 0);
    of[END_FINISH_MS] = MAX(builder_time(builder, of[END_FINISH_MS]), of[END_LAUNCH_MS]);
    of[TASK_DURATION_MS] = of[END_FINISH_MS] - of[END_LAUNCH_MS];
    of[TASK_SHUFFLE_READ_BYTES] = int_add(of[TASK_LOCAL_BYTES], of[TASK_REMOTE_BYTES]);
    builder->app->has_cpu_time |= end->has_cpu_time;
    add_to_totals(&stage->public.totals, end);
    median_add(&stage->shuffle_reads, of[TASK_SHUFFLE_READ_BYTES]);

    uint32_t executor = note_executor(builder, end);

    if (builder->options.keep & SPARK_KEEP_TASKS)
        keep_task(builder, &stage->public, end, executor);
    if (end->outcome != TASK_SUCCEEDED || of[TASK_SHUFFLE_READ_BYTES] > SPARK_LARGE_READ_BYTES)
        keep_notable_task(builder, &stage->public, end, executor);
    return stage;
}
