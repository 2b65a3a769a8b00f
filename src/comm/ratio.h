/* PATtools' on-node ratio: for each sender, what it sent to its own node over all that it sent. */
#pragma once

#include "base/buf.h"
#include "comm/layout.h"

/*
 * Adds the heading and a line for each node. A rank that sent nothing has no ratio and is left
 * out. For `-c`, pass the coarsened matrix with a layout of one rank a node.
 */
void ratio_write(struct buf *out, const struct matrix *matrix, const struct layout *layout);
