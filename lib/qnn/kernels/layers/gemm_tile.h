/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * One tile of the matrix kernel. The same body serves float32 and int8, and ordinary, depthwise and
 * narrow products. Every column sums its words in the same order whatever the tile's shape, so a
 * row's result does not depend on how many rows came with it.
 */

#ifndef QNN_GEMM_TILE_H
#define QNN_GEMM_TILE_H

#include "kernels/across.h"
#include "kernels/layers/layers.h"
#include "kernels/requantize.h"

/* A tile keeps rows * vectors sums in registers. Fewer rows take more vectors, to hide latency. */
#define MAX_ROWS (VEC_REGISTERS == 32 ? 8 : 6)
#define MAX_SUMS (2 * MAX_ROWS)

/* Constants in every instance of the inline functions below. */
struct variant {
	enum qnn_finish finish;
	bool is_depthwise;
	int rows;
	int vectors;
	int span; /* Words that one step takes from a row. */
};

/* Sum r * vectors + v belongs to row r and vector v. Only one of the arrays is in use. */
struct sums {
	vec_f32 f32[MAX_SUMS];
	vec_i32 i32[MAX_SUMS];
};

/* The part of a product that a column of tiles shares, copied so that no store can change it. */
struct strip {
	const char *in;
	const char *panel;
	size_t first_panel, panel_size, pixel_step;
	size_t out_row_size; /* Of as many rows as one vector of sums holds. */
	bool needs_clamp;
	vec_i32 used_lanes;
	const uint32_t *offsets, *offsets_end;
	vec_f32 min, max;
	vec_i8 min_s8, max_s8, flip;
};

/* Keeps the compiler from rewriting the loops around a pointer, which runs it out of registers. */
VEC_INLINE char *
opaque(const char *pointer)
{
	__asm__("" : "+r"(pointer));
	return (char *)pointer;
}

VEC_INLINE vec_i32
load_slot(const char *panel, enum qnn_panel_slot slot)
{
	return vec_i32_load(panel + (size_t)slot * VEC_BYTES);
}

VEC_INLINE void
multiply_add(struct variant is, struct sums *sums, int row, int vector, const char *word,
	     const char *weights)
{
	vec_i32 activations = is.is_depthwise ? vec_i32_load(word + vector * VEC_BYTES) :
						vec_i32_broadcast_words(word, is.span);
	int i = row * is.vectors + vector;

	if (is.finish == QNN_FINISH_F32)
		sums->f32[i] =
			vec_f32_fma((vec_f32)activations, vec_f32_load(weights), sums->f32[i]);
	else
		sums->i32[i] = vec_dot(sums->i32[i], activations, vec_i32_load(weights));
}

VEC_INLINE void
accumulate(struct variant is, const struct strip *strip, const uint32_t *row_offset,
	   struct sums *sums)
{
	/* A tall tile has too many rows to point at each, so they go in pairs. */
	const int together = is.rows > MAX_ROWS ? 2 : 1;
	const char *weights = strip->panel + qnn_panel_slots(is.finish) * VEC_BYTES;
	const uint32_t *offset = strip->offsets;
	const char *rows[MAX_ROWS];

	VEC_UNROLL
	for (int row = 0; row < is.rows / together; row++)
		rows[row] = opaque(strip->in + row_offset[row * together]);
	VEC_UNROLL
	for (int i = 0; i < is.rows * is.vectors; i++) {
		sums->i32[i] = load_slot(strip->panel + i % is.vectors * strip->panel_size,
					 QNN_PANEL_BIAS);
		sums->f32[i] = (vec_f32)sums->i32[i];
	}
	do {
		const size_t at[] = {*offset, *offset + strip->pixel_step};

		/* The shorter side of the tile is the one that stays in registers. */
		VEC_UNROLL
		for (int i = 0; i < is.rows * is.vectors; i++) {
			int row = is.rows >= is.vectors ? i / is.vectors : i % is.rows;
			int vector = is.rows >= is.vectors ? i % is.vectors : i / is.rows;

			multiply_add(is, sums, row, vector,
				     rows[row / together] + at[row % together],
				     weights + vector * strip->panel_size);
		}
		weights += VEC_BYTES;
	} while (++offset != strip->offsets_end);
}

