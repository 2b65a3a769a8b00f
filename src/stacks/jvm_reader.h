#pragma once

#include "model/records.h"

/* Fills the profile's stacks as records arrive, so a live view can read them between records. */
extern const struct record_reader jvm_reader;
