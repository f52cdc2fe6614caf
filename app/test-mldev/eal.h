/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef TEST_MLDEV_EAL_H
#define TEST_MLDEV_EAL_H

/* What a test needs of EAL when the user leaves the choice to the tool. */
struct eal_needs {
	unsigned int nb_lcores;
	unsigned int nb_devices; /* Any after the first is a reference, and computes in float64. */
};

/* Starts EAL with the user's options, argv[1] to argv[argc - 1], completed by defaults. */
int eal_start(int argc, char **argv, struct eal_needs needs);

#endif /* TEST_MLDEV_EAL_H */
