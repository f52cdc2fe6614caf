/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The matrix kernel. One tile body serves float32 and int8, ordinary and depthwise products.
 * Every column sums its words in the same order whatever the tile's shape, so a row's result does
 * not depend on how many rows came with it.
 */

#include "kernels/requantize.h"

/* A tile keeps rows * vectors sums in registers. Fewer rows take more vectors, to hide latency. */
#define MAX_ROWS (VEC_REGISTERS == 32 ? 8 : 6)
#define MAX_VECTORS 8
#define MAX_SUMS (2 * MAX_ROWS)

/* Constants in every instance of the inline functions below. */
struct variant {
	bool is_float;
	bool is_depthwise;
	int rows;
	int vectors;
};

struct tile {
	const struct qnn_gemm *gemm;
	const char *row[MAX_ROWS];
	char *out;
	uint8_t flip;
};

/* Sum r * vectors + v belongs to row r and vector v. Only one of the arrays is in use. */
struct sums {
	vec_f32 f32[MAX_SUMS];
	vec_i32 i32[MAX_SUMS];
};

struct row_cursor {
	const char *at;
	uint32_t x, y;
};

VEC_INLINE vec_i32
load_slot(const struct qnn_gemm *gemm, const char *panel, int vector, enum qnn_panel_slot slot)
{
	return vec_i32_load(panel + vector * gemm->panel_size + (size_t)slot * VEC_BYTES);
}

VEC_INLINE void
multiply_add(struct variant is, struct sums *sums, int row, int vector, const char *word,
	     const char *weights)
{
	vec_i32 activations =
		is.is_depthwise ? vec_i32_load(word + vector * VEC_BYTES) : vec_i32_broadcast(word);
	int i = row * is.vectors + vector;

	if (is.is_float)
		sums->f32[i] =
			vec_f32_fma((vec_f32)activations, vec_f32_load(weights), sums->f32[i]);
	else
		sums->i32[i] = vec_dot(sums->i32[i], activations, vec_i32_load(weights));
}

VEC_INLINE void
accumulate(struct variant is, const struct tile *tile, size_t first_panel, struct sums *sums)
{
	const struct qnn_gemm *gemm = tile->gemm;
	const char *panel = gemm->panels + first_panel * gemm->panel_size;
	const char *weights = panel + gemm->header_size;
	const uint32_t *offset = gemm->offsets, *end = offset + gemm->nb_words;
	size_t column_offset = is.is_depthwise ? first_panel * VEC_BYTES : 0;

	VEC_UNROLL
	for (int i = 0; i < is.rows * is.vectors; i++) {
		sums->i32[i] = load_slot(gemm, panel, i % is.vectors, QNN_PANEL_BIAS);
		sums->f32[i] = (vec_f32)sums->i32[i];
	}
	do {
		size_t at = *offset + column_offset;

		/* The shorter side of the tile is the one that stays in registers. */
		VEC_UNROLL
		for (int i = 0; i < is.rows * is.vectors; i++) {
			int row = is.rows >= is.vectors ? i / is.vectors : i % is.rows;
			int vector = is.rows >= is.vectors ? i % is.vectors : i / is.rows;

			multiply_add(is, sums, row, vector, tile->row[row] + at,
				     weights + vector * gemm->panel_size);
		}
		weights += VEC_BYTES;
	} while (++offset != end);
}

VEC_INLINE void
finish_f32(struct variant is, const struct tile *tile, size_t first_panel, const struct sums *sums)
{
	vec_f32 min = vec_f32_splat(tile->gemm->min), max = vec_f32_splat(tile->gemm->max);
	size_t row_size = tile->gemm->out_row_size;
	char *out = tile->out + first_panel * VEC_BYTES;

	VEC_UNROLL
	for (int i = 0; i < is.rows * is.vectors; i++)
		vec_f32_store(out + i / is.vectors * row_size + i % is.vectors * VEC_BYTES,
			      vec_f32_clamp(sums->f32[i], min, max));
}

