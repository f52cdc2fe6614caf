/* SPDX-License-Identifier: BSD-3-Clause */

/**
 * @file
 * What ml_qdev offers beyond the rte_ml_* API: control of its simulator, facts about a model,
 * and new weights for it.
 *
 * Functions that take a dev_id return -ENODEV, or NULL, unless it names an ml_qdev device. Any
 * thread may call them, also while others enqueue and dequeue.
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
	RTE_PMD_QDEV_ERROR_BAD_BATCHES,	  /**< nb_batches is 0, or too large for a profile. */
	RTE_PMD_QDEV_ERROR_NULL_BUFFER,	  /**< A list, a segment or its address is NULL. */
	RTE_PMD_QDEV_ERROR_SHORT_INPUT,	  /**< The input holds fewer than nb_batches samples. */
	RTE_PMD_QDEV_ERROR_SHORT_OUTPUT,  /**< The output has no room for nb_batches samples. */
	RTE_PMD_QDEV_ERROR_SEGMENTS,	  /**< A chain is longer than max_segments. */
	RTE_PMD_QDEV_ERROR_MISALIGNED,	  /**< A buffer lacks the profile's alignment. */
	RTE_PMD_QDEV_ERROR_NOT_DMA,   /**< A buffer is outside DPDK's memory, under a profile. */
	RTE_PMD_QDEV_ERROR_INFERENCE, /**< The model rejects the input's values. */
	RTE_PMD_QDEV_ERROR_INJECTED,  /**< From fail_every or fail_rate. */
	RTE_PMD_QDEV_ERROR_TIMEOUT,   /**< From timeout_rate. */
	RTE_PMD_QDEV_ERROR_BAD_IOVA,  /**< A segment's iova_addr is wrong, under a profile. */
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
 *   A model file whose inputs and outputs have the loaded model's types and shapes.
 * @param file_size
 *   The file's size.
 * @return
 *   0, -EINVAL for a NULL pointer or an empty file, or -ENOSPC if the file does not fit.
 */
int rte_pmd_qdev_params_pack(void *buffer, uint64_t wb_size, const void *file, size_t file_size);

/**
 * Swaps a model for a retrained file, under traffic. No op fails, each runs wholly on the old or
 * the new file, and those enqueued after the call run on the new one. The calling thread does the
 * loading, and no burst call waits for it. The model keeps its id, name, state and statistics.
 *
 * @param dev_id
 *   The device.
 * @param model_id
 *   A loaded model, started or not.
 * @param file
 *   A model file with the loaded model's ports, scales, classes, features and categories. The
 *   driver keeps no pointer into it.
 * @param size
 *   The file's size.
 * @return
 *   0; or -EINVAL for a file that is damaged or differs in any of these, -ENOTSUP for one that no
 *   engine can run, or -ENOMEM. After a failure the old model runs on, and the log gives the
 * reason.
 */
int rte_pmd_qdev_model_replace(int16_t dev_id, uint16_t model_id, const void *file, size_t size);

/**
 * Returns a string from the model's file, or NULL if the file has no such key. "classes" and
 * "features" are JSON arrays. The string is not escaped for printing. It is valid until the model
 * is unloaded, or given a file that has another value for the key.
 */
const char *rte_pmd_qdev_model_metadata(int16_t dev_id, uint16_t model_id, const char *key);

/** Lists the keys, from index 0. Returns NULL past the last. A key lives as its value does. */
const char *rte_pmd_qdev_model_metadata_key(int16_t dev_id, uint16_t model_id, unsigned int index);

/** One step of the native engine's plan for a model. The texts are printable ASCII. */
struct rte_pmd_qdev_step {
	char layers[256];    /**< The names of the file's layers that it computes. */
	char algorithm[64];  /**< How it computes them. */
	char shape[64];	     /**< Of its result for one sample, such as "1x32x8". */
	uint64_t total_ns;   /**< Since the file was loaded or the model's xstats were reset. */
	uint64_t nb_samples; /**< Computed in that time. */
};

/**
 * Reads a model's steps, in the order in which they run, into an array with room for size of them.
 * Returns how many the model has, which is 0 under precise=1 and for other engines; or -EINVAL for
 * an unknown model, or -ENOTSUP for a device without layer_stats=1.
 */
int rte_pmd_qdev_model_steps(int16_t dev_id, uint16_t model_id, struct rte_pmd_qdev_step *steps,
			     unsigned int size);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* RTE_PMD_QDEV_H */
