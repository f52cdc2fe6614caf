/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds EAL's command line, so that the tool runs without hugepages, root or any EAL option. */

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>
#include <rte_eal.h>
#include <rte_errno.h>

#include "eal.h"
#include "extensions.h"
#include "report.h"

#define MAX_ARGUMENTS 256

struct arguments {
	char *values[MAX_ARGUMENTS];
	int count;
};

/* The pages of this heap cost nothing until they are used. */
static char *const portable_options[] = {
	"--no-huge",   "-m1024",	 "--no-pci",
	"--no-shconf", "--no-telemetry", "--log-level=lib.eal:warning",
};

static bool
starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static unsigned int
count_option(int argc, char **argv, const char *prefix)
{
	unsigned int count = 0;

	for (int i = 1; i < argc; i++)
		count += starts_with(argv[i], prefix);
	return count;
}

/* Whether the options say nothing about the machine: its memory, cores or buses. */
static bool
leaves_machine_open(int argc, char **argv)
{
	return count_option(argc, argv, "-") ==
	       count_option(argc, argv, "--vdev") + count_option(argc, argv, "-d") +
		       count_option(argc, argv, "--log-level") +
		       count_option(argc, argv, "--force-max-simd-bitwidth");
}

static void
add(struct arguments *arguments, char *value)
{
	if (arguments->count < MAX_ARGUMENTS - 1)
		arguments->values[arguments->count++] = value;
	else
		report_error("too many EAL options");
}

/* Each lcore may run on any allowed CPU, so that it and the driver's threads can find idle ones. */
static char *
lcores_option(unsigned int nb_lcores)
{
	static char option[32 + CPU_SETSIZE * sizeof("1023,")];
	cpu_set_t allowed;
	int length;

	sched_getaffinity(0, sizeof(allowed), &allowed);
	nb_lcores = RTE_MIN(nb_lcores, (unsigned int)CPU_COUNT(&allowed));
	length = sprintf(option, "--lcores=(0-%u)@(",
			 RTE_MIN(nb_lcores, (unsigned int)RTE_MAX_LCORE) - 1);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &allowed))
			length += sprintf(option + length, "%d,", cpu);
	}
	option[length - 1] = ')';
	return option;
}

/* The longer options are never freed, as EAL keeps pointers into its arguments. */
static void
add_layer_stats(struct arguments *arguments)
{
	for (int i = 1; i < arguments->count; i++) {
		char *value = arguments->values[i];
		bool names_qdev = starts_with(value, "--vdev=ml_qdev") ||
				  (strcmp(arguments->values[i - 1], "--vdev") == 0 &&
				   starts_with(value, "ml_qdev"));

		if (names_qdev && asprintf(&arguments->values[i], "%s,layer_stats=1", value) < 0)
			report_error("out of memory");
	}
}

static void
add_driver(struct arguments *arguments)
{
	char *plugin = getenv("QDEV_PLUGIN");

	if (plugin != NULL && *plugin != '\0') {
		add(arguments, "-d");
		add(arguments, plugin);
	} else {
		extensions_load_installed_driver();
	}
}

int
eal_start(int argc, char **argv, struct eal_needs needs)
{
	unsigned int nb_vdevs = count_option(argc, argv, "--vdev");
	bool use_defaults = leaves_machine_open(argc, argv);
	static struct arguments arguments;
	int used;

	add(&arguments, argv[0]);
	if (use_defaults) {
		for (unsigned int i = 0; i < RTE_DIM(portable_options); i++)
			add(&arguments, portable_options[i]);
		add(&arguments, lcores_option(needs.nb_lcores));
	}
	for (int i = 1; i < argc; i++)
		add(&arguments, argv[i]);
	if (use_defaults && nb_vdevs == 0)
		add(&arguments, "--vdev=ml_qdev");
	if (use_defaults && nb_vdevs < 2 && needs.reference_device)
		add(&arguments, "--vdev=ml_qdev_reference,precise=1");
	if (needs.layer_stats)
		add_layer_stats(&arguments);
	if (count_option(argc, argv, "-d") == 0)
		add_driver(&arguments);
	if (report_first_error() != NULL)
		return -1;

	used = rte_eal_init(arguments.count, arguments.values);
	if (used >= arguments.count - 1)
		return 0;
	if (used >= 0)
		return FAIL("unexpected argument '%s'; see --help", arguments.values[used + 1]);
	return FAIL("EAL did not start: %s. %s", rte_strerror(rte_errno),
		    use_defaults ? "Check the device's arguments, and that its driver is installed "
				   "or named by -d or QDEV_PLUGIN" :
				   "With no EAL options but --vdev, no hugepages are needed");
}
