/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * One block of a product: the rows and panels whose sums are in registers together. The same code
 * serves every type and kind of product. A column adds its terms in the same order whatever the
 * block's shape, so a row's result does not depend on how many rows came with it.
 */

#ifndef QNN_KERNELS_LAYERS_BLOCK_H
#define QNN_KERNELS_LAYERS_BLOCK_H

#include "kernels/across.h"
#include "kernels/layers/finish.h"
#include "kernels/layers/product.h"
#include "kernels/layers/sums.h"

/* Constants wherever the functions below are inlined. Sum r * vectors + v is row r's vector v. */
struct variant {
	enum qnn_finish_kind finish;
	enum qnn_product_kind kind;
	int rows;
	int vectors;
	int split;
};

/* What the blocks of the same panels share. It is a copy, so that no store can change it. */
struct strip {
	const char *in;
	const char *panel;
	size_t first_panel, panel_size, pair_distance, nb_pooled;
	size_t out_row_size; /* Of as many rows as one vector of sums holds. */
	bool needs_clamp;
	vec_i32 used_lanes;
	const uint32_t *term_offsets, *terms_end;
	vec_f32 min, max;
	vec_i8 min_s8, max_s8, bias;
};

VEC_INLINE struct strip
start_strip(struct variant is, int vectors, const struct qnn_product *product, const char *in,
	    size_t first_panel)
{
	const struct qnn_finish *finish = &product->finish;

	return (struct strip){
		.in = in + (is.kind == QNN_PRODUCT_DEPTHWISE ? first_panel * VEC_BYTES : 0),
		.panel = product->panels + first_panel * product->panel_size,
		.first_panel = first_panel,
		.panel_size = product->panel_size,
		.pair_distance = product->pair_distance,
		.nb_pooled = is.kind == QNN_PRODUCT_POOLED ? product->nb_pooled : 1,
		.out_row_size = product->out_row_size * (is.split > 1 ? is.split / vectors : 1),
		.needs_clamp = qnn_finish_clamps(finish),
		.used_lanes = vec_i32_load(product->used_lanes),
		.term_offsets = product->term_offsets,
		.terms_end = product->term_offsets + product->nb_terms,
		.min = vec_f32_splat(finish->min),
		.max = vec_f32_splat(finish->max),
		.min_s8 = vec_i8_splat(finish->range.min),
		.max_s8 = vec_i8_splat(finish->range.max),
		.bias = vec_i8_splat((int8_t)(finish->bias & VEC_DOT_BIAS)),
	};
}

VEC_INLINE struct header
header_of_sum(struct variant is, const struct strip *strip, int i)
{
	return panel_header(strip->panel + i % is.vectors * strip->panel_size);
}

VEC_INLINE void
accumulate(struct variant is, const struct strip *strip, const uint32_t *row_offsets,
	   struct sums *sums)
{
	/* A tall block has too many rows to point at each, so they go in pairs. */
	const int together = is.rows > MAX_ROWS ? 2 : 1;
	const char *weights = strip->panel + qnn_header_slots(is.finish) * VEC_BYTES;
	const uint32_t *offset = strip->term_offsets;
	const char *rows[MAX_ROWS];

	VEC_UNROLL
	for (int row = 0; row < is.rows / together; row++)
		rows[row] = opaque(strip->in + row_offsets[strip->nb_pooled * row * together]);
	VEC_UNROLL
	for (int i = 0; i < is.rows * is.vectors; i++)
		set_sum(sums, i, load_slot(header_of_sum(is, strip, i), QNN_HEADER_BIAS));
	do {
		const size_t at[] = {*offset, *offset + strip->pair_distance};

		/* The shorter side of the block is the one that stays in registers. */
		VEC_UNROLL
		for (int i = 0; i < is.rows * is.vectors; i++) {
			int row = is.rows >= is.vectors ? i / is.vectors : i % is.rows;
			int vector = is.rows >= is.vectors ? i % is.vectors : i / is.rows;
			const char *word = rows[row / together] + at[row % together];

			add_term(is.finish == QNN_FINISH_F32, sums, row * is.vectors + vector,
				 is.kind == QNN_PRODUCT_DEPTHWISE ?
					 vec_i32_load(word + vector * VEC_BYTES) :
					 vec_i32_broadcast_words(word, is.split),
				 vec_i32_load(weights + vector * strip->panel_size));
		}
		weights += VEC_BYTES;
	} while (++offset != strip->terms_end);
}

