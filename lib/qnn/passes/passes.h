/* SPDX-License-Identifier: BSD-3-Clause */

/* Rewrites of a graph between its reader and whoever runs it. They return the graph's status. */

#ifndef QNN_PASSES_H
#define QNN_PASSES_H

#include "graph/graph.h"

/* Drops the nodes that no output needs. Inputs stay. */
int qnn_passes_prune(struct qnn_graph *graph);

/*
 * Fuses, folds and prunes for speed, and leaves only what the planner's operators accept:
 *
 * - Operands and result of an arithmetic node are all float32 or all int8 quantized per tensor.
 *   Comparisons and indices keep their own result types.
 * - UNARY, BINARY, REDUCE, CUMSUM and TOP_K also work on float64, and all but UNARY on plain int32
 *   and int64. Plain integers have no MEAN and no L2. Plain int8 and uint8 have the BINARY kinds
 *   that neither divide nor raise to a power, and the REDUCE kinds that look for an extreme.
 * - Int8 arithmetic is DENSE, CONV, MATMUL, POOL, REDUCE, SOFTMAX, UNARY and BINARY. A POOL then
 *   keeps its input's quantization, and a SOFTMAX is not logarithmic and has scale 1/256 and zero
 *   point -128.
 * - Float32 DENSE and CONV have float32 weights and bias. The int8 ones have int8 weights,
 *   quantized per tensor or along axis 0 with any zero points, and an int32 bias that adds to the
 *   raw sum.
 * - An int8 DENSE, CONV or MATMUL whose scales are 1 may give its sums, as plain int32. MATMUL also
 *   works on plain int32 and int64, and on float64.
 * - A CONV has one group, or as many groups as it has inputs and outputs.
 * - An int8 REDUCE for MAX or MIN keeps its input's quantization. Plain integers have no range.
 * - A gather's indices are int32 or int64. Every constant has its data.
 * - CONVERT, SELECT and the nodes that only move data have any type, quantized per tensor at
 *   most. Between plain integers, CONVERT wraps.
 */
int qnn_passes_lower(struct qnn_graph *graph);

#endif /* QNN_PASSES_H */
