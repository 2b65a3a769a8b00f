/* Tasks with the same data take longer on one node, or on one executor, than on the others. */
#include "diagnose/remedy.h"
#include "diagnose/rules.h"
#include "diagnose/spark_nodes.h"
#include "diagnose/task_data.h"

/* Times the others' median: the suspect's median, and even its faster tasks. */
static const double SLOW_RATIO = 1.5, FASTER_TASKS_RATIO = 1.25;
static const double LEAST_EXCESS_MS = 100, LEAST_COLD_EXCESS_MS = 4000;
/* One slow task is a straggler. Two will do where their data is known to be ordinary. */
enum { LEAST_TASKS = 3, LEAST_MEASURED_TASKS = 2 };

/* The medians of one stage. */
struct slowdown {
    struct step *step;
    double own_ms, others_ms;
};

/* A node or, where there is only one, an executor. */
struct suspect {
    uint32_t executor; /* one of its own */
    struct numbers times,
        recorded_times; /* in the stage at hand; the first less what is explained */
    ARRAY(struct slowdown) slowdowns;
    size_t slow_tasks, measured_tasks;
    double slow_ms, compared_ms;
};

struct line_up {
    struct suspect *suspects;
    size_t *by_executor;
    size_t count;
    bool by_host;
};

static struct line_up line_up(struct inquiry *inquiry)
{
    const struct spark_app *app = inquiry->schedule->app;
    size_t count = app->executors.count;
    struct line_up all = { ARENA_ARRAY(inquiry->scratch, struct suspect, count),
                           ARENA_ARRAY(inquiry->scratch, size_t, count), count, false };
    struct interner hosts = { 0 };
    struct str first_host = STR_NULL;

    ARRAY_EACH(executor, &app->executors) {
        if (str_is(executor->id, "driver"))
            continue;
        first_host = str_or(first_host, executor->host);
        all.by_host |= !str_equals(first_host, executor->host);
    }
    for (size_t i = 0; i < count; i++) {
        struct str host = app->executors.items[i].host;

        all.by_executor[i] = all.by_host ? intern(&hosts, inquiry->scratch, host) : i;
        all.suspects[all.by_executor[i]].executor = (uint32_t)i;
    }
    return all;
}

static void judge(struct inquiry *inquiry, struct suspect *suspect, struct step *step,
                  double others_ms, double least_excess_ms, bool measured)
{
    double own_ms = numbers_median(&suspect->times);
    double tasks = (double)suspect->times.count;

    suspect->compared_ms += own_ms * tasks;
    if (own_ms < SLOW_RATIO * others_ms || own_ms < others_ms + least_excess_ms ||
        numbers_quantile(&suspect->times, 0.25) < FASTER_TASKS_RATIO * others_ms)
        return;
    *ARRAY_PUSH(inquiry->scratch, &suspect->slowdowns) =
        (struct slowdown){ step, own_ms, others_ms };
    suspect->slow_tasks += suspect->times.count;
    suspect->measured_tasks += measured ? suspect->times.count : 0;
    suspect->slow_ms += own_ms * tasks;
}

/* A task with more data than the median is scaled down to it; one with far more or less is no
 * guide. */
static void compare_within(struct inquiry *inquiry, struct line_up *all, struct step *step)
{
    struct task_profile tasks = task_profile_of(step, false);
    bool measured = tasks.median_data[DATA_RECORDS] > 0 || tasks.median_data[DATA_BYTES_READ] > 0;
    bool all_cold = true;
    struct int_list present = { 0 };
    struct numbers medians = { 0 };

    ARRAY_EACH(piece, &step->pieces) {
        size_t position = all->by_executor[piece->task->executor];
        struct numbers *times = &all->suspects[position].times;
        double data;

        task_largest_measure(&tasks, piece->task, &data);
        if (!piece_is_comparable(piece) || data > 2 ||
            (measured && data < 0.5 && tasks.median_data[DATA_RECORDS] > 0))
            continue;
        if (!times->count)
            *ARRAY_PUSH(inquiry->scratch, &present) = (int64_t)position;
        *ARRAY_PUSH(inquiry->scratch, times) = piece_steady_ms(piece) / fmax(data, 1);
        *ARRAY_PUSH(inquiry->scratch, &all->suspects[position].recorded_times) =
            fmax(piece->task->duration_ms - piece->warm_up_ms, 0) / fmax(data, 1);
        all_cold &= piece->cohort == COHORT_COLD;
    }
    ARRAY_EACH(position, &present)
        *ARRAY_PUSH(inquiry->scratch, &medians) =
            numbers_median(&all->suspects[*position].recorded_times);

    double usual_ms = numbers_median(&medians);

    ARRAY_EACH(position, &present) {
        if (present.count > 1)
            judge(inquiry, &all->suspects[*position], step, usual_ms,
                  all_cold ? LEAST_COLD_EXCESS_MS : LEAST_EXCESS_MS, measured);
        all->suspects[*position].times.count = all->suspects[*position].recorded_times.count = 0;
    }
}

