/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs the stripes of a 3 x 3 depthwise convolution. */

#include "kernels/layers/depthwise.h"
#include "kernels/layers/finish.h"
#include "kernels/layers/sums.h"

/* Unsigned bytes are what VNNI takes, and the cheapest to widen. */
#define OPERAND_BIAS (VEC_DOT_BIAS != 0 || VEC_DOT_IS_WIDE ? 128 : 0)
#define MAX_PANELS 4

/* Constants wherever the functions below are inlined. */
struct variant {
	bool is_float;
	int stride;
	bool gathers_quads;
};

/* What stays the same down a stripe. It is a copy, so that no store can change it. */
struct walk {
	const char *image, *padding, *panels;
	size_t height, line_size, out_line_size, size;
	ptrdiff_t sources[QNN_STRIPE_TAPS];
	size_t quad_offsets[VEC_QUADS];
	/* A tap's operands are (bytes & keep) ^ flip, which puts the zero point in the padding. */
	vec_i32 keep[QNN_STRIPE_TAPS], flip[QNN_STRIPE_TAPS];
	vec_f32 min, max;
	vec_i8 min_s8, max_s8, bias;
	bool needs_clamp;
	vec_i32 float_weights[QNN_STRIPE_TAPS * QNN_STRIPE_TAPS];
};

VEC_INLINE int
count_panels(struct variant is)
{
	return is.is_float ? 1 : MAX_PANELS;
}

/* For one line of the window. */
VEC_INLINE int
count_words(struct variant is)
{
	return is.is_float ? QNN_STRIPE_TAPS : QNN_DIV_UP(QNN_STRIPE_TAPS, VEC_DOT_GROUP);
}

VEC_INLINE size_t
header_size(struct variant is)
{
	return (size_t)(is.is_float ? 1 : QNN_HEADER_SLOTS) * VEC_BYTES;
}

VEC_INLINE const char *
panel_at(struct variant is, const struct walk *walk, int panel)
{
	return walk->panels +
	       panel * (header_size(is) + (size_t)QNN_STRIPE_TAPS * count_words(is) * VEC_BYTES);
}

VEC_INLINE void
load_taps(struct variant is, const struct walk *walk, size_t y, vec_i32 taps[QNN_STRIPE_TAPS])
{
	/* A line above the image has wrapped around, and so counts as below it. */
	const char *line = y < walk->height ? walk->image + y * walk->line_size : walk->padding;
	const char *quads[VEC_QUADS];

	VEC_UNROLL
	for (int quad = 0; quad < VEC_QUADS; quad++)
		quads[quad] = line + walk->quad_offsets[quad];
	VEC_UNROLL
	for (int tap = 0; tap < QNN_STRIPE_TAPS; tap++) {
		taps[tap] = is.gathers_quads ? vec_load_quads(quads, 1, walk->sources[tap]) :
					       vec_i32_load(line + walk->sources[tap]);
		if (tap != 1)
			taps[tap] &= walk->keep[tap];
		if (!is.is_float)
			taps[tap] ^= walk->flip[tap];
	}
}

VEC_INLINE vec_i32
widen(vec_i32 bytes, bool is_high)
{
	return OPERAND_BIAS != 0 ? vec_zip(bytes, vec_i32_splat(0), 1, is_high) :
				   vec_widen(bytes, is_high);
}

/* The taps as the words that one panel multiplies. A fourth operand meets a zero weight. */
VEC_INLINE vec_i32
make_word(struct variant is, const vec_i32 taps[QNN_STRIPE_TAPS], int panel, int word)
{
	if (is.is_float)
		return taps[word];

	const vec_i32 pairs[] = {vec_zip(taps[0], taps[1], 1, panel / 2),
				 vec_zip(taps[2], taps[2], 1, panel / 2)};

	if (VEC_DOT_GROUP == 4)
		return vec_zip(pairs[0], pairs[1], 2, panel % 2);
	return widen(pairs[word], panel % 2);
}

/* Sum line * panels + panel has had that many lines of its window. Adds the next, or starts. */
VEC_INLINE void
add_line(struct variant is, const struct walk *walk, const vec_i32 taps[QNN_STRIPE_TAPS], int panel,
	 int line, struct sums *sums)
{
	const char *at = panel_at(is, walk, panel);
	const int i = line * count_panels(is) + panel;

	set_sum(sums, i,
		line == 0 ? load_slot(panel_header(at), QNN_HEADER_BIAS) :
			    sum_bits(is.is_float, sums, i - count_panels(is)));
	VEC_UNROLL
	for (int word = 0; word < count_words(is); word++) {
		const size_t term = line * count_words(is) + word;

		add_term(is.is_float, sums, i, make_word(is, taps, panel, word),
			 is.is_float ? walk->float_weights[term] :
				       vec_i32_load(at + header_size(is) + term * VEC_BYTES));
	}
}

