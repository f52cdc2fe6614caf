/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef FLOW_WATCH_REQUIRE_H
#define FLOW_WATCH_REQUIRE_H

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

#endif /* FLOW_WATCH_REQUIRE_H */
