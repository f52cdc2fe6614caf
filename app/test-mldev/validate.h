/* SPDX-License-Identifier: BSD-3-Clause */

/* Checks results against a reference, and keeps count of all that differ. */

#ifndef TEST_MLDEV_VALIDATE_H
#define TEST_MLDEV_VALIDATE_H

#include <pthread.h>

#include "options.h"
#include "verdict.h"

/* Fills an op's output before it runs: huge as a float of any width, and rare as an integer. */
#define UNWRITTEN_BYTE 0x7b

#define WORST_MISMATCHES 5

/* A value beyond its tolerance. */
struct mismatch {
	size_t sample;
	const struct tensor *tensor;
	size_t index;
	long double value;
	long double reference;
	long double error;
	long double allowed;
};

struct validation {
	const struct samples *reference;
	struct tolerance tolerance;
	struct verdict_rule rule;

	pthread_mutex_t lock; /* Guards the rest. */
	uint8_t *marks;	      /* For each sample, what has been counted for it. */
	uint64_t nb_failed_ops;
	size_t nb_failed_samples;
	size_t nb_other_labels;
	struct mismatch first; /* In the lowest sample that failed. */
	struct samples first_result;
	struct mismatch worst[WORST_MISMATCHES]; /* Of different samples, the worst first. */
	unsigned int nb_worst;
};

/* How far a value is from its reference: 0 between NaNs, infinite between a NaN and a number. */
long double validate_error(long double value, long double reference);

/* results shows what form they will have. Returns 0, or -1 after reporting the error. */
int validation_init(struct validation *validation, const struct samples *results,
		    const struct samples *reference, struct tolerance tolerance);

/* Also takes a zeroed one. */
void validation_free(struct validation *validation);

/* Checks a single result against that sample of the reference. Any thread may call it. */
void validation_check(struct validation *validation, const struct samples *result, size_t sample);

/* Returns true if all passed. Otherwise fails the test, and adds "mismatches" to the report. */
bool validation_conclude(const struct validation *validation, const char *model, json_t *report);

#endif /* TEST_MLDEV_VALIDATE_H */
