/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Convolution by Winograd's minimal filtering, which gets two neighbouring results from fewer
 * multiplications than their taps have. With inputs d and weights g, a group of
 *
 *   3 taps adds  (d0 - d2) g0  to A,  (d1 + d2) (g0 + g1 + g2) / 2  to B,
 *                (d3 - d1) g2  to D,  (d2 - d1) (g0 - g1 + g2) / 2  to C;
 *   2 taps adds  (d0 - d1) g0  to A,  d1 (g0 + g1)  to B,  (d2 - d1) g1  to D;
 *   1 tap  adds  d0 g0  to A,  d1 g0  to D.
 *
 * A to D are the bins, and the two results are A + B + C and B - C + D. Any window is a few such
 * groups; with a stride, a group's taps are that far apart. In two dimensions the same is done
 * along both axes, with 16 bins. The 2 or 2 x 2 results are a patch. No result is computed from an
 * input outside its own window.
 *
 * The differences would turn an infinite input into NaN, so a float result that is not finite is
 * summed again directly.
 *
 * Int8 uses 16-bit operands, and doubles the weights for each axis so that they stay whole.
 */

#ifndef QNN_KERNELS_LAYERS_WINOGRAD_H
#define QNN_KERNELS_LAYERS_WINOGRAD_H

#include "kernels/layers/panel.h"

#define QNN_WINOGRAD_BINS 4 /* Along one axis. */
#define QNN_WINOGRAD_GROUPS 4

struct qnn_winograd_axis {
	uint32_t length, out_length, stride, pad_before;
	uint32_t reach; /* Input pixels under a patch. */
	uint32_t nb_groups;
	/* An axis of length 1 that is not transformed has one group of 0 taps, with one product. */
	struct qnn_winograd_group {
		uint32_t first_tap, nb_taps;
	} groups[QNN_WINOGRAD_GROUPS];
};

/*
 * The kernel transforms the inputs of max_rows patches at a time. For each group along y, group
 * along x, vector of channels, product along y and product along x, it stores one vector for each
 * patch. The terms are sorted by bin, and their offsets are those of the first patch.
 */
struct qnn_winograd {
	struct qnn_winograd_axis y, x;
	size_t pixel_size, out_pixel_size;
	uint32_t nb_vectors; /* That the operands of one pixel fill. */
	int8_t zero_point;   /* Of the input. */

	const char *panels;
	size_t panel_size;
	uint32_t nb_panels;
	const uint32_t *term_offsets;
	uint32_t bin_terms[QNN_WINOGRAD_BINS * QNN_WINOGRAD_BINS];
	struct qnn_finish finish;
	/* Floats only: for each panel, a vector for each weight of the window, in the image's
	 * order. */
	const float *direct_weights;

	/* The work area has the transformed inputs, then room for each patch's padded pixels. */
	size_t transformed_size, padded_size;
};

struct qnn_winograd_images {
	const char *in;
	const char *addend; /* NULL, or floats to add to the result before it is clamped. */
	char *out, *work;
	size_t count;
};

struct qnn_winograd_kernels {
	bool takes_int8;
	/* Writes nothing outside the result and the work area. */
	void (*convolve)(const struct qnn_winograd *winograd,
			 const struct qnn_winograd_images *images);
};

SIMD_DECLARE_TABLE(qnn_winograd_kernels);

#endif /* QNN_KERNELS_LAYERS_WINOGRAD_H */
