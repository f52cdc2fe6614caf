/* SPDX-License-Identifier: BSD-3-Clause */

/* The last stage of a sweep: from the numbers of the leaves to the sums of their values. */

#ifndef QNN_KERNELS_TREES_SUM_H
#define QNN_KERNELS_TREES_SUM_H

#include "kernels/trees/sweep.h"
#include "vec_bytes.h"

#define SUM_ROWS 8 /* Rows that share the loads of a term. */
#define VALUE_BYTES 4

/* Some rows' slots, and their sums. */
struct sum_job {
	const uint8_t *slots;
	size_t slot_pitch;
	uint32_t *sums;
	size_t sum_pitch;
};

VEC_INLINE size_t
leaf_number(bool has_high_byte, const struct qnn_term *term, const struct sum_job *job, int row)
{
	size_t low = job->slots[term->slot * job->slot_pitch + row];

	return has_high_byte ? low | job->slots[term->high_slot * job->slot_pitch + row] << 8 : low;
}

VEC_INLINE void
sum_one_target(bool has_high_bytes, int nb_rows, const struct qnn_term_run *run,
	       const uint32_t *values, const struct sum_job *job)
{
	uint32_t sums[SUM_ROWS] = {0};

#pragma GCC unroll 2
	for (const struct qnn_term *term = run->terms; term < run->terms + run->nb_terms; term++) {
		const uint32_t *own = values + term->values;

		VEC_UNROLL
		for (int row = 0; row < nb_rows; row++) {
			sums[row] += own[leaf_number(has_high_bytes, term, job, row)];
			/* Keeps the compiler from building a vector, lane by lane. */
			__asm__("" : "+r"(sums[row]));
		}
	}
	VEC_UNROLL
	for (int row = 0; row < nb_rows; row++)
		job->sums[row * job->sum_pitch + run->first_target] += sums[row];
}

VEC_INLINE void
sum_targets(bool has_high_bytes, int nb_rows, const struct qnn_term_run *run,
	    const uint32_t *values, const struct sum_job *job)
{
	const size_t width = run->nb_targets;

	for (size_t at = 0; at < width; at += VEC_LANES) {
		vec_i32 is_used = vec_i32_lane_index() < (int32_t)(width - at);
		vec_i32 sums[SUM_ROWS] = {0};

		for (uint32_t i = 0; i < run->nb_terms; i++) {
			const struct qnn_term *term = &run->terms[i];
			const uint32_t *own = values + term->values + at;

			VEC_UNROLL
			for (int row = 0; row < nb_rows; row++) {
				size_t leaf = leaf_number(has_high_bytes, term, job, row);

				sums[row] =
					vec_i32_add(sums[row], vec_i32_load(own + leaf * width));
			}
		}
		VEC_UNROLL
		for (int row = 0; row < nb_rows; row++) {
			uint32_t *to = job->sums + row * job->sum_pitch + run->first_target + at;

			vec_i32_store(to, vec_i32_add(vec_i32_load(to), sums[row] & is_used));
		}
	}
}

/* Adds one run to 1 or SUM_ROWS rows, leaf by leaf. */
VEC_INLINE void
sum_run(int nb_rows, const struct qnn_term_run *run, const uint32_t *values,
	const struct sum_job *job)
{
	if (run->nb_targets == 1 && run->has_high_bytes)
		sum_one_target(true, nb_rows, run, values, job);
	else if (run->nb_targets == 1)
		sum_one_target(false, nb_rows, run, values, job);
	else if (run->has_high_bytes)
		sum_targets(true, nb_rows, run, values, job);
	else
		sum_targets(false, nb_rows, run, values, job);
}

/*
 * One byte of the values, summed for each of a vector's rows. Two rows share 16 bits, so the even
 * row's sum is that of the pairs less the odd row's.
 */
struct byte_sums {
	vec_u16 pairs, odd;
};

VEC_INLINE void
store_byte_sums(const struct byte_sums bytes[VALUE_BYTES], uint32_t *sums, size_t pitch,
		size_t nb_rows)
{
	/* Lane i of these belongs to rows 4i, 4i + 1, 4i + 2 and 4i + 3. */
	vec_u32 totals[4] = {0};

	VEC_UNROLL
	for (int byte = 0; byte < VALUE_BYTES; byte++) {
		vec_u32 even = (vec_u32)(bytes[byte].pairs - (bytes[byte].odd << 8));
		vec_u32 odd = (vec_u32)bytes[byte].odd;

		totals[0] += (even & UINT16_MAX) << 8 * byte;
		totals[1] += (odd & UINT16_MAX) << 8 * byte;
		totals[2] += even >> 16 << 8 * byte;
		totals[3] += odd >> 16 << 8 * byte;
	}
	for (size_t lane = 0; 4 * lane < nb_rows; lane++) {
		VEC_UNROLL
		for (int row = 0; row < 4; row++)
			sums[(4 * lane + row) * pitch] += totals[row][lane];
	}
}

/* Adds one run to up to a vector of rows, all at once. */
VEC_INLINE void
sum_lookups(const struct qnn_lookup_run *run, const struct sum_job *job, size_t nb_rows)
{
	struct byte_sums sums[VALUE_BYTES] = {0};
	const uint8_t *table = run->tables;

	for (const struct qnn_lookup *term = run->terms; term < run->terms + run->nb_terms;
	     term++) {
		vec_u8 leaves = (vec_u8)vec_i8_load(job->slots + term->slot * job->slot_pitch);
		vec_i8 bytes[VALUE_BYTES];

		VEC_UNROLL
		for (int byte = 0; byte < VALUE_BYTES; byte++, table += QNN_CHUNK_SIZE)
			bytes[byte] = vec_i8_pick(table, (vec_i8)leaves);
		for (uint32_t chunk = 1; chunk < term->nb_chunks; chunk++) {
			leaves -= QNN_CHUNK_SIZE;
			VEC_UNROLL
			for (int byte = 0; byte < VALUE_BYTES; byte++, table += QNN_CHUNK_SIZE)
				bytes[byte] ^= vec_i8_pick(table, (vec_i8)leaves);
		}
		VEC_UNROLL
		for (int byte = 0; byte < VALUE_BYTES; byte++) {
			sums[byte].pairs += (vec_u16)bytes[byte];
			sums[byte].odd += (vec_u16)bytes[byte] >> 8;
		}
	}
	store_byte_sums(sums, job->sums + run->target, job->sum_pitch, nb_rows);
}

#endif /* QNN_KERNELS_TREES_SUM_H */