/*
 * Adds up the lanes that share a column, merging two vectors at each halving. Each remaining
 * vector then holds whole rows, which it packs together as they will be in memory.
 */
VEC_INLINE int
merge_rows(struct variant is, const struct strip *strip, struct sums *sums)
{
	int count = is.rows * is.vectors;

	VEC_UNROLL
	for (int span = is.span; span > 1; span /= 2, count = QNN_DIV_UP(count, 2)) {
		VEC_UNROLL
		for (int i = 0; i < count; i += 2) {
			const int next = QNN_MIN(i + 1, count - 1);
			vec_i32 a = (vec_i32)sums->f32[i], b = (vec_i32)sums->f32[next];

			sums->f32[i / 2] = (vec_f32)vec_i32_even_lanes(a, b) +
					   (vec_f32)vec_i32_odd_lanes(a, b);
			a = sums->i32[i];
			b = sums->i32[next];
			sums->i32[i / 2] =
				vec_i32_add(vec_i32_even_lanes(a, b), vec_i32_odd_lanes(a, b));
		}
	}
	VEC_UNROLL
	for (int i = 0; i < count; i++) {
		sums->f32[i] = permute_f32(sums->f32[i], strip->used_lanes);
		sums->i32[i] = vec_i32_permute(sums->i32[i], strip->used_lanes);
	}
	return count;
}

VEC_INLINE void
finish_f32(struct variant is, const struct strip *strip, const struct sums *sums, char *out)
{
	VEC_UNROLL
	for (int row = 0; row < is.rows; row++, out = opaque(out + strip->out_row_size)) {
		VEC_UNROLL
		for (int vector = 0; vector < is.vectors; vector++)
			vec_f32_store(out + vector * VEC_BYTES,
				      vec_f32_clamp(sums->f32[row * is.vectors + vector],
						    strip->min, strip->max));
	}
}

/* The format's own arithmetic, less the zero point. */
VEC_INLINE vec_i32
requantize(const struct qnn_gemm *gemm, const char *panel, vec_i32 sum)
{
	vec_i32 multiplier = load_slot(panel, QNN_PANEL_MULTIPLIER);
	vec_i32 shift = load_slot(panel, QNN_PANEL_SHIFT);
	vec_i32 left = vec_i32_max(shift, vec_i32_splat(0)), most = INT32_MAX >> left;

	if (!gemm->is_fixed_point)
		return round_saturated(vec_f32_from_i32(sum) * (vec_f32)multiplier);
	/* A sum that the shift would overflow saturates, as its estimate does. */
	return clamp_i32(
		multiply_fixed(clamp_i32(sum, ~most, most), left, multiplier, left - shift),
		vec_i32_splat(-SATURATED), vec_i32_splat(SATURATED));
}

VEC_INLINE vec_i32
estimate(enum qnn_finish finish, const char *panel, vec_i32 sum)
{
	vec_i32 offset = load_slot(panel, QNN_PANEL_OFFSET);

	if (finish == QNN_FINISH_S8_SIGNED)
		offset = vec_i32_select(sum >> 31, load_slot(panel, QNN_PANEL_NEGATIVE_OFFSET),
					offset);
	return vec_f32_round_to_i32(vec_f32_fma(vec_f32_from_i32(sum),
						(vec_f32)load_slot(panel, QNN_PANEL_SCALE),
						(vec_f32)offset));
}

