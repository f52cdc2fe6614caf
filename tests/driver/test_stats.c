/* SPDX-License-Identifier: BSD-3-Clause */

/* Stats, xstats, the dump and telemetry, also with hostile names. */

#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <jansson.h>
#include <rte_eal.h>

#include "fixture.h"

#define DEVICE RTE_ML_DEV_XSTATS_DEVICE
#define MODEL RTE_ML_DEV_XSTATS_MODEL
#define MAX_XSTATS 64

static void
every_xstat_is_found_by_id_and_by_name(void **state)
{
	device_open(*state, "affine.onnx");
	model_add("affine.onnx");
	run(requests_create(9), 9);
	for (int model = -1; model < 2; model++) {
		enum rte_ml_dev_xstats_mode mode = model < 0 ? DEVICE : MODEL;
		struct rte_ml_dev_xstats_map map[MAX_XSTATS] = {{0}};
		int count = rte_ml_dev_xstats_names_get(DEV, mode, model, NULL, 0);

		assert_in_range(count, 2, MAX_XSTATS);
		assert_int_equal(rte_ml_dev_xstats_names_get(DEV, mode, model, map, 1), count);
		assert_string_equal(map[1].name, "");
		assert_int_equal(rte_ml_dev_xstats_names_get(DEV, mode, model, map, count), count);
		for (int i = 0; i < count; i++) {
			uint64_t by_id, by_name;
			uint16_t id;

			assert_ok(rte_ml_dev_xstats_by_name_get(DEV, map[i].name, &id, &by_name));
			assert_int_equal(id, map[i].id);
			assert_int_equal(rte_ml_dev_xstats_get(DEV, mode, model, &id, &by_id, 1),
					 1);
			assert_int_equal(by_id, by_name);
		}
	}
}

static void
bad_xstat_requests_are_refused(void **state __rte_unused)
{
	uint64_t value;
	uint16_t id = 0;

	device_open("", "affine.onnx");
	assert_int_equal(rte_ml_dev_xstats_get(DEV, MODEL, 0, &id, &value, 1), -EINVAL);
	assert_int_equal(rte_ml_dev_xstats_get(DEV, MODEL, -1, &id, &value, 1), -EINVAL);
	assert_int_equal(rte_ml_dev_xstats_reset(DEV, MODEL, -1, &id, 1), -EINVAL);
	assert_int_equal(rte_ml_dev_xstats_names_get(DEV, 7, 0, NULL, 0), -EINVAL);
	assert_int_equal(rte_ml_dev_xstats_names_get(DEV, MODEL, 65536, NULL, 0), -EINVAL);
	assert_int_equal(rte_ml_dev_xstats_by_name_get(DEV, "affine", &id, &value), -EINVAL);
	assert_int_equal(id, UINT16_MAX);
	assert_int_equal(rte_ml_dev_xstats_reset(DEV, DEVICE, 0, &id, 1), -EINVAL);
}

static void
resets_clear_only_what_they_name(void **state)
{
	struct request *requests = requests_create(10);
	uint64_t value;
	uint16_t id;

	device_open(*state, "affine.onnx");
	requests[9].in.length = 0;
	run(requests, 10);
	run(requests, 3);
	assert_true(xstat("affine-Min-Batch-Size") == 3 && xstat("affine-Max-Batch-Size") == 9);
	assert_true(xstat("affine-Avg-Batch-Size") == 6 && xstat("affine-Min-HW-Latency-ns") > 0);

	assert_ok(rte_ml_dev_xstats_by_name_get(DEV, "affine-Samples", &id, &value));
	assert_ok(rte_ml_dev_xstats_reset(DEV, MODEL, -1, &id, 1));
	assert_true(xstat("affine-Samples") == 0 && xstat("affine-Errors") == 1);
	assert_ok(rte_ml_dev_xstats_reset(DEV, MODEL, 0, NULL, 0));
	assert_true(xstat("affine-Errors") == 0 && xstat("affine-P99-Op-Latency-ns") == 0);

	rte_ml_dev_stats_reset(DEV);
	assert_true(xstat("enqueued_count") == 0 && xstat("errors_short_input") == 1);
	assert_ok(rte_ml_dev_xstats_reset(DEV, DEVICE, 0, NULL, 0));
	assert_true(xstat("errors_short_input") == 0 && xstat("nb_models_loaded") == 1);

	run(requests, 2);
	assert_true(xstat("dequeued_count") == 2 && xstat("affine-Samples") == 2);
	assert_true(xstat("affine-P50-Op-Latency-ns") > 0);
}

