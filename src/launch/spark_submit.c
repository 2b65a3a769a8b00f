#include "launch/spark_submit.h"

#include "base/utf8.h"
#include "io/lines.h"
#include "launch/shell_words.h"

#define BLANKS " \t\f"

static void add_setting(struct arena *arena, struct spark_submit *submit, struct str key,
                        struct str value)
{
    *ARRAY_PUSH(arena, &submit->settings) = (struct spark_setting){ key, value };
}

static void add_assignment(struct arena *arena, struct spark_submit *submit, struct str text)
{
    add_setting(arena, submit, str_before(text, "="), str_after(text, "="));
}

/* Takes text off a line of a Java properties file, up to an unescaped byte of `ends`. */
static struct str take_unescaped(struct arena *arena, const char **line, const char *ends)
{
    static const char letters[] = "tnrf", controls[] = "\t\n\r\f";
    struct buf text = { 0 };
    const char *next = *line;

    for (; *next && !strchr(ends, *next); next++) {
        if (*next != '\\' || !next[1]) {
            buf_add_char(&text, *next);
        } else if (*++next == 'u' && strspn(next + 1, "0123456789abcdefABCDEF") >= 4) {
            utf8_add(&text, (uint32_t)strtoul(str_format(arena, "%.4s", next + 1).data, NULL, 16));
            next += 4;
        } else {
            buf_add_char(&text, strchr(letters, *next) ? controls[strchr(letters, *next) - letters]
                                                       : *next);
        }
    }
    *line = next;
    return buf_finish(&text, arena);
}

static void add_property(struct arena *arena, struct spark_submit *submit, const char *line)
{
    struct str key = take_unescaped(arena, &line, BLANKS "=:");

    line += strspn(line, BLANKS);
    line += *line == '=' || *line == ':';
    add_setting(arena, submit, key, str_trim(take_unescaped(arena, &line, "")));
}

static bool is_continued(struct str line)
{
    size_t backslashes = 0;

    while (str_strip_suffix(&line, "\\"))
        backslashes++;
    return backslashes % 2;
}

/* A file that cannot be read gives nothing: Spark will say what is wrong with it. */
static void read_properties(struct arena *arena, struct spark_submit *submit, struct str path)
{
    struct error ignored;
    struct line_reader *lines = line_reader_open(
        str_format(arena, "%s%.*s", str_starts_with(path, "/") ? "" : "./", STR_ARG(path)).data,
        (struct line_reader_options){ 0 }, &ignored);
    struct buf whole = { 0 };

    for (struct str line; lines && line_reader_next(lines, &line, &ignored) == LINE_READY;) {
        while (line.size && strchr(BLANKS, *line.data))
            line = str_skip(line, 1);
        if (!whole.size && (!line.size || strchr("#!", *line.data)))
            continue;
        buf_add(&whole, str_head(line, line.size - is_continued(line)));
        if (!is_continued(line)) {
            add_property(arena, submit, buf_c_string(&whole));
            whole.size = 0;
        }
    }
    add_property(arena, submit, buf_c_string(&whole));
    buf_release(&whole);
    line_reader_free(lines);
}

static void read_system_properties(struct arena *arena, struct spark_submit *submit)
{
    struct str_list words = { 0 };

    shell_split(arena, getenv("SPARK_SUBMIT_OPTS") ?: "", &words);
    ARRAY_EACH(word, &words)
        if (str_strip_prefix(word, "-D"))
            add_assignment(arena, submit, *word);
    if (getenv("DEPLOY_MODE"))
        add_setting(arena, submit, STR("spark.submit.deployMode"), str_of(getenv("DEPLOY_MODE")));
}

static void read_defaults(struct arena *arena, struct spark_submit *submit)
{
    const char *folder = getenv("SPARK_CONF_DIR"), *home = getenv("SPARK_HOME");

    if (folder && *folder)
        read_properties(arena, submit, str_format(arena, "%s/spark-defaults.conf", folder));
    else if (home)
        read_properties(arena, submit, str_format(arena, "%s/conf/spark-defaults.conf", home));
}

/* The options as settings, of which a switch is its own value. Returns where they end. */
static size_t split_options(struct arena *arena, struct str_list arguments,
                            struct spark_submit *options)
{
    static const char *const switches[] = { "--help",
                                            "-h",
                                            "--load-spark-defaults",
                                            "--supervise",
                                            "--usage-error",
                                            "--verbose",
                                            "-v",
                                            "--version",
                                            NULL };
    size_t next = arguments.count && str_is(arguments.items[0], "run-example");

    while (next < arguments.count && str_starts_with(arguments.items[next], "-")) {
        struct str word = arguments.items[next++];

        if (str_is_one_of(word, switches))
            add_setting(arena, options, word, word);
        else if (str_starts_with(word, "--") && str_contains(word, "="))
            add_assignment(arena, options, word);
        else if (next < arguments.count)
            add_setting(arena, options, word, arguments.items[next++]);
        else
            options->starts_nothing = true;
    }
    return next;
}

struct spark_submit spark_submit_parse(struct arena *arena, struct str_list arguments)
{
    static const char *const idle_options[] = { "--help",    "-h",     "--usage-error",
                                                "--version", "--kill", "--status",
                                                NULL };
    static const char *const shells[] = { "pyspark-shell-main", "sparkr-shell-main", NULL };
    static const char *const flag_settings[][2] = {
        { "--master", "spark.master" },
        { "--deploy-mode", "spark.submit.deployMode" },
    };
    struct spark_submit options = { 0 };
    struct spark_submit submit = { .options_end = split_options(arena, arguments, &options) };
    struct str properties = spark_submit_get(&options, "--properties-file");

    submit.starts_nothing =
        options.starts_nothing || !arguments.count || str_is_one_of(arguments.items[0], shells);
    read_system_properties(arena, &submit);
    if (!properties.data || spark_submit_get(&options, "--load-spark-defaults").data)
        read_defaults(arena, &submit);
    if (properties.data)
        read_properties(arena, &submit, properties);
    ARRAY_EACH(option, &options.settings) {
        if (str_is(option->key, "--conf") || str_is(option->key, "-c"))
            add_assignment(arena, &submit, option->value);
        submit.starts_nothing |= str_is_one_of(option->key, idle_options);
    }
    for (size_t i = 0; i < COUNT_OF(flag_settings); i++) {
        struct str value = spark_submit_get(&options, flag_settings[i][0]);

        if (value.data)
            add_setting(arena, &submit, str_of(flag_settings[i][1]), value);
    }
    return submit;
}

struct str spark_submit_get(const struct spark_submit *submit, const char *key)
{
    for (size_t i = submit->settings.count; i--;)
        if (str_is(submit->settings.items[i].key, key))
            return submit->settings.items[i].value;
    return STR_NULL;
}

bool spark_submit_is_cluster_mode(const struct spark_submit *submit)
{
    return str_is(spark_submit_get(submit, "spark.submit.deployMode"), "cluster") ||
           str_is(spark_submit_get(submit, "spark.master"), "yarn-cluster");
}
