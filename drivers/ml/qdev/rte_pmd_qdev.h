/* SPDX-License-Identifier: BSD-3-Clause */

/**
 * @file
 * What ml_qdev offers beyond the rte_ml_* API: control of its simulator, and weight updates.
 *
 * Functions that take a dev_id return -ENODEV unless it names an ml_qdev device. Any thread may
 * call them, also while others enqueue and dequeue.
 */

#ifndef RTE_PMD_QDEV_H
#define RTE_PMD_QDEV_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/** Why an op failed: rte_ml_op_error::errcode, unless a profile has codes of its own. */
enum rte_pmd_qdev_error {
	RTE_PMD_QDEV_ERROR_NONE,
	RTE_PMD_QDEV_ERROR_BAD_MODEL,	  /**< No model has this id. */
	RTE_PMD_QDEV_ERROR_MODEL_STOPPED, /**< The model is loaded but not started. */
	RTE_PMD_QDEV_ERROR_BAD_BATCHES,	  /**< nb_batches is 0. */
	RTE_PMD_QDEV_ERROR_NULL_BUFFER,	  /**< A list, a segment or its address is NULL. */
	RTE_PMD_QDEV_ERROR_SHORT_INPUT,	  /**< The input holds fewer than nb_batches samples. */
	RTE_PMD_QDEV_ERROR_SHORT_OUTPUT,  /**< The output has no room for nb_batches samples. */
	RTE_PMD_QDEV_ERROR_SEGMENTS,	  /**< A chain is longer than max_segments. */
	RTE_PMD_QDEV_ERROR_MISALIGNED,	  /**< A buffer lacks the profile's alignment. */
	RTE_PMD_QDEV_ERROR_NOT_DMA,   /**< A buffer is outside DPDK's memory, under a profile. */
	RTE_PMD_QDEV_ERROR_INFERENCE, /**< The model rejects the input's values. */
	RTE_PMD_QDEV_ERROR_INJECTED,  /**< From fail_every or fail_rate. */
	RTE_PMD_QDEV_ERROR_TIMEOUT,   /**< From timeout_rate. */
};

/** The most engines that rte_pmd_qdev_timing::hw_engines can name. */
#define RTE_PMD_QDEV_MAX_HW_ENGINES 64

/**
 * When ops complete. An op waits for the first free hardware engine, occupies it for sample_ns per
 * sample, and completes latency_us plus its jitter later. All zero turns the timing off.
 */
struct rte_pmd_qdev_timing {
	uint32_t latency_us; /**< Added to every op, whatever the load. */
	uint32_t jitter_us;  /**< Each op takes up to this much more, evenly distributed. */
	uint32_t sample_ns;  /**< Engine time per sample. */
	uint32_t hw_engines; /**< Engines that all queue pairs share; 0 means 1. */
};

/** What goes wrong. Rates are probabilities from 0 to 1. All zero turns the faults off. */
struct rte_pmd_qdev_faults {
	uint64_t seed;	      /**< Decides which ops the rates hit, and each op's jitter. */
	uint32_t fail_every;  /**< Every Nth op of each queue pair fails. */
	uint32_t timeout_us;  /**< How long an op that times out blocks its queue pair. */
	uint32_t fail_loads;  /**< The next N calls of rte_ml_model_load() return -EIO. */
	uint32_t fail_starts; /**< The next N calls of rte_ml_model_start() return -EIO. */
	double fail_rate;     /**< An op fails. */
	double timeout_rate;  /**< An op fails after timeout_us. */
	double corrupt_rate;  /**< An op reports success, but one output element is wrong. */
	double refuse_rate;   /**< An enqueue accepts only a part of its burst, perhaps none. */
};

/** Reads the timing in force. Returns 0, or -EINVAL for a NULL pointer. */
int rte_pmd_qdev_timing_get(int16_t dev_id, struct rte_pmd_qdev_timing *timing);

/** Sets the timing of ops enqueued from now on. Returns 0, or -EINVAL for a bad value. */
int rte_pmd_qdev_timing_set(int16_t dev_id, const struct rte_pmd_qdev_timing *timing);

/** Reads the faults in force. Returns 0, or -EINVAL for a NULL pointer. */
int rte_pmd_qdev_faults_get(int16_t dev_id, struct rte_pmd_qdev_faults *faults);

/**
 * Sets the faults of ops enqueued from now on, and counts ops from 1 again, so that the same
 * settings repeat the same faults. Returns 0, or -EINVAL for a bad value.
 */
int rte_pmd_qdev_faults_set(int16_t dev_id, const struct rte_pmd_qdev_faults *faults);

/**
 * Holds back all completions of a queue pair, of ops in flight and of later ones.
 * Returns 0, or -EINVAL if the queue pair is not set up.
 */
int rte_pmd_qdev_hold(int16_t dev_id, uint16_t qp_id);

/**
 * Completes the oldest nb_ops held ops now, whatever their simulated time: the next dequeue
 * returns them. Returns how many there were, or -EINVAL if the queue pair is not held.
 */
int rte_pmd_qdev_release(int16_t dev_id, uint16_t qp_id, uint16_t nb_ops);

/** Ends a hold. Returns 0, or -EINVAL if the queue pair is not set up. */
int rte_pmd_qdev_resume(int16_t dev_id, uint16_t qp_id);

/**
 * Makes the buffer for rte_ml_model_params_update() from a retrained model file.
 *
 * @param buffer
 *   Where to write, with any alignment.
 * @param wb_size
 *   The buffer's size: rte_ml_model_info::wb_size of the loaded model.
 * @param file
 *   A TFLite or ONNX file whose inputs and outputs have the loaded model's types and shapes.
 * @param file_size
 *   The file's size.
 * @return
 *   0, -EINVAL for a NULL pointer or an empty file, or -ENOSPC if the file does not fit.
 */
int rte_pmd_qdev_params_pack(void *buffer, uint64_t wb_size, const void *file, size_t file_size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMD_QDEV_H */
