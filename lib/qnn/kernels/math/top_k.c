/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The k best elements of each row. A row becomes integer keys, of which the largest is the best,
 * and is cut into blocks that each know their largest key. A result is then two short searches, for
 * the block and inside it, with no branch that depends on the data. Its key is struck out after.
 */

#include "kernels/math/combine.h"

VEC_INLINE enum qdev_io_type
key_type(enum qdev_io_type type)
{
	return size_of(type) == 4 ? I32 : I64;
}

/* Both zeros get one key, and every NaN that of the largest value. */
VEC_INLINE vec_i32
keys_of(enum qdev_io_type type, vec_i32 x, vec_i32 flip)
{
	const enum qdev_io_type keys = key_type(type);
	const vec_i32 highest = splat(keys, INFINITY);

	if (is_real(type)) {
		const vec_i32 is_negative = less(keys, x, (vec_i32){0});

		x = vec_i32_select(unequal(type, x, x), highest,
				   subtract(keys, (x & highest) ^ is_negative, is_negative));
	}
	return x ^ flip;
}

/* In all lanes. The size is a whole number of vectors. */
VEC_INLINE vec_i32
largest_key(enum qdev_io_type keys, const char *first, size_t size)
{
	vec_i32 largest = vec_i32_load(first);

	for (size_t at = VEC_BYTES; at < size; at += VEC_BYTES)
		largest = combine(keys, QNN_REDUCE_MAX, largest, vec_i32_load(first + at));
	return combine_lanes(keys, QNN_REDUCE_MAX, largest);
}

/* Writes a whole vector, since the next load of that would have to wait for a smaller store. */
VEC_INLINE void
set_key(enum qdev_io_type keys, char *first, size_t index, vec_i32 key)
{
	char *vector = first + index / lanes_of(keys) * VEC_BYTES;
	const vec_i32 lane = vec_i32_lane_index() / (size_of(keys) / 4);

	vec_i32_store(vector, vec_i32_select(lane == (int32_t)(index % lanes_of(keys)), key,
					     vec_i32_load(vector)));
}

struct search {
	char *keys, *maxima;
	size_t block_size, nb_blocks, maxima_size;
	vec_i32 flip; /* All bits, if the smallest element is the best. */
};

VEC_INLINE void
prepare_row(enum qdev_io_type type, const struct search *search, const char *row, size_t row_size)
{
	const enum qdev_io_type keys = key_type(type);
	const vec_i32 lowest = splat(keys, -INFINITY);
	const size_t last = (row_size - 1) / VEC_BYTES * VEC_BYTES;

	for (size_t at = 0; at <= last; at += VEC_BYTES)
		vec_i32_store(search->keys + at,
			      keys_of(type, vec_i32_load(row + at), search->flip));
	vec_i32_store(search->keys + last,
		      vec_i32_select(first_bytes(row_size - last),
				     vec_i32_load(search->keys + last), lowest));
	for (size_t at = last + VEC_BYTES; at < search->nb_blocks * search->block_size;
	     at += VEC_BYTES)
		vec_i32_store(search->keys + at, lowest);
	vec_i32_store(search->maxima + search->maxima_size - VEC_BYTES, lowest);
	for (size_t block = 0; search->nb_blocks > 1 && block < search->nb_blocks; block++)
		set_key(keys, search->maxima, block,
			largest_key(keys, search->keys + block * search->block_size,
				    search->block_size));
}

/* False if only keys of the lowest value are left, which look like those struck out. */
VEC_INLINE bool
take_best(enum qdev_io_type keys, const struct search *search, size_t *index)
{
	const vec_i32 lowest = splat(keys, -INFINITY);
	const bool has_blocks = search->nb_blocks > 1;
	const vec_i32 best = has_blocks ? largest_key(keys, search->maxima, search->maxima_size) :
					  largest_key(keys, search->keys, search->block_size);
	const size_t block =
		has_blocks ? find_first(keys, search->maxima, search->maxima_size, best) : 0;
	char *first = search->keys + block * search->block_size;
	const size_t inside = find_first(keys, first, search->block_size, best);

	set_key(keys, first, inside, lowest);
	if (has_blocks)
		set_key(keys, search->maxima, block, largest_key(keys, first, search->block_size));
	*index = block * search->block_size / size_of(keys) + inside;
	return !vec_i32_any(equal(keys, best, lowest));
}

/* The first element from an index on whose key has the lowest value. There must be one. */
VEC_INLINE size_t
next_lowest(enum qdev_io_type type, const struct search *search, const char *row, size_t index)
{
	const enum qdev_io_type keys = key_type(type);

	while (!vec_i32_any(equal(
		keys, keys_of(type, broadcast(type, row + index * size_of(type)), search->flip),
		splat(keys, -INFINITY))))
		index++;
	return index;
}

VEC_INLINE void
top_k(enum qdev_io_type type, const struct qnn_top_k *shared, const char *in, char *out,
      size_t nb_rows, char *work)
{
	const struct qnn_top_k how = *shared;
	const size_t row_size = how.length * size_of(type);
	struct search search = {
		.keys = work,
		.block_size = how.block_length * size_of(type),
		.nb_blocks = QNN_DIV_UP(how.length, how.block_length),
		.flip = vec_i32_splat(-how.wants_smallest),
	};

	search.maxima = work + search.nb_blocks * search.block_size;
	search.maxima_size = QNN_ROUND_UP(search.nb_blocks * size_of(type), VEC_BYTES);
	for (size_t row = 0, at = 0; row < nb_rows; row++, in += row_size) {
		prepare_row(type, &search, in, row_size);
		for (size_t i = 0, index, unseen = 0; i < how.k; i++, at++) {
			if (!take_best(key_type(type), &search, &index)) {
				index = next_lowest(type, &search, in, unseen);
				unseen = index + 1;
			}
			write_index(out, at, how.has_wide_indices, index);
		}
	}
}

#define DEFINE(name, type) \
	static void name(const struct qnn_top_k *how, const char *in, char *out, size_t nb_rows, \
			 char *work) \
	{ \
		top_k(type, how, in, out, nb_rows, work); \
	}

DEFINE(top_k_i32, I32)
DEFINE(top_k_i64, I64)
DEFINE(top_k_f32, F32)
DEFINE(top_k_f64, F64)

const struct qnn_top_k_kernels SIMD_NAME(qnn_top_k_kernels) = {
	{[I32] = top_k_i32, [I64] = top_k_i64, [F32] = top_k_f32, [F64] = top_k_f64}};