VEC_INLINE void
accumulate_pooled(struct variant is, const struct strip *strip, const uint32_t *row_offsets,
		  struct sums *sums)
{
	const bool is_float = is.finish == QNN_FINISH_F32;
	vec_i32 memory[MAX_SUMS], *largest = (vec_i32 *)opaque(memory);

	for (size_t pooled = 0;;) {
		accumulate(is, strip, row_offsets + pooled, sums);
		if (pooled > 0) {
			VEC_UNROLL
			for (int i = 0; i < is.rows * is.vectors; i++)
				keep_larger(is_float, sums, i, largest[i]);
		}
		if (++pooled == strip->nb_pooled)
			return;
		VEC_UNROLL
		for (int i = 0; i < is.rows * is.vectors; i++)
			largest[i] = sum_bits(is_float, sums, i);
	}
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
	for (int split = is.split; split > 1; split /= 2, count = QNN_DIV_UP(count, 2)) {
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
finish_words(struct variant is, const struct strip *strip, const struct sums *sums, char *out)
{
	VEC_UNROLL
	for (int row = 0; row < is.rows; row++, out = opaque(out + strip->out_row_size)) {
		VEC_UNROLL
		for (int vector = 0; vector < is.vectors; vector++) {
			const int i = row * is.vectors + vector;

			if (is.finish == QNN_FINISH_S32)
				vec_i32_store(out + vector * VEC_BYTES, sums->i32[i]);
			else
				vec_f32_store(out + vector * VEC_BYTES,
					      vec_f32_clamp(sums->f32[i], strip->min, strip->max));
		}
	}
}

/* Overwrites those vectors of a stored block whose estimates are in doubt. */
static __attribute__((noinline)) void
settle_doubts(const struct qnn_product *product, size_t first_panel, const vec_i32 *sums, int rows,
	      int vectors, char *out)
{
	const struct qnn_finish *finish = &product->finish;
	const size_t row_size =
		product->out_row_size * QNN_MAX(product->split / product->nb_panels, 1);

	for (int vector = 0; vector < vectors; vector++) {
		const size_t panel = first_panel + vector;
		const struct header header =
			panel_header(product->panels + panel * product->panel_size);
		const size_t width = QNN_MIN(row_size - panel * VEC_LANES, VEC_LANES);

		for (int row = 0; row < rows; row++) {
			vec_i32 x = sums[row * vectors + vector];

			if (!is_in_doubt(finish->estimate_error, estimate(finish->kind, header, x)))
				continue;
			x = requantize(finish, header, x);
			vec_i8_store_partial(out + row * row_size + vector * VEC_LANES,
					     pack_s8((vec_i32[]){x, x, x, x}, finish->range) ^
						     (int8_t)finish->bias,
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
finish_bytes(struct variant is, const struct qnn_product *product, const struct strip *strip,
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
			x[i] = estimate(is.finish, header_of_sum(is, strip, at), sums->i32[at]);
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
		bytes[i] ^= strip->bias;
	store_bytes(is, strip, bytes, out);

	if (__builtin_expect(is_in_doubt(product->finish.estimate_error, (vec_i32)least_fraction),
			     0)) {
		VEC_UNROLL
		for (int i = 0; i < nb_sums; i++)
			if (VEC_REGISTERS == 32)
				kept[i] = sums->i32[i];
		settle_doubts(product, strip->first_panel, kept, is.rows, is.vectors, out);
	}
}

#endif /* QNN_KERNELS_LAYERS_BLOCK_H */
