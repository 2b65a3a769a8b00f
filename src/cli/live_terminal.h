/* The full-screen view of `flockprof live`, and its keys. */
#pragma once

#include "live/view.h"
#include "live/watch.h"

struct live_terminal;

/* Takes over the terminal of standard input and output. */
struct live_terminal *live_terminal_open(struct watch *watch, struct view view);
/* Obeys the keys that were pressed, and redraws when that is due. False when the user quits. */
bool live_terminal_update(struct live_terminal *terminal);
void live_terminal_close(struct live_terminal *terminal); /* accepts NULL */