/* Takes input line y as each line of the window whose bit is set. */
VEC_INLINE void
take_line(struct variant is, struct walk *walk, size_t y, unsigned int lines, struct sums *sums)
{
	vec_i32 taps[QNN_STRIPE_TAPS];

	load_taps(is, walk, y, taps);
	/* With few registers, weights are better read where they lie than copied to the stack. */
	if (VEC_REGISTERS < 32 && !is.is_float)
		walk->panels = opaque(walk->panels);
	VEC_UNROLL
	for (int panel = 0; panel < count_panels(is); panel++) {
		VEC_UNROLL
		for (int line = QNN_STRIPE_TAPS - 1; line >= 0; line--)
			if (lines >> line & 1)
				add_line(is, walk, taps, panel, line, sums);
	}
}

VEC_INLINE void
store_line(const struct walk *walk, char *out, vec_i8 result)
{
	if (__builtin_expect(walk->size == VEC_BYTES, 1))
		vec_i8_store(out, result);
	else
		vec_i8_store_partial(out, result, walk->size);
}

VEC_INLINE void
store_estimates(const struct walk *walk, char *out, const vec_i32 estimates[MAX_PANELS])
{
	vec_i8 bytes = vec_i8_pack_high_by_quad(estimates);

	if (walk->needs_clamp)
		bytes = vec_i8_min(vec_i8_max(bytes, walk->min_s8), walk->max_s8);
	store_line(walk, out, VEC_DOT_BIAS != 0 ? bytes ^ walk->bias : bytes);
}

/* Stores the estimates of all lines, and returns the least of their fractions. */
VEC_INLINE vec_u16
estimate_lines(enum qnn_finish_kind kind, const struct header *headers, const struct walk *walk,
	       const vec_i32 *sums, size_t nb_lines, char *out)
{
	vec_u16 least_fraction = ~(vec_u16){0};

	for (size_t line = 0; line < nb_lines; line++, out += walk->out_line_size) {
		vec_i32 estimates[MAX_PANELS];

		VEC_UNROLL
		for (int panel = 0; panel < MAX_PANELS; panel++)
			estimates[panel] = estimate(kind, headers[panel], *sums++);
		least_fraction = vec_u16_min(least_fraction, least_fractions(estimates));
		store_estimates(walk, out, estimates);
	}
	return least_fraction;
}

/* Requantizing is one long chain, and a loop of its own keeps more of those in flight. */
VEC_INLINE void
finish_lines(struct variant is, const struct qnn_finish *finish, const struct walk *walk,
	     const vec_i32 *sums, size_t nb_lines, char *out)
{
	struct header headers[MAX_PANELS];

	VEC_UNROLL
	for (int panel = 0; panel < MAX_PANELS; panel++)
		headers[panel] = panel_header(panel_at(is, walk, panel));

	const vec_u16 least_fraction =
		finish->kind == QNN_FINISH_S8 ?
			estimate_lines(QNN_FINISH_S8, headers, walk, sums, nb_lines, out) :
			estimate_lines(QNN_FINISH_S8_SIGNED, headers, walk, sums, nb_lines, out);

	if (__builtin_expect(!is_in_doubt(finish->estimate_error, (vec_i32)least_fraction), 1))
		return;
	for (size_t line = 0; line < nb_lines; line++) {
		vec_i32 estimates[MAX_PANELS];

		estimate_surely(finish, MAX_PANELS, headers, sums + line * MAX_PANELS, estimates);
		store_estimates(walk, out + line * walk->out_line_size, estimates);
	}
}

VEC_INLINE void
start_stripe(struct variant is, const struct qnn_stripe *stripe, struct walk *walk)
{
	const vec_i8 index = (vec_i8)(vec_i32_lane_index() * 0x04040404 + 0x03020100);
	const vec_i32 bias = (vec_i32)vec_i8_splat((int8_t)OPERAND_BIAS);

	walk->panels = stripe->panels;
	walk->size = stripe->size;
	walk->keep[0] = (vec_i32)(index >= stripe->left_start);
	walk->keep[1] = vec_i32_splat(-1);
	walk->keep[2] = (vec_i32)(index < stripe->right_end);
	VEC_UNROLL
	for (int tap = 0; tap < QNN_STRIPE_TAPS; tap++) {
		walk->sources[tap] = stripe->sources[tap];
		walk->flip[tap] = bias ^ (vec_i32_load(walk->padding) & ~walk->keep[tap]);
	}
	VEC_UNROLL
	for (size_t term = 0; term < QNN_DIM(walk->float_weights); term++)
		if (is.is_float)
			walk->float_weights[term] =
				vec_i32_load(walk->panels + header_size(is) + term * VEC_BYTES);
}

