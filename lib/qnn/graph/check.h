/* SPDX-License-Identifier: BSD-3-Clause */

/* The checks and shape rules behind qnn_graph_add(). */

#ifndef QNN_CHECK_H
#define QNN_CHECK_H

#include <errno.h>

#include "graph/graph.h"

/* Both are true if the condition holds, and otherwise fail the graph with a message. */
#define QNN_VALID(graph, condition, ...) \
	((condition) || (qnn_graph_fail(graph, -EINVAL, __VA_ARGS__), false))
#define QNN_SUPPORTED(graph, condition, ...) \
	((condition) || (qnn_graph_fail(graph, -ENOTSUP, __VA_ARGS__), false))

struct qnn_shape_text {
	char text[QNN_MAX_RANK * sizeof("4294967295, ") + sizeof("[]")];
};

/* For messages: qnn_shape_text(shape).text is such as "[1, 49, 10]". */
struct qnn_shape_text qnn_shape_text(const struct qnn_shape *shape);

/* Fills in the node's type, quantization and shape, and the operations that it takes. */
bool qnn_check_node(struct qnn_graph *graph, struct qnn_node *node, uint64_t *work);

/* What a node in a loop counts for on each trip, however small it is: about one call of a kernel.
 */
#define QNN_TRIP_WORK 64

/* The same for ITEM, CARRY, SCAN and RESULT. It adds the copies that a SCAN makes to the work. */
bool qnn_check_loop_node(struct qnn_graph *graph, struct qnn_node *node, uint64_t *work);

/* Sets the loop that a node belongs to, and checks that it may read its operands there. */
bool qnn_check_scope(struct qnn_graph *graph, struct qnn_node *node);

/* Rank and size. */
bool qnn_check_shape(struct qnn_graph *graph, const struct qnn_shape *shape);

/* Type, shape, quantization and range of a node's result. */
bool qnn_check_tensor(struct qnn_graph *graph, const struct qnn_node *node);

/* The largest multiplier that takes a node's quantized operands to its result, or 0. */
double qnn_scale_ratio(const struct qnn_node *node);

/* The axis of another shape that indexes the elements as this one does, or -1. */
int qnn_shape_follow_axis(const struct qnn_shape *from, uint32_t axis, const struct qnn_shape *to);

#endif /* QNN_CHECK_H */
