/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The simulator: it decides when each op completes and what goes wrong with it. It runs nothing and
 * moves no op. Each decision is a hash of the seed, the queue pair and the op's number, so it
 * depends neither on burst sizes nor on other threads.
 */

#ifndef QDEV_SIM_H
#define QDEV_SIM_H

#include <stdbool.h>

#include <rte_mldev.h>

#include "base/common.h"
#include "base/segments.h"
#include "rte_pmd_qdev.h"

struct qdev_sim_settings {
	struct rte_pmd_qdev_timing timing;
	struct rte_pmd_qdev_faults faults;
	uint64_t generation; /* Streams count from 1 again when it changes. */
};

struct qdev_sim {
	/* One of versions; the other may be written once the guards have been waited for. */
	RTE_ATOMIC(struct qdev_sim_settings *) settings;
	struct qdev_sim_settings versions[2];
	double cycles_per_ns;
	uint32_t loads_to_fail;
	uint32_t starts_to_fail;
	uint64_t memory_size; /* UINT64_MAX for no limit. */
	uint64_t memory_used;
	alignas(RTE_CACHE_LINE_SIZE)
		RTE_ATOMIC(uint64_t) engine_free_at[RTE_PMD_QDEV_MAX_HW_ENGINES];
};

/* The ops of one queue pair, as its enqueuing thread counts them. */
struct qdev_sim_stream {
	const struct qdev_sim_settings *settings; /* For the current burst. */
	uint64_t generation;
	uint64_t nb_bursts;
	uint64_t nb_ops;
	uint32_t since_failure; /* Ops since fail_every last struck. */
	uint16_t id;
};

/* What will happen to an op. Times are TSC cycles. */
struct qdev_fate {
	uint64_t ready_at;
	uint64_t device_time; /* The part of the delay that is not waiting; 0 without timing. */
	uint32_t corruption;  /* If not 0, a random number for qdev_sim_corrupt(). */
	enum rte_pmd_qdev_error error;
};

void qdev_sim_init(struct qdev_sim *sim, const struct rte_pmd_qdev_timing *timing,
		   const struct rte_pmd_qdev_faults *faults, uint32_t memory_kb);

/* Whether any setting touches ops. */
bool qdev_sim_is_active(struct qdev_sim *sim);

void qdev_sim_get(struct qdev_sim *sim, struct rte_pmd_qdev_timing *timing,
		  struct rte_pmd_qdev_faults *faults);

/* Both return -EINVAL for a bad value. The caller waits for the guards before the next change. */
int qdev_sim_set_timing(struct qdev_sim *sim, const struct rte_pmd_qdev_timing *timing);
int qdev_sim_set_faults(struct qdev_sim *sim, const struct rte_pmd_qdev_faults *faults);

/* Frees the hardware engines of work that a device stop has ended. */
void qdev_sim_idle(struct qdev_sim *sim);

/* Begins a burst of at least one op and returns how many of them the device accepts. */
uint32_t qdev_sim_admit(struct qdev_sim *sim, struct qdev_sim_stream *stream, uint32_t nb_ops);

/* Decides on the next admitted op. */
void qdev_sim_decide(struct qdev_sim *sim, struct qdev_sim_stream *stream, uint32_t nb_samples,
		     uint64_t now, struct qdev_fate *fate);

/* Spoils an element of the first output of an op that has succeeded. */
void qdev_sim_corrupt(const struct rte_ml_op *op, const struct qdev_layout *layout,
		      const struct rte_ml_io_info *first_output, uint32_t corruption);

#endif /* QDEV_SIM_H */
