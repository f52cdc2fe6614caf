/* SPDX-License-Identifier: BSD-3-Clause */

/* Turns a team's samples into lanes, runs the layers on them, and turns the results back. */

#include "kernels/layers/network.h"
#include "kernels/layers/finish.h"
#include "kernels/layers/sums.h"

#define MAX_WORDS (MAX_ROWS / VEC_DOT_GROUP)
#define SPLIT_LEVELS 4 /* The binary logarithm of the largest split. */

/* Constants wherever the functions below are inlined. Sum c * vectors + v is channel c's. */
struct variant {
	bool is_float;
	int channels;
	int vectors;
};

/* Equal blocks of channels over several pixels. Two vectors are two pixels, or else two teams. */
struct job {
	const struct qnn_network_layer *layer;
	const char *constants;
	const uint32_t *terms;
	const char *in[2];
	const uint32_t *windows[2];
	char *out[2];
	size_t nb_blocks, nb_pixels, pixels_per_turn;
};

VEC_INLINE struct header
header_of(struct variant is, const char *constants, int channel)
{
	return (struct header){
		constants + channel * (is.is_float ? 1 : QNN_HEADER_SLOTS) * QNN_WORD_SIZE, true};
}

VEC_INLINE void
accumulate(struct variant is, const char *const in[2], const uint32_t *offset, size_t nb_terms,
	   const char *weights, struct sums *sums)
{
	const uint32_t *end = offset + nb_terms;

	do {
		const size_t at = *offset;

		VEC_UNROLL
		for (int i = 0; i < is.channels * is.vectors; i++)
			add_term(is.is_float, sums, i, vec_i32_load(in[i % is.vectors] + at),
				 vec_i32_broadcast(weights + i / is.vectors * QNN_WORD_SIZE));
		weights += is.channels * QNN_WORD_SIZE;
	} while (++offset != end);
}

/* Sums one part of a window. Only the first part starts from the bias. */
VEC_INLINE void
run_pass(struct variant is, const struct job *job, const char *constants, size_t window,
	 size_t part, struct sums *sums)
{
	const size_t nb_terms = job->terms[0];
	const char *weights = header_of(is, constants, is.channels).slots;
	const char *in[2];

	VEC_UNROLL
	for (int i = 0; i < is.vectors; i++)
		in[i] = opaque(job->in[i] + job->windows[i][window]);
	if (part == 0) {
		VEC_UNROLL
		for (int i = 0; i < is.channels * is.vectors; i++)
			set_sum(sums, i,
				load_slot(header_of(is, constants, i / is.vectors),
					  QNN_HEADER_BIAS));
	} else {
		VEC_UNROLL
		for (int i = 0; i < is.channels * is.vectors; i++)
			set_sum(sums, i, vec_i32_splat(0));
	}
	accumulate(is, in, job->terms + 1 + part * nb_terms, nb_terms,
		   weights + part * nb_terms * is.channels * QNN_WORD_SIZE, sums);
}

/*
 * A pooled sum takes passes for each window, and a split one a pass for each part. Parts are added
 * in pairs, then pairs of pairs, as the product kernel adds its lanes.
 */
VEC_INLINE void
run_later_passes(struct variant is, const struct job *job, const char *constants, size_t window,
		 struct sums *sums)
{
	const size_t split = is.is_float ? job->layer->split : 1;
	const size_t nb_passes = split * job->layer->nb_pooled;
	const int count = is.channels * is.vectors, top = __builtin_ctz(split);
	/* Each level holds a sum of twice as many parts as the one below. */
	vec_i32 memory[SPLIT_LEVELS + 1][MAX_SUMS], (*held)[MAX_SUMS] = (void *)opaque(memory);
	int level = 0;

	for (size_t pass = 1; pass < nb_passes; pass++) {
		const size_t part = pass & (split - 1);

		VEC_UNROLL
		for (int i = 0; i < count; i++)
			held[level][i] = sum_bits(is.is_float, sums, i);
		run_pass(is, job, opaque(constants), window + (pass >> top), part, sums);
		for (level = 0; part >> level & 1; level++) {
			VEC_UNROLL
			for (int i = 0; i < count; i++)
				sums->f32[i] += (vec_f32)held[level][i];
		}
		if (level == top && pass >= split) {
			VEC_UNROLL
			for (int i = 0; i < count; i++)
				keep_larger(is.is_float, sums, i, held[top][i]);
		}
	}
}

