/* SPDX-License-Identifier: BSD-3-Clause */

/* A node's scale, zero point and range, as the kernels want them. */

#ifndef QNN_QUANTIZED_H
#define QNN_QUANTIZED_H

#include <math.h>

#include "graph/value.h"
#include "ops/builder.h"

static inline float
qnn_scale(const struct qnn_node *node)
{
	return node->quant.scale[0];
}

static inline int32_t
qnn_zero_point(const struct qnn_node *node)
{
	return node->quant.zero_point[0];
}

static inline float
qnn_range_min(const struct qnn_node *node)
{
	return node->range.is_set ? node->range.min : -INFINITY;
}

static inline float
qnn_range_max(const struct qnn_node *node)
{
	return node->range.is_set ? node->range.max : INFINITY;
}

/* A real value in a node's own 8-bit type, as bits. */
static inline int8_t
qnn_quantize(const struct qnn_node *node, double real)
{
	int8_t bits;

	qnn_values_store(node, &(union qnn_value){.real = real}, 0, 1, &bits);
	return bits;
}

static inline struct qnn_s8_range
qnn_s8_range(const struct qnn_node *node)
{
	return (struct qnn_s8_range){qnn_zero_point(node), qnn_quantize(node, qnn_range_min(node)),
				     qnn_quantize(node, qnn_range_max(node))};
}

#endif /* QNN_QUANTIZED_H */
