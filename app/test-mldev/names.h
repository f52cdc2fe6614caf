/* SPDX-License-Identifier: BSD-3-Clause */

/* The names that a model gives to single values: its features, categories and classes. */

#ifndef TEST_MLDEV_NAMES_H
#define TEST_MLDEV_NAMES_H

#include "tensors.h"

/* Points the tensors at those lists of the metadata that fit them. They borrow the lists. */
void names_attach(struct tensors *inputs, struct tensors *outputs, const json_t *metadata);

/* A new array with a name for each value of a sample: its feature's, "PORT" or "PORT[INDEX]". */
json_t *names_of_values(const struct tensors *tensors);

/* Whether names_of_values() are names that the model's author chose, not mere positions. */
bool names_are_chosen(const struct tensors *tensors);

/* The class that a label, or a position among the scores, stands for. NULL if it is unknown. */
const json_t *names_class(const struct tensor *tensor, long double index);

#endif /* TEST_MLDEV_NAMES_H */
