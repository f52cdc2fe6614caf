/* SPDX-License-Identifier: BSD-3-Clause */

/* Converts samples between float32 and the model's types with the device's own functions. */

#ifndef TEST_MLDEV_CONVERTER_H
#define TEST_MLDEV_CONVERTER_H

#include "model.h"

struct converter {
	const struct model *model;
	struct buffer floats;
	struct buffer model_types;
	void *memory;
};

/* These give 0, or -1 after reporting the error. A converter serves one side, in one thread. */
int converter_init(struct converter *converter, const struct model *model,
		   const struct tensors *tensors);
int converter_quantize(const struct converter *converter, const float *values, void *bytes);
int converter_dequantize(const struct converter *converter, struct buffer output, float *values);
void converter_free(struct converter *converter);

#endif /* TEST_MLDEV_CONVERTER_H */