VEC_INLINE void
run_stripe(struct variant is, const struct qnn_finish *finish, struct walk *walk, size_t y,
	   size_t nb_lines, char *out)
{
	enum {
		TOP = 1,
		MIDDLE = 2,
		BOTTOM = 4
	};
	const int done = (QNN_STRIPE_TAPS - 1) * count_panels(is);
	vec_i32 finished[QNN_MAX_BAND_LINES * MAX_PANELS];
	struct sums sums;

	take_line(is, walk, y++, TOP, &sums);
	if (is.stride == 1)
		take_line(is, walk, y++, TOP | MIDDLE, &sums);
	for (size_t line = 0; line < nb_lines; line++) {
		if (is.stride == 2)
			take_line(is, walk, y++, MIDDLE, &sums);
		take_line(is, walk, y++, is.stride == 1 ? TOP | MIDDLE | BOTTOM : TOP | BOTTOM,
			  &sums);
		if (is.is_float) {
			store_line(walk, out + line * walk->out_line_size,
				   (vec_i8)vec_f32_clamp(sums.f32[done], walk->min, walk->max));
			continue;
		}
		VEC_UNROLL
		for (int panel = 0; panel < MAX_PANELS; panel++)
			finished[line * MAX_PANELS + panel] = sums.i32[done + panel];
	}
	if (!is.is_float)
		finish_lines(is, finish, walk, finished, nb_lines, out);
}

VEC_INLINE void
run_images(struct variant is, const struct qnn_depthwise *shared, const char *in, char *out,
	   size_t nb_images)
{
	const struct qnn_depthwise how = *shared;
	struct walk walk = {
		.image = in,
		.padding = how.padding,
		.height = how.height,
		.line_size = how.line_size,
		.out_line_size = how.out_line_size,
		.min = vec_f32_splat(how.finish.min),
		.max = vec_f32_splat(how.finish.max),
		.min_s8 = vec_i8_splat(how.finish.range.min),
		.max_s8 = vec_i8_splat(how.finish.range.max),
		.bias = vec_i8_splat((int8_t)how.finish.bias),
		.needs_clamp = qnn_finish_clamps(&how.finish),
	};

	VEC_UNROLL
	for (int quad = 1; quad < VEC_QUADS; quad++)
		walk.quad_offsets[quad] = how.quad_offsets[quad];
	for (; nb_images > 0; nb_images--, walk.image += how.height * how.line_size) {
		for (size_t line = 0; line < how.out_height; line += how.band_lines) {
			const size_t nb_lines = QNN_MIN(how.band_lines, how.out_height - line);

			for (uint32_t i = 0; i < how.nb_stripes; i++) {
				start_stripe(is, &how.stripes[i], &walk);
				run_stripe(is, &how.finish, &walk, line * is.stride - how.pad_above,
					   nb_lines, out + how.stripes[i].target);
			}
			out += nb_lines * how.out_line_size;
		}
	}
}

#define DEFINE_VARIANT(name, ...) \
	static __attribute__((noinline)) void name(const struct qnn_depthwise *depthwise, \
						   const char *in, char *out, size_t nb_images) \
	{ \
		run_images((struct variant){__VA_ARGS__}, depthwise, in, out, nb_images); \
	}

DEFINE_VARIANT(f32_stride_1, true, 1, false)
DEFINE_VARIANT(f32_stride_2, true, 2, false)
DEFINE_VARIANT(f32_quads, true, 2, true)
DEFINE_VARIANT(s8_stride_1, false, 1, false)
DEFINE_VARIANT(s8_stride_2, false, 2, false)
DEFINE_VARIANT(s8_quads, false, 2, true)

static void
convolve(const struct qnn_depthwise *depthwise, const char *in, char *out, size_t nb_images)
{
	const bool is_float = depthwise->finish.kind == QNN_FINISH_F32;

	if (depthwise->stride == 1)
		(is_float ? f32_stride_1 : s8_stride_1)(depthwise, in, out, nb_images);
	else if (VEC_QUADS > 1 && depthwise->quad_offsets[VEC_QUADS - 1] != 0)
		(is_float ? f32_quads : s8_quads)(depthwise, in, out, nb_images);
	else
		(is_float ? f32_stride_2 : s8_stride_2)(depthwise, in, out, nb_images);
}

const struct qnn_depthwise_kernels SIMD_NAME(qnn_depthwise_kernels) = {
	.operand_bias = OPERAND_BIAS,
	.convolve = convolve,
};
