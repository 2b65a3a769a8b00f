/* A mesh graph and its partition, with a bar between the two. */
#include <sys/mman.h>
#include <unistd.h>

#include "comm/mesh.h"
#include "io/output.h"
#include "tests/fuzz/fuzz.h"

enum { RANKS = 3 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = { (const char *)data, size };
    int graph = memfd_create("graph", 0), partition = memfd_create("partition", 0);
    struct arena arena = { 0 };
    struct matrix matrix;
    struct error err;

    if (!write_fully(graph, str_before(input, "|")) ||
        !write_fully(partition, str_after(input, "|")))
        abort();
    mesh_count_traffic(&arena, str_format(&arena, "/proc/self/fd/%d", graph).data,
                       str_format(&arena, "/proc/self/fd/%d", partition).data, RANKS, &matrix,
                       &err);
    if (matrix.size != RANKS)
        abort();
    close(graph);
    close(partition);
    arena_release(&arena);
    return 0;
}
