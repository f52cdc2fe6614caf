/* SPDX-License-Identifier: BSD-3-Clause */

/* The matrix kernel: cuts a product into blocks of rows, strips of panels and tiles. */

#include "kernels/layers/gemm_tile.h"
#include "kernels/layers/layers.h"

/* Rows that go by one or two panels before the next, while both stay in the cache. */
#define BLOCK_ROWS (16 * MAX_ROWS)

/* Consecutive rows of a product. */
struct block {
	const char *in;
	char *out;
	size_t nb_rows;
	uint8_t flip;
	uint32_t row_offset[BLOCK_ROWS + VEC_LANES + MAX_ROWS];
};

/* Runs rows first_row to end_row - 1 of a block past is.vectors panels. */
VEC_INLINE void
run_strip(struct variant is, int vectors, const struct qnn_gemm *gemm, const struct block *block,
	  size_t first_row, size_t end_row, size_t first_panel)
{
	const size_t out_size = is.finish == QNN_FINISH_F32 ? sizeof(float) : 1;
	const struct strip strip = {
		.in = block->in + (is.is_depthwise ? first_panel * VEC_BYTES : 0),
		.panel = gemm->panels + first_panel * gemm->panel_size,
		.first_panel = first_panel,
		.panel_size = gemm->panel_size,
		.pixel_step = gemm->pixel_step,
		.out_row_size = gemm->out_row_size * (is.span > 1 ? is.span / vectors : 1),
		.needs_clamp = gemm->range.min > INT8_MIN || gemm->range.max < INT8_MAX,
		.used_lanes = vec_i32_load(gemm->used_lanes),
		.offsets = gemm->offsets,
		.offsets_end = gemm->offsets + gemm->nb_steps,
		.min = vec_f32_splat(gemm->min),
		.max = vec_f32_splat(gemm->max),
		.min_s8 = vec_i8_splat(gemm->range.min),
		.max_s8 = vec_i8_splat(gemm->range.max),
		.flip = vec_i8_splat((int8_t)(block->flip & VEC_DOT_BIAS)),
	};
	const uint32_t *row = &block->row_offset[first_row], *end = &block->row_offset[end_row];
	const size_t tile_size = is.rows * gemm->out_row_size;
	char *out =
		block->out + first_row * gemm->out_row_size + first_panel * VEC_LANES * out_size;

	is.vectors = vectors;
	do {
		struct variant merged = is;
		struct sums sums;

		accumulate(is, &strip, row, &sums);
		if (is.span > 1) {
			merged.rows = merge_rows(is, &strip, &sums);
			merged.vectors = 1;
		}
		if (is.finish == QNN_FINISH_F32)
			finish_f32(merged, &strip, &sums, out);
		else
			finish_s8(merged, gemm, &strip, &sums, out);
		out += tile_size;
		row += is.rows;
	} while (is.rows >= MAX_ROWS && row < end);
}

/* A lone panel fills the registers with twice the rows, where those come in even pairs. */
VEC_INLINE void
run_last_panel(struct variant is, const struct qnn_gemm *gemm, const struct block *block,
	       size_t first_row, size_t end_row)
{
	const size_t nb_tall = (end_row - first_row) / MAX_SUMS * MAX_SUMS;

	if (is.rows == MAX_ROWS && nb_tall > 0 && gemm->width % 2 == 0) {
		run_strip((struct variant){is.finish, is.is_depthwise, .rows = MAX_SUMS, .span = 1},
			  1, gemm, block, first_row, first_row + nb_tall, gemm->nb_panels - 1);
		first_row += nb_tall;
	}
	if (first_row < end_row)
		run_strip(is, 1, gemm, block, first_row, end_row, gemm->nb_panels - 1);
}

/* Goes right to left, so that the first panel overwrites what the last spills into the next row. */
VEC_INLINE void
run_strips(struct variant is, const struct qnn_gemm *gemm, const struct block *block,
	   size_t first_row, size_t end_row)
{
	const int widest = is.rows == MAX_ROWS ? 2 : is.rows > 1 ? 4 : 8;
	size_t end = gemm->nb_panels & ~1;

	if (end < gemm->nb_panels)
		run_last_panel(is, gemm, block, first_row, end_row);
	if (widest > 2 && end & 2)
		run_strip(is, 2, gemm, block, first_row, end_row, end -= 2);
	if (widest > 4 && end & 4)
		run_strip(is, 4, gemm, block, first_row, end_row, end -= 4);
	while (end > 0)
		run_strip(is, widest, gemm, block, first_row, end_row, end -= widest);
}

