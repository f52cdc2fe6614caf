/* SPDX-License-Identifier: BSD-3-Clause */

/* The int8 softmax in fixed point, one value at a time. */

#ifndef QNN_OPS_FIXED_SOFTMAX_H
#define QNN_OPS_FIXED_SOFTMAX_H

#include <stddef.h>

#include "graph/arithmetic.h"

/* exps[d] is e^(-d * scale) in Q0.31, for an element that is d below its row's largest. */
void qnn_fixed_softmax_table(struct qnn_multiplier scale, int32_t exps[256]);
void qnn_fixed_softmax_row(const int32_t exps[256], const int8_t *in, int8_t *out, size_t length);

#endif /* QNN_OPS_FIXED_SOFTMAX_H */
