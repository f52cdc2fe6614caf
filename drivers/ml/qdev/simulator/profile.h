/* SPDX-License-Identifier: BSD-3-Clause */

/* The limits, habits and error codes that a device shows: qdev's own, or those of real hardware. */

#ifndef QDEV_PROFILE_H
#define QDEV_PROFILE_H

#include <stdbool.h>

#include <rte_mldev.h>

#include "base/segments.h"
#include "rte_pmd_qdev.h"

enum qdev_profile_id {
	QDEV_PROFILE_NONE,
	QDEV_PROFILE_CN10K,
};

struct qdev_profile {
	struct rte_ml_dev_info info;
	uint32_t max_in_flight;	  /* Ops that the largest queue pair takes. */
	bool uses_dma;		  /* Ops must pass qdev_profile_check(), and keep to max_batches. */
	bool converts_one_sample; /* Quantize and dequantize do not look at lengths. */
	bool never_flushes;	  /* A queue pair's flush callback is ignored. */
	bool dequeued_omits_failed; /* From dequeued_count. */
	int second_start_result;    /* What starting a started model returns. */
	const uint64_t *errcodes;   /* By enum rte_pmd_qdev_error; NULL for that value itself. */
};

extern const struct qdev_profile *const qdev_profiles[];

/* Whether the hardware could reach one side of an op. NULL pointers are left to the runner. */
enum rte_pmd_qdev_error qdev_profile_check(const struct qdev_profile *profile,
					   const struct rte_ml_op *op,
					   const struct qdev_layout *layout,
					   struct rte_ml_buff_seg *const *lists);

#endif /* QDEV_PROFILE_H */
