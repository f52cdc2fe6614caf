/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernels of dense layers, convolutions and matrix products. */

#ifndef QNN_KERNELS_LAYERS_LAYERS_H
#define QNN_KERNELS_LAYERS_LAYERS_H

#include "kernels/kernels.h"

/* What becomes of a sum of products. */
enum qnn_finish {
	QNN_FINISH_F32,
	QNN_FINISH_S8,
	QNN_FINISH_S8_SIGNED, /* Negative sums have an offset of their own. */
};

/* The vectors that head a panel. */
enum qnn_panel_slot {
	QNN_PANEL_BIAS,
	QNN_PANEL_SCALE,
	QNN_PANEL_OFFSET,
	/* TFLite's multiplier and its shift to the left, or ONNX Runtime's float. */
	QNN_PANEL_MULTIPLIER,
	QNN_PANEL_SHIFT,
	QNN_PANEL_NEGATIVE_OFFSET,
	QNN_PANEL_SLOTS
};

static inline size_t
qnn_panel_slots(enum qnn_finish finish)
{
	return finish == QNN_FINISH_F32 ? QNN_PANEL_BIAS + 1 :
	       finish == QNN_FINISH_S8	? QNN_PANEL_SHIFT + 1 :
					  QNN_PANEL_SLOTS;
}

/*
 * A product of rows of activations with packed weights: dense layers and all convolutions.
 *
 * A word is 32 bits: a float, or the operands of one lane of the int8 dot product. Step k takes the
 * word at offsets[k] from a row's address, so a row can be a window of an image. A panel holds the
 * weights of one vector of columns: its header, then one vector for each step.
 *
 * In a depthwise product each column has its own word, and the columns' words are consecutive.
 * A product with few columns gives each of them span lanes of its weights and of its bias, and
 * then takes that many consecutive words in a step.
 *
 * Up to max_rows - 1 spare rows may be written after the last.
 */
struct qnn_gemm {
	const char *panels;
	const uint32_t *offsets;
	size_t panel_size;
	uint32_t nb_steps;
	uint32_t span;
	int32_t used_lanes[QNN_MAX_LANES]; /* Of a vector of span rows: those that hold a column. */
	uint32_t nb_panels;
	bool is_depthwise;

	/* Rows are the pixels of consecutive images. A skip adds to the step before it. */
	uint32_t width, height;
	uint32_t pixel_step, line_skip, image_skip; /* Modulo 2^32. */
	size_t out_row_size;

	enum qnn_finish finish;
	bool is_fixed_point;
	int32_t estimate_error; /* In units of the last fractional bit. */
	float min, max;
	struct qnn_s8_range range;
};

/* Copies images into a frame of padding. Sizes count elements. */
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

struct qnn_matmul {
	size_t rows, depth, columns;
	/* For int8, which rounds as TFLite does. */
	int32_t zero_point[2];
	struct qnn_multiplier multiplier;
	struct qnn_s8_range range;
};

struct qnn_gemm_kernels {
	uint32_t max_rows; /* Of one tile. */
	/* Flip is XORed into int8 results; see qnn_builder_bias(). */
	void (*gemm)(const struct qnn_gemm *gemm, const char *in, char *out, size_t nb_rows,
		     uint8_t flip);
};

SIMD_DECLARE_TABLE(qnn_gemm_kernels);

struct qnn_stage_kernels {
	void (*frame_f32)(const struct qnn_frame *frame, const char *in, char *out,
			  size_t nb_images);
	void (*frame_s8)(const struct qnn_frame *frame, const char *in, char *out,
			 size_t nb_images);
	void (*interleave)(const struct qnn_interleave *interleave, const int8_t *in, char *out,
			   size_t first_line, size_t nb_lines);
};

SIMD_DECLARE_TABLE(qnn_stage_kernels);

struct qnn_matmul_kernels {
	/* One product for each element of the plane. */
	qnn_plane_fn matmul_f32;
	qnn_plane_fn matmul_s8;
};

SIMD_DECLARE_TABLE(qnn_matmul_kernels);

#endif /* QNN_KERNELS_LAYERS_LAYERS_H */
