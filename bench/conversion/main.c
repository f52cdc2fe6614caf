/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Times every conversion beside DPDK's and beside memcpy, directly and through the device.
 * Usage: qdev-bench-conversion EAL_OPTION... [-- COUNT...]
 */

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <rte_eal.h>
#include <rte_mldev.h>
#include <rte_random.h>
#include <rte_vect.h>

#include "contenders.h"
#include "identity_model.h"

#define MAX_COUNT (16u << 20)
/* A round is long beside reading the clock, and the best one counts. */
#define ELEMENTS_PER_ROUND (1u << 20)
#define ROUNDS 7
#define PAGE_SIZE 4096
/* The first is a special case for no one. TFLite gives the second to every int8 probability. */
#define PLAIN_SCALE 0.0371f
#define PROBABILITY_SCALE (1.0f / 256)

enum contender {
	QDEV,
	DEVICE,
	DPDK,
	MEMCPY,
	NB_CONTENDERS,
};

/* The thread's own time leaves out whatever else runs on a busy machine. */
static double
now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

/* Nanoseconds per call, or NaN for a conversion that the contender lacks. */
static double
time_round(enum contender contender, const struct work *work, size_t calls)
{
	static int (*const run[])(const struct work *, size_t) = {run_qdev, run_device, run_dpdk,
								  run_memcpy};
	double start = now_ns();
	int status = run[contender](work, calls);
	double elapsed = now_ns() - start;

	if (status == -ENOTSUP)
		return NAN;
	if (status != 0)
		rte_exit(EXIT_FAILURE, "A conversion of %s failed\n",
			 qdev_io_type_name(work->type));
	return elapsed / (double)calls;
}

static void
print_figure(double value)
{
	if (isnan(value))
		printf(" %9s", "-");
	else
		printf(" %9.2f", value);
}

static void
print_row(const struct work *work, const double ns[NB_CONTENDERS])
{
	static const char *const axis_names[] = {"", "/axis0", "/axis1"};
	char name[32];
	double bytes_over_memcpy =
		(double)(sizeof(float) + qdev_io_type_size(work->type)) / (2 * sizeof(float));

	snprintf(name, sizeof(name), "%s%s", qdev_io_type_name(work->type),
		 work->scale == PROBABILITY_SCALE ? "/256" : axis_names[work->channels]);
	printf("%-4s %-11s", work->direction == QDEV_IO_FROM_FLOAT32 ? "to" : "from", name);
	for (int contender = 0; contender < NB_CONTENDERS; contender++)
		print_figure(work->count / ns[contender]);
	print_figure(ns[DPDK] / ns[QDEV]);
	print_figure(ns[DPDK] / ns[DEVICE]);
	print_figure(bytes_over_memcpy * ns[MEMCPY] / ns[QDEV]);
	putchar('\n');
}

/* Contenders take turns, so that all meet the same state of the machine. */
static void
measure(const struct work *work)
{
	size_t calls = RTE_MAX(ELEMENTS_PER_ROUND / work->count, 1u);
	double best[NB_CONTENDERS] = {NAN, NAN, NAN, NAN};

	for (int turn = 0; turn < ROUNDS; turn++)
		for (int contender = 0; contender < NB_CONTENDERS; contender++)
			best[contender] = fmin(best[contender], time_round(contender, work, calls));
	print_row(work, best);
}

static uint16_t
load_model(const struct work *work)
{
	struct message model = identity_model(work->type, work->count, work->scale, ZERO_POINT);
	struct rte_ml_model_params params = {.addr = model.bytes, .size = model.size};
	uint16_t model_id;

	/* The mldev API has no float64, and one scale per tensor. */
	if (rte_ml_dev_count() == 0 || work->type == QDEV_IO_TYPE_FLOAT64 ||
	    work->channels != NO_CHANNELS)
		return NO_MODEL;
	if (rte_ml_model_load(DEVICE_ID, &params, &model_id) != 0)
		rte_exit(EXIT_FAILURE, "Cannot load a model of %s\n",
			 qdev_io_type_name(work->type));
	return model_id;
}

