/* SPDX-License-Identifier: BSD-3-Clause */

/* Winograd convolution, a block of patches at a time: transform, multiply, and add up the bins. */

#include <math.h>

#include "kernels/layers/finish.h"
#include "kernels/layers/sums.h"
#include "kernels/layers/winograd.h"

#define BINS QNN_WINOGRAD_BINS
#define MAX_POINTS 4 /* Inputs of a group along one axis, and its products. */

enum bin {
	A,
	B,
	C,
	D
};

/* Constants wherever the functions below are inlined. */
struct variant {
	bool is_float;
	bool is_2d;
};

struct patch {
	const char *in; /* Its first input pixel, in the image or in a padded copy. */
	size_t line_size;
	size_t target; /* The offset of its first result. */
	bool has_right, has_below;
};

/* The next patch, by its first result. */
struct cursor {
	size_t image;
	uint32_t y, x;
};

VEC_INLINE vec_i32
add(bool is_float, vec_i32 a, vec_i32 b)
{
	return is_float ? (vec_i32)((vec_f32)a + (vec_f32)b) : vec_i32_add(a, b);
}

VEC_INLINE vec_i32
subtract(bool is_float, vec_i32 a, vec_i32 b)
{
	return is_float ? (vec_i32)((vec_f32)a - (vec_f32)b) : (vec_i32)((vec_u32)a - (vec_u32)b);
}

/* The same for operands, which have 16 bits if they are integers. */
VEC_INLINE vec_i32
add_operands(bool is_float, vec_i32 a, vec_i32 b)
{
	return is_float ? add(true, a, b) : (vec_i32)((vec_u16)a + (vec_u16)b);
}

VEC_INLINE vec_i32
subtract_operands(bool is_float, vec_i32 a, vec_i32 b)
{
	return is_float ? subtract(true, a, b) : (vec_i32)((vec_u16)a - (vec_u16)b);
}

/* Replaces a group's inputs, which are a distance apart, by the operands of its products. */
VEC_INLINE void
transform_axis(bool is_float, int nb_taps, vec_i32 *d, size_t distance)
{
	if (nb_taps < 2)
		return;

	const vec_i32 d0 = d[0], d1 = d[distance], d2 = d[2 * distance];

	d[0] = subtract_operands(is_float, d0, nb_taps == 3 ? d2 : d1);
	d[2 * distance] = subtract_operands(is_float, d2, d1);
	if (nb_taps == 3) {
		d[distance] = add_operands(is_float, d1, d2);
		d[3 * distance] = subtract_operands(is_float, d[3 * distance], d1);
	}
}

/* One group along y with one along x, for all patches. Returns where the next group's go. */
VEC_INLINE vec_i32 *
transform_group(bool is_float, int y_taps, int x_taps, const struct qnn_winograd *how,
		const struct patch *patches, size_t first_line, size_t first_column, vec_i32 *to)
{
	const size_t nb_products = (size_t)(y_taps + 1) * (x_taps + 1);
	const size_t x_distance = how->x.stride * how->pixel_size, nb_vectors = how->nb_vectors;
	const size_t y_stride = how->y.stride, start = first_column * how->pixel_size;

	for (int row = 0; row < MAX_ROWS; row++) {
		const char *from = patches[row].in + first_line * patches[row].line_size + start;
		const size_t y_distance = y_stride * patches[row].line_size;

		for (size_t vector = 0; vector < nb_vectors; vector++) {
			vec_i32 d[MAX_POINTS * MAX_POINTS];

			VEC_UNROLL
			for (int y = 0; y <= y_taps; y++) {
				const char *line = opaque(from + y * y_distance);

				VEC_UNROLL
				for (int x = 0; x <= x_taps; x++)
					d[y * MAX_POINTS + x] =
						is_float ? vec_i32_load(line + x * x_distance) :
							   (vec_i32)vec_s16_load_i8(line +
										    x * x_distance);
				transform_axis(is_float, x_taps, &d[y * MAX_POINTS], 1);
			}
			VEC_UNROLL
			for (int x = 0; x <= x_taps; x++) {
				transform_axis(is_float, y_taps, &d[x], MAX_POINTS);
				VEC_UNROLL
				for (int y = 0; y <= y_taps; y++)
					to[(vector * nb_products + y * (x_taps + 1) + x) *
						   MAX_ROWS +
					   row] = d[y * MAX_POINTS + x];
			}
			from += is_float ? VEC_BYTES : VEC_BYTES / 2;
		}
	}
	return to + nb_vectors * nb_products * MAX_ROWS;
}

