/* SPDX-License-Identifier: BSD-3-Clause */

/* Compares results and ports with what a case expects. */

#ifndef COMPARE_H
#define COMPARE_H

#include "case.h"

/* The slack is in real units, and adds to the case's tolerance. */
bool compare_outputs(struct test_case *test, const struct qnn_signature *signature,
		     const uint8_t *got, const uint8_t *want, double slack);

bool compare_signature(struct test_case *test, const struct qnn_signature *signature);

#endif /* COMPARE_H */
