/* SPDX-License-Identifier: BSD-3-Clause */

/* A started model with its samples. Each function gives 0, or -1 after reporting the error. */

#ifndef TEST_MLDEV_WORKLOAD_H
#define TEST_MLDEV_WORKLOAD_H

#include "model.h"
#include "validate.h"

struct workload {
	const struct filelist *files;
	struct model model;
	struct tensors outputs; /* The model's, or the one that --only_output names. */
	struct tensor only_output;
	struct samples inputs;
	struct samples reference; /* Empty if there is none. Like the results, it holds outputs. */
	struct samples results;
	struct validation validation;
	json_t *report; /* Borrowed; may be NULL. */
};

/* Takes the four steps below in turn. Call workload_close() after a failure too. */
int workload_open(struct workload *workload, struct device *device, const struct filelist *files,
		  json_t *report);

/* Loads and starts the model, and adds an entry to the report's "models". */
int workload_load(struct workload *workload, struct device *device, const struct filelist *files,
		  json_t *report);

/* Obeys --only_output. */
int workload_select_output(struct workload *workload);

/* Reads the inputs, or generates them. */
int workload_get_inputs(struct workload *workload);

/* Quantizes the inputs, reads the reference and makes room for the results. */
int workload_prepare(struct workload *workload);

/* Takes one op's outputs, all of them: checks them, and keeps those of the first repetition. */
void workload_take_result(struct workload *workload, uint64_t op_number,
			  const struct samples *result);

/* After a run: true if it matched the reference. Otherwise it has failed the test. */
bool workload_matched(const struct workload *workload);

/* Shows the results if asked to, and writes the output files. */
int workload_publish(const struct workload *workload);

/* After a run that passed: says what was checked, and publishes the results. */
int workload_deliver(const struct workload *workload, uint64_t repetitions);

/* Ends a test of the workload, whose outcome so far is ret, and returns its final outcome. */
int workload_close(struct workload *workload, int ret);

#endif /* TEST_MLDEV_WORKLOAD_H */
