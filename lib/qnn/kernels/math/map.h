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

#define MAX_MAP_OPERANDS (QNN_PLANE_TENSORS - 1)
/* Vectors that share one turn of the loop, if there is little to compute for each. */
#define MAP_UNROLL 4

struct recipe {
	int kind; /* For compute() alone. */
	/* Elements are widened to this as they are read, and narrowed as they are written. */
	int lane_size;
	enum qdev_io_type result, operands[MAX_MAP_OPERANDS];
	bool is_light;
};

VEC_INLINE vec_i32 compute(struct recipe recipe, const struct qnn_elementwise *how,
			   const vec_i32 x[MAX_MAP_OPERANDS]);

/* Holds real lanes to the node's range. */
VEC_INLINE vec_i32
within_range(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 x)
{
	if (recipe.lane_size == 8)
		return (vec_i32)vec_f64_clamp((vec_f64)x, how->min, how->max);
	return (vec_i32)vec_f32_clamp((vec_f32)x, vec_f32_splat(how->min), vec_f32_splat(how->max));
}

VEC_INLINE void
map_vectors(struct recipe recipe, const struct qnn_elementwise *how, const struct qnn_plane *plane,
	    size_t at, int count)
{
	const size_t lanes = VEC_BYTES / recipe.lane_size;
	vec_i32 x[MAP_UNROLL][MAX_MAP_OPERANDS];

	VEC_UNROLL
	for (int operand = 0; operand < MAX_MAP_OPERANDS; operand++) {
		const enum qdev_io_type type = recipe.operands[operand];
		const char *row = plane->at[operand + 1];

		if (type == QDEV_IO_TYPE_UNKNOWN || plane->stride[operand + 1] == 0) {
			const vec_i32 same = type == QDEV_IO_TYPE_UNKNOWN ?
						     (vec_i32){0} :
						     broadcast_lanes(type, row, recipe.lane_size);

			VEC_UNROLL
			for (int i = 0; i < count; i++)
				x[i][operand] = same;
			continue;
		}
		VEC_UNROLL
		for (int i = 0; i < count; i++)
			x[i][operand] = load_lanes(type, row + (at + i * lanes) * size_of(type),
						   recipe.lane_size);
	}
	VEC_UNROLL
	for (int i = 0; i < count; i++)
		store_lanes(recipe.result, plane->at[0] + (at + i * lanes) * size_of(recipe.result),
			    compute(recipe, how, x[i]), recipe.lane_size);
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

		for (; recipe.is_light && at + MAP_UNROLL * lanes <= plane.length;
		     at += MAP_UNROLL * lanes)
			map_vectors(recipe, &how, &plane, at, MAP_UNROLL);
		for (; at < plane.length; at += lanes)
			map_vectors(recipe, &how, &plane, QNN_MIN(at, last), 1);
		plane.at[0] += plane.row_stride[0];
		VEC_UNROLL
		for (int i = 1; i < QNN_PLANE_TENSORS; i++)
			if (recipe.operands[i - 1] != QDEV_IO_TYPE_UNKNOWN)
				plane.at[i] += plane.row_stride[i];
	}
}

#define DEFINE_MAP(name, ...) \
	static void name(const void *params, const struct qnn_plane *plane) \
	{ \
		map((struct recipe){__VA_ARGS__}, params, plane); \
	}

#endif /* QNN_KERNELS_MATH_MAP_H */
