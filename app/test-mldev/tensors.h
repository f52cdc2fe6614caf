/* SPDX-License-Identifier: BSD-3-Clause */

/* One side of a model, its inputs or its outputs, and where each tensor lies in a sample. */

#ifndef TEST_MLDEV_TENSORS_H
#define TEST_MLDEV_TENSORS_H

#include <jansson.h>

#include <rte_mldev.h>

#include "npy.h"

struct tensor {
	struct rte_ml_io_info info; /* Its shape belongs to the driver. */
	struct scalar_type type;
	const char *type_name;
	unsigned int index;    /* Among the model's inputs or outputs. */
	const json_t *classes; /* NULL, or the names behind a label or a list of scores. */
	size_t first_byte;     /* In a sample of the model's own types, without padding. */
	size_t first_element;  /* In a sample of float32 values. */
};

struct tensors {
	const char *role; /* "input" or "output". */
	struct tensor *list;
	unsigned int count;
	size_t nb_bytes; /* Of one sample, as is nb_elements. */
	size_t nb_elements;
	uint16_t nb_batches;
	bool split;
	const json_t *features;	  /* NULL, or a name for each value of a sample. */
	const json_t *categories; /* NULL, or for some of those names what their codes mean. */
};

#define SHAPE_TEXT_SIZE (NPY_MAX_DIMS * sizeof("18446744073709551615, ") + 4)

/* Checks the driver's description. Returns 0, or -1 after reporting the error. */
int tensors_init(struct tensors *tensors, const struct rte_ml_model_info *model, bool outputs);
void tensors_free(struct tensors *tensors);

/* The first tensor with this name, or NULL. */
const struct tensor *tensors_find(const struct tensors *tensors, const char *name);

/* Whether it is one plain integer. */
bool tensor_is_label(const struct tensor *tensor);

/* Whether it holds integers that stand for other numbers through a scale or a zero point. */
bool tensor_is_quantized(const struct tensor *tensor);

struct npy_shape tensor_shape(const struct tensor *tensor);

/* Formats a shape or an index as "[1, 16]". */
const char *shape_text(const struct npy_shape *shape, char text[SHAPE_TEXT_SIZE]);

#endif /* TEST_MLDEV_TENSORS_H */
