/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs ops for their results. Each function gives 0, or -1 after reporting the error. */

#ifndef TEST_MLDEV_INFERENCE_H
#define TEST_MLDEV_INFERENCE_H

#include "workload.h"

/*
 * Runs each sample of the workloads, which share a device and its queues, this many times, and
 * hands every result to its workload. A wrong result does not end the run: ask workload_matched().
 */
int inference_run(struct workload *workloads, unsigned int nb_workloads, uint64_t repetitions);

/* Timed ops' outputs are not read, so any that are to be checked or shown need a run of their own.
 */
int inference_before_timing(struct workload *workload);

#endif /* TEST_MLDEV_INFERENCE_H */
