/* SPDX-License-Identifier: BSD-3-Clause */

/* Copies: between the caller's buffers and scratch, and between strided views of tensors. */

#include "kernels/kernels.h"
#include "vec.h"

/* Copies a vector or more, and touches nothing outside either buffer. */
VEC_INLINE void
copy_long(char *to, const char *from, size_t size, uint8_t bias)
{
	size_t last = size - VEC_BYTES;

	for (size_t at = 0; at < last; at += VEC_BYTES)
		vec_i8_store(to + at, vec_i8_load(from + at) ^ (int8_t)bias);
	vec_i8_store(to + last, vec_i8_load(from + last) ^ (int8_t)bias);
}

static void
gather_rows(const void *const *rows, char *out, size_t stride, size_t nb_rows, size_t size,
	    uint8_t bias)
{
	/* This tells the compiler that most instruction sets never have a bias. */
	bias &= VEC_DOT_BIAS;
	if (size > VEC_BYTES) {
		for (size_t row = 0; row < nb_rows; row++, out += stride)
			copy_long(out, rows[row], size, bias);
	} else if (VEC_DOT_BIAS != 0 && stride == size) {
		for (size_t row = 0; row < nb_rows; row++, out += stride)
			vec_i8_store(out, vec_i8_load_partial(rows[row], size) ^ (int8_t)bias);
	} else {
		for (size_t row = 0; row < nb_rows; row++, out += stride)
			vec_copy_partial(out, rows[row], size);
	}
}

static void
scatter_rows(const char *in, size_t stride, void *const *rows, size_t nb_rows, size_t size)
{
	if (size > VEC_BYTES) {
		for (size_t row = 0; row < nb_rows; row++, in += stride)
			copy_long(rows[row], in, size, 0);
		return;
	}
	for (size_t row = 0; row < nb_rows; row++, in += stride)
		vec_copy_partial(rows[row], in, size);
}

VEC_INLINE void
copy_elements(const struct qnn_plane *plane, char *to, const char *from, size_t size)
{
	for (size_t i = 0; i < plane->length; i++, to += plane->stride[0], from += plane->stride[1])
		memcpy(to, from, size);
}

static void
copy_plane(const void *element_size, const struct qnn_plane *shared)
{
	const struct qnn_plane plane = *shared;
	const ptrdiff_t size = *(const size_t *)element_size;
	const bool is_contiguous = plane.stride[0] == size && plane.stride[1] == size;
	const size_t row_size = plane.length * size;

	for (size_t row = 0; row < plane.nb_rows; row++) {
		char *to = plane.at[0] + (ptrdiff_t)row * plane.row_stride[0];
		const char *from = plane.at[1] + (ptrdiff_t)row * plane.row_stride[1];

		if (is_contiguous && row_size > VEC_BYTES)
			copy_long(to, from, row_size, 0);
		else if (is_contiguous)
			vec_copy_partial(to, from, row_size);
		else if (size == 1)
			copy_elements(&plane, to, from, 1);
		else if (size == 2)
			copy_elements(&plane, to, from, 2);
		else if (size == 4)
			copy_elements(&plane, to, from, 4);
		else
			copy_elements(&plane, to, from, 8);
	}
}

const struct qnn_kernels SIMD_NAME(qnn_kernels) = {
	.lanes = VEC_LANES,
	.nb_registers = VEC_REGISTERS,
	.dot_group = VEC_DOT_GROUP,
	.dot_bias = VEC_DOT_BIAS,
	.fuses_multiply_add = VEC_FUSES_MULTIPLY_ADD,
	.gather_rows = gather_rows,
	.scatter_rows = scatter_rows,
	.copy_plane = copy_plane,
};
