/* SPDX-License-Identifier: BSD-3-Clause */

/* Cuts a product into bands of rows, each band into strips of panels, and those into blocks. */

#include "kernels/layers/block.h"

/* Rows that meet one strip after another, while both stay in the cache. */
#define BAND_ROWS ((size_t)16 * MAX_ROWS)

struct band {
	const char *in;
	const uint32_t *row_offsets;
	size_t nb_rows; /* Of the last block, too, every row has an offset. */
	char *out;
};

/* Runs rows first_row to end_row - 1 of a band past as many panels as a block has vectors. */
VEC_INLINE void
run_strip(struct variant is, int vectors, const struct qnn_product *product,
	  const struct band *band, size_t first_row, size_t end_row, size_t first_panel)
{
	const size_t out_size = qnn_finish_gives_bytes(is.finish) ? 1 : QNN_WORD_SIZE;
	const struct strip strip = start_strip(is, vectors, product, band->in, first_panel);
	const uint32_t *row = band->row_offsets + first_row * strip.nb_pooled;
	const uint32_t *end = band->row_offsets + end_row * strip.nb_pooled;
	const size_t block_size = is.rows * product->out_row_size;
	char *out =
		band->out + first_row * product->out_row_size + first_panel * VEC_LANES * out_size;

	is.vectors = vectors;
	do {
		struct variant merged = is;
		struct sums sums;

		if (is.kind == QNN_PRODUCT_POOLED)
			accumulate_pooled(is, &strip, row, &sums);
		else
			accumulate(is, &strip, row, &sums);
		if (is.split > 1) {
			merged.rows = merge_rows(is, &strip, &sums);
			merged.vectors = 1;
		}
		if (qnn_finish_gives_bytes(is.finish))
			finish_bytes(merged, product, &strip, &sums, out);
		else
			finish_words(merged, &strip, &sums, out);
		out += block_size;
		row += is.rows * strip.nb_pooled;
	} while (is.rows >= MAX_ROWS && row < end);
}

/* A lone panel fills the registers with twice the rows, if those come in pairs. */
VEC_INLINE void
run_last_panel(struct variant is, const struct qnn_product *product, const struct band *band)
{
	const size_t nb_tall = is.rows == MAX_ROWS && product->pair_distance != 0 ?
				       band->nb_rows / MAX_SUMS * MAX_SUMS :
				       0;

	if (nb_tall > 0)
		run_strip((struct variant){is.finish, is.kind, .rows = MAX_SUMS, .split = 1}, 1,
			  product, band, 0, nb_tall, product->nb_panels - 1);
	if (nb_tall < band->nb_rows)
		run_strip(is, 1, product, band, nb_tall, band->nb_rows, product->nb_panels - 1);
}

/* Goes right to left, so that the first panel overwrites what the last spills into the next row. */
VEC_INLINE void
run_strips(struct variant is, const struct qnn_product *product, const struct band *band)
{
	/* Fewer rows take more vectors, to hide the latency of a multiply-add. */
	const int widest = is.rows == MAX_ROWS ? 2 : is.rows > 1 ? 4 : 8;
	size_t end = product->nb_panels & ~1;

	if (end < product->nb_panels)
		run_last_panel(is, product, band);
	if (widest > 2 && end & 2)
		run_strip(is, 2, product, band, 0, band->nb_rows, end -= 2);
	if (widest > 4 && end & 4)
		run_strip(is, 4, product, band, 0, band->nb_rows, end -= 4);
	while (end > 0)
		run_strip(is, widest, product, band, 0, band->nb_rows, end -= widest);
}

/* A split product is one strip. */
VEC_INLINE void
run_split(struct variant is, const struct qnn_product *product, const struct band *band)
{
#define RUN_IF(lanes, panels) \
	if ((lanes) <= VEC_LANES && product->split == (lanes) && product->nb_panels == (panels)) \
	run_strip( \
		(struct variant){is.finish, is.kind, is.rows, .split = QNN_MIN(lanes, VEC_LANES)}, \
		panels, product, band, 0, band->nb_rows, 0)
	RUN_IF(2, 2);
	RUN_IF(2, 1);
	RUN_IF(4, 1);
	RUN_IF(8, 1);
	RUN_IF(16, 1);
}

typedef void band_fn(const struct qnn_product *product, const struct band *band);

/* For blocks of MAX_ROWS rows, and if the kind has them, of half as many and of one. */
struct band_fns {
	band_fn *full, *half;
	qnn_row_fn *single;
};

#define DEFINE_BAND(name, run, finish, kind, nb_rows) \
	static void name(const struct qnn_product *product, const struct band *band) \
	{ \
		run((struct variant){finish, kind, .rows = (nb_rows), .split = 1}, product, band); \
	}

