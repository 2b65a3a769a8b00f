/* Turns node agents' records into the profile's nodes and native stacks. */
#pragma once

#include "model/records.h"

extern const struct record_reader host_reader;
