/* SPDX-License-Identifier: BSD-3-Clause */

/* Running sums along one axis of a tensor that is seen as [outer, length, inner]. */

#include "kernels/math/typed.h"

/* Adds to each lane all those before it, in steps that double their reach. */
VEC_INLINE vec_i32
sum_up_lanes(enum qdev_io_type type, vec_i32 x)
{
	const vec_i32 lane = vec_i32_lane_index();

	VEC_UNROLL
	for (int level = 0; level < __builtin_ctz(lanes_of(type)); level++) {
		const int reach = size_of(type) / 4 << level;

		x = add(type, x, vec_i32_permute(x, lane - reach) & (lane >= reach));
	}
	return x;
}

VEC_INLINE void
along_rows(enum qdev_io_type type, const char *in, char *out, size_t nb_rows, size_t row_size)
{
	const vec_i32 last_lane = vec_i32_lane_index() | (VEC_LANES - size_of(type) / 4);

	for (size_t row = 0; row < nb_rows; row++, in += row_size, out += row_size) {
		vec_i32 before = {0};

		for (size_t at = 0; at < row_size; at += VEC_BYTES) {
			const vec_i32 sums = sum_up_lanes(type, vec_i32_load(in + at));

			vec_i32_store(out + at, add(type, before, sums));
			before = add(type, before, vec_i32_permute(sums, last_lane));
		}
	}
}

/* The last vector of a row goes first, so that the first vectors overwrite what it spills. */
VEC_INLINE void
down_columns(enum qdev_io_type type, const char *in, char *out, size_t length, size_t row_size)
{
	for (size_t end = QNN_ROUND_UP(row_size, VEC_BYTES); end > 0; end -= VEC_BYTES) {
		vec_i32 sums = {0};

		for (size_t row = 0, at = end - VEC_BYTES; row < length; row++, at += row_size) {
			sums = add(type, sums, vec_i32_load(in + at));
			vec_i32_store(out + at, sums);
		}
	}
}

VEC_INLINE void
cumsum(enum qdev_io_type type, const char *in, char *out, size_t outer, size_t length, size_t inner)
{
	const size_t size = length * inner * size_of(type);

	if (inner == 1)
		along_rows(type, in, out, outer, size);
	for (size_t i = 0; inner > 1 && i < outer; i++)
		down_columns(type, in + i * size, out + i * size, length, inner * size_of(type));
}

#define DEFINE(name, type) \
	static void name(const char *in, char *out, size_t outer, size_t length, size_t inner) \
	{ \
		cumsum(type, in, out, outer, length, inner); \
	}

DEFINE(cumsum_i32, I32)
DEFINE(cumsum_i64, I64)
DEFINE(cumsum_f32, F32)
DEFINE(cumsum_f64, F64)

const struct qnn_cumsum_kernels SIMD_NAME(qnn_cumsum_kernels) = {
	{[I32] = cumsum_i32, [I64] = cumsum_i64, [F32] = cumsum_f32, [F64] = cumsum_f64}};
