#include "cli/command.h"
#include "comm/mesh.h"
#include "comm/mosaic.h"
#include "io/same_file.h"

struct settings {
    const char *graph, *partition, *output;
    int64_t rank_count;
};

static const struct settings defaults = { .output = "-", .rank_count = INT_NULL };

static const struct option_spec options[] = {
    OPTION(struct settings, graph, 'g', "graph", "FILE",
           "The number of vertices, then a line of neighbours, counted from 1, for each"),
    OPTION(struct settings, partition, 'p', "partition", "FILE",
           "The rank that owns each vertex, one a line"),
    OPTION(struct settings, rank_count, 'n', "nprocs", "RANKS", "The number of ranks"),
    OPTION(struct settings, output, 'o', "output", "FILE", "Write to FILE, not standard output"),
};

static bool convert(struct arena *arena, const struct settings *settings, struct error *err)
{
    struct matrix matrix;
    struct output *output = NULL;

    if (check_not_same_file(settings->graph, settings->output, err) &&
        check_not_same_file(settings->partition, settings->output, err) &&
        mesh_count_traffic(arena, settings->graph, settings->partition,
                           (size_t)settings->rank_count, &matrix, err) &&
        (output = output_open(settings->output, err)) &&
        mosaic_write(output, &matrix, STR("faces"), err))
        return output_commit(output, err);
    output_discard(output);
    return false;
}

static int run(const struct invocation *invocation, const void *opaque)
{
    const struct settings *settings = opaque;
    struct error err = { 0 };

    if (!settings->graph || !settings->partition || settings->rank_count == INT_NULL)
        return usage_error(invocation, "-g, -p and -n are all needed");
    if (settings->rank_count < 1 || settings->rank_count > MATRIX_MAX_SIZE)
        return usage_error(invocation, "-n must be from 1 to %d", MATRIX_MAX_SIZE);
    return convert(invocation->arena, settings, &err) ? EXIT_DONE
                                                      : command_failed(invocation, &err);
}

const struct command mesh2mosaic_command = {
    .name = "mesh2mosaic",
    .summary = "Work out a mosaic from a mesh and its partition",
    .operands = "",
    .description = "Counts the faces that each rank's part of a mesh shares with each other part, "
                   "and writes them as a mosaic for patmat and place. It takes the flags of "
                   "PATtools' write_comms_stats.py, and also reads METIS graph files.",
    .examples = "flockprof mesh2mosaic -g mesh.graph -p mesh.graph.part.512 -n 512 -o mesh.csv",
    COMMAND_OPTIONS(options, defaults),
    .has_link = true,
    .run = run,
};
