/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The int8 arithmetic of TFLite's reference kernels and of ONNX Runtime, one value at a time in 64
 * bits. It shares no code with the engine.
 */

#ifndef KERNELS_NAIVE_H
#define KERNELS_NAIVE_H

#include "graph/graph.h"

/* x times a real number, with TFLite's two roundings. */
int64_t naive_multiply(int64_t x, double multiplier);

/* Adds the zero point, and clamps to int8 and to a range whose bounds are whole steps. */
int8_t naive_store(int64_t steps, float scale, int32_t zero_point, struct qnn_range range);

/* The scales that turn a layer's sum into a result. */
struct naive_scales {
	enum qnn_format format;
	bool is_dense_with_one_scale;
	float input, weight, output;
};

/* The result in steps of the output's scale. */
int64_t naive_requantize(int64_t sum, const struct naive_scales *scales);

/* TFLite's a + sign * b, of operands less their zero points. The third scale is the result's. */
int64_t naive_add(int32_t a, int sign, int32_t b, const float scales[3]);

/* exps[d] is TFLite's Q0.31 exponential of an element that is d steps below its row's largest. */
void naive_softmax_exps(double beta_times_scale, int64_t exps[256]);
void naive_softmax(const int64_t exps[256], const int8_t *in, int8_t *out, size_t length);

#endif /* KERNELS_NAIVE_H */
