/* SPDX-License-Identifier: BSD-3-Clause */

/* --test=perf: measures the rate and the latency of each model at several burst sizes. */

#include <math.h>

#include <rte_cycles.h>

#include "inference.h"
#include "meter.h"
#include "tests.h"

#define DEFAULT_QUEUE_SIZE 256
/* Below this share of the offered rate, the device has not kept up. */
#define SUSTAINED_SHARE 0.98
/* Below this share of a CPU, the figures say more about the machine's load than the device. */
#define UNDISTURBED_SHARE 0.9

struct sweep {
	const uint16_t *burst_sizes;
	unsigned int count;
};

static const uint16_t default_burst_sizes[] = {1, 8, 32, 128};

static double
latency_ns(const struct measurement *measurement, double fraction)
{
	return round(latencies_quantile(&measurement->latency, fraction) * NS_PER_S /
		     (double)rte_get_tsc_hz());
}

static void
report_measurement(const struct measurement *measurement, struct trial trial, json_t *report)
{
	double rate = (double)measurement->nb_ops / measurement->seconds;
	double p50 = latency_ns(measurement, 0.5), p99 = latency_ns(measurement, 0.99);
	double p999 = latency_ns(measurement, 0.999), max = latency_ns(measurement, 1);
	char disturbance[32] = "";

	if (measurement->cpu_share < UNDISTURBED_SHARE)
		snprintf(disturbance, sizeof(disturbance), "  on %.0f%% of a CPU",
			 100 * measurement->cpu_share);
	report_line("  %5u %12.0f %12.1f %10.0f %10.0f %10.0f %10.0f%s%s", trial.burst_size, rate,
		    NS_PER_S / rate, p50, p99, p999, max,
		    rate < trial.rate * SUSTAINED_SHARE ? "  below the offered rate" : "",
		    disturbance);
	report_append(report, "perf",
		      json_pack("{s:i, s:I, s:f, s:f, s:f, s:f, s:{s:f, s:f, s:f, s:f}}",
				"burst_size", trial.burst_size, "ops",
				(json_int_t)measurement->nb_ops, "seconds", measurement->seconds,
				"ops_per_second", rate, "ns_per_op", NS_PER_S / rate, "cpu_share",
				measurement->cpu_share, "latency_ns", "p50", p50, "p99", p99,
				"p99.9", p999, "max", max));
}

static int
run_sweep(const struct workload *workload, struct sweep sweep)
{
	const struct device *device = workload->model.device;
	const struct options *options = device->options;
	struct measurement measurement;
	char label[32];

	report_line("%s on %s, %u queue pair%s of %u ops", workload->model.path,
		    device->info.driver_name, device->config.nb_queue_pairs,
		    device->config.nb_queue_pairs == 1 ? "" : "s", device->config.queue_size);
	report_line("  %5s %12s %12s %10s %10s %10s %10s", "burst", "ops/s", "ns/op", "p50 ns",
		    "p99 ns", "p99.9 ns", "max ns");
	for (unsigned int i = 0; i < sweep.count; i++) {
		struct trial trial = meter_trial(options, label, sweep.burst_sizes[i]);

		snprintf(label, sizeof(label), "burst size %u", trial.burst_size);
		if (meter_run(workload, trial, options->warmup, &measurement) < 0)
			return -1;
		report_measurement(&measurement, trial, workload->report);
	}
	return 0;
}

static int
time_model(struct device *device, const struct filelist *files, struct sweep sweep, json_t *report)
{
	struct workload workload;
	int ret = workload_open(&workload, device, files, report);

	if (ret == 0)
		ret = inference_before_timing(&workload);
	if (ret == 0)
		ret = run_sweep(&workload, sweep);
	return workload_close(&workload, ret);
}

/* Fits the default sweep to the queue, or the default queue to the user's sweep. */
static int
fit_sweep(const struct device *device, struct sweep *sweep, uint16_t *queue_size)
{
	const struct options *options = device->options;
	uint16_t largest = 0;

	for (unsigned int i = 0; i < options->nb_burst_sizes; i++)
		largest = RTE_MAX(largest, options->burst_sizes[i]);
	if (options->queue_size == 0) {
		*queue_size = RTE_MAX(largest, DEFAULT_QUEUE_SIZE);
		*queue_size = RTE_MIN(*queue_size, device->info.max_desc);
	}
	if (largest > *queue_size)
		return FAIL("a burst of %u does not fit a queue of %u ops", largest, *queue_size);

	*sweep = (struct sweep){options->burst_sizes, options->nb_burst_sizes};
	if (sweep->count == 0) {
		sweep->burst_sizes = default_burst_sizes;
		while (sweep->count < RTE_DIM(default_burst_sizes) &&
		       default_burst_sizes[sweep->count] <= *queue_size)
			sweep->count++;
	}
	return 0;
}

int
test_perf(struct device *device, json_t *report)
{
	struct device_config config = device_requested_config(device);
	const struct options *options = device->options;
	struct sweep sweep;

	if (fit_sweep(device, &sweep, &config.queue_size) < 0 || device_start(device, config) < 0)
		return -1;
	json_object_update_new(
		report, json_pack("{s:i, s:i, s:o}", "queue_pairs", config.nb_queue_pairs,
				  "queue_size", config.queue_size, "offered_rate",
				  options->rate > 0 ? json_real(options->rate) : json_null()));
	for (unsigned int m = 0; m < options->nb_models; m++) {
		if (time_model(device, &options->files[m], sweep, report) < 0)
			return -1;
	}
	return 0;
}
