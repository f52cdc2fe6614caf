/* SPDX-License-Identifier: BSD-3-Clause */

/* Allocates and generates samples, and reaches their single values. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "samples.h"

int
samples_alloc(struct samples *samples, const struct tensors *tensors, size_t count,
	      enum verbatim verbatim)
{
	*samples = (struct samples){
		.tensors = tensors,
		.count = count,
		.verbatim = verbatim,
		.bytes = checked_calloc(count, tensors->nb_bytes),
		.floats = checked_calloc(count, tensors->nb_elements * sizeof(float)),
	};
	return samples->bytes != NULL && samples->floats != NULL ? 0 : -1;
}

void
samples_free(struct samples *samples)
{
	free(samples->bytes);
	free(samples->floats);
	*samples = (struct samples){0};
}

static float
random_value(const struct tensor *tensor, unsigned short state[3])
{
	struct scalar_type type = tensor->type;
	long double uniform = erand48(state), level;

	/* Most models expect standardized inputs. This sum is close to a standard normal. */
	if (!scalar_is_integer(type) || tensor->info.type == RTE_ML_IO_TYPE_FP8)
		return (float)(2 * (uniform + erand48(state) + erand48(state)) - 3);
	/* Wide plain integers are often indices, into tables of unknown size. */
	if (!tensor_is_quantized(tensor) && type.size > 1)
		return uniform < 0.5 ? 0 : 1;
	level = scalar_min(type) + floorl(uniform * (scalar_max(type) - scalar_min(type) + 1));
	if (!tensor_is_quantized(tensor))
		return (float)level;
	return (float)(level - (long double)tensor->info.zero_point) * tensor->info.scale;
}

int
samples_generate(struct samples *samples, const struct tensors *tensors, size_t count)
{
	unsigned short state[3] = {0x330e, 0xabcd, 0x1234};
	float *next;

	if (samples_alloc(samples, tensors, count, VERBATIM_NONE) < 0)
		return -1;
	next = samples->floats;
	for (size_t sample = 0; sample < count; sample++) {
		for (unsigned int t = 0; t < tensors->count; t++) {
			for (size_t i = 0; i < tensors->list[t].info.nb_elements; i++)
				*next++ = random_value(&tensors->list[t], state);
		}
	}
	return 0;
}

bool
samples_are_verbatim(const struct samples *samples, const struct tensor *tensor)
{
	bool integer = scalar_is_integer(tensor->type);

	if (samples->verbatim == VERBATIM_WIDE_INTEGERS)
		return integer && tensor->type.size >= sizeof(float) &&
		       !tensor_is_quantized(tensor);
	return samples->verbatim == VERBATIM_ALL ||
	       (samples->verbatim == VERBATIM_INTEGERS && integer);
}

bool
samples_are_integers(const struct samples *samples, const struct tensor *tensor)
{
	return scalar_is_integer(tensor->type) && samples_are_verbatim(samples, tensor);
}

long double
samples_value(const struct samples *samples, size_t sample, const struct tensor *tensor,
	      size_t index)
{
	const uint8_t *bytes = samples_bytes(samples, sample) + tensor->first_byte;

	if (samples_are_verbatim(samples, tensor))
		return scalar_read(tensor->type, bytes + index * tensor->type.size, false);
	return samples_floats(samples, sample)[tensor->first_element + index];
}

bool
samples_set(struct samples *samples, size_t sample, const struct tensor *tensor, size_t index,
	    long double value)
{
	uint8_t *bytes = samples_bytes(samples, sample) + tensor->first_byte;

	if (samples_are_verbatim(samples, tensor))
		return scalar_write_integer(tensor->type, bytes + index * tensor->type.size, value);
	samples_floats(samples, sample)[tensor->first_element + index] = (float)value;
	return true;
}

void
samples_put(struct samples *samples, size_t sample, const struct samples *source)
{
	memcpy(samples_bytes(samples, sample), source->bytes, samples->tensors->nb_bytes);
	memcpy(samples_floats(samples, sample), source->floats,
	       samples->tensors->nb_elements * sizeof(float));
}

size_t
samples_argmax_within(const struct samples *samples, size_t sample, const struct tensor *tensor,
		      size_t first, size_t count)
{
	long double largest = -INFINITY;
	size_t argmax = first;

	for (size_t i = first; i < first + count; i++) {
		long double value = samples_value(samples, sample, tensor, i);

		if (value > largest) {
			largest = value;
			argmax = i;
		}
	}
	return argmax;
}

size_t
samples_argmax(const struct samples *samples, size_t sample, const struct tensor *tensor)
{
	return samples_argmax_within(samples, sample, tensor, 0, tensor->info.nb_elements);
}

struct samples
samples_slice(const struct samples *samples, size_t sample)
{
	struct samples slice = *samples;

	slice.count = 1;
	slice.bytes = samples_bytes(samples, sample);
	slice.floats = samples_floats(samples, sample);
	return slice;
}
