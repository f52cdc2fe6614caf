/* SPDX-License-Identifier: BSD-3-Clause */

/* The float estimate that stands in for the arithmetic of an int8 ADD, SUB or MUL. */

#ifndef QNN_BINARY_ESTIMATE_H
#define QNN_BINARY_ESTIMATE_H

#include "kernels/math/math.h"

/* Adds an estimate, if one is worth having, to parameters that are otherwise complete. */
void qnn_binary_estimate(const struct qnn_quantized_kernels *kernels, size_t nb_elements,
			 struct qnn_binary_s8 *how);

#endif /* QNN_BINARY_ESTIMATE_H */
