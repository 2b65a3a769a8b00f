/* The traffic that a partitioned mesh will cause, as PATtools' write_comms_stats.py counts it. */
#pragma once

#include "base/error.h"
#include "model/matrix.h"

/*
 * Each neighbour that a vertex lists, and that has another owner, adds 1 from the vertex's owner to
 * the neighbour's. Errors name the file and the line.
 */
bool mesh_count_traffic(struct arena *arena, const char *graph_path, const char *partition_path,
                        size_t rank_count, struct matrix *matrix, struct error *err);