VEC_INLINE vec_i32
requantize(enum qnn_finish finish, vec_i32 sum, const struct qnn_gemm *gemm, const char *panel,
	   int vector)
{
	vec_i32 multiplier = load_slot(gemm, panel, vector, QNN_PANEL_MULTIPLIER);

	if (finish == QNN_FINISH_SCALE)
		return round_saturated(vec_f32_from_i32(sum) * (vec_f32)multiplier);

	vec_i32 right_shift = load_slot(gemm, panel, vector, QNN_PANEL_RIGHT_SHIFT);

	if (finish == QNN_FINISH_TFLITE)
		return multiply_tflite(sum, load_slot(gemm, panel, vector, QNN_PANEL_LEFT_SHIFT),
				       multiplier, right_shift);
	return vec_i32_mul_q31_half(sum, multiplier,
				    load_slot(gemm, panel, vector, QNN_PANEL_ROUNDING)) >>
	       right_shift;
}

VEC_INLINE vec_i8
pack_results(enum qnn_finish finish, const vec_i32 x[4], struct qnn_s8_range range, uint8_t flip)
{
	if (finish != QNN_FINISH_TFLITE_RELU)
		return pack_s8(x, range) ^ (int8_t)flip;

	/* Packing as unsigned is the ReLU, and adding the top bit flips it. */
	vec_u8 bounded = vec_u8_min(vec_u8_pack(x[0], x[1], x[2], x[3]),
				    (vec_u8)vec_i8_splat((int8_t)(range.max - range.zero_point)));

	return (vec_i8)(bounded + (uint8_t)(range.zero_point + flip));
}

VEC_INLINE void
finish_s8(struct variant is, enum qnn_finish finish, const struct tile *tile, size_t first_panel,
	  struct sums *sums)
{
	const struct qnn_gemm *gemm = tile->gemm;
	const char *panel = gemm->panels + first_panel * gemm->panel_size;
	const int nb_sums = is.rows * is.vectors, run = QNN_MIN(is.vectors, 4);
	const struct qnn_s8_range range = gemm->range;
	const size_t row_size = gemm->out_row_size;
	const uint8_t flip = tile->flip;
	char *out = tile->out + first_panel * VEC_LANES;

	VEC_UNROLL
	for (int i = 0; i < nb_sums; i++) {
		int vector = i / is.rows, at = i % is.rows * is.vectors + vector;

		sums->i32[at] = requantize(finish, sums->i32[at], gemm, panel, vector);
	}

	/* Four sums make a vector of bytes, which holds a run of each of up to four rows. */
	VEC_UNROLL
	for (int i = 0; i < nb_sums; i += 4) {
		vec_i32 four[] = {sums->i32[i], sums->i32[QNN_MIN(i + 1, nb_sums - 1)],
				  sums->i32[QNN_MIN(i + 2, nb_sums - 1)],
				  sums->i32[QNN_MIN(i + 3, nb_sums - 1)]};
		vec_i8 bytes = pack_results(finish, four, range, flip);

		VEC_UNROLL
		for (int at = i; at < i + 4; at += run)
			if (at < nb_sums)
				vec_i8_store_part(out + at / is.vectors * row_size +
							  at % is.vectors * VEC_LANES,
						  bytes, (at - i) / run, 4 / run);
	}
}

VEC_INLINE void
run_tile(struct variant is, int vectors, const struct tile *tile, size_t first_panel)
{
	struct sums sums;

	is.vectors = vectors;
	accumulate(is, tile, first_panel, &sums);
	if (is.is_float)
		finish_f32(is, tile, first_panel, &sums);
	else if (tile->gemm->finish == QNN_FINISH_TFLITE_RELU)
		finish_s8(is, QNN_FINISH_TFLITE_RELU, tile, first_panel, &sums);
	else if (tile->gemm->finish == QNN_FINISH_TFLITE)
		finish_s8(is, QNN_FINISH_TFLITE, tile, first_panel, &sums);
	else
		finish_s8(is, QNN_FINISH_SCALE, tile, first_panel, &sums);
}

