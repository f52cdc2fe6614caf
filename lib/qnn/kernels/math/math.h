/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernels that work on single elements, on rows and on windows. */

#ifndef QNN_KERNELS_MATH_MATH_H
#define QNN_KERNELS_MATH_MATH_H

#include "kernels/kernels.h"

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

struct qnn_pool_kernels {
	void (*pool_f32)(const struct qnn_pooling *pool, const char *in, char *out,
			 size_t nb_images);
	void (*pool_s8)(const struct qnn_pooling *pool, const char *in, char *out,
			size_t nb_images);
};

SIMD_DECLARE_TABLE(qnn_pool_kernels);

struct qnn_rows_kernels {
	/* Work along the last axis. The reductions take their length from pool->width. */
	void (*reduce_f32)(const struct qnn_pooling *pool, const char *in, char *out,
			   size_t nb_rows);
	void (*reduce_s8)(const struct qnn_pooling *pool, const char *in, char *out,
			  size_t nb_rows);
	void (*normalize)(enum qnn_norm norm, const float *in, float *out, size_t nb_rows,
			  size_t length);
};

SIMD_DECLARE_TABLE(qnn_rows_kernels);

struct qnn_softmax_kernels {
	/* Work has a float for each element. */
	void (*softmax_f32)(const struct qnn_softmax *softmax, const float *in, float *out,
			    size_t nb_rows);
	void (*softmax_s8)(const struct qnn_softmax *softmax, const char *in, char *out,
			   size_t nb_rows, float *work);
};

SIMD_DECLARE_TABLE(qnn_softmax_kernels);

struct qnn_elementwise_kernels {
	/* Lookup's params is a table of 256 bytes, indexed by the input's bits. */
	qnn_plane_fn unary_f32, binary_f32, scale_f32, binary_s8, lookup;
};

SIMD_DECLARE_TABLE(qnn_elementwise_kernels);

#endif /* QNN_KERNELS_MATH_MATH_H */