static void
measure_type(struct work *work, const float *samples)
{
	work->model_id = load_model(work);
	memcpy(work->floats, samples, work->count * sizeof(float));
	work->direction = QDEV_IO_FROM_FLOAT32;
	measure(work);
	/* memcpy ran last, and left floats in place of the codes. */
	run_qdev(work, 1);
	work->direction = QDEV_IO_TO_FLOAT32;
	measure(work);
	if (work->model_id != NO_MODEL)
		rte_ml_model_unload(DEVICE_ID, work->model_id);
}

static void *
allocate(size_t size)
{
	void *buffer = aligned_alloc(PAGE_SIZE, RTE_ALIGN_CEIL(size, PAGE_SIZE));

	if (buffer == NULL)
		rte_exit(EXIT_FAILURE, "Out of memory\n");
	return buffer;
}

static void
measure_count(uint32_t count)
{
	float *samples = allocate(count * sizeof(float));
	struct work work = {
		.count = count,
		.scale = PLAIN_SCALE,
		.floats = allocate(count * sizeof(float)),
		.codes = allocate(count * sizeof(int64_t)),
	};

	/* Both signs, with a few beyond the range of int8. */
	for (uint32_t i = 0; i < count; i++)
		samples[i] = (float)(10 * rte_drand() - 5);
	printf("\n%u elements, %s: billions of elements per second, then ratios\n", count,
	       qdev_io_simd_name());
	printf("%-16s %9s %9s %9s %9s %9s %9s %9s\n", "float32", "qdev", "device", "DPDK", "memcpy",
	       "qdev/DPDK", "dev/DPDK", "bytes/cpy");
	for (work.type = QDEV_IO_TYPE_INT8; work.type <= QDEV_IO_TYPE_FLOAT64; work.type++)
		if (work.type != QDEV_IO_TYPE_FLOAT32)
			measure_type(&work, samples);
	work.type = QDEV_IO_TYPE_INT8;
	for (work.channels = FIRST_AXIS; work.channels <= LAST_AXIS; work.channels++)
		if (count % NB_CHANNELS == 0)
			measure_type(&work, samples);
	work.channels = NO_CHANNELS;
	work.scale = PROBABILITY_SCALE;
	measure_type(&work, samples);
	free(work.codes);
	free(work.floats);
	free(samples);
}

static uint32_t
parse_count(const char *text)
{
	char *end;
	unsigned long count = strtoul(text, &end, 10);

	if (*end != '\0' || count == 0 || count > MAX_COUNT)
		rte_exit(EXIT_FAILURE, "A count must be from 1 to %u, not '%s'\n", MAX_COUNT, text);
	return count;
}

int
main(int argc, char **argv)
{
	static const uint32_t default_counts[] = {16, 64, 4096, MAX_COUNT};
	const struct rte_ml_dev_config config = {
		.socket_id = SOCKET_ID_ANY, .nb_models = 1, .nb_queue_pairs = 1};
	int eal_args = rte_eal_init(argc, argv);

	if (eal_args < 0)
		rte_exit(EXIT_FAILURE, "Cannot start EAL\n");
	if (rte_ml_dev_count() > 0 && rte_ml_dev_configure(DEVICE_ID, &config) != 0)
		rte_exit(EXIT_FAILURE, "Cannot configure the device\n");
	/* Like the device, keep qdev's own default unless EAL was given a width. */
	if (rte_vect_set_max_simd_bitwidth(rte_vect_get_max_simd_bitwidth()) == -EPERM)
		qdev_io_set_max_simd_bitwidth(rte_vect_get_max_simd_bitwidth());
	rte_srand(1);
	for (int i = eal_args + 1; i < argc; i++)
		measure_count(parse_count(argv[i]));
	for (size_t i = 0; eal_args + 1 == argc && i < RTE_DIM(default_counts); i++)
		measure_count(default_counts[i]);
	return rte_eal_cleanup() != 0;
}
