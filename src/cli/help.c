#include "cli/help.h"

#include "cli/console.h"

enum { HELP_WIDTH = 100, OPTION_COLUMN = 30, COMMAND_COLUMN = 16, MAX_WORD_BYTES = 64 };

/* `term` at the margin, and `text` wrapped from `column` on. */
static void add_entry(struct screen *screen, struct str term, size_t column, const char *text)
{
    bool fits_beside = term.size + 2 <= column;

    if (!fits_beside)
        buf_printf(&screen->text, "%.*s\n", STR_ARG(term));

    size_t start = screen->text.size;

    screen_paragraph(screen, column, "%s", text);
    if (fits_beside)
        memcpy(screen->text.data + start, term.data, term.size);
}

int help_print_overview(void)
{
    struct screen screen = { .width = HELP_WIDTH };
    struct arena arena = { 0 };

    buf_add_text(&screen.text, "flockprof finds out why a Spark, Hadoop or MPI job was slow.\n\n"
                               "Usage: flockprof COMMAND [OPTION]... [ARGUMENT]...\n\nCommands:\n");
    for (const struct command *const *command = commands; *command; command++)
        add_entry(&screen, str_format(&arena, "  %s", (*command)->name), COMMAND_COLUMN,
                  (*command)->summary);
    buf_add_text(&screen.text, "\nExample:\n  flockprof report /var/log/spark/app-20240301-0007\n\n"
                               "'flockprof COMMAND --help' explains a command, and "
                               "'flockprof --version' gives the version.\n");
    arena_release(&arena);
    return console_show(&screen);
}

static void add_option(struct screen *screen, const struct option_spec *option)
{
    struct buf term = { 0 };

    if (option->letter)
        buf_printf(&term, "  -%c, --%s", option->letter, option->name);
    else
        buf_printf(&term, "      --%s", option->name);
    if (option->value_name)
        buf_printf(&term, " %s", option->value_name);
    add_entry(screen, buf_str(&term), OPTION_COLUMN, option->help);
    buf_release(&term);
}

int help_print_command(const struct command *command)
{
    struct screen screen = { .width = HELP_WIDTH };

    buf_printf(&screen.text, "Usage: flockprof %s [OPTION]...%s%s\n\n", command->name,
               command->operands ? " " : "", command->operands ? command->operands : "");
    for (struct str rest = str_of(command->description), line; str_next_field(&rest, '\n', &line);)
        screen_paragraph(&screen, 0, "%.*s", STR_ARG(line));
    buf_add_text(&screen.text, "\nOptions:\n");
    for (size_t i = 0; i < command->option_count; i++)
        if (command->options[i].help)
            add_option(&screen, &command->options[i]);
    add_option(&screen, &(struct option_spec){ 'h', "help", .help = "Show this help" });
    buf_add_text(&screen.text, "\nExamples:\n");
    for (struct str rest = str_of(command->examples), line; str_next_field(&rest, '\n', &line);)
        buf_printf(&screen.text, "  %.*s\n", STR_ARG(line));
    return console_show(&screen);
}

static size_t edit_distance(struct str a, struct str b)
{
    size_t row[MAX_WORD_BYTES + 1];

    b = str_head(b, MAX_WORD_BYTES);
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= b.size; j++) {
            size_t replaced = diagonal + (a.data[i] != b.data[j - 1]);

            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[b.size];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
    size_t distance = edit_distance(suggestion->typed, str_of(candidate));

    if (distance <= MAX(2, strlen(candidate) / 3) &&
        (!suggestion->best || distance < suggestion->distance))
        *suggestion = (struct suggestion){ suggestion->typed, candidate, distance };
}
