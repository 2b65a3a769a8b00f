/*
 * Serves the live page on loopback. Other users of the machine can reach loopback too, so every
 * address holds a random secret.
 */
#pragma once

#include "live/watch.h"

struct web;

/* Port 0 takes any free one. */
struct web *web_start(struct watch *watch, int port, struct error *err);
const char *web_address(const struct web *web);
int web_descriptor(const struct web *web); /* readable when web_serve has work */
void web_serve(struct web *web);           /* never blocks */
void web_stop(struct web *web);            /* accepts NULL */
