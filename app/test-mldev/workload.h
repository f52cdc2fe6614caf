/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef TEST_MLDEV_WORKLOAD_H
#define TEST_MLDEV_WORKLOAD_H

/* A started model with its samples. Each function gives 0, or -1 after reporting the error. */

#include "model.h"
#include "samples.h"

struct workload {
	const struct filelist *files;
	struct model model;
	struct samples inputs;
	struct samples reference; /* Empty if there is none. */
	struct samples results;
	json_t *report; /* Borrowed; may be NULL. */
};

/* Adds an entry to the report's "models". Call workload_close() after a failure too. */
int workload_open(struct workload *workload, struct device *device, const struct filelist *files,
		  json_t *report);

/* Shows the results if asked to, and writes the output files. */
int workload_publish(const struct workload *workload);

/* After a run that passed: says what was checked, and publishes the results. */
int workload_deliver(const struct workload *workload, uint64_t repetitions);

/* Ends a test of the workload, whose outcome so far is ret, and returns its final outcome. */
int workload_close(struct workload *workload, int ret);

#endif /* TEST_MLDEV_WORKLOAD_H */