/* Overwrites those vectors of a stored tile whose estimates are in doubt. */
static __attribute__((noinline)) void
settle_doubts(const struct qnn_gemm *gemm, size_t first_panel, const vec_i32 *sums, int rows,
	      int vectors, char *out, uint8_t flip)
{
	const size_t row_size = gemm->out_row_size * QNN_MAX(gemm->span / gemm->nb_panels, 1);

	for (int vector = 0; vector < vectors; vector++) {
		const char *panel = gemm->panels + (first_panel + vector) * gemm->panel_size;
		size_t width = QNN_MIN(row_size - (first_panel + vector) * VEC_LANES, VEC_LANES);

		for (int row = 0; row < rows; row++) {
			vec_i32 x = sums[row * vectors + vector];

			if (!is_in_doubt(gemm->estimate_error, estimate(gemm->finish, panel, x)))
				continue;
			x = requantize(gemm, panel, x);
			vec_i8_store_partial(out + row * row_size + vector * VEC_LANES,
					     pack_s8((vec_i32[]){x, x, x, x}, gemm->range) ^
						     (int8_t)flip,
					     width);
		}
	}
}

/* Four sums make a vector of bytes, which holds a run of each of up to four rows. */
VEC_INLINE void
store_bytes(struct variant is, const struct strip *strip, const vec_i8 *bytes, char *out)
{
	const int nb_sums = is.rows * is.vectors, run = QNN_MIN(is.vectors, 4);

	if (nb_sums % 4 == 0 && run < 4 && strip->out_row_size == (size_t)is.vectors * VEC_LANES) {
		VEC_UNROLL
		for (int i = 0; i < nb_sums / 4; i++)
			vec_i8_store(out + i * VEC_BYTES, bytes[i]);
		return;
	}
	VEC_UNROLL
	for (int at = 0; at < nb_sums; at += run) {
		vec_i8_store_part(out + at % is.vectors * VEC_LANES, bytes[at / 4], at % 4 / run,
				  4 / run);
		if ((at + run) % is.vectors == 0)
			out = opaque(out + strip->out_row_size);
	}
}

VEC_INLINE void
finish_s8(struct variant is, const struct qnn_gemm *gemm, const struct strip *strip,
	  const struct sums *sums, char *out)
{
	const int nb_sums = is.rows * is.vectors;
	vec_u16 least_fraction = ~(vec_u16){0};
	vec_i8 bytes[MAX_SUMS / 4];
	/* With few registers the sums go to memory as they are used, and else only if in doubt. */
	vec_i32 kept[MAX_SUMS];

	VEC_UNROLL
	for (int first = 0; first < nb_sums; first += 4) {
		vec_i32 x[4];

		VEC_UNROLL
		for (int i = 0; i < 4; i++) {
			int at = QNN_MIN(first + i, nb_sums - 1);

			if (VEC_REGISTERS < 32)
				kept[at] = sums->i32[at];
			x[i] = estimate(is.finish,
					strip->panel + at % is.vectors * strip->panel_size,
					sums->i32[at]);
		}
		least_fraction = vec_u16_min(least_fraction, least_fractions(x));
		bytes[first / 4] = vec_i8_pack_high(x);
	}
	if (strip->needs_clamp) {
		VEC_UNROLL
		for (int i = 0; i < QNN_DIV_UP(nb_sums, 4); i++)
			bytes[i] = vec_i8_min(vec_i8_max(bytes[i], strip->min_s8), strip->max_s8);
	}
	VEC_UNROLL
	for (int i = 0; i < QNN_DIV_UP(nb_sums, 4); i++)
		bytes[i] ^= strip->flip;
	store_bytes(is, strip, bytes, out);

	if (__builtin_expect(is_in_doubt(gemm->estimate_error, (vec_i32)least_fraction), 0)) {
		VEC_UNROLL
		for (int i = 0; i < nb_sums; i++)
			if (VEC_REGISTERS == 32)
				kept[i] = sums->i32[i];
		settle_doubts(gemm, strip->first_panel, kept, is.rows, is.vectors, out,
			      strip->flip[0]);
	}
}

#endif /* QNN_GEMM_TILE_H */
