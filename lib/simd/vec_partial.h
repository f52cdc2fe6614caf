/* SPDX-License-Identifier: BSD-3-Clause */

/* Loads and stores of part of a vector, for instruction sets that have no byte masks. */

#ifndef SIMD_VEC_PARTIAL_H
#define SIMD_VEC_PARTIAL_H

/* Copies fewer than 2 * piece bytes, and at least piece, as two moves that overlap. */
VEC_INLINE void
vec_copy_ends(void *to, const void *from, size_t size, size_t piece)
{
	memcpy(to, from, piece);
	memcpy((char *)to + size - piece, (const char *)from + size - piece, piece);
}

/* Copies up to VEC_BYTES bytes and touches no others. */
VEC_INLINE void
vec_copy_partial(void *to, const void *from, size_t size)
{
	if (size >= VEC_BYTES / 2)
		vec_copy_ends(to, from, size, VEC_BYTES / 2);
	else if (size >= 8)
		vec_copy_ends(to, from, size, 8);
	else if (size >= 4)
		vec_copy_ends(to, from, size, 4);
	else if (size >= 2)
		vec_copy_ends(to, from, size, 2);
	else if (size == 1)
		memcpy(to, from, 1);
}

/* Loads up to VEC_BYTES bytes and reads no others. The remaining lanes are zero. */
VEC_INLINE vec_i8
vec_i8_load_partial(const void *from, size_t size)
{
	vec_i8 value = {0};

	vec_copy_partial(&value, from, size);
	return value;
}

/* Stores the first bytes of a vector, up to VEC_BYTES, and writes no others. */
VEC_INLINE void
vec_i8_store_partial(void *to, vec_i8 value, size_t size)
{
	vec_copy_partial(to, &value, size);
}

#endif /* SIMD_VEC_PARTIAL_H */
