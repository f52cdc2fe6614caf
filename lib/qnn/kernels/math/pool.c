/* SPDX-License-Identifier: BSD-3-Clause */

/* Pooling over windows of an image, with lanes along the channels. */

#include <math.h>

#include "kernels/math/combine.h"
#include "kernels/math/requantize_sum.h"

/* This many windows are pooled side by side, which shares the loops and hides their latency. */
#define ABREAST 4
/* A long float sum goes in blocks, so that its error does not grow with its length. */
#define SUM_BLOCK 32

/* The part of a window that is inside the image, along one axis. */
struct extent {
	size_t first;
	uint32_t count;
};

struct patch {
	const char *first;
	uint32_t rows, columns;
	size_t row_step, column_step;
};

VEC_INLINE struct extent
clip_window(const struct qnn_window *window, uint32_t position, uint32_t length)
{
	int64_t first = (int64_t)position * window->stride - window->pad_before;
	int64_t last = first + (int64_t)(window->size - 1) * window->dilation;
	int64_t count = window->size;

	if (__builtin_expect(first < 0, 0)) {
		int64_t outside = QNN_DIV_UP(-first, window->dilation);

		first += outside * window->dilation;
		count -= outside;
	}
	if (__builtin_expect(last >= length, 0))
		count -= QNN_DIV_UP(last - length + 1, window->dilation);
	return count > 0 ? (struct extent){first, count} : (struct extent){0, 0};
}

/* An int8 maximum takes a whole vector of bytes; an int8 sum widens a quarter of one. */
VEC_INLINE enum qdev_io_type
lane_type(bool is_float, enum qnn_reduce kind)
{
	return is_float ? F32 : kind == QNN_REDUCE_SUM ? I32 : I8;
}

VEC_INLINE vec_i32
take_tap(bool is_float, enum qnn_reduce kind, vec_i32 so_far, const char *at)
{
	const enum qdev_io_type type = lane_type(is_float, kind);

	return combine(type, kind, so_far, load_lanes(is_float ? F32 : I8, at, size_of(type)));
}

VEC_INLINE void
store_result(bool is_float, enum qnn_reduce kind, const struct qnn_pooling *pool, vec_i32 result,
	     uint32_t count, char *out)
{
	const int64_t divisor = pool->kind != QNN_REDUCE_MEAN ? 1 :
				pool->counts_padding ? (int64_t)pool->y.size * pool->x.size :
						       QNN_MAX(count, 1);

	if (is_float && kind == QNN_REDUCE_SUM)
		result = (vec_i32)((vec_f32)result * (1 / (float)divisor));
	if (is_float)
		vec_f32_store(out, vec_f32_clamp((vec_f32)result, vec_f32_splat(pool->min),
						 vec_f32_splat(pool->max)));
	else if (kind == QNN_REDUCE_SUM)
		store_s8(out, requantize_sum(&pool->quantized, result, count, divisor),
			 pool->quantized.range);
	else
		vec_i8_store(out, clamp_s8((vec_i8)result, pool->quantized.range));
}

/* Pools several windows of one shape at once, which are a given distance apart in both tensors. */
VEC_INLINE void
pool_windows(bool is_float, enum qnn_reduce kind, const struct qnn_pooling *pool,
	     struct patch patch, char *out, int nb_windows, size_t in_distance, size_t out_distance)
{
	const bool is_float_sum = is_float && kind == QNN_REDUCE_SUM;
	vec_i32 results[ABREAST];
	vec_f32 totals[ABREAST] = {0};

	VEC_UNROLL
	for (int i = 0; i < nb_windows; i++)
		results[i] = identity(lane_type(is_float, kind), kind);
	for (uint32_t y = 0, count = 0; y < patch.rows; y++, patch.first += patch.row_step) {
		const char *at = patch.first;

		for (uint32_t x = 0; x < patch.columns; x++, at += patch.column_step) {
			VEC_UNROLL
			for (int i = 0; i < nb_windows; i++)
				results[i] =
					take_tap(is_float, kind, results[i], at + i * in_distance);
			if (!is_float_sum || __builtin_expect(++count % SUM_BLOCK != 0, 1))
				continue;
			VEC_UNROLL
			for (int i = 0; i < nb_windows; i++) {
				totals[i] += (vec_f32)results[i];
				results[i] = identity(lane_type(is_float, kind), kind);
			}
		}
	}
	VEC_UNROLL
	for (int i = 0; i < nb_windows; i++)
		store_result(is_float, kind, pool,
			     is_float_sum ? (vec_i32)(totals[i] + (vec_f32)results[i]) : results[i],
			     patch.rows * patch.columns, out + i * out_distance);
}

/*
 * Windows of three columns that are one or two apart share some, so each column is combined once.
 * That takes 20 steps in place of 36 for four windows of 3 x 3.
 */
VEC_INLINE void
pool_overlapping(bool is_float, enum qnn_reduce kind, const struct qnn_pooling *pool,
		 struct patch patch, char *out, size_t pixel_size, int stride)
{
	const enum qdev_io_type type = lane_type(is_float, kind);
	const int nb_columns = (ABREAST - 1) * stride + 3;
	vec_i32 columns[(ABREAST - 1) * 2 + 3];

