/* SPDX-License-Identifier: BSD-3-Clause */

/* Stages a band of rows, takes its risky octets apart, and multiplies the rest by short sums. */

#include "kernels/layers/short_sums.h"
#include "kernels/layers/block.h"
#include "vec_resize.h"

#define BLOCK_ROWS QNN_SHORT_BLOCK_ROWS
#define OCTET_WORDS (QNN_OCTET_SIZE / QNN_WORD_SIZE)
/* Where either of two 16-bit totals has reached QNN_RISKY_TOTAL. */
#define RISKY_BITS ((0x10000U - QNN_RISKY_TOTAL) * 0x10001U)
/* The two low bits of each activation. Without them, a quarter of any octet is safe. */
#define LOW_BITS UINT64_C(0x0303030303030303)
#define TWO_ONES(lane) 0x10001

struct band {
	size_t nb_rows;
	char *staged;
	char *risks; /* A bit for each staged word, which is set if a risky octet starts there. */
	char *apart; /* For each row and panel: the bias, plus what was multiplied apart. */
	char *out;
	const char *starts[QNN_SHORT_MAX_BAND_ROWS]; /* Each row's place in apart, or the biases. */
};

/* Adds the two short sums of each column. Both halves of each lane of ones are 1. */
VEC_INLINE vec_i32
add_octet(vec_i32 sum, const char *octet, const char *weights, vec_i32 ones)
{
	const vec_u16 shorts = vec_multiply_pairs(vec_i32_broadcast(octet), vec_i32_load(weights)) +
			       vec_multiply_pairs(vec_i32_broadcast(octet + QNN_WORD_SIZE),
						  vec_i32_load(weights + VEC_BYTES));

	return vec_dot(sum, (vec_i32)shorts, ones);
}

VEC_INLINE uint32_t
find_risky(vec_i32 activations, vec_i32 factors)
{
	const vec_u16 pairs = vec_multiply_pairs(activations, factors);
	const vec_u64 totals = (vec_u64)(pairs + (vec_u16)((vec_u64)pairs >> 32));

	return ~vec_i32_signs((vec_i32)(totals & RISKY_BITS) == 0);
}

/* A vector's bits fill whole bytes, which on four lanes leaves some unused. */
#define RISK_SIZE QNN_DIV_UP(VEC_LANES, 8)
#define RISK_MASK ((UINT32_C(1) << VEC_LANES) - 1)

/* Returns the size of the risks. */
VEC_INLINE size_t
stage(const struct qnn_short_sums *layer, const char *in, struct band *band)
{
	const size_t nb_rows = band->nb_rows, size = layer->staged_size, row_size = layer->row_size;
	const char *biases = layer->biases;
	const uint8_t *factors = layer->factors;
	char *to = band->staged, *risk = band->risks;

	for (size_t row = 0; row < nb_rows; row++, in += row_size, to += size) {
		size_t at = 0;

		band->starts[row] = biases;
		do {
			const vec_i32 x = (vec_i32)(vec_i8_load(in + at) ^ INT8_MIN);
			const uint32_t bits = find_risky(x, vec_i32_load(factors + at)) & RISK_MASK;

			vec_i32_store(to + at, x);
			memcpy(risk, &bits, RISK_SIZE);
			risk += RISK_SIZE;
		} while ((at += VEC_BYTES) < size);
	}
	return risk - band->risks;
}

/* Leaves only the low bits of an octet, and adds the rest to the sums that its row starts from. */
VEC_INLINE void
take_apart(const struct qnn_short_sums *layer, struct band *band, uint32_t place)
{
	const uint32_t row = place / (uint32_t)layer->staged_size;
	const size_t word = place % (uint32_t)layer->staged_size / QNN_WORD_SIZE;
	const size_t size = layer->product.nb_panels * VEC_BYTES;
	const size_t panel_size = layer->product.panel_size;
	const char *weights = layer->product.panels +
			      (qnn_header_slots(layer->product.finish.kind) + word) * VEC_BYTES;
	const char *before = band->starts[row];
	char *after = band->apart + row * size;
	uint64_t octet;

	memcpy(&octet, band->staged + place, sizeof(octet));

	const uint64_t quarter = (octet & ~LOW_BITS) >> 2;

	octet &= LOW_BITS;
	memcpy(band->staged + place, &octet, sizeof(octet));
	band->starts[row] = after;
	for (size_t at = 0; at < size; at += VEC_BYTES, weights += panel_size) {
		const vec_i32 sums = add_octet(vec_i32_splat(0), (const char *)&quarter, weights,
					       vec_i32_splat(TWO_ONES(0)));

		vec_i32_store(after + at, vec_i32_add(vec_i32_load(before + at), sums * 4));
	}
}

VEC_INLINE void
take_risky_apart(const struct qnn_short_sums *layer, struct band *band, size_t risks_size)
{
	for (size_t at = 0; at < risks_size; at += sizeof(uint64_t)) {
		uint64_t bits;

		memcpy(&bits, band->risks + at, sizeof(bits));
		if (risks_size - at < sizeof(bits))
			bits &= (UINT64_C(1) << (risks_size - at) * 8) - 1;
		for (; bits != 0; bits &= bits - 1) {
			const uint32_t bit = at * 8 + __builtin_ctzll(bits);

			take_apart(layer, band,
				   bit / (8 * RISK_SIZE) * VEC_BYTES +
					   bit % (8 * RISK_SIZE) * QNN_WORD_SIZE);
		}
	}
}

