/* OAuth access tokens for Google Cloud, from where its own tools look for credentials. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* Safe from any thread. `*token` is null when the user has no credentials. */
bool google_token_get(struct arena *arena, struct str *token, struct error *err);
