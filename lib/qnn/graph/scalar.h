/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Arithmetic on two single values, for the float64 loops. The operand is the node that the values
 * come from: it tells whether they are real, signed or unsigned.
 */

#ifndef QNN_SCALAR_H
#define QNN_SCALAR_H

#include "graph/value.h"

/* A NaN wins, as in NumPy. */
double qnn_scalar_max(double a, double b);

bool qnn_scalar_is_less(const struct qnn_node *operand, union qnn_value a, union qnn_value b);

/* The result is of the same kind as the values, also for a comparison. Integers wrap at 64 bits. */
union qnn_value qnn_scalar_binary(enum qnn_binary kind, const struct qnn_node *operand,
				  union qnn_value a, union qnn_value b);

#endif /* QNN_SCALAR_H */
