/* SPDX-License-Identifier: BSD-3-Clause */

/* An ML device. Each function that returns int gives 0, or -1 after reporting the error. */

#ifndef TEST_MLDEV_DEVICE_H
#define TEST_MLDEV_DEVICE_H

#include <rte_mldev.h>

#include "jobs.h"
#include "options.h"
#include "report.h"
#include "watchdog.h"

struct device_config {
	uint16_t nb_models;
	uint16_t nb_queue_pairs;
	uint16_t queue_size;
};

struct device {
	int16_t id;
	const struct options *options;
	struct rte_ml_dev_info info;
	struct device_config config;
	bool configured;
	bool started;
};

/* Makes a control call under the watchdog, and reports its failure against the subject. */
#define DEVICE_CALL(subject, function, ...) \
	(watchdog_watch(#function), device_check_call(subject, #function, function(__VA_ARGS__)))

int device_check_call(const char *subject, const char *function, int result);

int device_find(struct device *device, int16_t id, const struct options *options);

/* What the options ask for, with room for one model. The defaults are dpdk-test-mldev's. */
struct device_config device_requested_config(const struct device *device);

/* Configures the device, sets up its queue pairs and starts it. */
int device_start(struct device *device, struct device_config config);
int device_stop(struct device *device);

/* Stops and closes it, as far as it was started. */
int device_close(struct device *device);

/* Runs jobs that use the queues. If they fail, stops the device, which lets go of their ops. */
int device_run_jobs(struct device *device, const char *label, struct job **jobs,
		    unsigned int count);

/* Reports an op that has completed without success, and returns -1. */
int device_report_op(const struct device *device, struct rte_ml_op *op, const char *subject);

void device_report_stall(const struct device *device, uint16_t qp, uint64_t nb_enqueued,
			 uint64_t nb_dequeued);

/* Print the counters if --stats asks for them, and add them to the report. */
int device_report_stats(const struct device *device, json_t *report);
int device_report_model_stats(const struct device *device, uint16_t model_id, json_t *report);

#endif /* TEST_MLDEV_DEVICE_H */
