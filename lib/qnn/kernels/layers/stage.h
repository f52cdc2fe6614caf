/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernels that bring activations into the form that a product reads: padded, and in words. */

#ifndef QNN_KERNELS_LAYERS_STAGE_H
#define QNN_KERNELS_LAYERS_STAGE_H

#include "kernels/layers/panel.h"

/* Copies images into a frame of padding, and turns int8 into operands. Sizes count elements. */
struct qnn_frame {
	size_t nb_lines;
	size_t line;   /* Of the source. */
	size_t before; /* Padding ahead of an image's first line, */
	size_t gap;    /* between two lines, */
	size_t after;  /* and behind the last. */
	int8_t zero_point;
};

/*
 * Prepares an int8 depthwise convolution. For each line of the result it writes nb_groups lines of
 * words, each word holding the same element of dot_group consecutive lines of the window.
 */
struct qnn_interleave {
	struct qnn_window y;
	uint32_t height, out_height;
	uint32_t nb_groups;
	size_t line;	       /* Elements in a line of the source. */
	size_t before, after;  /* Words of padding on each side. */
	const int8_t *padding; /* A line of the zero point. */
};

typedef void qnn_frame_fn(const struct qnn_frame *frame, const char *in, char *out,
			  size_t nb_images);

struct qnn_stage_kernels {
	/* These read nothing outside the images, if a line has at least a vector of bytes. */
	qnn_frame_fn *frame_f32, *frame_s8;
	void (*interleave)(const struct qnn_interleave *interleave, const int8_t *in, char *out,
			   size_t first_line, size_t nb_lines);
};

SIMD_DECLARE_TABLE(qnn_stage_kernels);

#endif /* QNN_KERNELS_LAYERS_STAGE_H */
