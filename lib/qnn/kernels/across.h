/* SPDX-License-Identifier: BSD-3-Clause */

/* Sums and extremes across the lanes of a vector. */

#ifndef QNN_ACROSS_H
#define QNN_ACROSS_H

#include <math.h>

#include "graph/graph.h"
#include "vec.h"

VEC_INLINE vec_f32
identity_f32(enum qnn_reduce kind)
{
	return vec_f32_splat(kind == QNN_REDUCE_MAX ? -INFINITY :
			     kind == QNN_REDUCE_MIN ? INFINITY :
						      0);
}

VEC_INLINE vec_f32
combine_f32(enum qnn_reduce kind, vec_f32 so_far, vec_f32 x)
{
	return kind == QNN_REDUCE_MAX ? vec_f32_max(so_far, x) :
	       kind == QNN_REDUCE_MIN ? vec_f32_min(so_far, x) :
					so_far + x;
}

VEC_INLINE vec_f32
permute_f32(vec_f32 x, vec_i32 index)
{
	return (vec_f32)vec_i32_permute((vec_i32)x, index);
}

/* Gives each lane the result of its run of lanes. The run is a power of two. */
VEC_INLINE vec_f32
combine_across(enum qnn_reduce kind, vec_f32 x, int run)
{
	VEC_UNROLL
	for (int distance = 1; distance < VEC_LANES; distance *= 2)
		if (distance < run)
			x = combine_f32(kind, x, permute_f32(x, vec_i32_lane_index() ^ distance));
	return x;
}

/* Replaces the lanes that lie past the end of a row with ones that change nothing. */
VEC_INLINE vec_f32
within_row(enum qnn_reduce kind, vec_f32 x, size_t remaining)
{
	if (remaining >= VEC_LANES)
		return x;
	return vec_f32_select(vec_i32_lane_index() < (int32_t)remaining, x, identity_f32(kind));
}

/* Elements at to at + VEC_LANES - 1 of a float32 or int8 array. */
VEC_INLINE vec_f32
load_as_f32(bool is_float, const char *array, size_t at)
{
	return is_float ? vec_f32_load(array + at * sizeof(float)) :
			  vec_f32_from_i32(vec_i32_load_i8(array + at));
}

/* The result for a whole row, in every lane. */
VEC_INLINE vec_f32
combine_row(bool is_float, enum qnn_reduce kind, const char *row, size_t length)
{
	vec_f32 result = identity_f32(kind);

	for (size_t at = 0; at < length; at += VEC_LANES)
		result = combine_f32(kind, result,
				     within_row(kind, load_as_f32(is_float, row, at), length - at));
	return combine_across(kind, result, VEC_LANES);
}

#endif /* QNN_ACROSS_H */