static void
percentiles_follow_the_distribution(void **state __rte_unused)
{
	struct request *requests = requests_create(400);
	struct rte_pmd_qdev_timing slow = {.latency_us = 400000};

	device_open("engine=null", "affine.onnx");
	assert_ok(
		rte_pmd_qdev_timing_set(DEV, &(struct rte_pmd_qdev_timing){.latency_us = 200000}));
	assert_int_equal(enqueue(0, requests, 398), 398);
	assert_ok(rte_pmd_qdev_timing_set(DEV, &slow));
	assert_int_equal(enqueue(0, requests + 398, 2), 2);
	collect(0, requests, 400);
	assert_in_range(xstat("affine-P50-Op-Latency-ns") / 1000000, 199, 207);
	assert_in_range(xstat("affine-P99-Op-Latency-ns") / 1000000, 199, 207);
	assert_in_range(xstat("affine-P999-Op-Latency-ns") / 1000000, 387, 400);
}

static void
layer_stats_time_each_step(void **state __rte_unused)
{
	struct rte_ml_model_params in = model_file("mlp.input.q.bin");
	struct rte_pmd_qdev_step steps[16] = {0};
	uint64_t total = 0;
	char got[16], name[RTE_ML_STR_MAX + 32];
	int count;

	device_open("layer_stats=1", "mlp.tflite");
	for (int i = 0; i < 5; i++)
		assert_ok(run_op(SEG(in.addr, in.size), SEG(got, sizeof(got)), 8));
	assert_memory_equal(got, model_file("mlp.output.q.bin").addr, sizeof(got));

	count = rte_pmd_qdev_model_steps(DEV, 0, NULL, 0);
	assert_in_range(count, 2, RTE_DIM(steps));
	assert_true(rte_pmd_qdev_model_steps(DEV, 0, steps, 1) == count &&
		    steps[1].nb_samples == 0);
	assert_int_equal(rte_pmd_qdev_model_steps(DEV, 0, steps, RTE_DIM(steps)), count);
	for (int i = 0; i < count; i++) {
		assert_true(steps[i].nb_samples == 40 && steps[i].algorithm[0] != '\0');
		assert_contains(dump_text(), steps[i].algorithm);
		snprintf(name, sizeof(name), "%s-Step%d-ns", model_info(0).name, i);
		assert_int_equal(xstat(name), steps[i].total_ns);
		total += steps[i].total_ns;
	}
	assert_string_equal(steps[count - 1].shape, "1x2");
	/* The steps lie within the five calls, but for rounding. */
	snprintf(name, sizeof(name), "%s-Avg-RT-Latency-ns", model_info(0).name);
	assert_in_range(total, 1, 5 * (xstat(name) + 1) + count);

	assert_ok(rte_ml_dev_xstats_reset(DEV, MODEL, -1, NULL, 0));
	assert_int_equal(rte_pmd_qdev_model_steps(DEV, 0, steps, 1), count);
	assert_true(steps[0].nb_samples == 0 && steps[0].total_ns == 0);
	assert_int_equal(rte_pmd_qdev_model_steps(DEV, 1, steps, 1), -EINVAL);
}

static void
steps_are_not_timed_by_default(void **state __rte_unused)
{
	uint64_t value;

	device_open("", "affine.onnx");
	assert_int_equal(rte_pmd_qdev_model_steps(DEV, 0, NULL, 0), -ENOTSUP);
	assert_int_equal(rte_ml_dev_xstats_by_name_get(DEV, "affine-Step0-ns", NULL, &value),
			 -EINVAL);
}

/* Sends a command to this process's own telemetry socket. Valid until the next call. */
static json_t *
ask(const char *command, const char *params)
{
	static char text[16384];
	static json_t *reply;
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "%s/dpdk_telemetry.v2",
		 rte_eal_get_runtime_dir());
	assert_ok(connect(fd, (struct sockaddr *)&address, sizeof(address)));
	assert_true(read(fd, text, sizeof(text)) > 0);
	assert_true(write(fd, text, snprintf(text, sizeof(text), "%s%s", command, params)) > 0);
	json_decref(reply);
	reply = json_loadb(text, read(fd, text, sizeof(text)), 0, NULL);
	close(fd);
	assert_non_null(json_object_get(reply, command));
	return json_object_get(reply, command);
}

