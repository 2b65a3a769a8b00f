#include "diagnose/budget.h"

#include "diagnose/replay/capacity.h"
#include "diagnose/settings.h"
#include "diagnose/stats.h"

enum slot_use {
    USE_WORK,
    USE_GC,
    USE_FETCH,
    USE_OVERHEAD,
    USE_FAILED,
    USE_IDLE,
    USE_NONE_YET,
    USE_COUNT
};

static const char *const use_names[USE_COUNT] = {
    [USE_WORK] = "tasks working",
    [USE_GC] = "garbage collection",
    [USE_FETCH] = "waiting for shuffle data",
    [USE_OVERHEAD] = "scheduling and unpacking tasks",
    [USE_FAILED] = "failed and redone tasks",
    [USE_IDLE] = "idle slots",
    [USE_NONE_YET] = "waiting for executors",
};

static void add_step_uses(const struct step *step, double uses_ms[USE_COUNT])
{
    ARRAY_EACH(piece, &step->pieces) {
        const struct spark_task *task = piece->task;
        double wasted_ms = (double)piece->failed_ms + piece->lost_ms;
        double kept_ms = fmax(piece->ms - wasted_ms, 0), run_ms = clamp(task->run_ms, 0, kept_ms);
        double gc_ms = clamp(task->gc_ms, 0, run_ms);
        double fetch_ms = clamp(task->fetch_wait_ms, 0, run_ms - gc_ms);

        uses_ms[USE_FAILED] += wasted_ms;
        uses_ms[USE_OVERHEAD] += kept_ms - run_ms;
        uses_ms[USE_GC] += gc_ms;
        uses_ms[USE_FETCH] += fetch_ms;
        uses_ms[USE_WORK] += run_ms - gc_ms - fetch_ms;
    }
}

double useful_task_ms(const struct schedule *schedule)
{
    double uses_ms[USE_COUNT] = { 0 };

    ARRAY_EACH(step, &schedule->steps)
        add_step_uses(step, uses_ms);
    return uses_ms[USE_WORK];
}

/* Until its first task, a phase that begins on a new executor waited for that to be ready. */
static double first_work_ms(const struct schedule *schedule, const struct phase *phase)
{
    const struct step *step = &schedule->steps.items[phase->first_step];

    if (!step->pieces.count || step->pieces.items[0].cohort != COHORT_COLD ||
        spark_is_local(schedule->app))
        return phase->start_ms;
    return clamp(schedule_time(schedule, step->pieces.items[0].task->launch_ms), phase->start_ms,
                 phase->end_ms);
}

static void add_phase(const struct schedule *schedule, const struct phase *phase,
                      double wall_ms[USE_COUNT])
{
    double start_ms = first_work_ms(schedule, phase), length_ms = phase->end_ms - start_ms;
    double uses_ms[USE_COUNT] = { 0 }, used_ms = 0;

    for (size_t i = 0; i < phase->step_count; i++)
        add_step_uses(&schedule->steps.items[phase->first_step + i], uses_ms);
    for (size_t use = 0; use < USE_COUNT; use++)
        used_ms += uses_ms[use];

    double slot_ms = fmax(capacity_slot_ms(&schedule->capacity, start_ms, phase->end_ms), used_ms);

    for (size_t use = 0; use < USE_COUNT; use++)
        wall_ms[use] += length_ms * share_of(uses_ms[use], slot_ms);
    wall_ms[USE_NONE_YET] += start_ms - phase->start_ms;
    wall_ms[USE_IDLE] += length_ms * (1 - share_of(used_ms, slot_ms));
}

static void add_part(struct arena *arena, struct time_parts *parts, const char *name, double ms,
                     double whole_ms)
{
    if (ms >= 0.5)
        *ARRAY_PUSH(arena, parts) = (struct time_part){ str_of(name), round(ms) / 1000,
                                                        round(1000 * share_of(ms, whole_ms)) / 10 };
}

struct time_parts budget_of_app(struct arena *arena, const struct schedule *schedule)
{
    struct time_parts parts = { 0 };
    size_t count = schedule->phases.count;
    double whole_ms = schedule->duration_ms, wall_ms[USE_COUNT] = { 0 };
    double first_ms = count ? schedule->phases.items[0].start_ms : whole_ms;
    double last_ms = count ? schedule->phases.items[count - 1].end_ms : whole_ms;
    bool is_compacted = schedule->app->is_compacted;

    ARRAY_EACH(phase, &schedule->phases)
        add_phase(schedule, phase, wall_ms);
    add_part(arena, &parts, is_compacted ? "compacted away" : "start-up", first_ms, whole_ms);
    for (size_t use = 0; use < USE_COUNT; use++)
        add_part(arena, &parts, use_names[use], wall_ms[use], whole_ms);
    add_part(arena, &parts, "driver between stages", last_ms - first_ms - schedule->busy_ms,
             whole_ms);
    add_part(arena, &parts, "after the last stage", whole_ms - last_ms, whole_ms);
    return parts;
}

struct time_parts budget_of_ranks(struct arena *arena, const struct traffic *traffic)
{
    struct time_parts parts = { 0 };
    double kinds_ms[MPI_CALL_KIND_COUNT] = { 0 }, elapsed_ms = 0, mpi_ms = 0, ranks = 0;

    ARRAY_EACH(rank, &traffic->ranks) {
        if (rank->elapsed_ns == INT_NULL)
            continue;
        ranks++;
        elapsed_ms += (double)rank->elapsed_ns / NS_PER_MS;
        ARRAY_EACH(call, &rank->calls) {
            kinds_ms[call->kind] += (double)call->duration_ns / NS_PER_MS;
            mpi_ms += (double)call->duration_ns / NS_PER_MS;
        }
    }

    /* Threads that are in MPI side by side can add up to more than the rank's time. */
    double whole_ms = share_of(elapsed_ms, ranks),
           scale = share_of(whole_ms, fmax(elapsed_ms, mpi_ms));

    add_part(arena, &parts, "computing", scale * (elapsed_ms - mpi_ms), whole_ms);
    for (enum mpi_call_kind kind = 0; kind < MPI_CALL_KIND_COUNT; kind++)
        add_part(arena, &parts, str_format(arena, "MPI: %s", mpi_call_kind_name(kind)).data,
                 scale * kinds_ms[kind], whole_ms);
    return parts;
}
