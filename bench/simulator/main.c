/* SPDX-License-Identifier: BSD-3-Clause */

/* What the queue pairs and the simulator cost, how true the timing is, and how work scales. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <rte_eal.h>
#include <rte_launch.h>
#include <rte_lcore.h>

#include "ring_driver.h"
#include "rte_pmd_qdev.h"
#include "traffic.h"

#define BURST 32
#define ROUNDS 30
#define LATENCY_SAMPLES 51

/* Each takes its best of interleaved rounds. */
static void
race(struct traffic *contenders, int count, double *best)
{
	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < count; i++) {
			traffic_run(&contenders[i]);
			best[i] = fmin(round == 0 ? INFINITY : best[i], contenders[i].ns_per_op);
		}
	}
}

static void
measure_overhead(const char *model)
{
	int16_t plain = device_open("engine=null", model), ring = ring_driver_create();
	int16_t simulated = device_open("engine=null,fail_every=4000000000", model);
	struct traffic traffic[3];
	double ns[3];

	printf("engine=null, ns per op\n%8s %10s %8s %8s %14s\n", "burst", "rte_ring", "qdev",
	       "ratio", "simulator on");
	for (uint16_t burst = 1; burst <= BURST; burst *= BURST) {
		traffic_init(&traffic[1], plain, 0, burst);
		traffic[0] = traffic[2] = traffic[1];
		traffic[0].dev_id = ring;
		traffic[2].dev_id = simulated;
		race(traffic, 3, ns);
		printf("%8u %10.2f %8.2f %8.2f %14.2f\n", burst, ns[0], ns[1], ns[1] / ns[0],
		       ns[2]);
	}
	device_remove(plain);
	device_remove(simulated);
}

/* Not the TSC, so that an error in its frequency would show. */
static double
now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int
compare_doubles(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double
median_latency_us(struct traffic *traffic, uint32_t latency_us)
{
	double times[LATENCY_SAMPLES];
	struct rte_ml_op *done;

	rte_pmd_qdev_timing_set(traffic->dev_id,
				&(struct rte_pmd_qdev_timing){.latency_us = latency_us});
	for (int i = 0; i < LATENCY_SAMPLES; i++) {
		double start = now_us();

		rte_ml_enqueue_burst(traffic->dev_id, 0, &traffic->ops[i], 1);
		while (rte_ml_dequeue_burst(traffic->dev_id, 0, &done, 1) == 0)
			;
		times[i] = now_us() - start;
	}
	qsort(times, LATENCY_SAMPLES, sizeof(*times), compare_doubles);
	return times[LATENCY_SAMPLES / 2];
}

static void
measure_latency(const char *model, const char *one_worker)
{
	struct traffic traffic[2];

	traffic_init(&traffic[0], device_open("", model), 0, 1);
	traffic_init(&traffic[1], device_open(one_worker, model), 0, 1);
	printf("\nmedian latency, us\n%8s %10s %10s\n", "setting", "inline", "workers=1");
	for (uint32_t us = 10; us <= 10000; us *= 10)
		printf("%8u %10.2f %10.2f\n", us, median_latency_us(&traffic[0], us),
		       median_latency_us(&traffic[1], us));
	device_remove(traffic[0].dev_id);
	device_remove(traffic[1].dev_id);
}

static void
measure_worker(const char *model, const char *one_worker)
{
	struct traffic traffic[2];
	double ns[2];

	traffic_init(&traffic[0], device_open("", model), 0, BURST);
	traffic[1] = traffic[0];
	traffic[1].dev_id = device_open(one_worker, model);
	traffic[1].window = 4 * BURST;
	/* Long enough to hide the worker's waking. */
	traffic[1].nb_ops *= 4;
	race(traffic, 2, ns);
	printf("  inline %.1f ns per op; one worker %.1f ns: %.0f%% of the rate\n", ns[0], ns[1],
	       100 * ns[0] / ns[1]);
	device_remove(traffic[0].dev_id);
	device_remove(traffic[1].dev_id);
}

static void
measure_two_queues(const char *model, unsigned int second_lcore)
{
	int16_t dev_id = device_open("", model);
	double alone = INFINITY, together = INFINITY;
	struct traffic traffic[2];

	for (uint16_t i = 0; i < 2; i++)
		traffic_init(&traffic[i], dev_id, i, BURST);
	traffic[0].nb_ops = traffic[1].nb_ops *= 4;
	for (int round = 0; round < ROUNDS; round++) {
		double start;

		traffic_run(&traffic[0]);
		alone = fmin(alone, traffic[0].ns_per_op);
		start = now_us();
		rte_eal_remote_launch(traffic_run, &traffic[1], second_lcore);
		traffic_run(&traffic[0]);
		rte_eal_wait_lcore(second_lcore);
		together = fmin(together, (now_us() - start) * 1e3 / (2 * traffic[0].nb_ops));
	}
	printf("  one queue pair %.1f ns per op; two on two cores %.1f ns: %.2fx\n", alone,
	       together, alone / together);
	device_remove(dev_id);
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	unsigned int second_lcore;
	char one_worker[64];

	if (used < 0 || argc - used < 2 || rte_lcore_count() < 2)
		rte_exit(EXIT_FAILURE,
			 "usage: qdev-bench-simulator -l 0,1 EAL-OPTIONS -- MODEL...\n"
			 "The first model, for overhead and latency, should be tiny.\n");
	second_lcore = rte_get_next_lcore(-1, 1, 0);
	snprintf(one_worker, sizeof(one_worker), "workers=1,worker_cpus=%d",
		 rte_lcore_to_cpu_id((int)second_lcore));

	measure_overhead(argv[used + 1]);
	measure_latency(argv[used + 1], one_worker);
	for (int i = used + 1; i < argc; i++) {
		printf("\n%s, bursts of %d\n", argv[i], BURST);
		measure_worker(argv[i], one_worker);
		measure_two_queues(argv[i], second_lcore);
	}
	return rte_eal_cleanup() != 0;
}