static void
telemetry_shows_devices_and_models(void **state __rte_unused)
{
	static const char *const bad[] = {"",	  ",",	  ",0",	   ",0,",
					  ",0,1", ",1,0", ",0,0x", ",99999,0"};
	const char *text;
	int number;

	device_open("", "affine.onnx");
	run(requests_create(9), 9);
	assert_ok(json_unpack(ask("/ml_qdev/list", ""), "[i!]", &number));
	assert_int_equal(number, DEV);
	assert_ok(json_unpack(ask("/ml_qdev/info", ",0"), "{s:s,s:[i!]}", "state", &text, "models",
			      &number));
	assert_string_equal(text, "started");
	assert_ok(json_unpack(ask("/ml_qdev/xstats", ",0"), "{s:i}", "dequeued_count", &number));
	assert_int_equal(number, 9);
	assert_ok(json_unpack(ask("/ml_qdev/model", ",0,0"), "{s:s,s:i}", "engine", &text,
			      "max_batch_size", &number));
	assert_true(strcmp(text, "native") == 0 && number == 9);
	for (size_t i = 0; i < RTE_DIM(bad); i++)
		assert_true(json_is_null(ask("/ml_qdev/model", bad[i])));
	assert_true(json_is_null(ask("/ml_qdev/info", ",0,0")));
}

/* The hostile names start with "%n%s" and hold quotes, a line break, an escape and UTF-8. */
static void
assert_is_text(const char *text, const char *line_start)
{
	assert_contains(text, "%n%s");
	for (const char *c = text; *c != '\0'; c++) {
		assert_true(*c == '\n' || (*c >= ' ' && *c <= '~'));
		if (*c == '\n' && c[1] != '\0')
			assert_memory_equal(c + 1, line_start, strlen(line_start));
	}
}

static void
hostile_names_stay_text(void **state __rte_unused)
{
	struct rte_ml_model_params unknown = model_file("hostile_operator.onnx");
	struct rte_ml_dev_xstats_map map[MAX_XSTATS];
	struct rte_ml_model_info info;
	const char *name;
	uint16_t id;

	device_open("", "hostile.onnx");
	assert_is_text(log_text(), "QDEV: ");
	log_clear();
	assert_int_equal(rte_ml_model_load(DEV, &unknown, &id), -ENOTSUP);
	assert_is_text(log_text(), "QDEV: ");
	assert_is_text(dump_text(), "  ");

	assert_ok(rte_ml_model_info_get(DEV, model_add("hostile.onnx"), &info));
	assert_is_text(info.name, "no second line");
	assert_is_text(info.output_info->name, "no second line");
	assert_true(rte_ml_dev_xstats_names_get(DEV, MODEL, 1, map, MAX_XSTATS) > 0);
	assert_is_text(map[0].name, "no second line");
	assert_contains(map[0].name, "_2-Avg-HW-Latency-ns");
	assert_ok(json_unpack(ask("/ml_qdev/model", ",0,1"), "{s:s}", "name", &name));
	assert_string_equal(name, info.name);
}

static void
hostile_metadata_stays_text(void **state __rte_unused)
{
	json_t *metadata, *value = NULL;
	const char *key;

	device_open("", "noted.onnx");
	assert_is_text(dump_text(), "  ");
	metadata = json_object_get(ask("/ml_qdev/model", ",0,0"), "metadata");
	assert_string_equal(json_string_value(json_object_get(metadata, "trained_on")), "Monday");
	json_object_foreach(metadata, key, value)
		if (strncmp(key, "_n_s", 4) == 0)
			break;
	assert_non_null(key);
	assert_is_text(json_string_value(value), "no second line");
	assert_string_equal(json_string_value(value) + json_string_length(value) - 3, "...");
}

int
main(void)
{
	static const struct CMUnitTest tests[] = {
		DEVICE_TEST_WITH(every_xstat_is_found_by_id_and_by_name, ""),
		DEVICE_TEST_WITH(every_xstat_is_found_by_id_and_by_name, "layer_stats=1"),
		DEVICE_TEST(bad_xstat_requests_are_refused),
		DEVICE_TEST_WITH(resets_clear_only_what_they_name, ""),
		DEVICE_TEST_WITH(resets_clear_only_what_they_name, "workers=1,latency_us=3"),
		DEVICE_TEST(percentiles_follow_the_distribution),
		DEVICE_TEST(layer_stats_time_each_step),
		DEVICE_TEST(steps_are_not_timed_by_default),
		DEVICE_TEST(telemetry_shows_devices_and_models),
		DEVICE_TEST(hostile_names_stay_text),
		DEVICE_TEST(hostile_metadata_stays_text),
	};

	return fixture_run(tests, RTE_DIM(tests), true);
}