VEC_INLINE void
add_octets(struct variant is, const struct strip *strip, const char *const *rows, size_t size,
	   struct sums *sums)
{
	static const int32_t stored_ones[] = {VEC_FOR_LANES(TWO_ONES)};
	const char *weights = strip->panel + qnn_header_slots(is.finish) * VEC_BYTES;
	const char *ones = (const char *)stored_ones;
	size_t at = 0;

	do {
		VEC_UNROLL
		for (int i = 0; i < is.rows * is.vectors; i++) {
			/* No register is left for them. */
			if (VEC_REGISTERS < 32 && is.rows > 1)
				ones = opaque(ones);
			sums->i32[i] = add_octet(sums->i32[i], rows[i / is.vectors] + at,
						 weights + i % is.vectors * strip->panel_size,
						 vec_i32_load(ones));
		}
		weights += OCTET_WORDS * VEC_BYTES;
	} while ((at += QNN_OCTET_SIZE) < size);
}

/* Runs rows first_row to end_row - 1 of a band past as many panels as a block has vectors. */
VEC_INLINE void
run_strip(struct variant is, int vectors, const struct qnn_short_sums *layer,
	  const struct band *band, size_t first_row, size_t end_row, size_t first_panel)
{
	const struct qnn_product *product = &layer->product;
	const struct strip strip = start_strip(is, vectors, product, band->staged, first_panel);
	const size_t size = product->nb_terms * QNN_WORD_SIZE, stride = layer->staged_size;
	const size_t out_size = qnn_finish_gives_bytes(is.finish) ? VEC_LANES : VEC_BYTES;
	char *out = band->out + first_row * strip.out_row_size + first_panel * out_size;
	size_t row = first_row;

	is.vectors = vectors;
	do {
		const char *rows[BLOCK_ROWS];
		struct sums sums;

		VEC_UNROLL
		for (int i = 0; i < is.rows; i++)
			rows[i] = opaque(strip.in + (row + i) * stride);
		VEC_UNROLL
		for (int i = 0; i < is.rows * vectors; i++)
			set_sum(&sums, i,
				vec_i32_load(band->starts[row + i / vectors] +
					     (first_panel + i % vectors) * VEC_BYTES));
		add_octets(is, &strip, rows, size, &sums);
		if (qnn_finish_gives_bytes(is.finish))
			finish_bytes(is, product, &strip, &sums, out);
		else
			finish_words(is, &strip, &sums, out);
		out += is.rows * strip.out_row_size;
	} while (is.rows > 1 && (row += is.rows) < end_row);
}

/* Goes right to left, so that the first panel overwrites what the last spills into the next row. */
VEC_INLINE void
run_strips(struct variant is, const struct qnn_short_sums *layer, const struct band *band,
	   size_t first_row, size_t end_row)
{
	const int widest = is.rows > 1 ? 2 : 4;
	size_t end = layer->product.nb_panels;

	if (end & 1)
		run_strip(is, 1, layer, band, first_row, end_row, end -= 1);
	if (widest > 2 && end & 2)
		run_strip(is, 2, layer, band, first_row, end_row, end -= 2);
	while (end > 0)
		run_strip(is, widest, layer, band, first_row, end_row, end -= widest);
}

VEC_INLINE void
run_band(enum qnn_finish_kind finish, const struct qnn_short_sums *layer, const struct band *band)
{
	const size_t in_blocks = band->nb_rows / BLOCK_ROWS * BLOCK_ROWS;

	if (in_blocks > 0)
		run_strips((struct variant){finish, .rows = BLOCK_ROWS, .split = 1}, layer, band, 0,
			   in_blocks);
	for (size_t row = in_blocks; row < band->nb_rows; row++)
		run_strips((struct variant){finish, .rows = 1, .split = 1}, layer, band, row,
			   row + 1);
}

#define DEFINE_BAND(name, finish) \
	static void name(const struct qnn_short_sums *layer, const struct band *band) \
	{ \
		if (VEC_DOT_GROUP == 2) \
			run_band(finish, layer, band); \
	}

DEFINE_BAND(s32_band, QNN_FINISH_S32)
DEFINE_BAND(s8_band, QNN_FINISH_S8)
DEFINE_BAND(s8_signed_band, QNN_FINISH_S8_SIGNED)

static void (*const band_fns[])(const struct qnn_short_sums *layer, const struct band *band) = {
	[QNN_FINISH_S32] = s32_band,
	[QNN_FINISH_S8] = s8_band,
	[QNN_FINISH_S8_SIGNED] = s8_signed_band,
};

static void
multiply(const struct qnn_short_sums *layer, const char *in, size_t nb_rows, char *work, char *out)
{
	struct band band;

	band.staged = work;
	band.apart = work + layer->band_rows * layer->staged_size;
	band.risks = band.apart + layer->band_rows * layer->product.nb_panels * VEC_BYTES;
	for (size_t row = 0; row < nb_rows; row += band.nb_rows) {
		band.nb_rows = QNN_MIN(nb_rows - row, layer->band_rows);
		band.out = out + row * layer->product.out_row_size;
		take_risky_apart(layer, &band, stage(layer, in + row * layer->row_size, &band));
		band_fns[layer->product.finish.kind](layer, &band);
	}
}

const struct qnn_short_sums_kernels SIMD_NAME(qnn_short_sums_kernels) = {
	.is_fast = VEC_DOT_IS_WIDE,
	.multiply = multiply,
};
