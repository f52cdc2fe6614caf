/* SPDX-License-Identifier: BSD-3-Clause */

/* Moves floats across the lanes of a vector. */

#ifndef QNN_ACROSS_H
#define QNN_ACROSS_H

#include "vec.h"

VEC_INLINE vec_f32
permute_f32(vec_f32 x, vec_i32 index)
{
	return (vec_f32)vec_i32_permute((vec_i32)x, index);
}

#endif /* QNN_ACROSS_H */
