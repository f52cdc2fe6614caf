/* SPDX-License-Identifier: BSD-3-Clause */

/* The main kernel of layers: the product of rows of activations with panels of weights. */

#ifndef QNN_KERNELS_LAYERS_PRODUCT_H
#define QNN_KERNELS_LAYERS_PRODUCT_H

#include "kernels/layers/panel.h"

#define QNN_MAX_POOLED 16

enum qnn_product_kind {
	/* A term multiplies one word of the row with every column's weight. */
	QNN_PRODUCT_PLAIN,
	/* Each column has its own word, and the words of neighbouring columns are neighbours. */
	QNN_PRODUCT_DEPTHWISE,
	/* Each column has several lanes, so a term takes as many consecutive words of the row. */
	QNN_PRODUCT_SPLIT,
	/* As a plain one, but each row of results is the maximum over several rows of sums. */
	QNN_PRODUCT_POOLED,
};

/*
 * Term t of a row takes its word from term_offsets[t] bytes past the row's start. So a row can be a
 * window of an image, which is never copied.
 */
struct qnn_product {
	enum qnn_product_kind kind;
	uint32_t nb_panels;
	const char *panels;
	size_t panel_size;
	const uint32_t *term_offsets;
	uint32_t nb_terms;
	uint32_t nb_pooled; /* Rows of sums for each row of results: 1 unless pooled. */
	/* If not 0, every odd row starts this many bytes after the row before it. */
	size_t pair_distance;
	size_t out_row_size;
	struct qnn_finish finish;

	uint32_t split; /* Lanes for each column: 1 unless split. */
	/* Once the lanes are added up, a vector holds several rows. These lanes have a column. */
	int32_t used_lanes[QNN_MAX_LANES];
};

typedef void qnn_row_fn(const struct qnn_product *product, const char *row, char *out);

struct qnn_product_kernels {
	uint32_t max_rows; /* Of a block: the rows whose sums are in registers together. */
	/*
	 * Row r starts at in + row_offsets[r * nb_pooled], and the next offsets are those of the
	 * rows that are pooled with it. Up to max_rows - 1 spare rows may be written after the
	 * last.
	 */
	void (*multiply)(const struct qnn_product *product, const char *in,
			 const uint32_t *row_offsets, size_t nb_rows, char *out);
	/* The short way to multiply one row, or NULL if this kind of product has none. */
	qnn_row_fn *(*find_row_kernel)(const struct qnn_product *product);
};

SIMD_DECLARE_TABLE(qnn_product_kernels);

#endif /* QNN_KERNELS_LAYERS_PRODUCT_H */
