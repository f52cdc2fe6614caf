/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A random dense, convolution or depthwise layer: its nodes, and its results by a naive loop. A
 * float layer holds small whole numbers, so its sums too are exact in any order.
 */

#ifndef KERNELS_LAYER_CASE_H
#define KERNELS_LAYER_CASE_H

#include "engine.h"

enum kind {
	DENSE,
	CONV,
	DEPTHWISE,
	DEPTHWISE_3X3,
};

enum arithmetic {
	TFLITE_INT8,
	ONNX_INT8,
	FLOAT,
	INTEGER_SUMS, /* Bytes less their zero points in int32, as ONNX's ConvInteger has them. */
	NB_ARITHMETICS
};

/* One spatial axis. */
struct axis {
	struct qnn_window window;
	uint32_t length, out_length;
};

struct layer {
	enum kind kind;
	enum arithmetic arithmetic;
	struct axis y, x;
	uint32_t channels, out_channels, groups;
	uint32_t nb_scales;
	float input_scale, output_scale, *weight_scales;
	int32_t input_zero_point, output_zero_point, *weight_zero_points;
	bool has_computed_zero_point; /* For INTEGER_SUMS: the graph's next input is that. */
	struct qnn_range range;
	int8_t *weights;
	int32_t *bias; /* Or NULL. */
};

/* From 1 to max, and more often small. */
uint32_t random_size(uint32_t max);

/* Uniform, or only extremes, on which a multiply-add of bytes would saturate. */
int8_t *random_values(size_t count);

/* Seeds the generator and starts a graph. The seed also chooses among the first arithmetics. */
enum arithmetic begin_case(uint32_t seed, uint32_t nb_arithmetics);

/* Of any shape, and with its constants. */
struct layer random_layer(enum kind kind, enum arithmetic arithmetic);

/* Draws the constants of a layer that has its shape. It reads the one before, if there is one. */
void choose_constants(struct layer *layer, const struct layer *before);

/* Weights of one output channel. */
size_t count_taps(const struct layer *layer);

/* Values of 1 or 4 bytes as the graph holds them: as they are, or as floats. */
const void *in_own_type(const struct layer *layer, const void *values, size_t count, size_t size);

/* An input of the graph that suits the layer. */
struct qnn_node *layer_input(const struct layer *layer);

struct qnn_node *layer_build(const struct layer *layer, struct qnn_node *x);

/* The layer's results for several images, in its own type. */
void *layer_results(const struct layer *layer, const int8_t *images, size_t nb_images);

#endif /* KERNELS_LAYER_CASE_H */