/* A word of operands from the estimates of as many channels. */
VEC_INLINE vec_i32
make_word(const struct qnn_finish *finish, const vec_i32 *estimates)
{
	if (VEC_DOT_GROUP == 2)
		return (vec_i32)vec_s16_clamp(vec_s16_pair_high(estimates[0], estimates[1]),
					      (vec_s16)vec_dot_splat(finish->range.min),
					      (vec_s16)vec_dot_splat(finish->range.max));

	vec_i8 bytes = vec_i8_pack_high_by_lane(estimates);

	if (qnn_finish_clamps(finish))
		bytes = clamp_s8(bytes, finish->range);
	return (vec_i32)(bytes ^ (int8_t)VEC_DOT_BIAS);
}

/* Goes four sums at a time, in the order of their words. The last channel fills up its word. */
VEC_INLINE void
finish_bytes(struct variant is, const struct qnn_finish *finish, const char *constants,
	     const struct sums *sums, char *const out[2])
{
	const int count = QNN_ROUND_UP(is.channels, VEC_DOT_GROUP) * is.vectors;

	VEC_UNROLL
	for (int first = 0; first < count; first += 4) {
		struct header headers[4];
		vec_i32 values[4], estimates[4];

		VEC_UNROLL
		for (int i = 0; i < 4; i++) {
			const int word = (first + i) / VEC_DOT_GROUP;
			const int channel =
				QNN_MIN(word / is.vectors * VEC_DOT_GROUP + i % VEC_DOT_GROUP,
					is.channels - 1);

			headers[i] = header_of(is, constants, channel);
			values[i] = sums->i32[channel * is.vectors + word % is.vectors];
		}
		estimate_surely(finish, QNN_MIN(count - first, 4), headers, values, estimates);
		VEC_UNROLL
		for (int i = 0; i < 4; i += VEC_DOT_GROUP) {
			const int word = (first + i) / VEC_DOT_GROUP;

			if (first + i < count)
				vec_i32_store(out[word % is.vectors] +
						      word / is.vectors * VEC_BYTES,
					      make_word(finish, estimates + i));
		}
	}
}

VEC_INLINE void
finish_floats(struct variant is, const struct qnn_finish *finish, const struct sums *sums,
	      char *const out[2])
{
	const vec_f32 min = vec_f32_splat(finish->min), max = vec_f32_splat(finish->max);

	VEC_UNROLL
	for (int i = 0; i < is.channels * is.vectors; i++)
		vec_f32_store(out[i % is.vectors] + i / is.vectors * VEC_BYTES,
			      vec_f32_clamp(sums->f32[i], min, max));
}

/* Leaves the job at the next block. */
VEC_INLINE void
run_blocks(struct variant is, struct job *job)
{
	const struct qnn_network_layer *layer = job->layer;
	const struct qnn_finish finish = layer->finish;
	const size_t nb_passes = (size_t)layer->split * layer->nb_pooled;
	const size_t out_size = (size_t)is.channels / (is.is_float ? 1 : VEC_DOT_GROUP) * VEC_BYTES;

	for (size_t block = 0; block < job->nb_blocks; block++) {
		size_t pixel = 0;

		do {
			struct sums sums;

			run_pass(is, job, job->constants, pixel * layer->nb_pooled, 0, &sums);
			if (nb_passes > 1)
				run_later_passes(is, job, job->constants, pixel * layer->nb_pooled,
						 &sums);

			const size_t target = pixel * layer->out_pixel_size;
			char *const out[] = {job->out[0] + target, job->out[1] + target};

			if (is.is_float)
				finish_floats(is, &layer->finish, &sums, out);
			else
				finish_bytes(is, &finish, opaque(job->constants), &sums, out);
		} while ((pixel += job->pixels_per_turn) < job->nb_pixels);
		job->constants = header_of(is, job->constants, is.channels).slots +
				 (size_t)layer->split * job->terms[0] * is.channels * QNN_WORD_SIZE;
		if (!is.is_float && layer->is_pruned)
			job->terms += 1 + job->terms[0];
		job->out[0] += out_size;
		job->out[1] += out_size;
	}
}

