/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Loads the model on standard input, and prints as key=value its metadata, its ports' names and
 * the memory that it keeps.
 */

#include <stdio.h>
#include <stdlib.h>

#include "qnn.h"

#define MAX_SIZE (1 << 26)

static void *
counted_alloc(void *total, size_t size)
{
	*(size_t *)total += size;
	return calloc(1, size);
}

static void
counted_free(void *total, void *memory, size_t size)
{
	*(size_t *)total -= size;
	free(memory);
}

int
main(void)
{
	static char file[MAX_SIZE];
	size_t kept = 0;
	const struct qnn_config config = {.isa = simd_isa_best(simd_isa_default_bitwidth()),
					  .allocator = {counted_alloc, counted_free, &kept}};
	const struct qnn_signature *signature;
	struct qnn_error error;
	struct qnn_model *model;

	if (qnn_model_load(file, fread(file, 1, MAX_SIZE, stdin), &config, &model, &error) != 0) {
		fprintf(stderr, "%s\n", error.text);
		return EXIT_FAILURE;
	}
	signature = qnn_model_signature(model);
	for (uint32_t i = 0; i < signature->nb_metadata; i++)
		printf("%s=%s\n", signature->metadata[i].key, signature->metadata[i].value);
	for (uint32_t i = 0; i < signature->nb_inputs; i++)
		printf("input %u=%s\n", i, signature->inputs[i].name);
	for (uint32_t i = 0; i < signature->nb_outputs; i++)
		printf("output %u=%s\n", i, signature->outputs[i].name);
	printf("kept bytes=%zu\n", kept);
	qnn_model_free(model);
	return EXIT_SUCCESS;
}
