/* SPDX-License-Identifier: BSD-3-Clause */

/* The sums that a layer's kernel keeps in registers, in float32 or in int32. */

#ifndef QNN_KERNELS_LAYERS_SUMS_H
#define QNN_KERNELS_LAYERS_SUMS_H

#include "vec.h"

/* A block of sums has up to this many rows of two vectors, or fewer rows of more. */
#define MAX_ROWS (VEC_REGISTERS == 32 ? 8 : 6)
#define MAX_SUMS (2 * MAX_ROWS)

/* Only one array is in use. A single one would need casts, which make the compiler copy vectors. */
struct sums {
	vec_f32 f32[MAX_SUMS];
	vec_i32 i32[MAX_SUMS];
};

VEC_INLINE void
set_sum(struct sums *sums, int i, vec_i32 bits)
{
	sums->i32[i] = bits;
	sums->f32[i] = (vec_f32)bits;
}

VEC_INLINE vec_i32
sum_bits(bool is_float, const struct sums *sums, int i)
{
	return is_float ? (vec_i32)sums->f32[i] : sums->i32[i];
}

VEC_INLINE void
add_term(bool is_float, struct sums *sums, int i, vec_i32 activations, vec_i32 weights)
{
	if (is_float)
		sums->f32[i] = vec_f32_fma((vec_f32)activations, (vec_f32)weights, sums->f32[i]);
	else
		sums->i32[i] = vec_dot(sums->i32[i], activations, weights);
}

/* Requantizing keeps order, so the largest sum gives the largest result. */
VEC_INLINE void
keep_larger(bool is_float, struct sums *sums, int i, vec_i32 earlier)
{
	if (is_float)
		sums->f32[i] = vec_f32_max((vec_f32)earlier, sums->f32[i]);
	else
		sums->i32[i] = vec_i32_max(earlier, sums->i32[i]);
}

/* Hides where a pointer came from, so that the compiler keeps no values derived from it. */
VEC_INLINE char *
opaque(const void *pointer)
{
	__asm__("" : "+r"(pointer));
	return (char *)pointer;
}

#endif /* QNN_KERNELS_LAYERS_SUMS_H */
