/* SPDX-License-Identifier: BSD-3-Clause */

/* Copies that touch nothing outside their buffers. */

#ifndef QNN_KERNELS_COPY_H
#define QNN_KERNELS_COPY_H

#include "kernels/kernels.h"
#include "vec.h"

/* Copies a vector or more, and touches nothing outside either buffer. */
VEC_INLINE void
copy_long(char *to, const char *from, size_t size, uint8_t bias)
{
	size_t last = size - VEC_BYTES;

	for (size_t at = 0; at < last; at += VEC_BYTES)
		vec_i8_store(to + at, vec_i8_load(from + at) ^ (int8_t)bias);
	vec_i8_store(to + last, vec_i8_load(from + last) ^ (int8_t)bias);
}

/*
 * Runs a statement that copies with copy_sized(to, from, size, piece). The size's class is tested
 * once here, and not for each of the short rows that the statement loops over.
 */
#define WITH_PIECE_OF(size, statement) \
	do { \
		if ((size) > VEC_BYTES) { \
			const size_t piece = VEC_BYTES; \
			statement; \
		} else if (VEC_BYTES > 32 && (size) > 32) { \
			const size_t piece = 32; \
			statement; \
		} else if (VEC_BYTES > 16 && (size) > 16) { \
			const size_t piece = 16; \
			statement; \
		} else if ((size) >= 8) { \
			const size_t piece = 8; \
			statement; \
		} else if ((size) >= 4) { \
			const size_t piece = 4; \
			statement; \
		} else if ((size) >= 2) { \
			const size_t piece = 2; \
			statement; \
		} else { \
			const size_t piece = 1; \
			statement; \
		} \
	} while (0)

/* Below a vector, this is two moves that may overlap. */
VEC_INLINE void
copy_sized(char *to, const char *from, size_t size, size_t piece)
{
	if (piece == VEC_BYTES) {
		copy_long(to, from, size, 0);
		return;
	}
	memcpy(to, from, piece);
	if (piece > 1)
		memcpy(to + size - piece, from + size - piece, piece);
}

#endif /* QNN_KERNELS_COPY_H */
