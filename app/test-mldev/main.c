/* SPDX-License-Identifier: BSD-3-Clause */

/* qdev-test-mldev: reads the options, starts EAL, and runs the test that they name. */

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
} tests[] = {
	{"device_ops", test_device_ops},
	{"model_ops", test_model_ops},
	{"inference_ordered", test_inference_ordered},
	{"inference_interleave", test_inference_interleave},
	{"info", test_info},
	{"perf", test_perf},
	{"profile", test_profile},
	{"compare", test_compare},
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
	else if (options.ref_model != NULL && test->run != test_compare)
		report_error("only --test=compare takes --ref_model");
	else if (options.ref_model != NULL && options.quantized_io)
		report_error(
			"--ref_model needs real values, since two models' quantized ones differ: "
			"leave out --quantized_io");
	else
		return test;
	return NULL;
}

static struct eal_needs
needs_of(const struct test *test)
{
	return (struct eal_needs){
		.nb_lcores = options.queue_pairs,
		.reference_device =
			test->run == test_compare && options.ref_dev_id != options.dev_id,
		.layer_stats = test->run == test_profile,
	};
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
		eal_started = eal_start(eal_argc, argv, needs_of(test)) == 0;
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
