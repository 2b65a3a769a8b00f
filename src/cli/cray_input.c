#include "cli/cray_input.h"

#include "base/secrets.h"
#include "cli/console.h"

struct cray_report *load_cray_report(struct arena *arena, const char *path, struct error *err)
{
    struct str name =
        strcmp(path, "-") == 0 ? STR("standard input") : secrets_hide(arena, str_of(path));
    struct cray_report *report = cray_report_load(arena, path, err);

    if (!report) {
        error_wrap(err, "%.*s", STR_ARG(name));
        return NULL;
    }
    report->name = name;
    ARRAY_EACH(problem, &report->problems)
        console_warning("%.*s: %.*s", STR_ARG(name), STR_ARG(*problem));
    return report;
}
