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

/* Loads fewer than 8 bytes, as moves that overlap. The remaining bytes are zero. */
VEC_INLINE uint64_t
vec_load_short_word(const uint8_t *from, size_t size)
{
	uint32_t first, last;

	if (size == 0)
		return 0;
	if (size < 4)
		return from[0] | from[size / 2] << (size / 2 * 8) |
		       from[size - 1] << (size - 1) * 8;
	memcpy(&first, from, sizeof(first));
	memcpy(&last, from + size - 4, sizeof(last));
	return first | (uint64_t)last << (size - 4) * 8;
}

/*
 * Loads up to VEC_BYTES bytes and reads no others. The remaining lanes are zero. The vector is
 * built in registers, since a load that spans several fresh stores waits for them all to retire.
 */
VEC_INLINE vec_i8
vec_i8_load_partial(const void *from, size_t size)
{
	typedef uint64_t vec_words __attribute__((vector_size(VEC_BYTES)));
	uint64_t rest = vec_load_short_word((const uint8_t *)from + size / 8 * 8, size % 8);
	vec_words words = {0};

	VEC_UNROLL
	for (size_t i = 0; i < VEC_BYTES / 8; i++) {
		uint64_t word = rest;

		if (i < size / 8)
			memcpy(&word, (const uint8_t *)from + i * 8, sizeof(word));
		words[i] = word;
		if (i == size / 8)
			break;
	}
	return (vec_i8)words;
}

/* Stores the first bytes of a vector, up to VEC_BYTES, and writes no others. */
VEC_INLINE void
vec_i8_store_partial(void *to, vec_i8 value, size_t size)
{
	vec_copy_partial(to, &value, size);
}

#endif /* SIMD_VEC_PARTIAL_H */