VEC_INLINE void
transform(struct variant is, const struct qnn_winograd *how, const struct patch *patches,
	  vec_i32 *to)
{
	for (uint32_t i = 0; i < how->y.nb_groups; i++) {
		for (uint32_t j = 0; j < how->x.nb_groups; j++) {
			const struct qnn_winograd_group y = how->y.groups[i], x = how->x.groups[j];

#define TRANSFORM_IF(y_taps, x_taps) \
	if (is.is_2d == ((y_taps) > 0) && y.nb_taps == (y_taps) && x.nb_taps == (x_taps)) \
	to = transform_group(is.is_float, y_taps, x_taps, how, patches, y.first_tap, x.first_tap, \
			     to)
#define TRANSFORM_ANY_X(y_taps) \
	TRANSFORM_IF(y_taps, 1); \
	TRANSFORM_IF(y_taps, 2); \
	TRANSFORM_IF(y_taps, 3)
			TRANSFORM_ANY_X(0);
			TRANSFORM_ANY_X(1);
			TRANSFORM_ANY_X(2);
			TRANSFORM_ANY_X(3);
		}
	}
}

/* Copies the inputs of a patch that reaches into the padding. Its first pixel is at top, left. */
static void
pad_patch(const struct qnn_winograd *how, const char *image, int64_t top, int64_t left, char *to)
{
	const int64_t reach = how->x.reach, width = how->x.length;
	const size_t pixel_size = how->pixel_size, line_size = reach * pixel_size;
	const size_t start = QNN_MIN(QNN_MAX(-left, 0), reach) * pixel_size;
	const size_t end = QNN_MAX(QNN_MIN(width - left, reach), 0) * pixel_size;
	const vec_i8 padding = vec_i8_splat(how->zero_point);

	for (int64_t y = top, bottom = top + how->y.reach; y < bottom; y++, to += line_size) {
		size_t at = 0;

		if (y >= 0 && y < how->y.length && start < end) {
			const char *from = image + (y * width + QNN_MAX(left, 0)) * pixel_size;

			for (; at < start; at += VEC_BYTES)
				vec_i8_store(to + at, padding);
			for (at = start; at < end; at += VEC_BYTES)
				vec_i8_store(to + at, vec_i8_load(from + (at - start)));
			at = end;
		}
		for (; at < line_size; at += VEC_BYTES)
			vec_i8_store(to + at, padding);
	}
}

VEC_INLINE struct patch
next_patch(struct variant is, const struct qnn_winograd *how, const char *in, char *padded,
	   struct cursor *at)
{
	const struct qnn_winograd_axis *y = &how->y, *x = &how->x;
	const int64_t top = is.is_2d ? (int64_t)at->y * y->stride - y->pad_before : 0;
	const int64_t left = (int64_t)at->x * x->stride - x->pad_before;
	const size_t line_size = x->length * how->pixel_size;
	const char *image = in + at->image * y->length * line_size;
	struct patch patch = {
		.target = ((at->image * y->out_length + at->y) * x->out_length + at->x) *
			  how->out_pixel_size,
		.has_right = at->x + 1 < x->out_length,
		.has_below = at->y + 1 < y->out_length,
	};

	if (top >= 0 && top + y->reach <= y->length && left >= 0 && left + x->reach <= x->length) {
		patch.in = image + top * line_size + left * how->pixel_size;
		patch.line_size = line_size;
	} else {
		pad_patch(how, image, top, left, padded);
		patch.in = padded;
		patch.line_size = x->reach * how->pixel_size;
	}
	if ((at->x += 2) >= x->out_length) {
		at->x = 0;
		if ((at->y += 2) >= y->out_length)
			*at = (struct cursor){.image = at->image + 1};
	}
	return patch;
}

VEC_INLINE void
fill_bins(struct variant is, int vectors, const struct qnn_winograd *how, const char *transformed,
	  const char *weights, vec_i32 (*bins)[MAX_SUMS])
{
	const uint32_t *offset = how->term_offsets;
	const size_t panel_size = how->panel_size;

	for (int bin = 0; bin < (is.is_2d ? BINS * BINS : BINS); bin++) {
		struct sums sums;

		VEC_UNROLL
		for (int i = 0; i < MAX_ROWS * vectors; i++)
			set_sum(&sums, i, vec_i32_splat(0));
		for (const uint32_t *end = offset + how->bin_terms[bin]; offset != end;
		     offset++, weights += VEC_BYTES) {
			const char *words = opaque(transformed + *offset);

			VEC_UNROLL
			for (int i = 0; i < MAX_ROWS * vectors; i++)
				add_term(is.is_float, &sums, i,
					 vec_i32_broadcast(words + i / vectors * VEC_BYTES),
					 vec_i32_load(weights + i % vectors * panel_size));
		}
		VEC_UNROLL
		for (int i = 0; i < MAX_ROWS * vectors; i++)
			bins[bin][i] = sum_bits(is.is_float, &sums, i);
	}
}