/* Goes right to left, so that the first panel overwrites what the last spills into the next row. */
VEC_INLINE void
run_panels(struct variant is, const struct tile *tile, size_t first, size_t end)
{
	const int widest = is.rows == MAX_ROWS ? 2 : is.rows > 1 ? 4 : MAX_VECTORS;

	if ((end - first) & 1)
		run_tile(is, 1, tile, end -= 1);
	if (widest > 2 && (end - first) & 2)
		run_tile(is, 2, tile, end -= 2);
	if (widest > 4 && (end - first) & 4)
		run_tile(is, 4, tile, end -= 4);
	while (end != first)
		run_tile(is, widest, tile, end -= widest);
}

/* Points the tile at the next count rows. Spare rows repeat the last. */
VEC_INLINE void
take_rows(struct variant is, struct tile *tile, struct row_cursor *cursor, size_t count)
{
	const struct qnn_gemm *gemm = tile->gemm;

	VEC_UNROLL
	for (int r = 0; r < is.rows; r++) {
		if (r > 0 && (size_t)r >= count) {
			tile->row[r] = tile->row[r - 1];
			continue;
		}
		tile->row[r] = cursor->at;
		cursor->at += gemm->pixel_step;
		if (__builtin_expect(++cursor->x == gemm->width, 0)) {
			cursor->x = 0;
			cursor->at += gemm->line_skip;
			if (++cursor->y == gemm->height) {
				cursor->y = 0;
				cursor->at += gemm->image_skip;
			}
		}
	}
}

VEC_INLINE void
run_rows(struct variant is, int rows, struct tile *tile, struct row_cursor *cursor, size_t count,
	 size_t first_panel, size_t end_panel)
{
	is.rows = rows;
	take_rows(is, tile, cursor, count);
	run_panels(is, tile, first_panel, end_panel);
	tile->out += rows * tile->gemm->out_row_size;
}

VEC_INLINE void
run_gemm(struct variant is, const struct qnn_gemm *gemm, const char *in, char *out, size_t nb_rows,
	 uint8_t flip)
{
	size_t end = gemm->nb_panels;

	do {
		size_t first = end > gemm->panels_per_pass ? end - gemm->panels_per_pass : 0;
		struct tile tile = {.gemm = gemm, .out = out, .flip = flip};
		struct row_cursor cursor = {.at = in};
		ptrdiff_t left = nb_rows;

		for (; left > (is.is_depthwise ? 0 : MAX_ROWS / 2); left -= MAX_ROWS)
			run_rows(is, MAX_ROWS, &tile, &cursor, left, first, end);
		if (!is.is_depthwise && left > 1)
			run_rows(is, MAX_ROWS / 2, &tile, &cursor, left, first, end);
		else if (!is.is_depthwise && left == 1)
			run_rows(is, 1, &tile, &cursor, left, first, end);
		end = first;
	} while (end > 0);
}

#define DEFINE_GEMM(name, ...) \
	static void name(const struct qnn_gemm *gemm, const char *in, char *out, size_t nb_rows, \
			 uint8_t flip) \
	{ \
		run_gemm((struct variant){__VA_ARGS__}, gemm, in, out, nb_rows, flip); \
	}

DEFINE_GEMM(gemm_f32, .is_float = true)
DEFINE_GEMM(gemm_s8, .is_float = false)
DEFINE_GEMM(depthwise_f32, .is_float = true, .is_depthwise = true)
DEFINE_GEMM(depthwise_s8, .is_depthwise = true)

void
SIMD_NAME(qnn_gemm_init)(struct qnn_kernels *kernels)
{
	kernels->lanes = VEC_LANES;
	kernels->max_rows = MAX_ROWS;
	kernels->dot_group = VEC_DOT_GROUP;
	kernels->dot_bias = VEC_DOT_BIAS;
	kernels->gemm_f32 = gemm_f32;
	kernels->gemm_s8 = gemm_s8;
	kernels->depthwise_f32 = depthwise_f32;
	kernels->depthwise_s8 = depthwise_s8;
}