	VEC_UNROLL
	for (int i = 0; i < nb_columns; i++)
		columns[i] = load_lanes(is_float ? F32 : I8, patch.first + i * pixel_size,
					size_of(type));
	for (uint32_t y = 1; y < patch.rows; y++) {
		patch.first += patch.row_step;
		VEC_UNROLL
		for (int i = 0; i < nb_columns; i++)
			columns[i] =
				take_tap(is_float, kind, columns[i], patch.first + i * pixel_size);
	}
	VEC_UNROLL
	for (int i = 0; i < ABREAST; i++) {
		const vec_i32 *own = columns + i * stride;

		store_result(is_float, kind, pool,
			     combine(type, kind, combine(type, kind, own[0], own[1]), own[2]),
			     patch.rows * 3, out + i * pixel_size);
	}
}

/* One pixel with several vectors of channels abreast, or several pixels. */
VEC_INLINE void
pool_pixels(bool is_float, enum qnn_reduce kind, const struct qnn_pooling *pool, struct patch patch,
	    char *out, int nb_pixels)
{
	const size_t size = pool->channels * (is_float ? sizeof(float) : 1);
	const size_t step = !is_float && kind == QNN_REDUCE_SUM ? VEC_LANES : VEC_BYTES;
	const bool may_overlap = nb_pixels == ABREAST && pool->x.size == 3 &&
				 pool->x.dilation == 1 && patch.rows <= SUM_BLOCK;
	const char *first = patch.first;

	/* Right to left, so that the first vector overwrites what the last one spills. */
	for (size_t end = QNN_ROUND_UP(size, step); end > 0;) {
		const bool is_wide = nb_pixels == 1 && end >= ABREAST * step;

		end -= is_wide ? ABREAST * step : step;
		patch.first = first + end;
		if (is_wide)
			pool_windows(is_float, kind, pool, patch, out + end, ABREAST, step, step);
		else if (may_overlap && pool->x.stride == 1)
			pool_overlapping(is_float, kind, pool, patch, out + end, size, 1);
		else if (may_overlap && pool->x.stride == 2)
			pool_overlapping(is_float, kind, pool, patch, out + end, size, 2);
		else
			pool_windows(is_float, kind, pool, patch, out + end, nb_pixels,
				     pool->x.stride * size, size);
	}
}

VEC_INLINE void
pool_images(bool is_float, enum qnn_reduce kind, const struct qnn_pooling *shared, const char *in,
	    char *out, size_t nb_images)
{
	const struct qnn_pooling pool = *shared;
	const size_t pixel = pool.channels * (is_float ? sizeof(float) : 1);
	const size_t line = pool.width * pixel;
	/* The pixels that whole windows abreast cover. */
	const size_t reach = (size_t)(ABREAST - 1) * pool.x.stride +
			     (size_t)(pool.x.size - 1) * pool.x.dilation + 1;
	struct patch patch = {.row_step = pool.y.dilation * line,
			      .column_step = pool.x.dilation * pixel};

	for (size_t image = 0; image < nb_images; image++, in += pool.height * line) {
		for (uint32_t y = 0; y < pool.out_height; y++, out += pool.out_width * pixel) {
			struct extent down = clip_window(&pool.y, y, pool.height);

			patch.rows = down.count;
			for (size_t x = 0; x < pool.out_width;) {
				struct extent across = clip_window(&pool.x, x, pool.width);

				patch.first = in + down.first * line + across.first * pixel;
				patch.columns = across.count;
				if (across.count == pool.x.size &&
				    across.first + reach <= pool.width) {
					pool_pixels(is_float, kind, &pool, patch, out + x * pixel,
						    ABREAST);
					x += ABREAST;
				} else {
					pool_pixels(is_float, kind, &pool, patch, out + x * pixel,
						    1);
					x++;
				}
			}
		}
	}
}

VEC_INLINE void
pool_any(bool is_float, const struct qnn_pooling *pool, const char *in, char *out, size_t nb_images)
{
	struct qnn_pooling joined;

	/* Images that are one window each make a single long line, whose windows can go abreast. */
	if (pool->height == 1 && pool->out_height == 1 && pool->out_width == 1 &&
	    pool->x.size == pool->width && pool->x.dilation == 1 && pool->x.pad_before == 0) {
		joined = *pool;
		joined.x.stride = pool->width;
		joined.width *= nb_images;
		joined.out_width = nb_images;
		pool = &joined;
		nb_images = 1;
	}
	if (pool->kind == QNN_REDUCE_MAX)
		pool_images(is_float, QNN_REDUCE_MAX, pool, in, out, nb_images);
	else
		pool_images(is_float, QNN_REDUCE_SUM, pool, in, out, nb_images);
}

static void
pool_f32(const struct qnn_pooling *pool, const char *in, char *out, size_t nb_images)
{
	pool_any(true, pool, in, out, nb_images);
}

static void
pool_s8(const struct qnn_pooling *pool, const char *in, char *out, size_t nb_images)
{
	pool_any(false, pool, in, out, nb_images);
}

const struct qnn_pool_kernels SIMD_NAME(qnn_pool_kernels) = {
	.pool_f32 = pool_f32,
	.pool_s8 = pool_s8,
};
