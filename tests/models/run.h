/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs a model in the least convenient way that qnn.h allows. */

#ifndef RUN_H
#define RUN_H

#include "qnn.h"

/* Bytes of one sample, whose tensors lie one after another. */
size_t sample_size(const struct qnn_port *ports, uint32_t count);

/*
 * Runs one batch of such samples, with each tensor in a misaligned buffer of its exact size and
 * with the scratch full of one byte. Returns the mask of the samples that failed.
 */
uint64_t run_samples(const struct qnn_model *model, const uint8_t *const *inputs, uint32_t count,
		     uint8_t *outputs, uint8_t scratch_byte);

#endif /* RUN_H */