VEC_INLINE void
add_up_axis(bool is_float, const vec_i32 *bins, size_t distance, vec_i32 *first, vec_i32 *second)
{
	const vec_i32 b = bins[B * distance], c = bins[C * distance];

	*first = add(is_float, bins[A * distance], add(is_float, b, c));
	*second = add(is_float, bins[D * distance], subtract(is_float, b, c));
}

/* A patch's sums for one vector of channels, line by line. Its bins are MAX_SUMS vectors apart. */
VEC_INLINE void
add_up(struct variant is, const vec_i32 *bins, vec_i32 bias, vec_i32 sums[4])
{
	const int nb_lines = is.is_2d ? BINS : 1;
	vec_i32 columns[2][BINS];

	VEC_UNROLL
	for (int y = 0; y < nb_lines; y++)
		add_up_axis(is.is_float, bins + y * BINS * MAX_SUMS, MAX_SUMS, &columns[0][y],
			    &columns[1][y]);
	VEC_UNROLL
	for (int x = 0; x < 2; x++) {
		sums[x] = sums[2 + x] = columns[x][0];
		if (is.is_2d)
			add_up_axis(is.is_float, columns[x], 1, &sums[x], &sums[2 + x]);
	}
	VEC_UNROLL
	for (int i = 0; i < 4; i++)
		sums[i] = add(is.is_float, is.is_float ? sums[i] : sums[i] >> (1 + is.is_2d), bias);
}

VEC_INLINE vec_i32
is_not_finite(vec_f32 x)
{
	return ~(vec_f32_abs(x) < INFINITY);
}

/* One of a patch's results, with the lanes that are not finite summed directly. */
static __attribute__((noinline)) vec_f32
sum_again(const struct qnn_winograd *how, const struct patch *patch, size_t panel, int result,
	  vec_f32 before)
{
	const size_t nb_lines = QNN_MAX(how->y.reach - how->y.stride, 1);
	const size_t nb_words = (how->x.reach - how->x.stride) * how->pixel_size / sizeof(float);
	const float *weights = how->direct_weights + panel * nb_lines * nb_words * VEC_LANES;
	const char *line = patch->in + (size_t)(result / 2) * how->y.stride * patch->line_size +
			   (size_t)(result % 2) * how->x.stride * how->pixel_size;
	vec_f32 sum = vec_f32_load(how->panels + panel * how->panel_size);

	for (size_t y = 0; y < nb_lines; y++, line += patch->line_size)
		for (size_t i = 0; i < nb_words; i++, weights += VEC_LANES)
			sum = vec_f32_fma((vec_f32)vec_i32_broadcast(line + i * sizeof(float)),
					  vec_f32_load(weights), sum);
	return vec_f32_select(is_not_finite(before), sum, before);
}

/* The sum of a patch's results is finite only if they all are. */
VEC_INLINE void
mend_infinities(const struct qnn_winograd *how, const struct patch *patch, size_t panel, int count,
		vec_i32 sums[4])
{
	vec_f32 total = (vec_f32)sums[0] + (vec_f32)sums[1];

	if (count == 4)
		total += (vec_f32)sums[2] + (vec_f32)sums[3];
	if (__builtin_expect(!vec_i32_any(is_not_finite(total)), 1))
		return;

	vec_f32 kept[4];

	VEC_UNROLL
	for (int i = 0; i < count; i++)
		kept[i] = (vec_f32)sums[i];
	VEC_KEEP_LOOP
	for (int i = 0; i < count; i++)
		kept[i] = sum_again(how, patch, panel, i, kept[i]);
	VEC_UNROLL
	for (int i = 0; i < count; i++)
		sums[i] = (vec_i32)kept[i];
}

