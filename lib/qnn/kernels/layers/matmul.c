/* SPDX-License-Identifier: BSD-3-Clause */

/* Packs a computed matrix for the product kernel, and multiplies the types that that one lacks. */

#include "kernels/layers/matmul.h"
#include "kernels/requantize.h"
#include "vec_layers.h"

#define OPERAND_SIZE (QNN_WORD_SIZE / VEC_DOT_GROUP)
#define WIDE_ROWS 4

/* Where a panel's weights go. Its header is a bias of zero. */
VEC_INLINE char *
start_panel(const struct qnn_matmul *how, char *work, size_t panel)
{
	char *header = work + panel * how->product.panel_size;

	vec_i32_store(header, vec_i32_splat(0));
	return header + VEC_BYTES;
}

/* The elements of each column are neighbours. A panel has room for what the last 16 bytes give. */
VEC_INLINE void
pack_columns(bool is_float, const struct qnn_matmul *how, const char *b, char *work)
{
	const bool widens = !is_float && VEC_DOT_GROUP == 2;
	const size_t size = how->depth * (is_float ? sizeof(float) : 1);

	for (size_t panel = 0; panel < how->product.nb_panels; panel++) {
		char *to = start_panel(how, work, panel);
		const char *columns[VEC_LANES];

		for (size_t lane = 0; lane < VEC_LANES; lane++)
			columns[lane] =
				b + (ptrdiff_t)QNN_MIN(panel * VEC_LANES + lane, how->columns - 1) *
					    how->b_column_stride;
		for (size_t at = 0; at < size; at += VEC_QUAD_BYTES)
			vec_turn_rows(columns, at, widens, vec_i32_splat(0),
				      to + at * (widens ? 2 : 1) * VEC_LANES);
	}
}

static void
pack_rows_f32(const struct qnn_matmul *how, const char *b, char *work)
{
	const ptrdiff_t depth = how->depth, stride = how->b_row_stride;

	for (size_t panel = 0; panel < how->product.nb_panels; panel++, b += VEC_BYTES) {
		char *to = start_panel(how, work, panel);

		for (ptrdiff_t k = 0; k < depth; k++)
			vec_i32_store(to + k * VEC_BYTES, vec_i32_load(b + k * stride));
	}
}

/* A vector of bytes fills four panels. Rows past the last meet operands of a that are zero. */
static void
pack_rows_s8(const struct qnn_matmul *how, const char *b, char *work)
{
	for (size_t term = 0; term < how->product.nb_terms; term++) {
		const int8_t *rows[VEC_DOT_GROUP];

		for (size_t i = 0; i < VEC_DOT_GROUP; i++)
			rows[i] = (const int8_t *)b +
				  (ptrdiff_t)QNN_MIN(term * VEC_DOT_GROUP + i, how->depth - 1) *
					  how->b_row_stride;
		for (size_t first = 0; first < how->product.nb_panels; first += 4) {
			vec_i8 words[4];

			vec_dot_interleave(words, rows, first * VEC_LANES);
			for (size_t i = 0; i < QNN_MIN(how->product.nb_panels - first, 4); i++)
				vec_i8_store(start_panel(how, work, first + i) + term * VEC_BYTES,
					     words[i] ^ (int8_t)VEC_DOT_BIAS);
		}
	}
}

static void
multiply_packed(const struct qnn_matmul *how, const char *a, size_t nb_rows, const char *work,
		char *out)
{
	struct qnn_product product = how->product;

	product.panels = work;
	SIMD_NAME(qnn_product_kernels).multiply(&product, a, how->row_offsets, nb_rows, out);
}

static void
multiply_f32(const struct qnn_matmul *how, char *const at[QNN_PLANE_TENSORS])
{
	if (how->b_column_stride == sizeof(float))
		pack_rows_f32(how, at[2], at[3]);
	else
		pack_columns(true, how, at[2], at[3]);
	multiply_packed(how, at[1] + how->lowest_row, how->rows, at[3], at[0]);
}

/* Each row of operands is filled up with zeros to whole vectors. */
static void
stage_rows(const struct qnn_matmul *how, const char *a, char *to)
{
	const size_t size = how->depth * OPERAND_SIZE;

	for (size_t row = 0; row <= how->rows; row++, to += how->operand_row_size) {
		if (row < how->rows)
			for (size_t k = 0; k < how->depth; k += VEC_BYTES)
				vec_dot_stage(to + k * OPERAND_SIZE,
					      (const int8_t *)a +
						      (ptrdiff_t)row * how->a_row_stride + k);
		else
			for (size_t at = 0; at < size; at += VEC_BYTES)
				vec_i32_store(to + at, vec_dot_splat(how->zero_points[0]));
		vec_i32_store(to + size, vec_i32_splat(0));
	}
}

/* The sum of a row's operands, in every lane. */
VEC_INLINE vec_u32
sum_row(const struct qnn_matmul *how, const char *row)
{
	const vec_i32 ones = vec_i32_splat(VEC_DOT_GROUP == 4 ? 0x01010101 : 0x00010001);
	vec_i32 sum = {0};

	for (size_t at = 0; at < how->operand_row_size; at += VEC_BYTES)
		sum = vec_dot(sum, vec_i32_load(row + at), ones);
	VEC_UNROLL
	for (int distance = 1; distance < VEC_LANES; distance *= 2)
		sum = vec_i32_add(sum, vec_i32_permute(sum, vec_i32_lane_index() ^ distance));
	return (vec_u32)sum;
}