struct speed_up {
    const struct line_up *all;
    const struct suspect *suspect;
    double share;
};

static double excess_ms(const struct piece *piece, const void *context)
{
    const struct speed_up *speed_up = context;
    size_t position = speed_up->all->by_executor[piece->task->executor];

    return &speed_up->all->suspects[position] == speed_up->suspect
               ? piece_steady_ms(piece) * speed_up->share
               : 0;
}

/* Where the extra time went, as far as Spark's own metrics say. */
static const char *symptom(const struct line_up *all, const struct suspect *suspect,
                           const struct slowdown *slowdown)
{
    double run_ms = 0, cpu_ms = 0, gc_ms = 0, wait_ms = 0;
    double extra = 1 - slowdown->others_ms / slowdown->own_ms;

    ARRAY_EACH(task, &slowdown->step->stage->tasks) {
        if (&all->suspects[all->by_executor[task->executor]] != suspect)
            continue;
        run_ms += task->run_ms;
        cpu_ms += task->cpu_ms;
        gc_ms += task->gc_ms;
        wait_ms += (double)task->fetch_wait_ms + task->shuffle_write_ms;
    }
    if (gc_ms > extra * run_ms / 2)
        return " Garbage collection there accounts for most of the difference.";
    if (wait_ms > extra * run_ms / 2)
        return " Shuffle I/O there accounts for most of the difference.";
    if (cpu_ms > (1 - extra / 2) * run_ms)
        return " They were on the CPU throughout, so its cores are slower.";
    return cpu_ms > 0 ? " They spent the extra time off the CPU." : "";
}

static void describe(struct inquiry *inquiry, const struct line_up *all,
                     const struct suspect *suspect, const struct remedy *remedy,
                     struct finding *finding)
{
    const struct spark_executor *executor =
        &inquiry->schedule->app->executors.items[suspect->executor];
    const struct node *node = node_of_executor(inquiry->profile, inquiry->schedule->app, executor);
    const struct slowdown *worst = suspect->slowdowns.items;

    while (worst->step != remedy->worst)
        worst++;
    finding->node = node ? node->name : executor->host;
    finding->executor = all->by_host ? STR_NULL : executor->id;

    struct str name =
        all->by_host ? finding->node : SAY(inquiry, "executor %.*s", STR_ARG(executor->id));

    finding->title = SAY(inquiry, "Tasks run slowly on %.*s", STR_ARG(name));
    finding->evidence =
        SAY(inquiry,
            "In stage %lld a task took %s there and %s elsewhere%s. It was slow in %s task%s "
            "of %zu stage%s.%s",
            (long long)finding->stage, human_ms(worst->own_ms).text,
            human_ms(worst->others_ms).text, suspect->measured_tasks ? ", for the same data" : "",
            human_count((double)suspect->slow_tasks).text, plural((int64_t)suspect->slow_tasks),
            suspect->slowdowns.count, plural((int64_t)suspect->slowdowns.count),
            symptom(all, suspect, worst));
    finding->advice =
        SAY(inquiry,
            "Check %.*s for %s, or take it out of the cluster. Meanwhile, "
            "spark.speculation=true reruns its slow tasks elsewhere.",
            STR_ARG(finding->node),
            node ? "a slow CPU, disk or link" : "other work and for a slow CPU, disk or link");
}

static void price(struct inquiry *inquiry, const struct line_up *all, const struct suspect *suspect)
{
    struct remedy remedy = { 0 };

    ARRAY_EACH(slowdown, &suspect->slowdowns) {
        struct speed_up speed_up = { all, suspect, 1 - slowdown->others_ms / slowdown->own_ms };

        remedy_cut(inquiry, &remedy, slowdown->step, excess_ms, &speed_up);
    }

    double seconds = remedy_seconds(inquiry, &remedy);

    if (inquiry_matters(inquiry, seconds)) {
        struct finding *finding = inquiry_add(inquiry, seconds);

        remedy_locate(inquiry, &remedy, finding);
        describe(inquiry, all, suspect, &remedy, finding);
    }
}

void rule_slow_node(struct inquiry *inquiry)
{
    struct line_up all = line_up(inquiry);

    if (all.count < 2)
        return;
    ARRAY_EACH(step, &inquiry->schedule->steps)
        if (step->pieces.count > 1 && (double)step->stage->totals.max_duration_ms > LEAST_EXCESS_MS)
            compare_within(inquiry, &all, step);
    /* Among many stages, any node is slow in some by chance. */
    for (const struct suspect *suspect = all.suspects; suspect < all.suspects + all.count;
         suspect++)
        if ((suspect->slow_tasks >= LEAST_TASKS ||
             suspect->measured_tasks >= LEAST_MEASURED_TASKS) &&
            suspect->slow_ms >= suspect->compared_ms / 3)
            price(inquiry, &all, suspect);
}
