/* SPDX-License-Identifier: BSD-3-Clause */

/* The traits of the instruction set, and copies between scratch and rows that lie anywhere. */

#include "kernels/copy.h"

static void
gather_rows(const void *const *rows, char *out, size_t stride, size_t nb_rows, size_t size,
	    uint8_t bias)
{
	if (VEC_DOT_BIAS == 0 || bias == 0) {
		WITH_PIECE_OF(size, for (size_t row = 0; row < nb_rows; row++, out += stride)
					    copy_sized(out, rows[row], size, piece));
		return;
	}
	for (size_t row = 0; row < nb_rows; row++, out += stride) {
		if (size > VEC_BYTES)
			copy_long(out, rows[row], size, bias);
		else
			vec_i8_store(out, vec_i8_load_partial(rows[row], size) ^ (int8_t)bias);
	}
}

static void
scatter_rows(const char *in, size_t stride, void *const *rows, size_t nb_rows, size_t size)
{
	WITH_PIECE_OF(size, for (size_t row = 0; row < nb_rows; row++, in += stride)
				    copy_sized(rows[row], in, size, piece));
}

const struct qnn_kernels SIMD_NAME(qnn_kernels) = {
	.lanes = VEC_LANES,
	.nb_registers = VEC_REGISTERS,
	.dot_group = VEC_DOT_GROUP,
	.dot_bias = VEC_DOT_BIAS,
	.fuses_multiply_add = VEC_FUSES_MULTIPLY_ADD,
	.gather_rows = gather_rows,
	.scatter_rows = scatter_rows,
};
