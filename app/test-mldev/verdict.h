/* SPDX-License-Identifier: BSD-3-Clause */

/* What a model's outputs decide, such as a sample's class, as opposed to their exact values. */

#ifndef TEST_MLDEV_VERDICT_H
#define TEST_MLDEV_VERDICT_H

#include "samples.h"

enum verdict_kind {
	VERDICT_NONE,	 /* The output is a quantity. */
	VERDICT_LABEL,	 /* It is the verdict itself. */
	VERDICT_LARGEST, /* The verdict is which of its scores is the largest. */
	VERDICT_HALF,	 /* It is a probability, and the verdict is whether that is above 0.5. */
};

struct verdict_rule {
	enum verdict_kind kind;
	unsigned int output;
	size_t width; /* How many values make one verdict. A fixed batch has several verdicts. */
};

/* Takes the first label among the outputs, or else the first output. */
struct verdict_rule verdict_choose(const struct samples *reference);

/* Compares a single result with that sample of the reference. */
bool verdict_differs(struct verdict_rule rule, const struct samples *result,
		     const struct samples *reference, size_t sample);

/* Words that go before the output's name, such as "the largest value of". */
const char *verdict_describe(struct verdict_rule rule);

#endif /* TEST_MLDEV_VERDICT_H */
