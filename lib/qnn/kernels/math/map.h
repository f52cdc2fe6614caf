/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The loop of every elementwise kernel. A source that includes this defines compute(), and makes a
 * kernel for each recipe with DEFINE_MAP(). A recipe is a constant, so each kernel keeps only its
 * own instructions.
 *
 * A row of at least one vector is exact, since its last vector overlaps the one before. A shorter
 * row is read and written as a whole vector.
 */

#ifndef QNN_KERNELS_MATH_MAP_H
#define QNN_KERNELS_MATH_MAP_H

#include "kernels/math/typed.h"

/* Vectors that share one turn of the loop, if there is little to compute for each. */
#define MAP_UNROLL 4
/* That loop doubles the time to compile, so only the builds that are meant to be fast have it. */
#if (defined(VEC_ON_X86) || defined(VEC_ON_NEON)) && !defined(SIMD_KEEP_LOOPS)
#define MAP_UNROLLS
#endif

struct recipe {
	int kind; /* For compute() alone. */
	/* Elements are widened to this as they are read, and narrowed as they are written. */
	int lane_size;
	bool is_light;
	enum qdev_io_type result;
	enum qdev_io_type first, second, third; /* Of the operands. An unused one is UNKNOWN. */
};

VEC_INLINE vec_i32 compute(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 a,
			   vec_i32 b, vec_i32 c);

/* Holds real lanes to the node's range. */
VEC_INLINE vec_i32
within_range(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 x)
{
	if (recipe.lane_size == 8)
		return (vec_i32)vec_f64_clamp((vec_f64)x, how->min, how->max);
	return (vec_i32)vec_f32_clamp((vec_f32)x, vec_f32_splat(how->min), vec_f32_splat(how->max));
}

VEC_INLINE void
load_operand(enum qdev_io_type type, int lane_size, const char *row, ptrdiff_t stride, size_t at,
	     int count, vec_i32 x[MAP_UNROLL])
{
	const size_t lanes = VEC_BYTES / lane_size;

	if (type == QDEV_IO_TYPE_UNKNOWN || stride == 0) {
		const vec_i32 same = type == QDEV_IO_TYPE_UNKNOWN ?
					     (vec_i32){0} :
					     broadcast_lanes(type, row, lane_size);

		x[0] = x[1] = x[2] = x[3] = same;
		return;
	}
	VEC_UNROLL
	for (int i = 0; i < count; i++)
		x[i] = load_lanes(type, row + (at + i * lanes) * size_of(type), lane_size);
}

VEC_INLINE void
map_vectors(struct recipe recipe, const struct qnn_elementwise *how, const struct qnn_plane *plane,
	    size_t at, int count)
{
	const size_t lanes = VEC_BYTES / recipe.lane_size;
	vec_i32 a[MAP_UNROLL], b[MAP_UNROLL], c[MAP_UNROLL];

	load_operand(recipe.first, recipe.lane_size, plane->at[1], plane->stride[1], at, count, a);
	load_operand(recipe.second, recipe.lane_size, plane->at[2], plane->stride[2], at, count, b);
	load_operand(recipe.third, recipe.lane_size, plane->at[3], plane->stride[3], at, count, c);
	VEC_UNROLL
	for (int i = 0; i < count; i++)
		store_lanes(recipe.result, plane->at[0] + (at + i * lanes) * size_of(recipe.result),
			    compute(recipe, how, a[i], b[i], c[i]), recipe.lane_size);
}

VEC_INLINE void
map(struct recipe recipe, const struct qnn_elementwise *params, const struct qnn_plane *shared)
{
	const struct qnn_elementwise how = *params;
	const size_t lanes = VEC_BYTES / recipe.lane_size;
	const size_t last = QNN_MAX(shared->length, lanes) - lanes;
	struct qnn_plane plane = *shared;

	for (size_t row = 0; row < plane.nb_rows; row++) {
		size_t at = 0;

#if defined(MAP_UNROLLS)
		for (; recipe.is_light && at + MAP_UNROLL * lanes <= plane.length;
		     at += MAP_UNROLL * lanes)
			map_vectors(recipe, &how, &plane, at, MAP_UNROLL);
#endif
		for (; at < plane.length; at += lanes)
			map_vectors(recipe, &how, &plane, QNN_MIN(at, last), 1);
		plane.at[0] += plane.row_stride[0];
		plane.at[1] += plane.row_stride[1];
		if (recipe.second != QDEV_IO_TYPE_UNKNOWN)
			plane.at[2] += plane.row_stride[2];
		if (recipe.third != QDEV_IO_TYPE_UNKNOWN)
			plane.at[3] += plane.row_stride[3];
	}
}

/* The last arguments are the types of the result and of each operand. */
#define DEFINE_MAP(name, kind, lane_size, is_light, result, ...) \
	static void name(const void *params, const struct qnn_plane *plane) \
	{ \
		map((struct recipe){kind, lane_size, is_light, result, .first = __VA_ARGS__}, \
		    params, plane); \
	}

#endif /* QNN_KERNELS_MATH_MAP_H */
