/* How a bare shell on a node becomes the node agent, and which files suit which node. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

#define NODE_AGENT_NAME "flockprof-node"

/*
 * The script prints a line that bootstrap_machine finds. It then reads a line with the agent's
 * size, and the agent, and runs that from a file which has lost its name already. Nothing more may
 * be sent until the agent says hello. `first_folder` may be NULL, and holds no quote.
 */
void bootstrap_write_script(struct buf *out, const char *first_folder);
/* The node's architecture, once `output` holds that line; login banners may precede it. */
struct str bootstrap_machine(struct str output);

struct agent_file {
    struct str path, bytes;
};

/* The files of lib/flockprof, each read once. Zeroed, it is empty. */
struct agent_files {
    ARRAY_FIELDS(struct agent_file);
};

/* The build of `name` for `machine`, which comes from a node and may hold anything. */
bool agent_files_get(struct agent_files *files, struct arena *arena, struct str machine,
                     const char *name, struct str *bytes, struct error *err);
