/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Lines up the two sides of a comparison, whose models may differ in the order, names and types of
 * their ports. Each function gives 0, or -1 after reporting the error.
 */

#ifndef TEST_MLDEV_PAIRING_H
#define TEST_MLDEV_PAIRING_H

#include "workload.h"

/* Gives both loaded workloads the same inputs, from the tested one's file or generated. */
int pairing_share_inputs(struct workload *tested, struct workload *trusted);

/*
 * Lists the trusted model's outputs in the order of the tested one's, each at its own place in a
 * sample. Call tensors_free() after a failure too.
 */
int pairing_match_outputs(const struct workload *tested, const struct workload *trusted,
			  struct tensors *twins);

#endif /* TEST_MLDEV_PAIRING_H */
