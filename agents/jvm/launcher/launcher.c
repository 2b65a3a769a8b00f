/*
 * `flockprof run --jvm` preloads this library into the job. It adds the agent to every `java`
 * command, and has Spark preload it into executors in turn.
 *
 * Why not name the agent in the JVM's options? A JVM stops when its agent is missing or does not
 * load, and a job may reach nodes that the run does not. A missing preload is only a warning. So
 * that it loads with any C library, this file is linked against none and asks for no symbol
 * version.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wire/jvm_records.h"

/* Programs other than `java` may lack libdl, and never call these. */
#pragma weak dlopen
#pragma weak dlsym

/* The entry of the JDK's launcher library, the same from JDK 8 on. It is only passed through. */
#define LAUNCH_PARAMETERS                                                                          \
    int argc, char **argv, int tool_argc, const char **tool_argv, int class_path_count,            \
        const char **class_path, const char *full_version, const char *dot_version,                \
        const char *program, const char *launcher, unsigned char is_tool, unsigned char wildcards, \
        unsigned char windowed, int ergonomics

__attribute__((visibility("default"))) int JLI_Launch(LAUNCH_PARAMETERS);

static const char *const spark_environments[] = { "spark.executorEnv", "spark.yarn.appMasterEnv" };

enum { MAX_ADDED_WORDS = 5 };

/* Scripts ask short-lived JVMs for their version, and Spark's for the real command line. */
static bool is_worth_sampling(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "org.apache.spark.launcher.Main") == 0)
            return false;
    return argc > 1 && strcmp(argv[argc - 1], "-version") != 0;
}

/* False when memory is short. `preload` is this library, and `agent` is `PATH=OPTIONS`. */
static bool add_words(char **words, int *count, const char *agent, const char *preload)
{
    char *agent_path = strndup(agent, strcspn(agent, "="));
    bool ok = agent_path;

    if (ok && dlopen(agent_path, RTLD_NOW))
        ok = asprintf(&words[(*count)++], "-agentpath:%s", agent) > 0;
    else
        dprintf(2, "flockprof: warning: this JVM is not sampled: cannot load %s\n", agent_path);
    free(agent_path);
    for (size_t i = 0; ok && i < sizeof(spark_environments) / sizeof(*spark_environments); i++)
        ok = asprintf(&words[(*count)++], "-D%s.LD_PRELOAD=%s", spark_environments[i], preload) >
                 0 &&
             asprintf(&words[(*count)++], "-D%s." JVM_LAUNCHER_VARIABLE "=%s",
                      spark_environments[i], agent) > 0;
    return ok;
}

static void add_agent(int *argc, char ***argv)
{
    const char *agent = getenv(JVM_LAUNCHER_VARIABLE);
    const char *name = agent ? strstr(agent, JVM_AGENT_NAME) : NULL;
    char **words = calloc((size_t)*argc + MAX_ADDED_WORDS + 1, sizeof(*words));
    char *preload = NULL;
    int count = 1;

    if (!words || !name ||
        asprintf(&preload, "%.*s" JVM_LAUNCHER_NAME, (int)(name - agent), agent) < 0) {
        free(words);
        return;
    }
    if (add_words(words, &count, agent, preload)) {
        words[0] = (*argv)[0];
        for (int i = 1; i < *argc; i++)
            words[count++] = (*argv)[i];
        *argc = count;
        *argv = words;
    } else {
        free(words);
    }
    free(preload);
}

int JLI_Launch(LAUNCH_PARAMETERS)
{
    int (*launch)(LAUNCH_PARAMETERS) = dlsym(RTLD_NEXT, "JLI_Launch");

    if (!launch)
        return EXIT_FAILURE;
    if (!is_tool && is_worth_sampling(argc, argv))
        add_agent(&argc, &argv);
    return launch(argc, argv, tool_argc, tool_argv, class_path_count, class_path, full_version,
                  dot_version, program, launcher, is_tool, wildcards, windowed, ergonomics);
}
