/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds, starts and closes a device, and reports its errors and counters. */

#include <inttypes.h>
#include <stdlib.h>

#include <rte_errno.h>

#include "device.h"

int
device_check_call(const char *subject, const char *function, int result)
{
	watchdog_watch(NULL);
	if (result != 0)
		return FAIL("%s: %s failed: %s", subject, function, rte_strerror(abs(result)));
	return 0;
}

int
device_find(struct device *device, int16_t id, const struct options *options)
{
	*device = (struct device){.id = id, .options = options};
	if (rte_ml_dev_count() == 0)
		return FAIL("no ML device: add one with --vdev=ml_qdev or -a, or see above why it "
			    "failed");
	if (!rte_ml_dev_is_valid_dev(id))
		return FAIL("there is no ML device %d: EAL found %u", id, rte_ml_dev_count());
	if (DEVICE_CALL("device", rte_ml_dev_info_get, id, &device->info) < 0)
		return -1;
	if (device->info.driver_name == NULL)
		device->info.driver_name = "device";
	return 0;
}

struct device_config
device_requested_config(const struct device *device)
{
	const struct options *options = device->options;

	return (struct device_config){
		.nb_models = 1,
		.nb_queue_pairs = options->queue_pairs,
		.queue_size = options->queue_size != 0 ? options->queue_size : 1,
	};
}

static int
check_limit(const struct device *device, const char *what, uint16_t asked, uint16_t limit)
{
	if (asked > limit)
		return FAIL("%s allows at most %u %s, not %u", device->info.driver_name, limit,
			    what, asked);
	return 0;
}

int
device_start(struct device *device, struct device_config config)
{
	const struct rte_ml_dev_info *info = &device->info;
	struct rte_ml_dev_qp_conf queue = {.nb_desc = config.queue_size};
	struct rte_ml_dev_config setup = {
		.socket_id = device->options->socket_id,
		.nb_models = config.nb_models,
		.nb_queue_pairs = config.nb_queue_pairs,
	};

	if (check_limit(device, "models", config.nb_models, info->max_models) < 0 ||
	    check_limit(device, "queue pairs", config.nb_queue_pairs, info->max_queue_pairs) < 0 ||
	    check_limit(device, "ops in a queue", config.queue_size, info->max_desc) < 0 ||
	    DEVICE_CALL(info->driver_name, rte_ml_dev_configure, device->id, &setup) < 0)
		return -1;
	device->configured = true;
	device->config = config;

	for (uint16_t qp = 0; qp < config.nb_queue_pairs; qp++) {
		if (DEVICE_CALL(info->driver_name, rte_ml_dev_queue_pair_setup, device->id, qp,
				&queue, setup.socket_id) < 0)
			return -1;
	}
	if (DEVICE_CALL(info->driver_name, rte_ml_dev_start, device->id) < 0)
		return -1;
	device->started = true;
	return 0;
}

int
device_stop(struct device *device)
{
	if (!device->started)
		return 0;
	device->started = false;
	return DEVICE_CALL(device->info.driver_name, rte_ml_dev_stop, device->id);
}

int
device_close(struct device *device)
{
	if (device_stop(device) < 0)
		return -1;
	if (!device->configured)
		return 0;
	device->configured = false;
	return DEVICE_CALL(device->info.driver_name, rte_ml_dev_close, device->id);
}

int
device_run_jobs(struct device *device, const char *label, struct job **jobs, unsigned int count)
{
	if (jobs_run(&(struct job_list){label, jobs, count, device->options->timeout}) == 0)
		return 0;
	device_stop(device);
	return -1;
}

void
device_report_stall(const struct device *device, uint16_t qp, uint64_t nb_enqueued,
		    uint64_t nb_dequeued)
{
	double seconds = device->options->timeout;

	if (nb_enqueued > nb_dequeued)
		report_error("queue pair %u stalled or lost ops: %" PRIu64 " of %" PRIu64
			     " have not come back after %g s (see --timeout)",
			     qp, nb_enqueued - nb_dequeued, nb_enqueued, seconds);
	else
		report_error("queue pair %u stalled: it is empty but has accepted no op for %g s",
			     qp, seconds);
}

int
device_report_op(const struct device *device, struct rte_ml_op *op, const char *subject)
{
	struct rte_ml_op_error error = {0};

	if (op->status != RTE_ML_OP_STATUS_ERROR)
		return FAIL("%s: the op came back unprocessed", subject);
	rte_ml_op_error_get(device->id, op, &error);
	return FAIL("%s: the op failed with code %#" PRIx64 ": %.*s", subject, error.errcode,
		    RTE_ML_STR_MAX, error.message);
}

static void
add_counter(json_t *report, const char *name, uint64_t value)
{
	report_append(report, "stats",
		      json_pack("{s:o, s:o}", "counter", report_text(name), "value",
				report_integer(value)));
}

static int
report_xstats(const struct device *device, enum rte_ml_dev_xstats_mode mode, int32_t model_id,
	      json_t *report)
{
	int count = rte_ml_dev_xstats_names_get(device->id, mode, model_id, NULL, 0), ret = 0;
	struct rte_ml_dev_xstats_map *names = checked_calloc(RTE_MAX(count, 0), sizeof(*names));

	if (names == NULL)
		return -1;
	if (count > 0 && rte_ml_dev_xstats_names_get(device->id, mode, model_id, names, count) < 0)
		ret = FAIL("%s: cannot list the xstats", device->info.driver_name);
	for (int i = 0; i < count && ret == 0; i++) {
		uint64_t value;

		names[i].name[RTE_ML_STR_MAX - 1] = '\0';
		if (rte_ml_dev_xstats_get(device->id, mode, model_id, &names[i].id, &value, 1) == 1)
			add_counter(report, names[i].name, value);
		else
			ret = FAIL("%s: cannot read xstat %s", device->info.driver_name,
				   names[i].name);
	}
	free(names);
	report_table(json_object_get(report, "stats"));
	return ret;
}

int
device_report_stats(const struct device *device, json_t *report)
{
	struct rte_ml_dev_stats stats;

	if (!device->options->stats)
		return 0;
	if (rte_ml_dev_stats_get(device->id, &stats) == 0) {
		add_counter(report, "stats.enqueued_count", stats.enqueued_count);
		add_counter(report, "stats.dequeued_count", stats.dequeued_count);
		add_counter(report, "stats.enqueue_err_count", stats.enqueue_err_count);
		add_counter(report, "stats.dequeue_err_count", stats.dequeue_err_count);
	}
	report_line("Device %d", device->id);
	return report_xstats(device, RTE_ML_DEV_XSTATS_DEVICE, -1, report);
}

int
device_report_model_stats(const struct device *device, uint16_t model_id, json_t *report)
{
	if (!device->options->stats || report == NULL)
		return 0;
	return report_xstats(device, RTE_ML_DEV_XSTATS_MODEL, model_id, report);
}
