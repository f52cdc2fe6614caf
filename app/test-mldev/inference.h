/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef TEST_MLDEV_INFERENCE_H
#define TEST_MLDEV_INFERENCE_H

#include "workload.h"

/*
 * Runs each sample of the workloads, which share a device and its queues, this many times. Checks
 * every op, and keeps the first repetition's results. Returns 0, or -1 after reporting the error.
 */
int inference_run(struct workload *workloads, unsigned int nb_workloads, uint64_t repetitions);

#endif /* TEST_MLDEV_INFERENCE_H */
