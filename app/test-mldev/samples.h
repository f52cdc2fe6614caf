/* SPDX-License-Identifier: BSD-3-Clause */

/* Samples of one side of a model, in the model's own types and as float32. */

#ifndef TEST_MLDEV_SAMPLES_H
#define TEST_MLDEV_SAMPLES_H

#include "tensors.h"

/*
 * Samples have room for both forms. A tensor is verbatim if its values are those in the model's own
 * types, and otherwise they are the floats. Each choice here includes the one before it.
 */
enum verbatim {
	VERBATIM_NONE,
	VERBATIM_WIDE_INTEGERS, /* Plain ones of 32 and 64 bits, which float32 would round. */
	VERBATIM_INTEGERS,
	VERBATIM_ALL,
};

struct samples {
	const struct tensors *tensors;
	size_t count;
	enum verbatim verbatim;
	uint8_t *bytes;
	float *floats;
	bool is_by_name; /* They come from columns that were found by their names. */
};

/* These give 0, or -1 after reporting the error. */
int samples_alloc(struct samples *samples, const struct tensors *tensors, size_t count,
		  enum verbatim verbatim);

/* Seeded float32 inputs that suit each tensor's type and scale. */
int samples_generate(struct samples *samples, const struct tensors *tensors, size_t count);

void samples_free(struct samples *samples);

bool samples_are_verbatim(const struct samples *samples, const struct tensor *tensor);

/* Whether the tensor's values are held as integers, which no conversion may round. */
bool samples_are_integers(const struct samples *samples, const struct tensor *tensor);

/* One element of a tensor, from the form that holds it. */
long double samples_value(const struct samples *samples, size_t sample, const struct tensor *tensor,
			  size_t index);

/* Sets one element, but not under VERBATIM_ALL. Returns false if its integer type lacks it. */
bool samples_set(struct samples *samples, size_t sample, const struct tensor *tensor, size_t index,
		 long double value);

/* Copies a single sample, in both forms. */
void samples_put(struct samples *samples, size_t sample, const struct samples *source);

/* The index of the largest element, among count from first on or in the whole tensor. */
size_t samples_argmax_within(const struct samples *samples, size_t sample,
			     const struct tensor *tensor, size_t first, size_t count);
size_t samples_argmax(const struct samples *samples, size_t sample, const struct tensor *tensor);

/* One sample, which shares the memory of the others. */
struct samples samples_slice(const struct samples *samples, size_t sample);

static inline uint8_t *
samples_bytes(const struct samples *samples, size_t sample)
{
	return samples->bytes + sample * samples->tensors->nb_bytes;
}

static inline float *
samples_floats(const struct samples *samples, size_t sample)
{
	return samples->floats + sample * samples->tensors->nb_elements;
}

#endif /* TEST_MLDEV_SAMPLES_H */
