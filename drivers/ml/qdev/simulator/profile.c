/* SPDX-License-Identifier: BSD-3-Clause */

/* The table of profiles, and the checks of what a board's DMA engine can reach. */

#include <rte_memory.h>

#include "base/common.h"
#include "base/error.h"
#include "simulator/profile.h"

/* An ml/cnxk error code has its type in the low four bits and a subtype above them. */
#define CN10K_CODE(type, subtype) ((type) | (subtype) << 4)
#define CN10K_FIRMWARE CN10K_CODE(1, 0)
#define CN10K_MODEL_NOT_FOUND CN10K_CODE(2, 6)
#define CN10K_ADDRESS_RANGE CN10K_CODE(2, 8)
#define CN10K_INVALID_BATCHES CN10K_CODE(2, 9)
#define CN10K_TIMEOUT CN10K_CODE(5, 1)
#define CN10K_UNKNOWN CN10K_CODE(6, 0)

static const uint64_t cn10k_errcodes[QDEV_NB_ERRORS] = {
	[RTE_PMD_QDEV_ERROR_BAD_MODEL] = CN10K_MODEL_NOT_FOUND,
	[RTE_PMD_QDEV_ERROR_MODEL_STOPPED] = CN10K_MODEL_NOT_FOUND,
	[RTE_PMD_QDEV_ERROR_BAD_BATCHES] = CN10K_INVALID_BATCHES,
	[RTE_PMD_QDEV_ERROR_NULL_BUFFER] = CN10K_ADDRESS_RANGE,
	[RTE_PMD_QDEV_ERROR_SHORT_INPUT] = CN10K_ADDRESS_RANGE,
	[RTE_PMD_QDEV_ERROR_SHORT_OUTPUT] = CN10K_ADDRESS_RANGE,
	[RTE_PMD_QDEV_ERROR_SEGMENTS] = CN10K_ADDRESS_RANGE,
	[RTE_PMD_QDEV_ERROR_MISALIGNED] = CN10K_ADDRESS_RANGE,
	[RTE_PMD_QDEV_ERROR_NOT_DMA] = CN10K_ADDRESS_RANGE,
	[RTE_PMD_QDEV_ERROR_INFERENCE] = CN10K_UNKNOWN,
	[RTE_PMD_QDEV_ERROR_INJECTED] = CN10K_FIRMWARE,
	[RTE_PMD_QDEV_ERROR_TIMEOUT] = CN10K_TIMEOUT,
	[RTE_PMD_QDEV_ERROR_BAD_IOVA] = CN10K_ADDRESS_RANGE,
};

static const struct qdev_profile none = {
	.info.driver_name = QDEV_DRIVER_NAME,
	.info.max_models = QDEV_MAX_MODELS,
	.info.max_queue_pairs = QDEV_MAX_QUEUES,
	.info.max_desc = QDEV_MAX_DESC,
	.info.max_io = QNN_MAX_IO,
	.info.max_segments = QDEV_MAX_SEGMENTS,
	.info.align_size = 1,
	.max_in_flight = QDEV_MAX_DESC,
};

static const struct qdev_profile cn10k = {
	.info.driver_name = QDEV_DRIVER_NAME,
	.info.max_models = 16,
	.info.max_queue_pairs = 16,
	.info.max_desc = 1024,
	.info.max_io = 32,
	.info.max_segments = 1,
	.info.align_size = 128,
	/*
	 * ml/cnxk keeps one entry of a ring free, and adds one for that to all but its largest
	 * ring.
	 */
	.max_in_flight = 1023,
	.uses_dma = true,
	.converts_one_sample = true,
	.never_flushes = true,
	.dequeued_omits_failed = true,
	.second_start_result = 1,
	.errcodes = cn10k_errcodes,
};

const struct qdev_profile *const qdev_profiles[] = {
	[QDEV_PROFILE_NONE] = &none,
	[QDEV_PROFILE_CN10K] = &cn10k,
};

static bool
is_dpdk_memory(const void *addr)
{
	return rte_mem_virt2memseg_list(addr) != NULL;
}

/* Where EAL knows no IOVA, as for physical addresses without hugepages, any value passes. */
static bool
has_own_iova(const struct rte_ml_buff_seg *seg)
{
	const struct rte_memseg *page = rte_mem_virt2memseg(seg->addr, NULL);

	return page == NULL || page->iova == RTE_BAD_IOVA ||
	       seg->iova_addr == page->iova + RTE_PTR_DIFF(seg->addr, page->addr);
}

enum rte_pmd_qdev_error
qdev_profile_check(const struct qdev_profile *profile, const struct rte_ml_op *op,
		   const struct qdev_layout *layout, struct rte_ml_buff_seg *const *lists)
{
	/*
	 * The board's mempool driver aligns every object for the device, and the host's only to a
	 * cache line. Code that takes its requests from pools, as dpdk-test-mldev does, is right
	 * on the board and must pass here.
	 */
	unsigned int align = op->mempool != NULL ? RTE_CACHE_LINE_SIZE : profile->info.align_size;

	for (uint32_t i = 0; lists != NULL && i < layout->nb_lists; i++) {
		const struct rte_ml_buff_seg *seg = lists[i];

		if (seg == NULL || seg->addr == NULL)
			continue;
		if (seg->next != NULL)
			return RTE_PMD_QDEV_ERROR_SEGMENTS;
		if (!rte_is_aligned(seg->addr, align))
			return RTE_PMD_QDEV_ERROR_MISALIGNED;
		if (!is_dpdk_memory(seg->addr) ||
		    (seg->length > 0 && !is_dpdk_memory(RTE_PTR_ADD(seg->addr, seg->length - 1))))
			return RTE_PMD_QDEV_ERROR_NOT_DMA;
		if (!has_own_iova(seg))
			return RTE_PMD_QDEV_ERROR_BAD_IOVA;
	}
	return RTE_PMD_QDEV_ERROR_NONE;
}
