/* SPDX-License-Identifier: BSD-3-Clause */

/* Marks the words of some rows that are not zero, and multiplies each strip of weights by those. */

#include "kernels/layers/sparse_row.h"
#include "kernels/layers/finish.h"
#include "kernels/layers/sums.h"
#include "vec_convert.h"

#define HEADER_SIZE ((size_t)QNN_HEADER_SLOTS * VEC_BYTES)
/* Words whose weights in one strip take half of a first-level cache. */
#define CHUNK_WORDS ((size_t)(VEC_BYTES == 64 ? 32 : 64))

/* One chunk of one strip, for all rows. */
struct job {
	const char *in; /* At the chunk's first word. */
	const uint32_t *row_offsets;
	size_t nb_rows;
	const uint64_t *marks;
	const char *headers, *weights;
	bool is_first;
	vec_i32 (*sums)[QNN_SPARSE_MAX_VECTORS];
	vec_i32 zero_word;
};

VEC_INLINE size_t
stored_vector_size(enum qnn_weight_type type)
{
	if (type == QNN_WEIGHTS_S8)
		return (size_t)VEC_LANES * VEC_DOT_GROUP;
	return type == QNN_WEIGHTS_F16 ? VEC_BYTES / 2 : VEC_BYTES;
}

VEC_INLINE vec_i32
load_weights(enum qnn_weight_type type, const char *from)
{
	if (type == QNN_WEIGHTS_F16)
		return (vec_i32)vec_f32_load_f16(from);
	if (type == QNN_WEIGHTS_S8 && VEC_DOT_GROUP == 2)
		return (vec_i32)vec_s16_load_i8(from);
	return vec_i32_load(from);
}

VEC_INLINE void
accumulate(enum qnn_weight_type type, int vectors, const struct job *shared)
{
	const struct job job = *shared;
	const bool is_float = type != QNN_WEIGHTS_S8;
	const size_t word_size = vectors * stored_vector_size(type);

	for (size_t row = 0; row < job.nb_rows; row++) {
		const char *words = job.in + job.row_offsets[row];
		struct sums sums;

		VEC_UNROLL
		for (int i = 0; i < vectors; i++)
			set_sum(&sums, i,
				job.is_first ?
					load_slot(panel_header(job.headers + i * HEADER_SIZE),
						  QNN_HEADER_BIAS) :
					job.sums[row][i]);
		for (uint64_t marks = job.marks[row]; marks != 0; marks &= marks - 1) {
			const size_t word = __builtin_ctzll(marks);
			const char *from = opaque(job.weights + word * word_size);
			vec_i32 activations = vec_i32_broadcast(words + word * QNN_WORD_SIZE);

			if (!is_float && VEC_DOT_GROUP == 2)
				activations =
					(vec_i32)((vec_u16)activations - (vec_u16)job.zero_word);
			VEC_UNROLL
			for (int i = 0; i < vectors; i++)
				add_term(is_float, &sums, i, activations,
					 load_weights(type, from + i * stored_vector_size(type)));
		}
		VEC_UNROLL
		for (int i = 0; i < vectors; i++)
			job.sums[row][i] = sum_bits(is_float, &sums, i);
	}
}

#define DEFINE_TYPE(name, type) \
	static void name(const struct job *job, uint32_t nb_vectors) \
	{ \
		VEC_UNROLL \
		for (uint32_t vectors = QNN_SPARSE_MAX_VECTORS; vectors > 0; vectors--) \
			if (vectors == nb_vectors) \
				accumulate(type, vectors, job); \
	}

DEFINE_TYPE(accumulate_f32, QNN_WEIGHTS_F32)
DEFINE_TYPE(accumulate_f16, QNN_WEIGHTS_F16)
DEFINE_TYPE(accumulate_s8, QNN_WEIGHTS_S8)

static void (*const accumulators[])(const struct job *job, uint32_t nb_vectors) = {
	[QNN_WEIGHTS_F32] = accumulate_f32,
	[QNN_WEIGHTS_F16] = accumulate_f16,
	[QNN_WEIGHTS_S8] = accumulate_s8,
};

