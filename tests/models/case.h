/* SPDX-License-Identifier: BSD-3-Clause */

/* A case folder: a model, its samples and what to expect. cases.py describes the files. */

#ifndef CASE_H
#define CASE_H

#include "folder.h"
#include "qnn.h"

#define CASE_MAX_DIMS 8

/* An element may be off by absolute + relative * |reference| + scaled * its tensor's largest. */
struct tolerance {
	double absolute;
	double relative;
	double scaled;
	double lsb; /* Instead of all three, for an integer. */
};

enum precise_check {
	PRECISE_UNLESS_QUANTIZED,
	PRECISE_OFF,
	PRECISE_OWN_TOLERANCE,
};

struct test_case {
	struct blob model, inputs, outputs;
	struct tolerance tolerance;
	enum precise_check precise;
	double precise_slack; /* In real units, for every type. */
	int refusal;	      /* The status that the load must return. */
	bool may_be_unsupported;
	uint64_t failing_samples;
	char message[256];   /* Part of the refusal's text. */
	char ports[8192];    /* A line for each. */
	char names[4096];    /* Of all inputs and outputs, joined by spaces. */
	char metadata[8192]; /* A line for each key. */
	struct qnn_dim dims[CASE_MAX_DIMS];
	char dim_names[CASE_MAX_DIMS][QNN_NAME_SIZE];
	uint32_t nb_dims;
	char problem[sizeof(struct qnn_error) + 512];
};

/* Extra lines apply after those of the folder's expect.txt, and may be NULL. */
bool case_open(struct test_case *test, const char *folder, const char *extra);
void case_close(struct test_case *test);

/* Records what is wrong. Always returns false. */
bool case_fail(struct test_case *test, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif /* CASE_H */
