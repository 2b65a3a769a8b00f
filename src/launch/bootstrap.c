#include "launch/bootstrap.h"

#include <fcntl.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "io/path.h"

#define MARK "flockprof-machine:"

/*
 * One compound command, so that the shell has read all of it before it runs any. A folder is
 * tried for room and for exec first, since the agent can be read only once. The timeout ends a
 * transfer whose link was cut.
 */
#define SCRIPT                                                                                     \
    "{ found=; umask 077\n"                                                                        \
    "for folder in '%s' \"$TMPDIR\" /tmp /var/tmp /dev/shm \"$XDG_RUNTIME_DIR\" \"$HOME\"; do\n"   \
    "  [ -n \"$folder\" ] && file=$(mktemp \"$folder/flockprof-node.XXXXXX\") || continue\n"       \
    "  head -c 2000000 /dev/zero >\"$file\" && echo 'exit 0' >\"$file\" &&\n"                      \
    "    chmod 700 \"$file\" && \"$file\" && exec 3>\"$file\" 4<\"$file\" && found=1\n"            \
    "  rm -f \"$file\"; [ -n \"$found\" ] && break\n"                                              \
    "done 2>/dev/null\n"                                                                           \
    "[ -n \"$found\" ] || { echo 'no folder there lets us write and run a program (tried /tmp, "   \
    "/var/tmp, /dev/shm and the home folder); name one with --node-dir' >&2; exit 1; }\n"          \
    "echo; echo " MARK "$(uname -m)\n"                                                             \
    "limit=; timeout 5 true 2>/dev/null && limit='timeout 300'\n"                                  \
    "$limit sh -c 'read size && head -c $size >&3 && [ $(wc -c <&4) -eq $size ]' &&\n"             \
    "  exec 3>&- && exec /proc/self/fd/4\n"                                                        \
    "exit 1; }\n"

void bootstrap_write_script(struct buf *out, const char *first_folder)
{
    buf_printf(out, SCRIPT, first_folder ? first_folder : "");
}

struct str bootstrap_machine(struct str output)
{
    struct str rest = str_after(output, "\n" MARK);

    return str_contains(rest, "\n") ? str_before(rest, "\n") : STR_NULL;
}

static bool read_whole(struct arena *arena, const char *path, struct str *bytes)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return false;

    off_t size = MAX(lseek(descriptor, 0, SEEK_END), 0);
    char *data = arena_alloc(arena, 1, (size_t)size);
    bool ok = pread(descriptor, data, (size_t)size, 0) == size;

    close(descriptor);
    *bytes = (struct str){ data, (size_t)size };
    return ok;
}

bool agent_files_get(struct agent_files *files, struct arena *arena, struct str machine,
                     const char *name, struct str *bytes, struct error *err)
{
    struct utsname here = { 0 };

    uname(&here);
    machine = path_safe_name(arena, machine);

    struct str path = path_of_agent(
        arena,
        str_is(machine, here.machine) ? name : str_format(arena, "%s/%s", machine.data, name).data);

    ARRAY_EACH(file, files) {
        if (str_equals(file->path, path)) {
            *bytes = file->bytes;
            return true;
        }
    }
    if (!read_whole(arena, path.data, bytes))
        return error_from_errno(err, "this flockprof has no %s for %s: %s", name, machine.data,
                                path.data);
    *ARRAY_PUSH(arena, files) = (struct agent_file){ path, *bytes };
    return true;
}
