#include "live/finder.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/clock.h"
#include "io/lines.h"
#include "io/location.h"
#include "wire/jvm_options.h"
#include "wire/jvm_records.h"

enum { MAX_LISTING_BYTES = 1 << 20, MAX_AGENTS = 1024 };

#define LOOK_INTERVAL_NS (2 * NS_PER_SECOND)
#define END_OF_LIST "flockprof-user "

/* It ends when we hang up, at the next `echo`. */
static const char listing_script[] =
    "u=$(id -u); while :; do grep -a '@" JVM_MARKER_PREFIX "' /proc/net/unix; "
    "echo \"" END_OF_LIST "$u\" || exit; sleep 2; done\n";

/* bash, which Spark needs anyway, makes the connection, so sshd need not allow forwarding. */
static const char bridge_script[] =
    "exec bash -c 'exec 3<>/dev/tcp/127.0.0.1/%d || exit; cat <&0 >&3 & cat <&3; kill $!'\n";

static const struct launcher ssh_launcher;

static bool is_this_machine(const struct node_address *node)
{
    struct utsname system = { 0 };

    uname(&system);
    return !node->user.data &&
           (str_is(node->host, "localhost") || str_is(node->host, "127.0.0.1") ||
            str_is(node->host, system.nodename));
}

static bool parse_marker(struct str line, struct found_agent *agent)
{
    struct str rest = str_trim(str_after(line, "@" JVM_MARKER_PREFIX)), uid, pid;

    return str_next_field(&rest, '/', &uid) && str_next_field(&rest, '/', &pid) &&
           str_to_int(uid, &agent->uid) && str_to_int(pid, &agent->pid) &&
           str_to_int(rest, &agent->port) && agent->port > 0 && agent->port <= UINT16_MAX;
}

static void take_list(struct finder *finder, struct arena *arena, struct str list, int64_t own_uid)
{
    struct found_agent agent;

    finder->agents.count = finder->foreign_count = 0;
    finder->has_answered = true;
    for (struct str line;
         finder->agents.count < MAX_AGENTS && str_next_field(&list, '\n', &line);) {
        if (!parse_marker(line, &agent) || (finder->only_port && agent.port != finder->only_port))
            continue;
        if (own_uid == 0 || own_uid == agent.uid)
            *ARRAY_PUSH(arena, &finder->agents) = agent;
        else
            finder->foreign_count++;
    }
}

static void look_here(struct finder *finder, struct arena *arena)
{
    struct error err = { 0 };
    struct line_reader *lines =
        line_reader_new(location_open("/proc/net/unix", &err), (struct line_reader_options){ 0 });
    struct buf list = { 0 };

    for (struct str line; lines && line_reader_next(lines, &line, &err) == LINE_READY;)
        if (str_contains(line, JVM_MARKER_PREFIX))
            buf_printf(&list, "%.*s\n", STR_ARG(line));
    if (!lines && !finder->failure.data)
        finder->failure = str_format(arena, "cannot read /proc/net/unix: %s", err.message);
    take_list(finder, arena, buf_str(&list), geteuid());
    line_reader_free(lines);
    buf_release(&list);
}

static bool names_agent_port(struct finder *finder, struct arena *arena)
{
    int port = finder->node.port;

    if (port >= jvm_default_options.first_port && port <= jvm_default_options.last_port)
        return true;
    if (!port || !is_this_machine(&finder->node))
        return false;
    finder->only_port = port;
    look_here(finder, arena);
    finder->has_answered = false;
    return finder->agents.count || finder->foreign_count;
}

void finder_start(struct finder *finder, struct arena *arena, struct node_address node,
                  const struct launcher *launcher)
{
    struct error err = { 0 };

    *finder = (struct finder){ .node = node, .channel = CHANNEL_CLOSED };
    finder->only_port = names_agent_port(finder, arena) ? node.port : 0;
    if (finder->only_port)
        finder->node.port = 0;
    finder->is_local = !launcher && !finder->node.port && is_this_machine(&node);
    if (!finder->is_local && !channel_run(&finder->channel, launcher ?: &ssh_launcher,
                                          &finder->node, listing_script, &err)) {
        finder->failure = str_copy(arena, str_of(err.message));
        finder->has_answered = true;
    }
}

static bool take_remote_lists(struct finder *finder, struct arena *arena)
{
    struct str rest = buf_str(&finder->listing), after;
    bool is_new = false;

    while ((after = str_after(str_after(rest, END_OF_LIST), "\n")).data) {
        int64_t uid = -1;

        str_to_int(str_trim(str_before(str_after(rest, END_OF_LIST), "\n")), &uid);
        take_list(finder, arena, str_before(rest, END_OF_LIST), uid);
        rest = after;
        is_new = true;
    }
    if (is_new) {
        memmove(finder->listing.data, rest.data, rest.size);
        finder->listing.size = rest.size;
    }
    return is_new;
}

bool finder_update(struct finder *finder, struct arena *arena)
{
    char buffer[1 << 14];
    struct str bytes;

    if (finder->is_local && clock_monotonic_ns() >= finder->next_look_ns) {
        finder->next_look_ns = clock_monotonic_ns() + LOOK_INTERVAL_NS;
        look_here(finder, arena);
        return true;
    }
    if (finder->channel.descriptor < 0)
        return false;
    if (channel_read(&finder->channel, buffer, sizeof(buffer), &bytes) &&
        finder->listing.size < MAX_LISTING_BYTES) {
        buf_add(&finder->listing, bytes);
        return take_remote_lists(finder, arena);
    }
    finder->failure = channel_complaint(arena, &finder->channel);
    finder->failure = finder->failure.size ? finder->failure : STR("the connection ended");
    finder->has_answered = true;
    finder_stop(finder);
    return false;
}

bool finder_connect(const struct finder *finder, const struct launcher *launcher, int port,
                    struct channel *channel, struct error *err)
{
    char script[sizeof(bridge_script) + 8];

    if (finder->is_local)
        return channel_connect(channel, "127.0.0.1", port, err);
    snprintf(script, sizeof(script), bridge_script, port);
    return channel_run(channel, launcher ?: &ssh_launcher, &finder->node, script, err);
}

void finder_stop(struct finder *finder)
{
    channel_close(&finder->channel);
    buf_release(&finder->listing);
}
