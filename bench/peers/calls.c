/* SPDX-License-Identifier: BSD-3-Clause */

/* Times prepared calls, so that Python's own time counts against no runtime. */

#include <time.h>

#include "host.h"

static uint64_t
now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

static uint64_t
time_calls(clockid_t clock, const struct bench_call *calls, size_t nb_calls, size_t first,
	   size_t count)
{
	const struct bench_call *call = calls + first;
	uint64_t start = now(clock);

	while (count-- > 0) {
		const uintptr_t *args = call->args;

		call->function(args[0], args[1], args[2], args[3], args[4], args[5], args[6],
			       args[7]);
		if (++call == calls + nb_calls)
			call = calls;
	}
	return now(clock) - start;
}

/* The process's clock counts any threads of a peer's, and stands still for other processes. */
uint64_t
bench_time_calls(const struct bench_call *calls, size_t nb_calls, size_t first, size_t count)
{
	return time_calls(CLOCK_PROCESS_CPUTIME_ID, calls, nb_calls, first, count);
}

void
bench_time_each(const struct bench_call *calls, size_t nb_calls, uint64_t *times, size_t count)
{
	for (size_t i = 0; i < count; i++)
		times[i] = time_calls(CLOCK_MONOTONIC, calls, nb_calls, i % nb_calls, 1);
}
