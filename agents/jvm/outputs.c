#include "outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "journal.h"
#include "wire/relay.h"

static struct journal_reader file = { .descriptor = -1 }, collector = { .descriptor = -1 };
static char file_path[PATH_MAX];

/* A failure shows when the file is opened. */
static void make_parent_folders(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}

static void open_file(const char *folder)
{
    const char *home = getenv("HOME");
    struct utsname system = { 0 };

    uname(&system);
    snprintf(file_path, sizeof(file_path), "%s%s/flockprof-jvm-%s-%d-%lld.stream",
             *folder ? folder
             : home  ? home
                     : ".",
             *folder ? "" : "/Snapshots", system.nodename, getpid(), (long long)time(NULL));
    make_parent_folders(file_path);
    if (!journal_open_reader(&file, open(file_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666),
                             false))
        warn("cannot write %s: %m; the JVM runs on without it", file_path);
}

static int connect_to(const char *name)
{
    struct sockaddr_un address;
    socklen_t size = relay_address(&address, name);
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&address, size) == 0)
        return descriptor;

    int saved_errno = errno;

    close(descriptor);
    errno = saved_errno;
    return -1;
}

void outputs_open(const struct jvm_options *options)
{
    if (options->save && file.descriptor < 0)
        open_file(options->dir);
    if (*options->collector && collector.descriptor < 0 &&
        !journal_open_reader(&collector, connect_to(options->collector), true))
        warn("this JVM is not recorded, because `flockprof run` is not on this node: %m");
}

bool outputs_send(void)
{
    if (journal_send(&file) == READER_FAILED)
        warn("cannot write %s any further: %m; the JVM runs on", file_path);

    enum reader_status status = journal_send(&collector);

    if (status == READER_FAILED)
        warn("`flockprof run` takes no more samples: %m; the JVM runs on");
    return status != READER_WAITING;
}
