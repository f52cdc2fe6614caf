/* SPDX-License-Identifier: BSD-3-Clause */

/* Loads the model on standard input, and prints its metadata and its ports' names as key=value. */

#include <stdio.h>
#include <stdlib.h>

#include "qnn.h"

#define MAX_SIZE (1 << 26)

int
main(void)
{
	static char file[MAX_SIZE];
	const struct qnn_config config = {.isa = simd_isa_best(simd_isa_default_bitwidth())};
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
	qnn_model_free(model);
	return EXIT_SUCCESS;
}
