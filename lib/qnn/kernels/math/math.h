/* SPDX-License-Identifier: BSD-3-Clause */

/* The kernels that work on single elements, on rows and on windows. */

#ifndef QNN_KERNELS_MATH_MATH_H
#define QNN_KERNELS_MATH_MATH_H

#include "kernels/kernels.h"

/* Tables of kernels are indexed by type, and hold NULL where lowering leaves no such node. */
#define QNN_NB_TYPES (QDEV_IO_TYPE_FLOAT64 + 1)

/* How a sum of int8 elements, less their zero points, becomes an int8. */
struct qnn_quantized_sum {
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

/* Pooling, and a quantized sum or mean over an axis that is not the last. */
struct qnn_pooling {
	struct qnn_window y, x;
	uint32_t height, width, out_height, out_width;
	size_t channels;
	enum qnn_reduce kind; /* SUM, MEAN or MAX. */
	bool counts_padding;
	float min, max;
	struct qnn_quantized_sum quantized;
};

/* The parameters of the elementwise kernels that are not quantized. */
struct qnn_elementwise {
	float alpha;
	float min, max; /* The range of a real result. Of the unary functions only CLIP has one. */
	bool keeps_if_true;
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
	/* An estimate from the stored values, for ADD, SUB and MUL; see QNN_ESTIMATE_BITS. */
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

/* A plane's first operand holds the first element that goes into each result. */
struct qnn_reduction {
	size_t length;
	ptrdiff_t stride; /* From one element of a result to the next. */
	double divisor;	  /* Of a real or quantized SUM, which so gives a mean too. */
	bool has_wide_indices;
	struct qnn_quantized_sum quantized;
};

struct qnn_reduce_kernels {
	struct {
		qnn_plane_fn along_rows;   /* A result's elements are neighbours. */
		qnn_plane_fn down_columns; /* The first elements of a plane's row are. */
	} of[QNN_REDUCE_COUNT][QNN_NB_TYPES];
	qnn_plane_fn quantized_sum_rows;
};

SIMD_DECLARE_TABLE(qnn_reduce_kernels);

typedef void qnn_cumsum_fn(const char *in, char *out, size_t outer, size_t length, size_t inner);

struct qnn_cumsum_kernels {
	qnn_cumsum_fn *of[QNN_NB_TYPES];
};

SIMD_DECLARE_TABLE(qnn_cumsum_kernels);

struct qnn_top_k {
	size_t length, k;
	size_t block_length; /* A whole number of vectors. */
	bool wants_smallest;
	bool has_wide_indices;
};

/* Work has room for a row in whole blocks, and then for an element for each block. */
typedef void qnn_top_k_fn(const struct qnn_top_k *how, const char *in, char *out, size_t nb_rows,
			  char *work);

struct qnn_top_k_kernels {
	qnn_top_k_fn *of[QNN_NB_TYPES];
};

SIMD_DECLARE_TABLE(qnn_top_k_kernels);

struct qnn_normalize {
	enum qnn_norm norm;
	size_t length; /* Of a row. */
	float epsilon;
	const float *gain, *bias; /* For RMS and DEVIATION: a row of each, or neither. */
};

typedef void qnn_normalize_fn(const struct qnn_normalize *how, const char *in, char *out,
			      size_t nb_rows);

struct qnn_normalize_kernels {
	qnn_normalize_fn *of[QNN_NORM_DEVIATION + 1];
};

SIMD_DECLARE_TABLE(qnn_normalize_kernels);

struct qnn_softmax_kernels {
	/* Work has a float for each element. */
	void (*softmax_f32)(const struct qnn_softmax *softmax, const char *in, char *out,
			    size_t nb_rows);
	void (*softmax_s8)(const struct qnn_softmax *softmax, const char *in, char *out,
			   size_t nb_rows, float *work);
};

SIMD_DECLARE_TABLE(qnn_softmax_kernels);

struct qnn_quantized_kernels {
	/* Its params is a table of 256 bytes, indexed by the input's bits. It takes one row. */
	qnn_plane_fn lookup;
	/* The same for a table that only adds a number, as between int8 and uint8. */
	qnn_plane_fn add_first_entry;
	qnn_plane_fn binary_s8, multiply_in_floats;
};

SIMD_DECLARE_TABLE(qnn_quantized_kernels);

struct qnn_unary_kernels {
	qnn_plane_fn of[QNN_UNARY_COUNT][QNN_NB_TYPES];
};

SIMD_DECLARE_TABLE(qnn_unary_kernels);

/* By the operands' type. Quotients, remainders and powers have a table of their own. */
struct qnn_binary_kernels {
	qnn_plane_fn of[QNN_BINARY_COUNT][QNN_NB_TYPES];
	qnn_plane_fn scale_f32;
};

SIMD_DECLARE_TABLE(qnn_binary_kernels);

struct qnn_divide_kernels {
	qnn_plane_fn of[QNN_BINARY_COUNT][QNN_NB_TYPES];
};

SIMD_DECLARE_TABLE(qnn_divide_kernels);

/* From the first type to the second. An unsigned type is left out where the signed one serves. */
struct qnn_cast_kernels {
	qnn_plane_fn of[QNN_NB_TYPES][QNN_NB_TYPES];
	qnn_plane_fn
		quantize_u8; /* The cast of round(x / scale) + zero_point, all three float32. */
};

SIMD_DECLARE_TABLE(qnn_cast_kernels);

/* Each index becomes a row that is on at the index less the first class, and off elsewhere. */
struct qnn_one_hot {
	int64_t on, off; /* The bits of an element. */
	uint32_t size;	 /* Of an element. */
	uint32_t depth;
	int64_t first_class;
	bool has_wide_indices;
};

struct qnn_select_kernels {
	qnn_plane_fn by_size[sizeof(int64_t) + 1];
	/*
	 * These compare two operands, and keep the left or the right one if the answer equals
	 * keeps_if_true. Otherwise they give the third.
	 */
	qnn_plane_fn replace_f32[QNN_BINARY_COUNT][2];
	void (*one_hot)(const struct qnn_one_hot *how, const char *indices, char *out,
			size_t nb_rows);
};

SIMD_DECLARE_TABLE(qnn_select_kernels);

#endif /* QNN_KERNELS_MATH_MATH_H */
