/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef TEST_MLDEV_SAMPLES_H
#define TEST_MLDEV_SAMPLES_H

/* Samples of one side of a model, in the model's own types and as float32. */

#include "tensors.h"

/* The tensors for which the model's own types hold the data; float32 holds it for the rest. */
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

/* The index of the tensor's largest element. */
size_t samples_argmax(const struct samples *samples, size_t sample, const struct tensor *tensor);

/* A view of one sample. */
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