/* A product with a span is one strip. */
VEC_INLINE void
run_narrow(struct variant is, const struct qnn_gemm *gemm, const struct block *block,
	   size_t first_row, size_t end_row)
{
#define RUN_IF(lanes, panels) \
	if ((lanes) <= VEC_LANES && gemm->span == (lanes) && gemm->nb_panels == (panels)) \
	run_strip((struct variant){is.finish, .rows = is.rows, .span = QNN_MIN(lanes, VEC_LANES)}, \
		  panels, gemm, block, first_row, end_row, 0)
	RUN_IF(2, 2);
	RUN_IF(2, 1);
	RUN_IF(4, 1);
	RUN_IF(8, 1);
	RUN_IF(16, 1);
}

typedef void strips_fn(const struct qnn_gemm *gemm, const struct block *block, size_t first_row,
		       size_t end_row);

#define DEFINE_STRIPS(name, run, ...) \
	static void name(const struct qnn_gemm *gemm, const struct block *block, size_t first_row, \
			 size_t end_row) \
	{ \
		run((struct variant){__VA_ARGS__, .span = 1}, gemm, block, first_row, end_row); \
	}

#define DEFINE_FINISH(name, finish) \
	DEFINE_STRIPS(name##_full, run_strips, finish, .rows = MAX_ROWS) \
	DEFINE_STRIPS(name##_half, run_strips, finish, .rows = MAX_ROWS / 2) \
	DEFINE_STRIPS(name##_single, run_strips, finish, .rows = 1) \
	DEFINE_STRIPS(name##_depthwise, run_strips, finish, .is_depthwise = true, \
		      .rows = MAX_ROWS) \
	DEFINE_STRIPS(name##_narrow, run_narrow, finish, .rows = MAX_ROWS) \
	DEFINE_STRIPS(name##_narrow_single, run_narrow, finish, .rows = 1)
#define STRIPS(name) \
	name##_full, name##_half, name##_single, name##_depthwise, name##_narrow, \
		name##_narrow_single

DEFINE_FINISH(f32, QNN_FINISH_F32)
DEFINE_FINISH(s8, QNN_FINISH_S8)
DEFINE_FINISH(s8_signed, QNN_FINISH_S8_SIGNED)

static const struct strips {
	strips_fn *full, *half, *single, *depthwise, *narrow, *narrow_single;
} strips_by_finish[] = {
	[QNN_FINISH_F32] = {STRIPS(f32)},
	[QNN_FINISH_S8] = {STRIPS(s8)},
	[QNN_FINISH_S8_SIGNED] = {STRIPS(s8_signed)},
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

static __attribute__((noinline)) void
run_blocks(const struct qnn_gemm *gemm, const struct strips *strips, struct block *block,
	   size_t nb_rows)
{
	struct row_cursor cursor = {0};

	for (; nb_rows > 0;
	     nb_rows -= block->nb_rows, block->out += block->nb_rows * gemm->out_row_size) {
		const size_t count = block->nb_rows = QNN_MIN(nb_rows, BLOCK_ROWS);
		/* The last few rows get a tile of their own size, unless they nearly fill one. */
		const size_t left = count % MAX_ROWS <= MAX_ROWS / 2 ? count % MAX_ROWS : 0;

		list_rows(gemm, &cursor, block);
		if (gemm->is_depthwise || gemm->span > 1) {
			(gemm->is_depthwise ? strips->depthwise : strips->narrow)(gemm, block, 0,
										  count);
			continue;
		}
		if (count > left)
			strips->full(gemm, block, 0, count - left);
		if (left > 0)
			(left > 1 ? strips->half : strips->single)(gemm, block, count - left,
								   count);
	}
}

static void
run_gemm(const struct qnn_gemm *gemm, const char *in, char *out, size_t nb_rows, uint8_t flip)
{
	const struct strips *strips = &strips_by_finish[gemm->finish];
	struct block block;

	block.in = in;
	block.out = out;
	block.flip = flip;
	block.row_offset[0] = 0;
	if (nb_rows > 1 || gemm->is_depthwise)
		run_blocks(gemm, strips, &block, nb_rows);
	else
		(gemm->span > 1 ? strips->narrow_single : strips->single)(gemm, &block, 0, 1);
}

const struct qnn_gemm_kernels SIMD_NAME(qnn_gemm_kernels) = {
	.max_rows = MAX_ROWS,
	.gemm = run_gemm,
};
