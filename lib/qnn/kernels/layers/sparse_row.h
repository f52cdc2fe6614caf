/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A product that takes each row by itself, and skips the weights of every word of it that is zero.
 * A lone row is bound by reading the weights, so they are stored in the narrowest type that holds
 * them. Many rows share a chunk of the weights in the first-level cache, from which they can be
 * read as fast as they are multiplied. Its sums are those of the product kernel, bit for bit.
 */

#ifndef QNN_KERNELS_LAYERS_SPARSE_ROW_H
#define QNN_KERNELS_LAYERS_SPARSE_ROW_H

#include "kernels/layers/panel.h"

#define QNN_SPARSE_MAX_VECTORS 8

/* How one word of weights is stored. */
enum qnn_weight_type {
	QNN_WEIGHTS_F32,
	QNN_WEIGHTS_F16,
	QNN_WEIGHTS_S8, /* A byte for each operand of the dot product. */
};

/*
 * The columns are cut into strips of equally many vectors. A strip has each vector's header, with
 * all its slots, and then for each word of the row the weights of all its vectors.
 */
struct qnn_sparse_row {
	const char *strips;
	size_t strip_size;
	uint32_t nb_strips, nb_vectors, nb_words;
	size_t out_row_size;
	enum qnn_weight_type type;
	/* 16-bit operands have this taken from them, so that a real zero is a zero word. */
	int8_t zero_point;
	struct qnn_finish finish;
};

struct qnn_sparse_row_kernels {
	uint32_t chunk_words;
	size_t (*count_words)(const struct qnn_sparse_row *layer, const char *row); /* Not zero. */
	/*
	 * For each row, work has QNN_SPARSE_MAX_VECTORS vectors, and 64 bits for each chunk. Whole
	 * strips are written.
	 */
	void (*multiply)(const struct qnn_sparse_row *layer, const char *in,
			 const uint32_t *row_offsets, size_t nb_rows, char *work, char *out);
};

SIMD_DECLARE_TABLE(qnn_sparse_row_kernels);

#endif /* QNN_KERNELS_LAYERS_SPARSE_ROW_H */
