/* SPDX-License-Identifier: BSD-3-Clause */

/* The simulator's settings, and its decision on each op's time and fault. */

#include <errno.h>

#include <rte_cycles.h>

#include "simulator/sim.h"

/* Each question has random numbers of its own, so that one rate does not move another's hits. */
enum question {
	ASK_FAIL,
	ASK_TIMEOUT,
	ASK_CORRUPT,
	ASK_WHICH_ELEMENT,
	ASK_JITTER,
	ASK_REFUSE,
	ASK_HOW_MANY,
};

/* The output function of SplitMix64. */
static uint64_t
mix(uint64_t x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

/* Evenly distributed in [0, 1). */
static double
draw(const struct qdev_sim_stream *stream, enum question question, uint64_t number)
{
	uint64_t key = mix(mix(stream->settings->faults.seed) + (stream->id << 8 | question));

	return (mix(key + number * 0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
}

static bool
strikes(const struct qdev_sim_stream *stream, enum question question, double rate)
{
	return rate > 0 && draw(stream, question, stream->nb_ops) < rate;
}

static bool
has_timing(const struct rte_pmd_qdev_timing *timing)
{
	return (timing->latency_us | timing->jitter_us | timing->sample_ns) != 0;
}

void
qdev_sim_init(struct qdev_sim *sim, const struct rte_pmd_qdev_timing *timing,
	      const struct rte_pmd_qdev_faults *faults, uint32_t memory_kb)
{
	sim->cycles_per_ns = (double)rte_get_tsc_hz() / NS_PER_S;
	sim->memory_size = memory_kb != 0 ? memory_kb * UINT64_C(1024) : UINT64_MAX;
	qdev_store(&sim->settings, &sim->versions[0]);
	qdev_sim_set_timing(sim, timing);
	qdev_sim_set_faults(sim, faults);
}

bool
qdev_sim_is_active(struct qdev_sim *sim)
{
	const struct qdev_sim_settings *settings = qdev_load(&sim->settings);
	const struct rte_pmd_qdev_faults *faults = &settings->faults;

	return has_timing(&settings->timing) || faults->fail_every != 0 || faults->fail_rate > 0 ||
	       faults->timeout_rate > 0 || faults->corrupt_rate > 0 || faults->refuse_rate > 0;
}

void
qdev_sim_get(struct qdev_sim *sim, struct rte_pmd_qdev_timing *timing,
	     struct rte_pmd_qdev_faults *faults)
{
	const struct qdev_sim_settings *settings = qdev_load(&sim->settings);

	*timing = settings->timing;
	*faults = settings->faults;
	faults->fail_loads = sim->loads_to_fail;
	faults->fail_starts = sim->starts_to_fail;
}

static void
publish(struct qdev_sim *sim, const struct qdev_sim_settings *settings)
{
	struct qdev_sim_settings *spare =
		&sim->versions[qdev_load(&sim->settings) == sim->versions];

	*spare = *settings;
	/* Pairs with the acquire in qdev_sim_admit(). */
	qdev_release(&sim->settings, spare);
}

int
qdev_sim_set_timing(struct qdev_sim *sim, const struct rte_pmd_qdev_timing *timing)
{
	struct qdev_sim_settings settings = *qdev_load(&sim->settings);

	if (timing->hw_engines > RTE_PMD_QDEV_MAX_HW_ENGINES)
		return -EINVAL;
	settings.timing = *timing;
	settings.timing.hw_engines = RTE_MAX(timing->hw_engines, 1u);
	publish(sim, &settings);
	return 0;
}

static bool
is_rate(double rate)
{
	return rate >= 0 && rate <= 1;
}

int
qdev_sim_set_faults(struct qdev_sim *sim, const struct rte_pmd_qdev_faults *faults)
{
	struct qdev_sim_settings settings = *qdev_load(&sim->settings);

	if (!is_rate(faults->fail_rate) || !is_rate(faults->timeout_rate) ||
	    !is_rate(faults->corrupt_rate) || !is_rate(faults->refuse_rate))
		return -EINVAL;
	settings.faults = *faults;
	settings.generation++;
	sim->loads_to_fail = faults->fail_loads;
	sim->starts_to_fail = faults->fail_starts;
	publish(sim, &settings);
	return 0;
}

void
qdev_sim_idle(struct qdev_sim *sim)
{
	for (size_t i = 0; i < RTE_DIM(sim->engine_free_at); i++)
		qdev_store(&sim->engine_free_at[i], 0);
}

uint32_t
qdev_sim_admit(struct qdev_sim *sim, struct qdev_sim_stream *stream, uint32_t nb_ops)
{
	const struct qdev_sim_settings *settings = qdev_acquire(&sim->settings);
	double rate = settings->faults.refuse_rate;

	if (stream->generation != settings->generation)
		*stream = (struct qdev_sim_stream){.generation = settings->generation,
						   .id = stream->id};
	stream->settings = settings;
	stream->nb_bursts++;
	if (rate > 0 && draw(stream, ASK_REFUSE, stream->nb_bursts) < rate)
		return draw(stream, ASK_HOW_MANY, stream->nb_bursts) * nb_ops;
	return nb_ops;
}

/* Books the engine that is free first, and returns when it will have finished. */
static uint64_t
book_engine(struct qdev_sim *sim, uint32_t nb_engines, uint64_t now, uint64_t duration)
{
	for (;;) {
		RTE_ATOMIC(uint64_t) *first = &sim->engine_free_at[0];
		uint64_t free_at = qdev_load(first), done_at;

		for (uint32_t i = 1; i < nb_engines && free_at > now; i++) {
			uint64_t candidate = qdev_load(&sim->engine_free_at[i]);

			if (candidate < free_at) {
				first = &sim->engine_free_at[i];
				free_at = candidate;
			}
		}
		done_at = RTE_MAX(free_at, now) + duration;
		if (rte_atomic_compare_exchange_weak_explicit(first, &free_at, done_at,
							      rte_memory_order_relaxed,
							      rte_memory_order_relaxed))
			return done_at;
	}
}

static void
schedule(struct qdev_sim *sim, const struct qdev_sim_stream *stream, uint32_t nb_samples,
	 struct qdev_fate *fate)
{
	const struct rte_pmd_qdev_timing *timing = &stream->settings->timing;
	uint64_t busy = (double)timing->sample_ns * nb_samples * sim->cycles_per_ns;
	double delay_us = timing->latency_us;
	uint64_t delay;

	if (timing->jitter_us != 0)
		delay_us += timing->jitter_us * draw(stream, ASK_JITTER, stream->nb_ops);
	delay = delay_us * 1000 * sim->cycles_per_ns;
	if (busy != 0)
		fate->ready_at = book_engine(sim, timing->hw_engines, fate->ready_at, busy);
	fate->ready_at += delay;
	fate->device_time = busy + delay;
}

void
qdev_sim_decide(struct qdev_sim *sim, struct qdev_sim_stream *stream, uint32_t nb_samples,
		uint64_t now, struct qdev_fate *fate)
{
	const struct rte_pmd_qdev_faults *faults = &stream->settings->faults;

	*fate = (struct qdev_fate){.ready_at = now};
	stream->nb_ops++;
	if (has_timing(&stream->settings->timing))
		schedule(sim, stream, nb_samples, fate);

	if (faults->fail_every != 0 && ++stream->since_failure == faults->fail_every) {
		stream->since_failure = 0;
		fate->error = RTE_PMD_QDEV_ERROR_INJECTED;
	} else if (strikes(stream, ASK_FAIL, faults->fail_rate)) {
		fate->error = RTE_PMD_QDEV_ERROR_INJECTED;
	} else if (strikes(stream, ASK_TIMEOUT, faults->timeout_rate)) {
		fate->error = RTE_PMD_QDEV_ERROR_TIMEOUT;
		fate->ready_at = now + (uint64_t)(faults->timeout_us * 1000.0 * sim->cycles_per_ns);
	} else if (strikes(stream, ASK_CORRUPT, faults->corrupt_rate)) {
		fate->corruption = 1 + draw(stream, ASK_WHICH_ELEMENT, stream->nb_ops) * INT32_MAX;
	}
}

void
qdev_sim_corrupt(const struct rte_ml_op *op, const struct qdev_layout *layout,
		 const struct rte_ml_io_info *first_output, uint32_t corruption)
{
	uint64_t element_size = first_output->size / first_output->nb_elements;
	struct qdev_cursor cursor;
	uint64_t nb_samples;

	/* The op's model may have given its id to a larger one since the op ran. */
	if (qdev_layout_measure(layout, op->output, &nb_samples) != RTE_PMD_QDEV_ERROR_NONE ||
	    nb_samples == 0)
		return;

	/* The highest bit below the sign: a change that no tolerance hides. */
	cursor = (struct qdev_cursor){.seg = op->output[0]};
	qdev_cursor_skip(&cursor, (corruption % first_output->nb_elements + 1) * element_size - 1);
	qdev_cursor_span(&cursor);
	*(uint8_t *)qdev_cursor_take(&cursor, 1) ^= 0x40;
}
