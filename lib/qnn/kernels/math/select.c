/* SPDX-License-Identifier: BSD-3-Clause */

/* Chooses between two elements, by a boolean or straight by a comparison. */

#include "kernels/math/map.h"

/* The other kinds of recipe are a comparison, times two, plus the side that is kept. */
#define BY_BOOLEAN 0

VEC_INLINE vec_i32
compute(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 a, vec_i32 b, vec_i32 c)
{
	if (recipe.kind == BY_BOOLEAN) {
		const vec_i32 is_false = recipe.lane_size == 2 ?
						 (vec_i32)((vec_i16)a == 0) :
						 equal(recipe.result, a, (vec_i32){0});

		return vec_i32_select(is_false, c, b);
	}
	return vec_i32_select(compare(F32, recipe.kind / 2, a, b) ^ -how->keeps_if_true, c,
			      recipe.kind % 2 == 0 ? a : b);
}

DEFINE_MAP(select_1, BY_BOOLEAN, 1, true, U8, U8, U8, U8)
DEFINE_MAP(select_2, BY_BOOLEAN, 2, true, I16, U8, I16, I16)
DEFINE_MAP(select_4, BY_BOOLEAN, 4, true, I32, U8, I32, I32)
DEFINE_MAP(select_8, BY_BOOLEAN, 8, true, I64, U8, I64, I64)

#define FOR_EACH_COMPARISON(X) X(EQUAL) X(NOT_EQUAL) X(LESS) X(LESS_EQUAL)
#define DEFINE(KIND) \
	DEFINE_MAP(KIND##_keeps_left, 2 * QNN_BINARY_##KIND, 4, true, F32, F32, F32, F32) \
	DEFINE_MAP(KIND##_keeps_right, 2 * QNN_BINARY_##KIND + 1, 4, true, F32, F32, F32, F32)
#define ENTRY(KIND) [QNN_BINARY_##KIND] = {KIND##_keeps_left, KIND##_keeps_right},

FOR_EACH_COMPARISON(DEFINE)

/* Fills the rows with one value, and then sets one element of each. */
VEC_INLINE void
set_hot_elements(const struct qnn_one_hot *shared, const char *indices, char *out, size_t nb_rows,
		 int size)
{
	const struct qnn_one_hot how = *shared;
	const size_t row_size = (size_t)how.depth * size;
	const vec_i32 off = vec_splat_sized(how.off, size);

	for (size_t at = 0, end = nb_rows * row_size; at < end; at += VEC_BYTES)
		store_bytes(out + at, off, QNN_MIN(end - at, VEC_BYTES));
	for (size_t row = 0; row < nb_rows; row++, out += row_size) {
		const uint64_t hot =
			(uint64_t)(how.has_wide_indices ?
					   vec_read_integer(indices + row * 8, 8, true) :
					   vec_read_integer(indices + row * 4, 4, true)) -
			how.first_class;

		if (hot < how.depth)
			memcpy(out + hot * size, &how.on, size);
	}
}

static void
one_hot(const struct qnn_one_hot *how, const char *indices, char *out, size_t nb_rows)
{
	if (how->size == 1)
		set_hot_elements(how, indices, out, nb_rows, 1);
	else if (how->size == 2)
		set_hot_elements(how, indices, out, nb_rows, 2);
	else if (how->size == 4)
		set_hot_elements(how, indices, out, nb_rows, 4);
	else
		set_hot_elements(how, indices, out, nb_rows, 8);
}

const struct qnn_select_kernels SIMD_NAME(qnn_select_kernels) = {
	.by_size = {[1] = select_1, [2] = select_2, [4] = select_4, [8] = select_8},
	.replace_f32 = {FOR_EACH_COMPARISON(ENTRY)},
	.one_hot = one_hot,
};
