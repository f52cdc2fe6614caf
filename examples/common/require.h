/* SPDX-License-Identifier: BSD-3-Clause */

/* Checks that end the program, which keep the examples short. */

#ifndef EXAMPLES_REQUIRE_H
#define EXAMPLES_REQUIRE_H

#include <math.h>
#include <stdlib.h>

#include <rte_common.h>
#include <rte_errno.h>

/* Ends the program with a message unless the condition holds. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : rte_exit(EXIT_FAILURE, __VA_ARGS__))

/* Likewise, for a call that returns 0 or a negative errno. */
#define CHECK(call) check_result(call, #call)

static inline void
check_result(int ret, const char *call)
{
	REQUIRE(ret == 0, "%s: %s\n", call, rte_strerror(-ret));
}

static inline float
require_number(const char *text)
{
	char *end;
	float number = strtof(text, &end);

	REQUIRE(end != text && *end == '\0' && !isnan(number), "Not a number: %s\n", text);
	return number;
}

#endif /* EXAMPLES_REQUIRE_H */
