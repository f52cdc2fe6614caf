/* SPDX-License-Identifier: BSD-3-Clause */

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_eal.h>

#include "eal.h"
#include "outcome.h"
#include "result_paths.h"
#include "tests.h"

/* A call may take longer than --timeout allows an op: one call can run a burst, or load a model. */
#define TIMEOUTS_PER_CALL 3

static const struct test {
	const char *name;
	int (*run)(struct device *device, json_t *report);
	unsigned int nb_devices;
} tests[] = {
	{"device_ops", test_device_ops, 1},
	{"model_ops", test_model_ops, 1},
	{"inference_ordered", test_inference_ordered, 1},
	{"inference_interleave", test_inference_interleave, 1},
	{"info", test_info, 1},
	{"perf", test_perf, 1},
	{"compare", test_compare, 2},
};

static struct options options;

/* Returns the index of the argument after which the tool's own options begin. */
static int
split_arguments(int argc, char **argv, int *eal_argc)
{
	for (*eal_argc = 1; *eal_argc < argc; ++*eal_argc) {
		if (strcmp(argv[*eal_argc], "--") == 0)
			return *eal_argc;
		if (options_include(argv[*eal_argc]))
			break;
	}
	return *eal_argc - 1;
}

static const struct test *
choose_test(void)
{
	const struct test *test = tests;

	while (test < tests + RTE_DIM(tests) && strcmp(test->name, options.test) != 0)
		test++;
	if (test == tests + RTE_DIM(tests))
		report_error("there is no test '%s'; see --help", options.test);
	else if (options.nb_models == 0 && test->run != test_device_ops)
		report_error("--test=%s needs --models or --filelist", test->name);
	else if (options.nb_burst_sizes > 1 && test->run != test_perf)
		report_error("only --test=perf takes several burst sizes");
	else
		return test;
	return NULL;
}

static void
exit_from_hang(void)
{
	_exit(outcome_finish());
}

static void
run_test(const struct test *test, json_t *report)
{
	struct device device;

	if (device_find(&device, options.dev_id, &options) < 0)
		return;
	json_object_set_new(report, "driver", report_text(device.info.driver_name));
	if (test->run(&device, report) == 0)
		device_report_stats(&device, report);
	device_close(&device);
}

int
main(int argc, char **argv)
{
	int eal_argc, separator = split_arguments(argc, argv, &eal_argc), status;
	const struct test *test = NULL;
	bool eal_started = false;
	json_t *report;

	setlinebuf(stdout);
	/* Past a limit on file size, fail the write and tidy up instead of dying in mid-file. */
	signal(SIGXFSZ, SIG_IGN);
	/* Likewise when a pipe's reader has gone, so that the report tells of it. */
	signal(SIGPIPE, SIG_IGN);
	if (options_parse(&options, argc - separator, argv + separator) == 0) {
		if (options.help) {
			options_print_help();
			return outcome_check_stdout() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
		}
		if (result_paths_check(&options) == 0)
			test = choose_test();
	}
	report = json_pack("{s:o}", "test", report_text(options.test));
	if (outcome_begin(options.json, report) == 0 && test != NULL)
		eal_started =
			eal_start(eal_argc, argv,
				  (struct eal_needs){options.queue_pairs, test->nb_devices}) == 0;
	if (eal_started &&
	    watchdog_start(options.timeout * TIMEOUTS_PER_CALL, exit_from_hang) == 0) {
		run_test(test, report);
		watchdog_stop();
	}
	status = outcome_finish();
	json_decref(report);
	if (eal_started)
		rte_eal_cleanup();
	return status;
}
