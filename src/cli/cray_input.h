/* The report that pat2csv and pat2dot are given. */
#pragma once

#include "craypat/report.h"

/* Warns of what was skipped. NULL, with the error naming the file, when it has no table. */
struct cray_report *load_cray_report(struct arena *arena, const char *path, struct error *err);
