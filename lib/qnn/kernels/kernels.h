/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The kernels: everything in the engine that is compiled once per instruction set.
 *
 * A kernel checks nothing. Unless it says that it is exact, it works in whole vectors, and so may
 * read and write up to QNN_SLACK bytes past the end of a row. It writes in an order that makes this
 * harmless inside a tensor, and the planner leaves that much room after each one.
 */

#ifndef QNN_KERNELS_H
#define QNN_KERNELS_H

#include "graph/graph.h"

#define QNN_SLACK 256
#define QNN_MAX_LANES 16

/* The zero point and the bounds of an int8 result. */
struct qnn_s8_range {
	int8_t zero_point;
	int8_t min, max;
};

/*
 * An int8 result is first estimated in float32, as sum * scale + offset with this many fractional
 * bits, in a third of the instructions that TFLite's rounding takes. The offset holds the zero
 * point, what the rounding adds, and the error bound. So the whole part is the exact result unless
 * the fraction is below twice that bound, and only then does the format's own arithmetic run.
 */
#define QNN_ESTIMATE_BITS 16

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

/* Pooling, and reduction over an axis that is not the last. */
struct qnn_pooling {
	struct qnn_window y, x;
	uint32_t height, width, out_height, out_width;
	size_t channels;
	enum qnn_reduce kind; /* SUM, MEAN, MAX or MIN. */
	bool counts_padding;

	float min, max;

	/* An int8 sum, less the input's zero points, is requantized by one of these rules. */
	enum qnn_sum_rule {
		QNN_SUM_SCALE,		/* Times scale, over the count for a mean; ties to even. */
		QNN_SUM_MULTIPLIER,	/* Times multiplier, which includes any count. */
		QNN_SUM_DIVIDE_ROUNDED, /* Over the count, ties away from zero. */
	} rule;
	int32_t input_zero_point;
	float scale;
	struct qnn_multiplier multiplier;
	struct qnn_s8_range range;
};

/* What one call of an elementwise or copying kernel covers. Strides are in bytes. */
#define QNN_MAX_OPERANDS 4
struct qnn_plane {
	char *at[QNN_MAX_OPERANDS]; /* The result, then the inputs. */
	ptrdiff_t row_stride[QNN_MAX_OPERANDS];
	ptrdiff_t
		stride[QNN_MAX_OPERANDS]; /* Elementwise: the element's size, or 0 to repeat it. */
	size_t nb_rows;
	size_t length;
};

typedef void (*qnn_plane_fn)(const void *params, const struct qnn_plane *plane);

/* The parameters of unary_f32, binary_f32 and scale_f32. */
struct qnn_elementwise {
	enum qnn_unary unary;
	enum qnn_binary binary;
	float alpha;
	float min, max;
};

struct qnn_binary_s8 {
	enum qnn_binary kind;
	bool is_fixed_point; /* For all but MAX and MIN: use the multipliers. */
	int32_t zero_point[2];
	float scale[2];
	float output_scale;
	struct qnn_multiplier multiplier[2];
	struct qnn_multiplier output_multiplier;
	struct qnn_s8_range range;
	/* An estimate from the stored values, for ADD and SUB; see QNN_ESTIMATE_BITS. */
	bool has_estimate;
	float factor[2], offset;
	int32_t estimate_error;
};

#define QNN_RECIPROCAL_BITS 8

struct qnn_softmax {
	int32_t reciprocal; /* Of the length, rounded up: enough to divide the index of a lane. */
	size_t length;	    /* Of a row. */
	float beta;	    /* For int8, times the input's scale. */
	bool is_log;
	/* For int8: redoes a row in fixed point, when floats come too near a tie to be trusted. */
	void (*exact_row)(const struct qnn_softmax *softmax, const int8_t *in, int8_t *out);
};

struct qnn_matmul {
	size_t rows, depth, columns;
	/* For int8, which rounds as TFLite does. */
	int32_t zero_point[2];
	struct qnn_multiplier multiplier;
	struct qnn_s8_range range;
};

struct qnn_kernels {
	uint32_t lanes;
	uint32_t max_rows;  /* Of one tile of a qnn_gemm. */
	uint32_t dot_group; /* Operands in a word: 4 bytes, or 2 of 16 bits. */
	uint32_t dot_bias;  /* What an activation's operand adds to its value: 0 or 128. */
	bool fuses_multiply_add;

	/* gemm.c: flip is XORed into int8 results; see struct qnn_buffer. */
	void (*gemm)(const struct qnn_gemm *gemm, const char *in, char *out, size_t nb_rows,
		     uint8_t flip);

	/* stage.c */
	void (*frame_f32)(const struct qnn_frame *frame, const char *in, char *out,
			  size_t nb_images);
	void (*frame_s8)(const struct qnn_frame *frame, const char *in, char *out,
			 size_t nb_images);
	void (*interleave)(const struct qnn_interleave *interleave, const int8_t *in, char *out,
			   size_t first_line, size_t nb_lines);

	/* copy.c: exact in the rows and in a plane. copy_plane's params is a size_t size. */
	void (*gather_rows)(const void *const *rows, char *out, size_t nb_rows, size_t size,
			    uint8_t flip);
	void (*scatter_rows)(const char *in, size_t stride, void *const *rows, size_t nb_rows,
			     size_t size);
	qnn_plane_fn copy_plane;

	/* pool.c */
	void (*pool_f32)(const struct qnn_pooling *pool, const char *in, char *out,
			 size_t nb_images);
	void (*pool_s8)(const struct qnn_pooling *pool, const char *in, char *out,
			size_t nb_images);

	/* rows.c: work along the last axis. The reductions take their length from pool->width. */
	void (*reduce_f32)(const struct qnn_pooling *pool, const char *in, char *out,
			   size_t nb_rows);
	void (*reduce_s8)(const struct qnn_pooling *pool, const char *in, char *out,
			  size_t nb_rows);
	void (*normalize)(enum qnn_norm norm, const float *in, float *out, size_t nb_rows,
			  size_t length);

	/* softmax.c: work has a float for each element. */
	void (*softmax_f32)(const struct qnn_softmax *softmax, const float *in, float *out,
			    size_t nb_rows);
	void (*softmax_s8)(const struct qnn_softmax *softmax, const char *in, char *out,
			   size_t nb_rows, float *work);

	/* elementwise.c. lookup's params is a table of 256 bytes, indexed by the input's bits. */
	qnn_plane_fn unary_f32, binary_f32, scale_f32, binary_s8, lookup;

	/* matmul.c: one product for each element of the plane. */
	qnn_plane_fn matmul_f32;
	qnn_plane_fn matmul_s8;
};

void qnn_kernels_init(struct qnn_kernels *kernels, enum simd_isa isa);

/* Each file fills in its own part of the table. */
#define QNN_FOREACH_KERNEL_FILE(X, isa) \
	X(gemm, isa) \
	X(stage, isa) \
	X(copy, isa) \
	X(pool, isa) X(rows, isa) X(softmax, isa) X(elementwise, isa) X(matmul, isa)
#define QNN_DECLARE_INIT(file, isa) void qnn_##file##_init_##isa(struct qnn_kernels *kernels);
#define QNN_DECLARE_INITS(isa, ISA, bits) QNN_FOREACH_KERNEL_FILE(QNN_DECLARE_INIT, isa)
SIMD_FOREACH_ISA(QNN_DECLARE_INITS)

#endif /* QNN_KERNELS_H */
