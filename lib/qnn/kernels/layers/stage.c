/* SPDX-License-Identifier: BSD-3-Clause */

/* Brings activations into the form that a product reads: padded, and in words. */

#include "kernels/layers/stage.h"
#include "vec_layers.h"

#define OPERAND_SIZE (4 / VEC_DOT_GROUP)

VEC_INLINE char *
fill(char *out, vec_i32 value, size_t size)
{
	for (size_t at = 0; at < size; at += VEC_BYTES)
		vec_i32_store(out + at, value);
	return out + size;
}

VEC_INLINE void
stage_vector(bool is_float, const char *line, char *out, size_t at)
{
	if (is_float)
		vec_i8_store(out + at, vec_i8_load(line + at));
	else
		vec_dot_stage(out + at * OPERAND_SIZE, (const int8_t *)line + at);
}

VEC_INLINE void
frame_images(bool is_float, const struct qnn_frame *shared, const char *in, char *out,
	     size_t nb_images)
{
	const struct qnn_frame frame = *shared;
	const size_t out_size = is_float ? sizeof(float) : OPERAND_SIZE;
	const size_t line_size = frame.line * (is_float ? sizeof(float) : 1);
	/* The last vector of a line ends with it, and overlaps the one before. */
	const size_t last = QNN_MAX(line_size, VEC_BYTES) - VEC_BYTES;
	vec_i32 padding = is_float ? vec_i32_splat(0) : vec_dot_splat(frame.zero_point);

	for (size_t image = 0; image < nb_images; image++) {
		for (size_t line = 0; line < frame.nb_lines; line++, in += line_size) {
			out = fill(out, padding, (line == 0 ? frame.before : frame.gap) * out_size);
			for (size_t at = 0; at < last; at += VEC_BYTES)
				stage_vector(is_float, in, out, at);
			stage_vector(is_float, in, out, last);
			out += frame.line * out_size;
		}
		out = fill(out, padding, frame.after * out_size);
	}
}

static void
frame_f32(const struct qnn_frame *frame, const char *in, char *out, size_t nb_images)
{
	frame_images(true, frame, in, out, nb_images);
}

static void
frame_s8(const struct qnn_frame *frame, const char *in, char *out, size_t nb_images)
{
	frame_images(false, frame, in, out, nb_images);
}

static void
interleave_lines(const struct qnn_interleave *shared, const int8_t *in, char *out,
		 size_t first_line, size_t nb_lines)
{
	const struct qnn_interleave how = *shared;
	const int8_t *image = in + first_line / how.out_height * how.height * how.line;
	vec_i32 padding = vec_dot_splat(how.padding[0]);
	size_t out_y = first_line % how.out_height;

	for (size_t line = 0; line < nb_lines; line++) {
		/* A line above the image wraps around, and so counts as below it. */
		size_t y = out_y * how.y.stride - how.y.pad_before;

		for (uint32_t group = 0; group < how.nb_groups; group++) {
			const int8_t *rows[VEC_DOT_GROUP];

			VEC_UNROLL
			for (int i = 0; i < VEC_DOT_GROUP; i++, y += how.y.dilation)
				rows[i] = y < how.height ? image + y * how.line : how.padding;
			out = fill(out, padding, how.before * sizeof(int32_t));
			for (size_t at = 0; at < how.line; at += VEC_BYTES)
				vec_dot_interleave(out + at * sizeof(int32_t), rows, at);
			out = fill(out + how.line * sizeof(int32_t), padding,
				   how.after * sizeof(int32_t));
		}
		if (++out_y == how.out_height) {
			out_y = 0;
			image += how.height * how.line;
		}
	}
}

const struct qnn_stage_kernels SIMD_NAME(qnn_stage_kernels) = {
	.frame_f32 = frame_f32,
	.frame_s8 = frame_s8,
	.interleave = interleave_lines,
};
