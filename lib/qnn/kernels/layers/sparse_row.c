/* SPDX-License-Identifier: BSD-3-Clause */

/* Lists the words of a row that are not zero, and multiplies each strip of weights by those. */

#include "kernels/layers/sparse_row.h"
#include "kernels/layers/finish.h"
#include "kernels/layers/sums.h"
#include "vec_convert.h"

#define HEADER_SIZE ((size_t)QNN_HEADER_SLOTS * VEC_BYTES)

struct job {
	const char *row, *strip;
	const uint32_t *list, *list_end;
	vec_i32 zero_word;
};

VEC_INLINE size_t
stored_vector_size(enum qnn_weight_type type)
{
	return (size_t)VEC_LANES * (type == QNN_WEIGHTS_F32	  ? 4 :
				    type == QNN_WEIGHTS_F16	  ? 2 :
				    type == QNN_WEIGHTS_SCALED_S8 ? 1 :
								    VEC_DOT_GROUP);
}

VEC_INLINE vec_i32
load_weights(enum qnn_weight_type type, struct header header, const char *from)
{
	if (type == QNN_WEIGHTS_F16)
		return (vec_i32)vec_f32_load_f16(from);
	if (type == QNN_WEIGHTS_SCALED_S8)
		return (vec_i32)(vec_f32_from_i32(vec_i32_load_i8(from)) *
				 (vec_f32)load_slot(header, QNN_HEADER_SCALE));
	if (type == QNN_WEIGHTS_S8 && VEC_DOT_GROUP == 2)
		return (vec_i32)vec_s16_load_i8(from);
	return vec_i32_load(from);
}

VEC_INLINE void
accumulate(enum qnn_weight_type type, int vectors, const struct job *job, vec_i32 *results)
{
	const bool is_float = type != QNN_WEIGHTS_S8;
	const char *weights = job->strip + vectors * HEADER_SIZE;
	struct sums sums;

	VEC_UNROLL
	for (int i = 0; i < vectors; i++)
		set_sum(&sums, i,
			load_slot(panel_header(job->strip + i * HEADER_SIZE), QNN_HEADER_BIAS));
	for (const uint32_t *word = job->list; word != job->list_end; word++) {
		const char *from = opaque(weights + *word * (vectors * stored_vector_size(type)));
		vec_i32 activations = vec_i32_broadcast(job->row + *word * QNN_WORD_SIZE);

		if (!is_float && VEC_DOT_GROUP == 2)
			activations = (vec_i32)((vec_u16)activations - (vec_u16)job->zero_word);
		VEC_UNROLL
		for (int i = 0; i < vectors; i++)
			add_term(is_float, &sums, i, activations,
				 load_weights(type, panel_header(job->strip + i * HEADER_SIZE),
					      from + i * stored_vector_size(type)));
	}
	VEC_UNROLL
	for (int i = 0; i < vectors; i++)
		results[i] = sum_bits(is_float, &sums, i);
}

#define DEFINE_TYPE(name, type) \
	static void name(const struct job *job, uint32_t nb_vectors, vec_i32 *results) \
	{ \
		VEC_UNROLL \
		for (uint32_t vectors = QNN_SPARSE_MAX_VECTORS; vectors > 0; vectors--) \
			if (vectors == nb_vectors) \
				accumulate(type, vectors, job, results); \
	}

DEFINE_TYPE(accumulate_f32, QNN_WEIGHTS_F32)
DEFINE_TYPE(accumulate_f16, QNN_WEIGHTS_F16)
DEFINE_TYPE(accumulate_scaled_s8, QNN_WEIGHTS_SCALED_S8)
DEFINE_TYPE(accumulate_s8, QNN_WEIGHTS_S8)

static void (*const accumulators[])(const struct job *job, uint32_t nb_vectors,
				    vec_i32 *results) = {
	[QNN_WEIGHTS_F32] = accumulate_f32,
	[QNN_WEIGHTS_F16] = accumulate_f16,
	[QNN_WEIGHTS_SCALED_S8] = accumulate_scaled_s8,
	[QNN_WEIGHTS_S8] = accumulate_s8,
};

/* Returns where the next strip's results go. */
VEC_INLINE char *
finish_strip(const struct qnn_finish *finish, const char *strip, const vec_i32 *results,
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
		return out + count * VEC_BYTES;
	}
	for (size_t first = 0; first < count; first += 4) {
		struct header headers[4];
		vec_i32 sums[4], estimates[4];

		VEC_UNROLL
		for (size_t i = 0; i < 4; i++) {
			headers[i] =
				panel_header(strip + QNN_MIN(first + i, count - 1) * HEADER_SIZE);
			sums[i] = results[QNN_MIN(first + i, count - 1)];
		}
		estimate_surely(finish, 4, headers, sums, estimates);
		vec_i8_store(out + first * VEC_LANES,
			     clamp_s8(vec_i8_pack_high(estimates), finish->range) ^
				     (int8_t)finish->bias);
	}
	return out + count * VEC_LANES;
}

static void
multiply(const struct qnn_sparse_row *layer, const char *row, uint32_t *list, char *out)
{
	const bool is_centred = layer->type == QNN_WEIGHTS_S8 && VEC_DOT_GROUP == 2;
	struct job job = {row, layer->strips, list,
			  .zero_word =
				  is_centred ? vec_dot_splat(layer->zero_point) : vec_i32_splat(0)};
	const int32_t zero_word = job.zero_word[0];
	vec_i32 results[QNN_SPARSE_MAX_VECTORS];

	for (uint32_t i = 0, nb_words = layer->nb_words; i < nb_words; i++) {
		int32_t word;

		memcpy(&word, row + i * QNN_WORD_SIZE, sizeof(word));
		*list = i;
		list += word != zero_word;
	}
	job.list_end = list;
	for (uint32_t i = 0; i < layer->nb_strips; i++, job.strip += layer->strip_size) {
		accumulators[layer->type](&job, layer->nb_vectors, results);
		out = finish_strip(&layer->finish, job.strip, results, layer->nb_vectors, out);
	}
}

const struct qnn_sparse_row_kernels SIMD_NAME(qnn_sparse_row_kernels) = {.multiply = multiply};
