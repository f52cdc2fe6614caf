/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Reductions along one axis. Where that axis's elements are neighbours, each result comes from a
 * row; otherwise lanes run across neighbouring results, down columns. The kernels are exact if each
 * row, or each run of columns, holds at least a vector.
 */

#include <float.h>

#include "kernels/math/combine.h"
#include "kernels/math/requantize_sum.h"

/* A long real sum down columns goes in blocks, so that its error does not grow with its length. */
#define SUM_BLOCK 32

VEC_INLINE struct reduction
reduction_of(enum qdev_io_type type, enum qnn_reduce kind)
{
	if (kind == QNN_REDUCE_L2)
		return (struct reduction){type, QNN_REDUCE_SUM, .term = TERM_SQUARE};
	return (struct reduction){type, .kind = kind};
}

/* One result again, with a range in which no step on the way overflows or vanishes. */
static __attribute__((noinline)) double
reduce_carefully(enum qdev_io_type type, enum qnn_reduce kind, const struct qnn_reduction *how,
		 const char *first)
{
	double result = kind == QNN_REDUCE_PRODUCT;

	for (size_t i = 0; i < how->length; i++, first += how->stride) {
		const double x = read_real(type, first);

		if (kind == QNN_REDUCE_L2)
			result = type == F32 || isnan(x + result) ? result + x * x :
								    hypot(result, x);
		else
			result = kind == QNN_REDUCE_PRODUCT ? result * x : result + x;
	}
	return kind == QNN_REDUCE_L2 && type == F32 ? sqrt(result) : result / how->divisor;
}

/* The lanes whose sum or product may have overflowed, or lost its digits to underflow. */
VEC_INLINE vec_i32
is_suspect(enum qdev_io_type type, enum qnn_reduce kind, vec_i32 x)
{
	const double tiny = kind == QNN_REDUCE_SUM ? 0 : type == F32 ? 0x1p-90 : 0x1p-960;
	const vec_i32 size = x & ~splat(type, -0.0);

	return ~(less(type, size, splat(type, INFINITY)) &
		 less_or_equal(type, splat(type, tiny), size));
}

/* Stores count results, of which the first has its first element at the given address. */
VEC_INLINE void
store_results(enum qdev_io_type type, enum qnn_reduce kind, const struct qnn_reduction *how,
	      vec_i32 x, char *out, size_t count, const char *first, ptrdiff_t stride)
{
	vec_i32 y = x;

	if (type == F32 && kind == QNN_REDUCE_SUM)
		y = (vec_i32)((vec_f32)x / (float)how->divisor);
	if (type == F64 && kind == QNN_REDUCE_SUM)
		y = (vec_i32)((vec_f64)x / how->divisor);
	if (kind == QNN_REDUCE_L2)
		y = type == F32 ? (vec_i32)vec_f32_sqrt((vec_f32)x) :
				  (vec_i32)vec_f64_sqrt((vec_f64)x);
	store_bytes(out, y, count * size_of(type));
	if (!(type == F32 && kind != QNN_REDUCE_MAX && kind != QNN_REDUCE_MIN) &&
	    kind != QNN_REDUCE_L2)
		return;

	const vec_i32 suspects = is_suspect(type, kind, x) & first_bytes(count * size_of(type));

	if (__builtin_expect(!vec_i32_any(suspects), 1))
		return;
	for (size_t i = 0; i < count; i++, first += stride)
		if (suspects[i * size_of(type) / 4] != 0)
			write_real(type, out + i * size_of(type),
				   reduce_carefully(type, kind, how, first));
}

/* A NaN is passed over, unless it comes first. */
VEC_INLINE void
store_row_indices(enum qdev_io_type type, const struct qnn_reduction *how, const struct rows *rows,
		  vec_i32 extremes, char *out)
{
	for (size_t i = 0; i < rows->count; i++) {
		const char *row = rows->first + (ptrdiff_t)i * rows->stride;
		const vec_i32 wanted =
			broadcast(type, (const char *)&extremes + i * size_of(tree_type(type)));
		const bool starts_with_nan = is_real(type) && isnan(read_real(type, row));
		const size_t found =
			starts_with_nan ? 0 : find_first(type, row, rows->size, wanted);

		write_index(out, i, how->has_wide_indices, found);
	}
}

