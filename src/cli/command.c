#include "cli/command.h"

#include <getopt.h>

#include "cli/console.h"
#include "cli/help.h"

enum { HELP_CODE = 'h', FIRST_OPTION_CODE = 256, KEEP_GOING = -1 };

int usage_error(const struct invocation *invocation, const char *format, ...)
{
    struct buf message = { 0 };
    va_list arguments;

    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    console_error("%s", buf_c_string(&message));
    console_status("See 'flockprof %s --help'.", invocation->command->name);
    buf_release(&message);
    return EXIT_USAGE;
}

int command_failed(const struct invocation *invocation, const struct error *err)
{
    if (err->kind == ERROR_USAGE)
        return usage_error(invocation, "%s", err->message);
    console_error("%s", err->message);
    return EXIT_FAILED;
}

static const struct option_spec *find_option(const struct command *command, int code)
{
    for (size_t i = 0; i < command->option_count && code; i++)
        if (command->options[i].letter == code || FIRST_OPTION_CODE + (int)i == code)
            return &command->options[i];
    return NULL;
}

static bool store_value(struct arena *arena, const struct option_spec *option, void *settings)
{
    void *field = (char *)settings + option->offset;

    switch (option->kind) {
    case OPTION_FLAG:
        return *(bool *)field = true;
    case OPTION_TEXT:
        *(const char **)field = optarg;
        return true;
    case OPTION_INT:
        return str_to_int(str_of(optarg), field);
    case OPTION_REAL:
        return str_to_real(str_of(optarg), field);
    default:
        *ARRAY_PUSH(arena, (struct str_list *)field) = str_of(optarg);
        return true;
    }
}

static int refuse_option(const struct invocation *invocation, const char *argument)
{
    const struct command *command = invocation->command;
    const struct option_spec *known = find_option(command, optopt);
    struct str typed = str_before(str_of(argument), "=");
    struct suggestion nearest = { .typed = str_skip(typed, 2) };

    if (known)
        return usage_error(invocation, "--%s %s", known->name,
                           known->value_name ? "needs a value" : "takes no value");
    if (optopt)
        return usage_error(invocation, "unknown option -%c", optopt);
    for (size_t i = 0; i < command->option_count; i++)
        suggestion_consider(&nearest, command->options[i].name);
    if (nearest.best)
        return usage_error(invocation, "unknown option %.*s; did you mean --%s?", STR_ARG(typed),
                           nearest.best);
    return usage_error(invocation, "unknown option %.*s", STR_ARG(typed));
}

static const struct option *getopt_tables(const struct invocation *invocation, const char **letters)
{
    const struct command *command = invocation->command;
    struct option *names = ARENA_ARRAY(invocation->arena, struct option, command->option_count + 2);
    struct buf short_options = { 0 };

    buf_add_text(&short_options, command->options_come_first ? "+:h" : ":h");
    for (size_t i = 0; i < command->option_count; i++) {
        const struct option_spec *option = &command->options[i];
        bool has_value = option->kind != OPTION_FLAG;

        names[i] = (struct option){ option->name, has_value, NULL, FIRST_OPTION_CODE + (int)i };
        if (option->letter)
            buf_printf(&short_options, "%c%s", option->letter, has_value ? ":" : "");
    }
    names[command->option_count] = (struct option){ "help", no_argument, NULL, HELP_CODE };
    *letters = buf_finish(&short_options, invocation->arena).data;
    return names;
}

static int parse_arguments(struct invocation *invocation, void *settings, int argc, char **argv)
{
    const struct command *command = invocation->command;
    const char *letters;
    const struct option *names = getopt_tables(invocation, &letters);

    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        const struct option_spec *option = find_option(command, code);

        if (code == HELP_CODE)
            return help_print_command(command);
        if (!option)
            return refuse_option(invocation, argv[optind - 1]);
        if (!store_value(invocation->arena, option, settings))
            return usage_error(invocation, "--%s takes a %snumber, not '%s'", option->name,
                               option->kind == OPTION_INT ? "whole " : "", optarg);
    }
    for (int i = optind; i < argc; i++)
        *ARRAY_PUSH(invocation->arena, &invocation->operands) = str_of(argv[i]);
    if (invocation->operands.count < command->min_operands)
        return usage_error(invocation, "%s needs %s", command->name, command->operands);
    if (invocation->operands.count > command->max_operands)
        return usage_error(invocation, "unexpected argument '%s'",
                           argv[optind + (int)command->max_operands]);
    return KEEP_GOING;
}

int command_run(const struct command *command, int argc, char **argv)
{
    struct arena arena = { 0 };
    struct invocation invocation = { command, &arena };
    void *settings = arena_copy(&arena, command->defaults, command->settings_bytes);
    int status = parse_arguments(&invocation, settings, argc, argv);

    if (status == KEEP_GOING)
        status = command->run(&invocation, settings);
    arena_release(&arena);
    return status;
}
