/* SPDX-License-Identifier: BSD-3-Clause */

/* From a layer's int32 sums to its int8 results, by the constants in a panel's header. */

#ifndef QNN_KERNELS_LAYERS_FINISH_H
#define QNN_KERNELS_LAYERS_FINISH_H

#include "kernels/layers/panel.h"
#include "kernels/requantize.h"
#include "vec_layers.h"

/* A header has a vector in each slot, or else one word that serves all lanes. */
struct header {
	const char *slots;
	bool is_shared;
};

VEC_INLINE struct header
panel_header(const char *panel)
{
	return (struct header){panel, false};
}

VEC_INLINE vec_i32
load_slot(struct header header, enum qnn_header_slot slot)
{
	return header.is_shared ? vec_i32_broadcast(header.slots + slot * QNN_WORD_SIZE) :
				  vec_i32_load(header.slots + (size_t)slot * VEC_BYTES);
}

VEC_INLINE vec_i32
estimate(enum qnn_finish_kind kind, struct header header, vec_i32 sum)
{
	vec_i32 offset = load_slot(header, QNN_HEADER_OFFSET);

	if (kind == QNN_FINISH_S8_SIGNED)
		offset = vec_i32_select(sum >> 31, load_slot(header, QNN_HEADER_NEGATIVE_OFFSET),
					offset);
	return vec_f32_round_to_i32(vec_f32_fma(vec_f32_from_i32(sum),
						(vec_f32)load_slot(header, QNN_HEADER_SCALE),
						(vec_f32)offset));
}

/* The node's own arithmetic, less the zero point. */
VEC_INLINE vec_i32
requantize(const struct qnn_finish *finish, struct header header, vec_i32 sum)
{
	vec_i32 multiplier = load_slot(header, QNN_HEADER_MULTIPLIER);
	vec_i32 shift = load_slot(header, QNN_HEADER_SHIFT);
	vec_i32 left = vec_i32_max(shift, vec_i32_splat(0)), most = INT32_MAX >> left;

	if (!finish->is_fixed_point)
		return round_saturated(vec_f32_from_i32(sum) * (vec_f32)multiplier);
	/* A sum that the shift would overflow saturates, as its estimate does. */
	return clamp_i32(
		multiply_fixed(clamp_i32(sum, ~most, most), left, multiplier, left - shift),
		vec_i32_splat(-SATURATED), vec_i32_splat(SATURATED));
}

/* The exact result, in the form of an estimate. */
VEC_INLINE vec_i32
settle(const struct qnn_finish *finish, struct header header, vec_i32 sum)
{
	return (requantize(finish, header, sum) + finish->range.zero_point) *
	       (1 << QNN_ESTIMATE_BITS);
}

/*
 * Gives 2 or 4 vectors of estimates whose whole parts are the exact results. The rare exact
 * arithmetic is a loop in line, since a call would drive the caller's sums out of their registers.
 */
VEC_INLINE void
estimate_surely(const struct qnn_finish *finish, int count, const struct header *headers,
		const vec_i32 *sums, vec_i32 *estimates)
{
	vec_u16 least_fraction = ~(vec_u16){0};

	if (finish->kind == QNN_FINISH_S8_SIGNED) {
		VEC_UNROLL
		for (int i = 0; i < count; i++)
			estimates[i] = estimate(QNN_FINISH_S8_SIGNED, headers[i], sums[i]);
	} else {
		VEC_UNROLL
		for (int i = 0; i < count; i++)
			estimates[i] = estimate(QNN_FINISH_S8, headers[i], sums[i]);
	}
	VEC_UNROLL
	for (int i = 0; i < count; i++)
		least_fraction = i == 0 ? (vec_u16)estimates[i] :
					  vec_u16_min(least_fraction, (vec_u16)estimates[i]);
	if (__builtin_expect(!is_in_doubt(finish->estimate_error, (vec_i32)least_fraction), 1))
		return;

	vec_i32 values[4];
	const char *slots[4];

	VEC_UNROLL
	for (int i = 0; i < count; i++) {
		values[i] = sums[i];
		slots[i] = headers[i].slots;
	}
	VEC_KEEP_LOOP
	for (int i = 0; i < count; i++)
		values[i] =
			settle(finish, (struct header){slots[i], headers[0].is_shared}, values[i]);
	VEC_UNROLL
	for (int i = 0; i < count; i++)
		estimates[i] = values[i];
}

#endif /* QNN_KERNELS_LAYERS_FINISH_H */
