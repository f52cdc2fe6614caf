/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The matrix kernel. One tile body serves float32 and int8, ordinary and depthwise products.
 * Every column sums its words in the same order whatever the tile's shape, so a row's result does
 * not depend on how many rows came with it.
 */

#include "kernels/requantize.h"

/* A tile keeps rows * vectors sums in registers. Fewer rows take more vectors, to hide latency. */
#define MAX_ROWS (VEC_REGISTERS == 32 ? 8 : 6)
#define MAX_SUMS (2 * MAX_ROWS)
/* Rows that go by one or two panels before the next, while both stay in the cache. */
#define BLOCK_ROWS (16 * MAX_ROWS)

/* Constants in every instance of the inline functions below. */
struct variant {
	enum qnn_finish finish;
	bool is_depthwise;
	int rows;
	int vectors;
};

/* Consecutive rows of a product. */
struct block {
	const char *in;
	char *out;
	size_t nb_rows;
	uint8_t flip;
	uint32_t row_offset[BLOCK_ROWS + VEC_LANES + MAX_ROWS];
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
	size_t panel_size, out_row_size;
	const uint32_t *offsets, *offsets_end;
	vec_f32 min, max;
	vec_i8 min_s8, max_s8, flip;
};

VEC_INLINE vec_i32
load_slot(const struct strip *strip, int vector, enum qnn_panel_slot slot)
{
	return vec_i32_load(strip->panel + vector * strip->panel_size + (size_t)slot * VEC_BYTES);
}

VEC_INLINE void
multiply_add(struct variant is, struct sums *sums, int row, int vector, const char *word,
	     const char *weights)
{
	vec_i32 activations =
		is.is_depthwise ? vec_i32_load(word + vector * VEC_BYTES) : vec_i32_broadcast(word);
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
	const char *weights = strip->panel + qnn_panel_slots(is.finish) * VEC_BYTES;
	const uint32_t *offset = strip->offsets;
	const char *rows[MAX_ROWS];

	VEC_UNROLL
	for (int row = 0; row < is.rows; row++)
		rows[row] = strip->in + row_offset[row];
	VEC_UNROLL
	for (int i = 0; i < is.rows * is.vectors; i++) {
		sums->i32[i] = load_slot(strip, i % is.vectors, QNN_PANEL_BIAS);
		sums->f32[i] = (vec_f32)sums->i32[i];
	}
	do {
		size_t at = *offset;

		/* The shorter side of the tile is the one that stays in registers. */
		VEC_UNROLL
		for (int i = 0; i < is.rows * is.vectors; i++) {
			int row = is.rows >= is.vectors ? i / is.vectors : i % is.rows;
			int vector = is.rows >= is.vectors ? i % is.vectors : i / is.rows;

			multiply_add(is, sums, row, vector, rows[row] + at,
				     weights + vector * strip->panel_size);
		}
		weights += VEC_BYTES;
	} while (++offset != strip->offsets_end);
}

VEC_INLINE void
finish_f32(struct variant is, const struct strip *strip, const struct sums *sums, char *out)
{
	VEC_UNROLL
	for (int row = 0; row < is.rows; row++, out += strip->out_row_size) {
		VEC_UNROLL
		for (int vector = 0; vector < is.vectors; vector++)
			vec_f32_store(out + vector * VEC_BYTES,
				      vec_f32_clamp(sums->f32[row * is.vectors + vector],
						    strip->min, strip->max));
	}
}

VEC_INLINE vec_i32
estimate(struct variant is, const struct strip *strip, int vector, vec_i32 sum)
{
	vec_i32 offset = load_slot(strip, vector, QNN_PANEL_OFFSET);

	if (is.finish == QNN_FINISH_S8_SIGNED)
		offset = vec_i32_select(
			sum >> 31, load_slot(strip, vector, QNN_PANEL_NEGATIVE_OFFSET), offset);
	return vec_f32_round_to_i32(vec_f32_fma(vec_f32_from_i32(sum),
						(vec_f32)load_slot(strip, vector, QNN_PANEL_SCALE),
						(vec_f32)offset));
}

