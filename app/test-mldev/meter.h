/* SPDX-License-Identifier: BSD-3-Clause */

/* Drives one model's ops through all queue pairs of its device, and times them. */

#ifndef TEST_MLDEV_METER_H
#define TEST_MLDEV_METER_H

#include "latencies.h"
#include "workload.h"

/* It ends at whichever limit comes first. */
struct trial {
	const char *label;
	uint16_t burst_size;
	double rate;	 /* Ops per second offered; 0 for as many as the queues take. */
	double seconds;	 /* 0 for no limit. */
	uint64_t nb_ops; /* Likewise. */
};

struct measurement {
	uint64_t nb_ops;
	double seconds;
	double cpu_share;	  /* How much of the time the main lcore had a CPU. */
	struct latencies latency; /* In TSC cycles. */
};

/* The trial that --rate, --duration and --repetitions ask for. */
struct trial meter_trial(const struct options *options, const char *label, uint16_t burst_size);

/* Runs the warm-up, then the trial. Returns 0, or -1 after reporting the error. */
int meter_run(const struct workload *workload, struct trial trial, double warmup_seconds,
	      struct measurement *measurement);

#endif /* TEST_MLDEV_METER_H */
