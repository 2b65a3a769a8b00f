/* Placing a feature's file at one path on every node. */
#include "launch/run_state.h"
#include "model/records.h"

static bool can_use(const struct peer *peer, size_t folder)
{
    return peer->state == PEER_CONNECTED && (uint64_t)peer->usable_folders >> folder & 1;
}

/* Of the folders that this machine can use, the first that the most nodes can. */
static bool choose_shelf(struct run *run, const struct peer *local, struct error *err)
{
    size_t best_count = 0;

    for (size_t folder = 0; folder < run->folders.count; folder++) {
        size_t count = 0;

        ARRAY_EACH(peer, &run->cluster.peers)
            count += can_use(*peer, folder);
        if (can_use(local, folder) && count > best_count) {
            best_count = count;
            run->shelf_folder = folder;
        }
    }
    if (!best_count)
        return error_set(err, ERROR_SYSTEM,
                         "no folder on this machine lets every user load a library from it; name "
                         "one with --node-dir");
    run->shelf = str_format(&run->arena, "%s/flockprof-%s",
                            run->folders.items[run->shelf_folder].data, run->token);
    return true;
}

static void send_file(struct run *run, struct peer *peer, const char *name)
{
    struct error err = { 0 };
    struct str bytes;

    peer->problem = STR_NULL;
    if (peer->state != PEER_CONNECTED)
        return;
    if (!can_use(peer, run->shelf_folder))
        peer->problem = str_format(
            &run->arena, "%s is noexec, full or not writable there; name a folder with --node-dir",
            run->folders.items[run->shelf_folder].data);
    else if (agent_files_get(&run->cluster.context.files, &run->arena,
                             str_of_wire(peer->facts.machine), name, &bytes, &err))
        peer_place(peer, run->shelf, name, bytes);
    else
        peer->problem = str_copy(&run->arena, str_of(err.message));
}

/* Empty when the peer has the file. */
static struct str why_not_placed(const struct peer *peer)
{
    return peer->state == PEER_CONNECTED ? peer->problem : peer->failure;
}

bool run_place_file(struct run *run, const char *name, struct placed_file *placed,
                    struct error *err)
{
    enum { AT_ONCE = 256 }; /* each has a copy of the file in its queue */
    struct peer *local = run_local_peer(run);

    if (!run_settle(run, err) ||
        (local->state == PEER_CONNECTED && !run->shelf.data && !choose_shelf(run, local, err)))
        return false;
    for (size_t i = 0; i < run->cluster.peers.count && run->shelf.data; i++) {
        send_file(run, run->cluster.peers.items[i], name);
        if (((i + 1) % AT_ONCE == 0 || i + 1 == run->cluster.peers.count) && !run_settle(run, err))
            return false;
    }
    if (why_not_placed(local).size)
        return error_set(err, ERROR_SYSTEM, "cannot place %s on this machine: %s", name,
                         why_not_placed(local).data);
    *placed = (struct placed_file){ str_format(&run->arena, "%s/%s", run->shelf.data, name).data };
    ARRAY_EACH(peer, &run->cluster.peers)
        if (why_not_placed(*peer).size)
            *ARRAY_PUSH(&run->arena, &placed->failures) =
                (struct placement_failure){ (*peer)->address.name, why_not_placed(*peer) };
    return true;
}