#define DEFINE_ROW(name, run, finish, kind) \
	static void name(const struct qnn_product *product, const char *row, char *out) \
	{ \
		run((struct variant){finish, kind, .rows = 1, .split = 1}, product, \
		    &(const struct band){row, &(const uint32_t){0}, 1, out}); \
	}

#define DEFINE_FINISH(name, finish) \
	DEFINE_BAND(name##_full, run_strips, finish, QNN_PRODUCT_PLAIN, MAX_ROWS) \
	DEFINE_BAND(name##_half, run_strips, finish, QNN_PRODUCT_PLAIN, MAX_ROWS / 2) \
	DEFINE_ROW(name##_single, run_strips, finish, QNN_PRODUCT_PLAIN) \
	DEFINE_BAND(name##_depthwise, run_strips, finish, QNN_PRODUCT_DEPTHWISE, MAX_ROWS) \
	DEFINE_BAND(name##_split, run_split, finish, QNN_PRODUCT_SPLIT, MAX_ROWS) \
	DEFINE_ROW(name##_split_single, run_split, finish, QNN_PRODUCT_SPLIT)

#define LIST_FINISH(name) \
	[QNN_PRODUCT_PLAIN] = {name##_full, name##_half, name##_single}, \
	[QNN_PRODUCT_DEPTHWISE] = {.full = name##_depthwise}, \
	[QNN_PRODUCT_SPLIT] = {name##_split, .single = name##_split_single}

DEFINE_FINISH(f32, QNN_FINISH_F32)
DEFINE_FINISH(s32, QNN_FINISH_S32)
DEFINE_FINISH(s8, QNN_FINISH_S8)
DEFINE_FINISH(s8_signed, QNN_FINISH_S8_SIGNED)
DEFINE_BAND(f32_pooled, run_strips, QNN_FINISH_F32, QNN_PRODUCT_POOLED, MAX_ROWS)
DEFINE_BAND(s8_pooled, run_strips, QNN_FINISH_S8, QNN_PRODUCT_POOLED, MAX_ROWS)
DEFINE_BAND(s8_signed_pooled, run_strips, QNN_FINISH_S8_SIGNED, QNN_PRODUCT_POOLED, MAX_ROWS)

static const struct band_fns band_fns[][QNN_PRODUCT_POOLED + 1] = {
	[QNN_FINISH_F32] = {LIST_FINISH(f32), {.full = f32_pooled}},
	[QNN_FINISH_S32] = {LIST_FINISH(s32)},
	[QNN_FINISH_S8] = {LIST_FINISH(s8), {.full = s8_pooled}},
	[QNN_FINISH_S8_SIGNED] = {LIST_FINISH(s8_signed), {.full = s8_signed_pooled}},
};

/* The last few rows take the smallest block that holds them. Its spare rows repeat the first. */
static void
run_last_rows(const struct qnn_product *product, const struct band_fns *run, struct band band)
{
	const size_t nb_offsets = band.nb_rows * product->nb_pooled;
	uint32_t offsets[MAX_ROWS * QNN_MAX_POOLED];

	if (band.nb_rows == 1 && run->single != NULL) {
		run->single(product, band.in + *band.row_offsets, band.out);
		return;
	}
	for (size_t i = 0; i < MAX_ROWS * product->nb_pooled; i++)
		offsets[i] = band.row_offsets[i < nb_offsets ? i : 0];
	band.row_offsets = offsets;
	if (band.nb_rows <= MAX_ROWS / 2 && run->half != NULL)
		run->half(product, &band);
	else
		run->full(product, &band);
}

static void
multiply(const struct qnn_product *product, const char *in, const uint32_t *row_offsets,
	 size_t nb_rows, char *out)
{
	const struct band_fns *run = &band_fns[product->finish.kind][product->kind];
	const size_t most = product->nb_pooled > 1 ? 2 * MAX_SUMS : BAND_ROWS;
	struct band band = {in, row_offsets, .out = out};

	for (; nb_rows >= MAX_ROWS; nb_rows -= band.nb_rows) {
		band.nb_rows = QNN_MIN(nb_rows / MAX_ROWS * MAX_ROWS, most);
		run->full(product, &band);
		band.row_offsets += band.nb_rows * product->nb_pooled;
		band.out += band.nb_rows * product->out_row_size;
	}
	band.nb_rows = nb_rows;
	if (nb_rows > 0)
		run_last_rows(product, run, band);
}

static qnn_row_fn *
find_row_kernel(const struct qnn_product *product)
{
	return band_fns[product->finish.kind][product->kind].single;
}

const struct qnn_product_kernels SIMD_NAME(qnn_product_kernels) = {
	.max_rows = MAX_ROWS,
	.multiply = multiply,
	.find_row_kernel = find_row_kernel,
};
