/* SPDX-License-Identifier: BSD-3-Clause */

/* Fuzzes the reader of TFLite files. */

#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "tflite/tflite.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed);
/* Only libFuzzer has this, and only libFuzzer mutates. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) __attribute__((weak));

static uint32_t
other_number(unsigned int *seed)
{
	uint32_t power = 1U << rand_r(seed) % 32;

	return rand_r(seed) % 4 != 0 ? rand_r(seed) % 24U - 4 : power - rand_r(seed) % 2U;
}

/*
 * Moving bytes breaks a flatbuffer's offsets, so half the time this changes one word that looks
 * like a dimension, an index or an option. More of the files then load, and reach the kernels.
 */
size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int seed)
{
	size_t nb_words = size / sizeof(int32_t);

	if (nb_words == 0 || rand_r(&seed) % 2 == 0)
		return LLVMFuzzerMutate(data, size, max_size);
	for (size_t tries = 0; tries < nb_words; tries++) {
		uint8_t *at = data + rand_r(&seed) % nb_words * sizeof(int32_t);
		int32_t word;

		memcpy(&word, at, sizeof(word));
		/* Offsets are multiples of 4. */
		if (word >= -4 && word <= 40 && (word % 4 != 0 || rand_r(&seed) % 4 == 0)) {
			memcpy(at, &(uint32_t){other_number(&seed)}, sizeof(word));
			break;
		}
	}
	return size;
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (qnn_tflite_matches(data, size))
		fuzz_model(data, size);
	return 0;
}