/* The format's own arithmetic, with the zero point added, in the form of an estimate. */
VEC_INLINE vec_i32
requantize(const struct qnn_gemm *gemm, const struct strip *strip, int vector, vec_i32 sum)
{
	vec_i32 result;

	if (gemm->is_tflite) {
		vec_i32 shift = load_slot(strip, vector, QNN_PANEL_SHIFT);

		result = multiply_tflite(sum, vec_i32_max(shift, vec_i32_splat(0)),
					 load_slot(strip, vector, QNN_PANEL_MULTIPLIER),
					 vec_i32_max(-shift, vec_i32_splat(0)));
	} else {
		result = round_saturated(vec_f32_from_i32(sum) *
					 (vec_f32)load_slot(strip, vector, QNN_PANEL_MULTIPLIER));
	}
	result = vec_i32_min(vec_i32_max(result, vec_i32_splat(-SATURATED)),
			     vec_i32_splat(SATURATED));
	return (result + gemm->range.zero_point) * (1 << QNN_ESTIMATE_BITS);
}

/* Four sums make a vector of bytes, which holds a run of each of up to four rows. */
VEC_INLINE vec_i8
finish_four(struct variant is, const struct qnn_gemm *gemm, const struct strip *strip,
	    const struct sums *sums, int first)
{
	vec_i32 x[4];

	VEC_UNROLL
	for (int i = 0; i < 4; i++) {
		int at = QNN_MIN(first + i, is.rows * is.vectors - 1);

		x[i] = estimate(is, strip, at % is.vectors, sums->i32[at]);
	}
	if (__builtin_expect(vec_any_low_half_below(x, 2 * QNN_ESTIMATE_ERROR), 0)) {
		VEC_UNROLL
		for (int i = 0; i < 4; i++) {
			int at = QNN_MIN(first + i, is.rows * is.vectors - 1);

			x[i] = requantize(gemm, strip, at % is.vectors, sums->i32[at]);
		}
	}
	return vec_i8_min(vec_i8_max(vec_i8_pack_high(x), strip->min_s8), strip->max_s8) ^
	       strip->flip;
}

VEC_INLINE void
finish_s8(struct variant is, const struct qnn_gemm *gemm, const struct strip *strip,
	  const struct sums *sums, char *out)
{
	const int nb_sums = is.rows * is.vectors, run = QNN_MIN(is.vectors, 4);

	VEC_UNROLL
	for (int first = 0; first < nb_sums; first += 4) {
		vec_i8 bytes = finish_four(is, gemm, strip, sums, first);

		VEC_UNROLL
		for (int at = first; at < first + 4; at += run) {
			if (at >= nb_sums)
				break;
			vec_i8_store_part(out + at % is.vectors * VEC_LANES, bytes,
					  (at - first) / run, 4 / run);
			if ((at + run) % is.vectors == 0)
				out += strip->out_row_size;
		}
	}
}

/* Runs rows first_row to end_row - 1 of a block past is.vectors panels. */
VEC_INLINE void
run_strip(struct variant is, int vectors, const struct qnn_gemm *gemm, const struct block *block,
	  size_t first_row, size_t end_row, size_t first_panel)
{
	const size_t out_size = is.finish == QNN_FINISH_F32 ? sizeof(float) : 1;
	const struct strip strip = {
		.in = block->in + (is.is_depthwise ? first_panel * VEC_BYTES : 0),
		.panel = gemm->panels + first_panel * gemm->panel_size,
		.panel_size = gemm->panel_size,
		.out_row_size = gemm->out_row_size,
		.offsets = gemm->offsets,
		.offsets_end = gemm->offsets + gemm->nb_words,
		.min = vec_f32_splat(gemm->min),
		.max = vec_f32_splat(gemm->max),
		.min_s8 = vec_i8_splat(gemm->range.min),
		.max_s8 = vec_i8_splat(gemm->range.max),
		.flip = vec_i8_splat((int8_t)(block->flip & VEC_DOT_BIAS)),
	};
	const uint32_t *row = &block->row_offset[first_row], *end = &block->row_offset[end_row];
	char *out =
		block->out + first_row * strip.out_row_size + first_panel * VEC_LANES * out_size;

	is.vectors = vectors;
	do {
		struct sums sums;

		accumulate(is, &strip, row, &sums);
		if (is.finish == QNN_FINISH_F32)
			finish_f32(is, &strip, &sums, out);
		else
			finish_s8(is, gemm, &strip, &sums, out);
		out += is.rows * strip.out_row_size;
		row += is.rows;
	} while (is.rows == MAX_ROWS && row < end);
}

/* Goes right to left, so that the first panel overwrites what the last spills into the next row. */
VEC_INLINE void
run_strips(struct variant is, const struct qnn_gemm *gemm, const struct block *block,
	   size_t first_row, size_t end_row)
{
	const int widest = is.rows == MAX_ROWS ? 2 : is.rows > 1 ? 4 : 8;
	size_t end = gemm->nb_panels;

	if (end & 1)
		run_strip(is, 1, gemm, block, first_row, end_row, end -= 1);
	if (widest > 2 && end & 2)
		run_strip(is, 2, gemm, block, first_row, end_row, end -= 2);
	if (widest > 4 && end & 4)
		run_strip(is, 4, gemm, block, first_row, end_row, end -= 4);
	while (end > 0)
		run_strip(is, widest, gemm, block, first_row, end_row, end -= widest);
}