VEC_INLINE void
reduce_some_rows(enum qdev_io_type type, enum qnn_reduce kind, const struct qnn_reduction *how,
		 const struct rows *rows, char *out)
{
	if (kind >= QNN_REDUCE_ARGMAX) {
		const struct reduction search = {
			type, kind == QNN_REDUCE_ARGMAX ? QNN_REDUCE_MAX : QNN_REDUCE_MIN,
			.term = TERM_UNLESS_NAN};

		store_row_indices(type, how, rows, reduce_rows(search, rows), out);
	} else if (type == I8 && kind == QNN_REDUCE_SUM) {
		const struct reduction sum = {I8, kind, .term = TERM_QUANTIZED_SUM};
		const vec_i32 x = requantize_sum(&how->quantized, reduce_rows(sum, rows),
						 how->length, (int64_t)how->divisor);

		store_bytes(out, (vec_i32)pack_s8((vec_i32[]){x, x, x, x}, how->quantized.range),
			    rows->count);
	} else if (size_of(type) == 1) {
		store_bytes(out, vec_narrow(reduce_rows(reduction_of(type, kind), rows), 4, 1),
			    rows->count);
	} else {
		store_results(type, kind, how, reduce_rows(reduction_of(type, kind), rows), out,
			      rows->count, rows->first, rows->stride);
	}
}

VEC_INLINE void
along_rows(enum qdev_io_type type, enum qnn_reduce kind, const struct qnn_reduction *how,
	   const struct qnn_plane *shared)
{
	const struct qnn_plane plane = *shared;
	const size_t lanes = lanes_of(tree_type(type));
	struct rows rows = rows_of(how->length * size_of(type), plane.stride[1]);

	for (ptrdiff_t line = 0; line < (ptrdiff_t)plane.nb_rows; line++) {
		for (size_t at = 0; at < plane.length; at += lanes) {
			rows.first = plane.at[1] + line * plane.row_stride[1] +
				     (ptrdiff_t)at * rows.stride;
			rows.count = QNN_MIN(lanes, plane.length - at);
			reduce_some_rows(type, kind, how, &rows,
					 plane.at[0] + line * plane.row_stride[0] +
						 at * plane.stride[0]);
		}
	}
}

VEC_INLINE void
reduce_columns(enum qdev_io_type type, enum qnn_reduce kind, const struct qnn_reduction *how,
	       const char *first, char *out, size_t nb_left, int nb_vectors)
{
	const struct reduction reduction = reduction_of(type, kind);
	const size_t block =
		is_real(type) && reduction.kind == QNN_REDUCE_SUM ? SUM_BLOCK : how->length;
	const ptrdiff_t stride = how->stride;
	const char *row = first;
	vec_i32 totals[NB_CHAINS], results[NB_CHAINS];

	VEC_UNROLL
	for (int i = 0; i < nb_vectors; i++)
		totals[i] = identity(type, reduction.kind);
	for (size_t done = 0; done < how->length; done += block) {
		VEC_UNROLL
		for (int i = 0; i < nb_vectors; i++)
			results[i] = identity(type, reduction.kind);
		for (size_t left = QNN_MIN(block, how->length - done); left > 0;
		     left--, row += stride) {
			VEC_UNROLL
			for (int i = 0; i < nb_vectors; i++)
				results[i] = take_in(reduction, results[i],
						     vec_i32_load(row + i * VEC_BYTES),
						     vec_i32_splat(-1));
		}
		VEC_UNROLL
		for (int i = 0; i < nb_vectors; i++)
			totals[i] = combine(type, reduction.kind, totals[i], results[i]);
	}
	VEC_UNROLL
	for (int i = 0; i < nb_vectors; i++)
		store_results(type, kind, how, totals[i], out + i * VEC_BYTES,
			      QNN_MIN(lanes_of(type), nb_left - i * lanes_of(type)),
			      first + i * VEC_BYTES, size_of(type));
}

