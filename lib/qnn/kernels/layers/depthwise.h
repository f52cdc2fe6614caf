/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The 3 x 3 depthwise convolution that reads its input where it lies.
 *
 * It takes each line of an image as a run of bytes, whatever the number of channels. A stripe is
 * one vector of those bytes, followed down the image. Each input line of a stripe is loaded once,
 * and adds to the three results that it belongs to.
 */

#ifndef QNN_KERNELS_LAYERS_DEPTHWISE_H
#define QNN_KERNELS_LAYERS_DEPTHWISE_H

#include "kernels/layers/panel.h"

#define QNN_STRIPE_TAPS 3 /* Along each axis. */
#define QNN_MAX_BAND_LINES 32
#define QNN_QUAD_SIZE 16 /* See vec_layers.h. */

/* Offsets and sizes are in bytes, within a line. */
struct qnn_stripe {
	int32_t sources[QNN_STRIPE_TAPS]; /* Of the left, middle and right taps. */
	uint32_t target;
	int8_t size;
	int8_t left_start; /* The left tap is padding before this byte, */
	int8_t right_end;  /* and the right tap from this one on. */
	/*
	 * One panel for floats. For int8 there are four, and lane i of panel p serves byte
	 * i / 4 * 16 + p * 4 + i % 4. The terms are the words of the window's lines, in turn.
	 */
	const char *panels;
};

struct qnn_depthwise {
	const struct qnn_stripe *stripes;
	uint32_t nb_stripes;
	uint32_t height, out_height, stride, pad_above;
	uint32_t band_lines; /* All stripes finish this many result lines before the next. */
	size_t line_size, out_line_size;
	/*
	 * With a stride of 2, a vector that holds several pixels is put together from quads that
	 * are these distances from its first. Otherwise they are all 0.
	 */
	size_t quad_offsets[QNN_MAX_LANES / 4];
	const char *padding; /* A line of the zero point, with a margin on both sides. */
	struct qnn_finish finish;
};

struct qnn_depthwise_kernels {
	uint8_t operand_bias; /* What an int8 activation's operand adds to its value. */
	/* Writes nothing outside the result. */
	void (*convolve)(const struct qnn_depthwise *depthwise, const char *in, char *out,
			 size_t nb_images);
};

SIMD_DECLARE_TABLE(qnn_depthwise_kernels);

#endif /* QNN_KERNELS_LAYERS_DEPTHWISE_H */
