#pragma once

#include "model/records.h"

/* Makes the profile's traffic from the MPI agents' streams. */
extern const struct record_reader mpi_record_reader;
