/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * How TFLite's reference kernels turn scales into fixed point, and the results that follow. Which
 * products are rounded to float32 on the way differs between operators, and changes results.
 */

#ifndef QNN_TFLITE_RULES_H
#define QNN_TFLITE_RULES_H

#include "kernels/kernels.h"

/* For one output channel of a DENSE or CONV, or for a MATMUL. */
struct qnn_multiplier qnn_tflite_layer_multiplier(const struct qnn_node *node, uint32_t channel);

/* Sets the multipliers of an ADD, SUB, MUL or SQUARED_DIFFERENCE. */
void qnn_tflite_binary(const struct qnn_node *node, struct qnn_binary_s8 *binary);

/* Sets the rule by which a POOL or REDUCE requantizes its sums. */
void qnn_tflite_sum_rule(const struct qnn_node *node, struct qnn_pooling *pooling);

/*
 * The result of a UNARY or CONVERT between 8-bit types for one stored value, before it is held to
 * the node's range.
 */
int32_t qnn_tflite_map(const struct qnn_node *node, int32_t stored);

/* exps[d] is e^(-d * beta * scale) in Q0.31, for an element that is d below its row's largest. */
void qnn_tflite_softmax_table(const struct qnn_node *node, int32_t exps[256]);
void qnn_tflite_softmax_row(const int32_t exps[256], const int8_t *in, int8_t *out, size_t length);

#endif /* QNN_TFLITE_RULES_H */
