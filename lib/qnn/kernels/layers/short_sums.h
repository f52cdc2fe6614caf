/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * An int8 product for CPUs without a dot product of bytes, in 5 instructions where 16-bit operands
 * take 8.
 *
 * Such a CPU multiplies bytes twice as fast as 16-bit operands, but into sums of 16 bits. This
 * kernel adds four products in each such short sum before it widens it. An octet is eight
 * neighbouring activations a0 to a7, as unsigned bytes, and gives two short sums for each column:
 *
 *   a0 w0 + a1 w1 + a4 w4 + a5 w5      and      a2 w2 + a3 w3 + a6 w6 + a7 w7
 *
 * Those seldom overflow, since most activations after a ReLU are small. For each four activations
 * the weights set a limit on their total, within which no column can overflow. An octet with a
 * total past its limit is risky, and takes a second turn: a quarter of it is multiplied apart, and
 * counted four times. So the sums are always exact, and only the time depends on the activations.
 */

#ifndef QNN_KERNELS_LAYERS_SHORT_SUMS_H
#define QNN_KERNELS_LAYERS_SHORT_SUMS_H

#include "kernels/layers/product.h"

#define QNN_OCTET_SIZE 8
#define QNN_RISKY_TOTAL 0x4000
#define QNN_SHORT_BLOCK_ROWS 4
#define QNN_SHORT_MAX_BAND_ROWS 64

struct qnn_short_sums {
	/* Its words have four operands, and it has an even number of terms. */
	struct qnn_product product;
	const char *biases; /* Of all panels. */
	/* One for each activation, up to 64. They weigh a short sum's total against its limit. */
	const uint8_t *factors;
	size_t row_size;
	size_t staged_size; /* A row in whole vectors, which is also the size of the factors. */
	size_t band_rows;   /* A whole number of blocks. */
};

struct qnn_short_sums_kernels {
	bool is_fast; /* If not, it only serves to test the method. */
	/* The rows follow one another. */
	void (*multiply)(const struct qnn_short_sums *layer, const char *in, size_t nb_rows,
			 char *work, char *out);
};

SIMD_DECLARE_TABLE(qnn_short_sums_kernels);

/* For each row of a band: its activations, a sum for each column, and a bit for each word. */
static inline size_t
qnn_short_sums_work_size(const struct qnn_short_sums *layer, size_t vector_size)
{
	return layer->band_rows * (layer->staged_size + layer->product.nb_panels * vector_size +
				   layer->staged_size / 16);
}

#endif /* QNN_KERNELS_LAYERS_SHORT_SUMS_H */