VEC_INLINE void
search_columns(enum qdev_io_type type, enum qnn_reduce kind, const struct qnn_reduction *how,
	       const char *row, char *out)
{
	const enum qdev_io_type wide = tree_type(type);
	const int lane_size = size_of(wide);
	vec_i32 best = load_lanes(type, row, lane_size), found = {0}, index = {0};

	for (size_t left = how->length - 1; left > 0; left--) {
		row += how->stride;
		index += vec_splat_sized(1, lane_size);

		const vec_i32 x = load_lanes(type, row, lane_size);
		const vec_i32 wins =
			kind == QNN_REDUCE_ARGMAX ? less(wide, best, x) : less(wide, x, best);

		best = vec_i32_select(wins, x, best);
		found = vec_i32_max(found, index & wins);
	}
	if (!how->has_wide_indices) {
		vec_store_narrowed(out, found, lane_size, 4);
		return;
	}
	VEC_UNROLL
	for (int half = 0; half < 8 / lane_size; half++)
		vec_i32_store(out + half * VEC_BYTES,
			      vec_load_widened((const char *)&found + half * VEC_BYTES / 2,
					       lane_size, true, 8));
}

VEC_INLINE void
down_columns(enum qdev_io_type type, enum qnn_reduce kind, const struct qnn_reduction *how,
	     const struct qnn_plane *shared)
{
	const struct qnn_plane plane = *shared;
	const bool searches = kind >= QNN_REDUCE_ARGMAX;
	const size_t lanes = lanes_of(searches ? tree_type(type) : type);
	const size_t last = QNN_MAX(plane.length, lanes) - lanes;

	for (ptrdiff_t line = 0; line < (ptrdiff_t)plane.nb_rows; line++) {
		for (size_t at = 0; at < plane.length;) {
			at = QNN_MIN(at, last);

			const char *in =
				plane.at[1] + line * plane.row_stride[1] + at * size_of(type);
			char *out = plane.at[0] + line * plane.row_stride[0] + at * plane.stride[0];
			const size_t nb_left = plane.length - at;
			const bool is_wide = !searches && nb_left >= NB_CHAINS * lanes;

			if (searches)
				search_columns(type, kind, how, in, out);
			else if (is_wide)
				reduce_columns(type, kind, how, in, out, nb_left, NB_CHAINS);
			else
				reduce_columns(type, kind, how, in, out, nb_left, 1);
			at += is_wide ? NB_CHAINS * lanes : lanes;
		}
	}
}

/* clang-format off */
#define FOR_BYTES(X, T) X(MAX, T) X(MIN, T) X(ARGMAX, T) X(ARGMIN, T)
#define FOR_INTEGERS(X, T) FOR_BYTES(X, T) X(SUM, T) X(PRODUCT, T)
#define FOR_REALS(X, T) FOR_INTEGERS(X, T) X(L2, T)
#define FOR_EACH_KERNEL(X) \
	FOR_BYTES(X, I8) FOR_BYTES(X, U8) FOR_INTEGERS(X, I32) FOR_INTEGERS(X, I64) \
	FOR_REALS(X, F32) FOR_REALS(X, F64)
/* clang-format on */

#define DEFINE(KIND, type) \
	static void KIND##_##type##_rows(const void *how, const struct qnn_plane *plane) \
	{ \
		along_rows(type, QNN_REDUCE_##KIND, how, plane); \
	} \
	static void KIND##_##type##_columns(const void *how, const struct qnn_plane *plane) \
	{ \
		down_columns(type, QNN_REDUCE_##KIND, how, plane); \
	}
#define ENTRY(KIND, type) \
	[QNN_REDUCE_##KIND][type] = {KIND##_##type##_rows, KIND##_##type##_columns},

FOR_EACH_KERNEL(DEFINE)

static void
quantized_sum_rows(const void *how, const struct qnn_plane *plane)
{
	along_rows(I8, QNN_REDUCE_SUM, how, plane);
}

const struct qnn_reduce_kernels SIMD_NAME(qnn_reduce_kernels) = {
	.of = {FOR_EACH_KERNEL(ENTRY)},
	.quantized_sum_rows = quantized_sum_rows,
};
