/* SPDX-License-Identifier: BSD-3-Clause */

/* Starts DPDK's environment, with defaults for what the user leaves out. */

#ifndef TEST_MLDEV_EAL_H
#define TEST_MLDEV_EAL_H

#include <stdbool.h>

/* What a test needs of EAL when the user leaves the choice to the tool. */
struct eal_needs {
	unsigned int nb_lcores;
	bool reference_device; /* A second device, which computes in float64. */
	bool layer_stats;      /* Each ml_qdev device times its models' steps. */
};

/* Starts EAL with the user's options, argv[1] to argv[argc - 1], completed by defaults. */
int eal_start(int argc, char **argv, struct eal_needs needs);

#endif /* TEST_MLDEV_EAL_H */
