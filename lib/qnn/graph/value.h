/* SPDX-License-Identifier: BSD-3-Clause */

/* Elements of any type, widened to the form that constant folding and precise mode compute in. */

#ifndef QNN_VALUE_H
#define QNN_VALUE_H

#include "graph/graph.h"

/* Plain integers stay exact, with a uint64 as its bits. All else is a real value. */
union qnn_value {
	double real;
	int64_t integer;
};

/* Of an integer type; for 64 bits, the nearest doubles inside its range. */
struct qnn_limits {
	double min, max;
};

struct qnn_limits qnn_type_limits(enum qdev_io_type type);

/* The low bits of a value, as an integer type holds them. */
int64_t qnn_type_wrap(enum qdev_io_type type, int64_t value);

/*
 * Both handle count elements from index first of a tensor like the node's. The bytes are those of
 * the whole tensor, at any alignment.
 */
void qnn_values_load(const struct qnn_node *node, const void *bytes, size_t first, size_t count,
		     union qnn_value *values);
void qnn_values_store(const struct qnn_node *node, const union qnn_value *values, size_t first,
		      size_t count, void *bytes);

/* As qnn_values_load(), for any constant, lazy ones included. */
void qnn_values_of_constant(const struct qnn_node *constant, size_t first, size_t count,
			    union qnn_value *values);

/* Clamps a whole quantized tensor to what its type can hold, without rounding. */
void qnn_values_saturate(const struct qnn_node *node, union qnn_value *values);

/* What the bytes of one whole tensor would mean under the quantization of another. */
void qnn_values_relabel(const struct qnn_node *from, const struct qnn_node *to,
			union qnn_value *values);

/* Casts as C does, but a real value saturates, and NaN gives 0. */
void qnn_values_cast(const struct qnn_node *from, const struct qnn_node *to, size_t count,
		     union qnn_value *values);

static inline double
qnn_value_real(const struct qnn_node *node, union qnn_value value)
{
	if (!qnn_node_is_integer(node))
		return value.real;
	return node->type == QDEV_IO_TYPE_UINT64 ? (double)(uint64_t)value.integer :
						   (double)value.integer;
}

/* Keeps NaN. */
static inline double
qnn_clamp(double value, double min, double max)
{
	return value < min ? min : value > max ? max : value;
}

#endif /* QNN_VALUE_H */
