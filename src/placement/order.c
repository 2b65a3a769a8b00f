#include "placement/order.h"

#include <ctype.h>

/* The ranks in slot order, a node a line, as Cray's grid_order writes them. */
static void write_cray(struct buf *out, const struct layout *layout, size_t cores_per_rank)
{
    struct arena scratch = { 0 };
    const uint32_t *order = layout_slot_order(&scratch, layout);

    (void)cores_per_rank;
    for (size_t slot = 0; slot < layout->rank_count; slot++) {
        bool ends_node = slot + 1 == layout->rank_count ||
                         layout->nodes[order[slot + 1]] != layout->nodes[order[slot]];

        buf_add_int(out, order[slot]);
        buf_add_char(out, ends_node ? '\n' : ',');
    }
    arena_release(&scratch);
}

static void add_host(struct buf *out, const struct layout *layout, size_t node,
                     const char *stand_in)
{
    if (layout->hosts)
        buf_add(out, layout->hosts[node]);
    else if (layout->node_count == 1)
        buf_add_text(out, "localhost");
    else
        buf_printf(out, "%s%zu", stand_in, node);
}

static void write_open_mpi(struct buf *out, const struct layout *layout, size_t cores_per_rank)
{
    struct arena scratch = { 0 };
    size_t *used_slots = ARENA_ARRAY(&scratch, size_t, layout->node_count);

    for (size_t rank = 0; rank < layout->rank_count; rank++) {
        size_t core = used_slots[layout->nodes[rank]]++ * cores_per_rank;

        buf_printf(out, "rank %zu=", rank);
        add_host(out, layout, layout->nodes[rank], "+n");
        buf_printf(out, " slot=%zu", core);
        if (cores_per_rank > 1)
            buf_printf(out, "-%zu", core + cores_per_rank - 1);
        buf_add_char(out, '\n');
    }
    arena_release(&scratch);
}

static void write_slurm(struct buf *out, const struct layout *layout, size_t cores_per_rank)
{
    (void)cores_per_rank;
    for (size_t rank = 0; rank < layout->rank_count; rank++) {
        add_host(out, layout, layout->nodes[rank], "node");
        buf_add_char(out, '\n');
    }
}

const struct order_format order_formats[] = {
    { "cray", "MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=",
      " srun --distribution=block PROGRAM", NULL, write_cray },
    { "openmpi", "mpirun --rankfile ", " PROGRAM",
      "the nodes are written as +n0, +n1 and so on, which mpirun takes only in a batch allocation",
      write_open_mpi },
    { "slurm", "SLURM_HOSTFILE=", " srun --distribution=arbitrary PROGRAM",
      "the nodes are written as node0, node1 and so on, and srun needs their real names",
      write_slurm },
    { NULL },
};

bool order_accepts_host(struct str host)
{
    for (size_t i = 0; i < host.size; i++)
        if (!isalnum((unsigned char)host.data[i]) &&
            !(i && host.data[i] && strchr("-_.:", host.data[i])))
            return false;
    return host.size > 0;
}
