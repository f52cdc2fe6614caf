/* SPDX-License-Identifier: BSD-3-Clause */

/* A convolution over symbols, as a sum of one table row for each tap of the window. */

#ifndef QNN_KERNELS_SEQUENCE_TAPS_H
#define QNN_KERNELS_SEQUENCE_TAPS_H

#include "kernels/kernels.h"

/* The table has a row of vectors for each symbol and tap, and a symbol's rows are neighbours. */
struct qnn_taps {
	const float *table;
	uint32_t nb_vectors; /* Of a row. */
	uint32_t nb_taps, stride, dilation;
	uint32_t nb_positions, nb_channels; /* Of the convolution's result. */
	bool keeps_largest; /* Gives only each channel's largest value over all positions. */
	float min, max;
};

struct qnn_taps_kernels {
	/* One sequence. starts[i] is where the rows of its symbol i start, counted in floats. */
	void (*convolve)(const struct qnn_taps *taps, const uint32_t *starts, float *out);
};

SIMD_DECLARE_TABLE(qnn_taps_kernels);

#endif /* QNN_KERNELS_SEQUENCE_TAPS_H */
