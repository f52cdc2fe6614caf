/* SPDX-License-Identifier: BSD-3-Clause */

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <rte_eal.h>

#include "eal.h"
#include "file.h"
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
static json_t *report;
static FILE *json_stream; /* Standard output, if the JSON goes there. */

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
write_json(FILE *file, const void *content)
{
	json_dumpf(content, file, JSON_INDENT(2));
	fputc('\n', file);
}

/* Returns the exit status. Any error on the way has failed the test. */
static int
conclude(void)
{
	const char *error = report_first_error();

	json_object_set_new(report, "result", json_string(error == NULL ? "success" : "failure"));
	if (error != NULL)
		json_object_set_new(report, "error", report_text(error));
	if (json_stream != NULL) {
		write_json(json_stream, report);
		if (fclose(json_stream) != 0)
			report_error("cannot write to standard output: %m");
	} else if (options.json != NULL) {
		file_write(options.json, write_json, report);
	}
	printf("Result: %s\n", report_first_error() == NULL ? "Success" : "Failed");
	return report_first_error() == NULL ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void
exit_from_hang(void)
{
	_exit(conclude());
}

static void
run_test(const struct test *test)
{
	struct device device;

	if (device_find(&device, options.dev_id, &options) < 0)
		return;
	json_object_set_new(report, "driver", report_text(device.info.driver_name));
	if (test->run(&device, report) == 0)
		device_report_stats(&device, report);
	device_close(&device);
}

/* Gives standard output to the JSON alone; all else that is printed goes to standard error. */
static void
reserve_stdout(void)
{
	json_stream = fdopen(dup(STDOUT_FILENO), "w");
	dup2(STDERR_FILENO, STDOUT_FILENO);
}

int
main(int argc, char **argv)
{
	int eal_argc, separator = split_arguments(argc, argv, &eal_argc), status;
	const struct test *test;
	bool eal_started;

	setlinebuf(stdout);
	/* Past a limit on file size, fail the write and tidy up instead of dying in mid-file. */
	signal(SIGXFSZ, SIG_IGN);
	if (options_parse(&options, argc - separator, argv + separator) < 0)
		return EXIT_FAILURE;
	if (options.help) {
		options_print_help();
		return EXIT_SUCCESS;
	}
	test = choose_test();
	if (test == NULL)
		return EXIT_FAILURE;
	if (options.json != NULL && strcmp(options.json, "-") == 0)
		reserve_stdout();
	report = json_pack("{s:s}", "test", test->name);

	eal_started = eal_start(eal_argc, argv,
				(struct eal_needs){options.queue_pairs, test->nb_devices}) == 0;
	if (eal_started &&
	    watchdog_start(options.timeout * TIMEOUTS_PER_CALL, exit_from_hang) == 0) {
		run_test(test);
		watchdog_stop();
	}
	status = conclude();
	json_decref(report);
	if (eal_started)
		rte_eal_cleanup();
	return status;
}