typedef void strips_fn(const struct qnn_gemm *gemm, const struct block *block, size_t first_row,
		       size_t end_row);

#define DEFINE_STRIPS(name, ...) \
	static __attribute__((noinline)) void name(const struct qnn_gemm *gemm, \
						   const struct block *block, size_t first_row, \
						   size_t end_row) \
	{ \
		run_strips((struct variant){__VA_ARGS__}, gemm, block, first_row, end_row); \
	}

#define DEFINE_FINISH(name, finish) \
	DEFINE_STRIPS(name##_full, finish, .rows = MAX_ROWS) \
	DEFINE_STRIPS(name##_half, finish, .rows = MAX_ROWS / 2) \
	DEFINE_STRIPS(name##_single, finish, .rows = 1) \
	DEFINE_STRIPS(name##_depthwise, finish, .is_depthwise = true, .rows = MAX_ROWS)

DEFINE_FINISH(f32, QNN_FINISH_F32)
DEFINE_FINISH(s8, QNN_FINISH_S8)
DEFINE_FINISH(s8_signed, QNN_FINISH_S8_SIGNED)

static const struct {
	strips_fn *full, *half, *single, *depthwise;
} strips[] = {
	[QNN_FINISH_F32] = {f32_full, f32_half, f32_single, f32_depthwise},
	[QNN_FINISH_S8] = {s8_full, s8_half, s8_single, s8_depthwise},
	[QNN_FINISH_S8_SIGNED] = {s8_signed_full, s8_signed_half, s8_signed_single,
				  s8_signed_depthwise},
};

struct row_cursor {
	uint32_t offset;
	uint32_t x, y;
};

/* Lists where the block's rows start, a line at a time. Spare rows start where the input does. */
VEC_INLINE void
list_rows(const struct qnn_gemm *gemm, struct row_cursor *cursor, struct block *block)
{
	const uint32_t step = gemm->pixel_step;
	const vec_u32 steps = (vec_u32)vec_i32_lane_index() * step;

	for (size_t row = 0; row < block->nb_rows;) {
		uint32_t count =
			QNN_MIN(QNN_MIN(gemm->width - cursor->x, block->nb_rows - row), VEC_LANES);

		vec_i32_store(&block->row_offset[row], (vec_i32)(cursor->offset + steps));
		row += count;
		cursor->offset += count * step;
		cursor->x += count;
		if (cursor->x < gemm->width)
			continue;
		cursor->x = 0;
		cursor->offset += gemm->line_skip;
		if (++cursor->y == gemm->height) {
			cursor->y = 0;
			cursor->offset += gemm->image_skip;
		}
	}
	memset(&block->row_offset[block->nb_rows], 0, MAX_ROWS * sizeof(uint32_t));
}

static void
run_gemm(const struct qnn_gemm *gemm, const char *in, char *out, size_t nb_rows, uint8_t flip)
{
	struct row_cursor cursor = {0};
	struct block block;

	block.in = in;
	block.out = out;
	block.flip = flip;
	for (; nb_rows > 0;
	     nb_rows -= block.nb_rows, block.out += block.nb_rows * gemm->out_row_size) {
		const size_t count = block.nb_rows = QNN_MIN(nb_rows, BLOCK_ROWS);
		/* The last few rows get a tile of their own size, unless they nearly fill a whole
		 * one. */
		const size_t left = count % MAX_ROWS <= MAX_ROWS / 2 ? count % MAX_ROWS : 0;

		list_rows(gemm, &cursor, &block);
		if (gemm->is_depthwise) {
			strips[gemm->finish].depthwise(gemm, &block, 0, count);
			continue;
		}
		if (count > left)
			strips[gemm->finish].full(gemm, &block, 0, count - left);
		if (left > 1)
			strips[gemm->finish].half(gemm, &block, count - left, count);
		else if (left == 1)
			strips[gemm->finish].single(gemm, &block, count - left, count);
	}
}

void
SIMD_NAME(qnn_gemm_init)(struct qnn_kernels *kernels)
{
	kernels->lanes = VEC_LANES;
	kernels->max_rows = MAX_ROWS;
	kernels->dot_group = VEC_DOT_GROUP;
	kernels->dot_bias = VEC_DOT_BIAS;
	kernels->gemm = run_gemm;
}
