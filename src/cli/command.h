/* A command is one file and one row in commands.c. Its option table also gives its help. */
#pragma once

#include "base/error.h"
#include "base/str.h"

enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_REGRESSION };

/* An option's kind follows from its field's type. A list takes the option many times. */
enum option_kind { OPTION_FLAG, OPTION_TEXT, OPTION_INT, OPTION_REAL, OPTION_LIST };

struct option_spec {
    char letter; /* 0 for none */
    const char *name;
    size_t offset;
    enum option_kind kind;
    const char *value_name; /* NULL for a flag */
    const char *help;       /* NULL keeps the option out of the help */
};

/* clang-format off */
#define OPTION(settings, field, letter, name, value_name, help) \
    { letter, name, offsetof(settings, field), \
      _Generic(((settings *)0)->field, bool: OPTION_FLAG, const char *: OPTION_TEXT, \
               int64_t: OPTION_INT, double: OPTION_REAL, struct str_list: OPTION_LIST), \
      value_name, help }
/* clang-format on */

/* What a command is given. Every text is also a C string. */
struct invocation {
    const struct command *command;
    struct arena *arena; /* lives until the command returns */
    struct str_list operands;
};

struct command {
    const char *name;
    const char *summary;  /* one line */
    const char *operands; /* "LOG..." */
    const char *description;
    const char *examples; /* one command a line */
    const struct option_spec *options;
    size_t option_count;
    const void *defaults; /* the settings before any option is applied */
    size_t settings_bytes;
    size_t min_operands, max_operands;
    bool options_come_first; /* the first operand ends them: the rest is another command's */
    bool has_link;           /* a link of this name to the program runs the command */
    int (*run)(const struct invocation *invocation, const void *settings);
};

#define COMMAND_OPTIONS(option_table, default_settings)                                            \
    .options = (option_table), .option_count = COUNT_OF(option_table),                             \
    .defaults = &(default_settings), .settings_bytes = sizeof(default_settings)
#define ANY_NUMBER SIZE_MAX

extern const struct command *const commands[]; /* ends with NULL */

/* Parses the arguments after the command's name and runs it. Returns the exit status. */
int command_run(const struct command *command, int argc, char **argv);

/* Each prints the message and returns the status: `return usage_error(...)`. */
int usage_error(const struct invocation *invocation, const char *format, ...) PRINTF_LIKE(2);
int command_failed(const struct invocation *invocation, const struct error *err);
