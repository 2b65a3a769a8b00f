/* The gzipped protocol buffer that `go tool pprof` reads. */
#pragma once

#include "base/buf.h"
#include "model/stacks_query.h"

/* Samples are labelled with their stage, thread, node and executor, for pprof's -tagfocus. */
void pprof_write(struct buf *out, const struct stacks *stacks, const struct stack_filter *filter);