static void
multiply_s8(const struct qnn_matmul *how, char *const at[QNN_PLANE_TENSORS])
{
	const struct qnn_multiplier multiplier = how->multiplier;
	const struct qnn_s8_range range = how->range;
	const size_t columns = how->columns, row_size = how->product.out_row_size;
	char *operands = at[3] + how->operands, *sums = at[3] + how->sums;

	if (how->b_column_stride == 1)
		pack_rows_s8(how, at[2], at[3]);
	else
		pack_columns(false, how, at[2], at[3]);
	stage_rows(how, at[1], operands);
	multiply_packed(how, operands, how->rows + 1, at[3], sums);

	const char *zero_sums = sums + how->rows * row_size;
	const vec_u32 zero_total = sum_row(how, operands + how->rows * how->operand_row_size);

	for (size_t row = 0; row < how->rows; row++, sums += row_size) {
		/* What b's zero point has added to each sum of the row. */
		const vec_u32 excess =
			(sum_row(how, operands + row * how->operand_row_size) - zero_total) *
			(uint32_t)how->zero_points[1];

		for (size_t i = 0; i < columns; i += VEC_LANES) {
			const vec_i32 sum =
				(vec_i32)((vec_u32)vec_i32_load(sums + i * QNN_WORD_SIZE) -
					  (vec_u32)vec_i32_load(zero_sums + i * QNN_WORD_SIZE) -
					  excess);

			if (how->gives_sums)
				vec_i32_store(at[0] + row * row_size + i * QNN_WORD_SIZE, sum);
			else
				store_s8(at[0] + row * columns + i,
					 apply_multiplier(sum, &multiplier), range);
		}
	}
}

/* Adds to a vector of sums the products of one element of a with a vector of b. */
VEC_INLINE vec_i32
add_wide(enum qdev_io_type type, vec_i32 sums, const char *a, size_t index, vec_i32 b)
{
	typedef uint64_t longs __attribute__((vector_size(VEC_BYTES)));
	typedef double doubles __attribute__((vector_size(VEC_BYTES)));

	if (type == QDEV_IO_TYPE_INT32)
		return (vec_i32)((vec_u32)sums + (vec_u32)b * ((const uint32_t *)a)[index]);
	if (type == QDEV_IO_TYPE_INT64)
		return (vec_i32)((longs)sums + (longs)b * ((const uint64_t *)a)[index]);
	return (vec_i32)((doubles)sums + (doubles)b * ((const double *)a)[index]);
}

/* Goes right to left, so that the first columns overwrite what the last spill into the next row. */
VEC_INLINE void
multiply_wide(enum qdev_io_type type, const struct qnn_matmul *how,
	      char *const at[QNN_PLANE_TENSORS])
{
	const size_t row_size = how->columns * (type == QDEV_IO_TYPE_INT32 ? 4 : 8);
	const size_t depth = how->depth, last = how->rows - 1;

	for (size_t row = 0; row <= last; row += WIDE_ROWS) {
		for (size_t start = QNN_ROUND_UP(row_size, VEC_BYTES); start > 0;) {
			vec_i32 sums[WIDE_ROWS] = {0};

			start -= VEC_BYTES;
			for (size_t k = 0; k < depth; k++) {
				VEC_UNROLL
				for (size_t i = 0; i < WIDE_ROWS; i++)
					sums[i] = add_wide(
						type, sums[i], at[1],
						QNN_MIN(row + i, last) * depth + k,
						vec_i32_load(at[2] + k * row_size + start));
			}
			VEC_UNROLL
			for (size_t i = 0; i < WIDE_ROWS; i++)
				if (row + i <= last)
					vec_i32_store(at[0] + (row + i) * row_size + start,
						      sums[i]);
		}
	}
}

VEC_INLINE void
multiply_plane(enum qdev_io_type type, const struct qnn_matmul *how, const struct qnn_plane *plane)
{
	const int nb_tensors = type == QDEV_IO_TYPE_FLOAT32 || type == QDEV_IO_TYPE_INT8 ? 4 : 3;

	for (size_t row = 0; row < plane->nb_rows; row++) {
		for (size_t i = 0; i < plane->length; i++) {
			char *at[QNN_PLANE_TENSORS];

			for (int tensor = 0; tensor < nb_tensors; tensor++)
				at[tensor] = plane->at[tensor] +
					     (ptrdiff_t)row * plane->row_stride[tensor] +
					     (ptrdiff_t)i * plane->stride[tensor];
			if (type == QDEV_IO_TYPE_FLOAT32)
				multiply_f32(how, at);
			else if (type == QDEV_IO_TYPE_INT8)
				multiply_s8(how, at);
			else
				multiply_wide(type, how, at);
		}
	}
}

#define DEFINE_TYPE(name, type) \
	static void name(const void *how, const struct qnn_plane *plane) \
	{ \
		multiply_plane(type, how, plane); \
	}

DEFINE_TYPE(plane_f32, QDEV_IO_TYPE_FLOAT32)
DEFINE_TYPE(plane_s8, QDEV_IO_TYPE_INT8)
DEFINE_TYPE(plane_i32, QDEV_IO_TYPE_INT32)
DEFINE_TYPE(plane_i64, QDEV_IO_TYPE_INT64)
DEFINE_TYPE(plane_f64, QDEV_IO_TYPE_FLOAT64)

const struct qnn_matmul_kernels SIMD_NAME(qnn_matmul_kernels) = {
	.f32 = plane_f32,
	.s8 = plane_s8,
	.i32 = plane_i32,
	.i64 = plane_i64,
	.f64 = plane_f64,
};