/* Finishes one vector of channels of all patches. */
VEC_INLINE void
finish_panel(struct variant is, const struct qnn_winograd *how,
	     const struct qnn_winograd_images *images, const struct patch *patches, int nb_patches,
	     size_t panel, const vec_i32 *bins, int vectors)
{
	const struct qnn_finish finish = how->finish;
	const struct header header = panel_header(how->panels + panel * how->panel_size);
	const size_t whole_size = is.is_float ? VEC_BYTES : VEC_LANES, start = panel * whole_size;
	const size_t pixel_size = how->out_pixel_size, line_size = how->x.out_length * pixel_size;
	const size_t size = QNN_MIN(pixel_size - start, whole_size);
	const int count = is.is_2d ? 4 : 2;
	const char *addend = images->addend;
	char *out = images->out;

	for (int row = 0; row < nb_patches; row++, bins += vectors) {
		const struct patch patch = patches[row];
		vec_i32 sums[4], estimates[4];
		vec_i8 result = {0};

		add_up(is, bins, load_slot(header, QNN_HEADER_BIAS), sums);
		if (is.is_float) {
			mend_infinities(how, &patches[row], panel, count, sums);
		} else {
			estimate_surely(&finish, count,
					(const struct header[]){header, header, header, header},
					sums, estimates);
			estimates[2] = estimates[count - 2];
			estimates[3] = estimates[count - 1];
			result = clamp_s8(vec_i8_pack_high(estimates), finish.range);
		}
		VEC_UNROLL
		for (int i = 0; i < count; i++) {
			const size_t at =
				patch.target + start + i / 2 * line_size + i % 2 * pixel_size;
			vec_f32 real = (vec_f32)sums[i];

			if ((i % 2 != 0 && !patch.has_right) || (i / 2 != 0 && !patch.has_below))
				continue;
			if (is.is_float && addend != NULL)
				real += vec_f32_load(addend + at);
			if (is.is_float)
				result = (vec_i8)vec_f32_clamp(real, vec_f32_splat(finish.min),
							       vec_f32_splat(finish.max));
			if (size == whole_size)
				vec_i8_store_part(out + at, result, is.is_float ? 0 : i,
						  is.is_float ? 1 : 4);
			else if (is.is_float)
				vec_i8_store_partial(out + at, result, size);
			else
				vec_copy_partial(out + at, (char *)&result + i * VEC_LANES, size);
		}
	}
}

VEC_INLINE void
run_images(struct variant is, const struct qnn_winograd *how,
	   const struct qnn_winograd_images *images)
{
	const size_t header_size = qnn_header_slots(how->finish.kind) * VEC_BYTES;
	vec_i32 bins[BINS * BINS][MAX_SUMS];
	struct patch patches[MAX_ROWS];

	for (struct cursor at = {0}; at.image < images->count;) {
		char *padded = images->work + how->transformed_size;
		int count = 0;

		for (; count < MAX_ROWS && at.image < images->count; padded += how->padded_size)
			patches[count++] = next_patch(is, how, images->in, padded, &at);
		for (int row = count; row < MAX_ROWS; row++)
			patches[row] = patches[0];
		transform(is, how, patches, (vec_i32 *)images->work);
		for (size_t panel = 0; panel < how->nb_panels; panel += 2) {
			const char *weights = how->panels + panel * how->panel_size + header_size;
			const int vectors = panel + 1 < how->nb_panels ? 2 : 1;

			if (vectors == 2)
				fill_bins(is, 2, how, images->work, weights, bins);
			else
				fill_bins(is, 1, how, images->work, weights, bins);
			for (int vector = 0; vector < vectors; vector++)
				finish_panel(is, how, images, patches, count, panel + vector,
					     (const vec_i32 *)bins + vector, vectors);
		}
	}
}

#define DEFINE_VARIANT(name, ...) \
	static __attribute__((noinline)) void name(const struct qnn_winograd *winograd, \
						   const struct qnn_winograd_images *images) \
	{ \
		run_images((struct variant){__VA_ARGS__}, winograd, images); \
	}

DEFINE_VARIANT(f32_1d, true, false)
DEFINE_VARIANT(f32_2d, true, true)
DEFINE_VARIANT(s8_1d, false, false)
DEFINE_VARIANT(s8_2d, false, true)

static void
convolve(const struct qnn_winograd *winograd, const struct qnn_winograd_images *images)
{
	const bool is_2d = winograd->y.groups[0].nb_taps > 0;

	if (winograd->finish.kind == QNN_FINISH_F32)
		(is_2d ? f32_2d : f32_1d)(winograd, images);
	else if (VEC_DOT_IS_WIDE)
		(is_2d ? s8_2d : s8_1d)(winograd, images);
}

const struct qnn_winograd_kernels SIMD_NAME(qnn_winograd_kernels) = {
	.takes_int8 = VEC_DOT_IS_WIDE,
	.convolve = convolve,
};