#define DEFINE_BLOCK(name, is_float, channels, vectors) \
	static void name(struct job *job) \
	{ \
		if ((vectors) == 1 || \
		    (channels) <= ((is_float) ? MAX_ROWS : MAX_WORDS * VEC_DOT_GROUP)) \
			run_blocks((struct variant){is_float, channels, vectors}, job); \
	}
#define DEFINE_BLOCKS(n) \
	DEFINE_BLOCK(s8_##n##_by_1, false, n, 1) \
	DEFINE_BLOCK(s8_##n##_by_2, false, n, 2) \
	DEFINE_BLOCK(f32_##n##_by_1, true, n, 1) \
	DEFINE_BLOCK(f32_##n##_by_2, true, n, 2)
#define LIST_BLOCKS(n) {{s8_##n##_by_1, s8_##n##_by_2}, {f32_##n##_by_1, f32_##n##_by_2}},
#define FOR_CHANNELS(F) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8)

FOR_CHANNELS(DEFINE_BLOCKS)

/* The function for a block is block_fns[channels - 1][is_float][vectors - 1]. */
static void (*const block_fns[][2][2])(struct job *job) = {FOR_CHANNELS(LIST_BLOCKS)};

/* All channels of some pixels, for one team or two. */
static void
run_pixels(const struct qnn_network *network, const struct qnn_network_layer *layer, char *work,
	   size_t nb_teams, size_t first, size_t count)
{
	const bool is_float = layer->finish.kind == QNN_FINISH_F32;
	const size_t next_pixel = nb_teams == 1 && count > 1;
	const size_t next_team = (nb_teams - 1) * network->work_size;
	const uint32_t *windows = layer->windows + first * layer->nb_pooled;
	char *out = work + layer->out + first * layer->out_pixel_size;
	struct job job = {
		.layer = layer,
		.constants = layer->constants,
		.terms = layer->terms,
		.in = {work, work + next_team},
		.windows = {windows, windows + next_pixel * layer->nb_pooled},
		.out = {out, out + next_team + next_pixel * layer->out_pixel_size},
		.nb_pixels = count,
		.pixels_per_turn = 1 + next_pixel,
	};

	for (const struct qnn_network_blocks *blocks = layer->blocks; blocks->count > 0; blocks++) {
		job.nb_blocks = blocks->count;
		block_fns[blocks->nb_channels - 1][is_float][nb_teams > 1 || count > 1](&job);
	}
}

VEC_INLINE void
pad_result(const struct qnn_network_layer *layer, char *work)
{
	const vec_i32 padding = layer->finish.kind == QNN_FINISH_F32 ?
					vec_i32_splat(0) :
					vec_dot_splat(layer->finish.range.zero_point);
	char *start = work + layer->out, *end = start + layer->nb_pixels * layer->out_pixel_size;

	for (size_t at = 0; at < layer->before; at += VEC_BYTES)
		vec_i32_store(start - layer->before + at, padding);
	for (size_t at = 0; at < layer->after; at += VEC_BYTES)
		vec_i32_store(end + at, padding);
}

static void
run_layer(const struct qnn_network *network, const struct qnn_network_layer *layer, char *work,
	  size_t nb_teams)
{
	for (size_t pixel = 0, count; pixel < layer->nb_pixels; pixel += count) {
		count = QNN_MIN(layer->band_pixels, layer->nb_pixels - pixel);
		if (nb_teams == 1 && count > 1)
			count &= ~(size_t)1;
		run_pixels(network, layer, work, nb_teams, pixel, count);
	}
	for (size_t team = 0; team < nb_teams; team++)
		pad_result(layer, work + team * network->work_size);
}

VEC_INLINE void
turn_input(bool widens, const struct qnn_network *network, const char *const *rows, char *work)
{
	const vec_i32 flip = (vec_i32)vec_i8_splat((int8_t)(network->in_flip & VEC_DOT_BIAS));
	const size_t size = network->in_size, growth = widens ? 2 * VEC_LANES : VEC_LANES;
	const size_t last = network->reads_exactly ? size - VEC_QUAD_BYTES : SIZE_MAX;

	for (size_t phase = 0; phase < network->nb_phases; phase++, work += network->phase_size) {
		const size_t shift = phase * network->phase_bytes;

		for (size_t at = 0; at < size; at += VEC_QUAD_BYTES)
			vec_turn_rows(rows, QNN_MIN(at, last) + shift, widens, flip,
				      work + QNN_MIN(at, last) * growth);
	}
}

static void
load_team(const struct qnn_network *network, const void *const *samples, size_t count, char *work)
{
	const char *rows[VEC_LANES];

	if (count >= VEC_LANES)
		memcpy(rows, samples, sizeof(rows));
	for (size_t lane = 0; count < VEC_LANES && lane < VEC_LANES; lane++)
		rows[lane] = samples[QNN_MIN(lane, count - 1)];
	if (VEC_DOT_GROUP == 2 && network->widens)
		turn_input(true, network, rows, work);
	else
		turn_input(false, network, rows, work);
}

/* The low bytes of the two 16-bit operands in each lane, as its low 16 bits. */
VEC_INLINE vec_u32
narrow_operands(const char *from)
{
	const vec_u32 operands = (vec_u32)vec_i32_load(from);

	return (operands & 0xff) | (operands >> 8 & 0xff00);
}

/* Gives quads[i] the next 16 bytes of samples i, i + 4 and so on. */
VEC_INLINE void
turn_back(bool narrows, const char *from, vec_i32 flip, vec_i32 quads[4])
{
	VEC_UNROLL
	for (size_t i = 0; i < 4; i++)
		quads[i] =
			narrows ? (vec_i32)(narrow_operands(from + 2 * i * VEC_BYTES) |
					    narrow_operands(from + (2 * i + 1) * VEC_BYTES) << 16) :
				  vec_i32_load(from + i * VEC_BYTES) ^ flip;
	vec_transpose_quads(quads);
}

/* Writes the results of all lanes, in an order in which later stores cover what others spill. */
static void
store_team(const struct qnn_network *network, const char *work, char *out)
{
	const struct qnn_network_layer *last = &network->layers[network->nb_layers - 1];
	const bool narrows = VEC_DOT_GROUP == 2 && last->finish.kind != QNN_FINISH_F32;
	const vec_i32 flip = (vec_i32)vec_i8_splat((int8_t)(network->out_flip & VEC_DOT_BIAS));
	const size_t pixel_size = network->out_pixel_bytes, row_size = last->nb_pixels * pixel_size;

	for (size_t pixel = 0, nb_pixels = last->nb_pixels; pixel < nb_pixels; pixel++) {
		const char *from = work + last->out + pixel * last->out_pixel_size;

		for (size_t at = 0; at < pixel_size; at += VEC_QUAD_BYTES) {
			const size_t start = pixel * pixel_size + at, left = row_size - start;
			vec_i32 quads[4];

			turn_back(narrows, from + at * (narrows ? 2 : 1) * VEC_LANES, flip, quads);
			if (left >= VEC_QUAD_BYTES || start == 0) {
				VEC_UNROLL
				for (int lane = 0; lane < VEC_LANES; lane++)
					vec_i8_store_part(out + lane * row_size + start,
							  (vec_i8)quads[lane % 4], lane / 4,
							  VEC_QUADS);
				continue;
			}

			vec_i32 kept[4] = {quads[0], quads[1], quads[2], quads[3]};

			for (size_t lane = 0; lane < VEC_LANES; lane++)
				vec_copy_partial(
					out + lane * row_size + start,
					(char *)&kept[lane % 4] + lane / 4 * VEC_QUAD_BYTES, left);
		}
	}
}

static void
run_network(const struct qnn_network *network, const void *const *rows, size_t nb_samples,
	    char *work, char *out)
{
	const size_t team_size = network->layers[network->nb_layers - 1].nb_pixels *
				 network->out_pixel_bytes * VEC_LANES;

	for (size_t first = 0; first < nb_samples;) {
		const size_t nb_teams = nb_samples - first > VEC_LANES ? network->max_teams : 1;

		for (size_t team = 0; team < nb_teams; team++, first += VEC_LANES)
			load_team(network, rows + first, nb_samples - first,
				  work + team * network->work_size);
		for (uint32_t i = 0; i < network->nb_layers; i++)
			run_layer(network, &network->layers[i], work, nb_teams);
		for (size_t team = 0; team < nb_teams; team++, out += team_size)
			store_team(network, work + team * network->work_size, out);
	}
}

const struct qnn_network_kernels SIMD_NAME(qnn_network_kernels) = {
	.max_channels = MAX_ROWS,
	.max_words = MAX_WORDS,
	.run = run_network,
};