VEC_INLINE void
finish_row(const struct qnn_finish *finish, const char *headers, const vec_i32 *results,
	   size_t count, char *out)
{
	if (!qnn_finish_gives_bytes(finish->kind)) {
		for (size_t i = 0; i < count; i++)
			vec_i32_store(out + i * VEC_BYTES,
				      finish->kind == QNN_FINISH_S32 ?
					      results[i] :
					      (vec_i32)vec_f32_clamp((vec_f32)results[i],
								     vec_f32_splat(finish->min),
								     vec_f32_splat(finish->max)));
		return;
	}
	for (size_t first = 0; first < count; first += 4) {
		struct header own[4];
		vec_i32 sums[4], estimates[4];

		VEC_UNROLL
		for (size_t i = 0; i < 4; i++) {
			own[i] =
				panel_header(headers + QNN_MIN(first + i, count - 1) * HEADER_SIZE);
			sums[i] = results[QNN_MIN(first + i, count - 1)];
		}
		estimate_surely(finish, 4, own, sums, estimates);
		vec_i8_store_partial(out + first * VEC_LANES,
				     clamp_s8(vec_i8_pack_high(estimates), finish->range) ^
					     (int8_t)finish->bias,
				     QNN_MIN(count - first, 4) * VEC_LANES);
	}
}

VEC_INLINE vec_i32
zero_word_of(const struct qnn_sparse_row *layer)
{
	return layer->type == QNN_WEIGHTS_S8 && VEC_DOT_GROUP == 2 ?
		       vec_dot_splat(layer->zero_point) :
		       vec_i32_splat(0);
}

/* A bit for each word of a chunk that is not zero. */
VEC_INLINE uint64_t
mark_chunk(const char *words, size_t nb_words, vec_i32 zero_word)
{
	uint64_t zeros = 0;

	if (nb_words >= CHUNK_WORDS) {
		VEC_UNROLL
		for (size_t i = 0; i < CHUNK_WORDS; i += VEC_LANES)
			zeros |= (uint64_t)vec_i32_signs(vec_i32_load(words + i * QNN_WORD_SIZE) ==
							 zero_word)
				 << i;
		return ~zeros & UINT64_MAX >> (64 - CHUNK_WORDS);
	}
	for (size_t i = 0; i < nb_words; i += VEC_LANES)
		zeros |= (uint64_t)vec_i32_signs(vec_i32_load(words + i * QNN_WORD_SIZE) ==
						 zero_word)
			 << i;
	return ~zeros & ((UINT64_C(1) << nb_words) - 1);
}

static size_t
count_words(const struct qnn_sparse_row *layer, const char *row)
{
	size_t count = 0;

	for (size_t first = 0; first < layer->nb_words; first += CHUNK_WORDS)
		count += __builtin_popcountll(mark_chunk(
			row + first * QNN_WORD_SIZE, layer->nb_words - first, zero_word_of(layer)));
	return count;
}

/* Goes right to left, so that the first strip overwrites what the last spills into the next row. */
static void
multiply(const struct qnn_sparse_row *layer, const char *in, const uint32_t *row_offsets,
	 size_t nb_rows, char *work, char *out)
{
	const struct qnn_finish finish = layer->finish;
	const size_t nb_words = layer->nb_words, nb_vectors = layer->nb_vectors;
	const size_t chunk_size = CHUNK_WORDS * nb_vectors * stored_vector_size(layer->type);
	const size_t out_size =
		nb_vectors * (qnn_finish_gives_bytes(finish.kind) ? VEC_LANES : VEC_BYTES);
	struct job job = {.row_offsets = row_offsets,
			  .nb_rows = nb_rows,
			  .sums = (void *)work,
			  .zero_word = zero_word_of(layer)};
	uint64_t *const marks = (uint64_t *)(job.sums + nb_rows), *mark = marks;

	for (size_t first = 0; first < nb_words; first += CHUNK_WORDS)
		for (size_t row = 0; row < nb_rows; row++)
			*mark++ = mark_chunk(in + row_offsets[row] + first * QNN_WORD_SIZE,
					     nb_words - first, job.zero_word);
	for (size_t strip = layer->nb_strips; strip-- > 0;) {
		job.headers = layer->strips + strip * layer->strip_size;
		job.weights = job.headers + nb_vectors * HEADER_SIZE;
		job.marks = marks;
		for (size_t first = 0; first < nb_words; first += CHUNK_WORDS) {
			job.in = in + first * QNN_WORD_SIZE;
			job.is_first = first == 0;
			accumulators[layer->type](&job, nb_vectors);
			job.weights += chunk_size;
			job.marks += nb_rows;
		}
		for (size_t row = 0; row < nb_rows; row++)
			finish_row(&finish, job.headers, job.sums[row], nb_vectors,
				   out + row * layer->out_row_size + strip * out_size);
	}
}

const struct qnn_sparse_row_kernels SIMD_NAME(qnn_sparse_row_kernels) = {
	.chunk_words = CHUNK_WORDS,
	.count_words = count_words,
	.multiply = multiply,
};
