/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The kernels: everything in the engine that is compiled once per instruction set.
 *
 * A kernel checks nothing. Unless it says that it is exact, it works in whole vectors, and so may
 * read and write up to QNN_SLACK bytes past the end of a row. It writes in an order that makes this
 * harmless inside a tensor, and the planner leaves that much room after each one. It may also
 * read one vector before a buffer in scratch.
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

/* What one call of an elementwise or copying kernel covers. Strides are in bytes. */
#define QNN_PLANE_TENSORS 4
struct qnn_plane {
	char *at[QNN_PLANE_TENSORS]; /* The result, then the inputs. */
	ptrdiff_t row_stride[QNN_PLANE_TENSORS];
	ptrdiff_t
		stride[QNN_PLANE_TENSORS]; /* Elementwise: the element's size, or 0 to repeat it. */
	size_t nb_rows;
	size_t length;
};

typedef void (*qnn_plane_fn)(const void *params, const struct qnn_plane *plane);

/* What every family needs: the traits of an instruction set, and its copies. */
struct qnn_kernels {
	uint32_t lanes;
	uint32_t nb_registers;
	uint32_t dot_group; /* Operands in a word: 4 bytes, or 2 of 16 bits. */
	uint32_t dot_bias;  /* What an activation's operand adds to its value: 0 or 128. */
	bool fuses_multiply_add;

	/* Both are exact, except that a bias needs rows without a gap, and slack after the last. */
	void (*gather_rows)(const void *const *rows, char *out, size_t stride, size_t nb_rows,
			    size_t size, uint8_t bias);
	void (*scatter_rows)(const char *in, size_t stride, void *const *rows, size_t nb_rows,
			     size_t size);
};

SIMD_DECLARE_TABLE(qnn_kernels);

#endif /* QNN_KERNELS_H */
