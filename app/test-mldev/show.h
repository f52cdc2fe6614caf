/* SPDX-License-Identifier: BSD-3-Clause */

/* Lets the user look at a few samples and their results. */

#ifndef TEST_MLDEV_SHOW_H
#define TEST_MLDEV_SHOW_H

#include <jansson.h>

#include "samples.h"

/* Prints the start of each tensor of the first samples. The report gets their whole outputs. */
void show_samples(const struct samples *inputs, const struct samples *results, size_t count,
		  json_t *report);

#endif /* TEST_MLDEV_SHOW_H */
