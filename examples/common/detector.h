/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A model that turns a row of floats into a score. The score is the last value of its last output:
 * for a classifier, the probability of the last class.
 */

#ifndef EXAMPLES_DETECTOR_H
#define EXAMPLES_DETECTOR_H

#include "device.h"

struct detector {
	struct rte_ml_model_info model;
	uint32_t nb_inputs;  /* Floats in a row. */
	uint32_t nb_outputs; /* Floats in all outputs. */
	float *outputs;
	struct rte_mempool *pool;
	struct rte_ml_op *ops[MAX_BURST];
	struct rte_ml_op_error error; /* Of the op that has failed last. */
};

void detector_open(struct detector *detector, const char *model_path);
void detector_close(struct detector *detector);

/* Scores up to MAX_BURST rows in one burst. Returns how many have failed; their scores are NaN. */
uint16_t detector_score(struct detector *detector, float *rows, float *scores, uint16_t count);

#endif /* EXAMPLES_DETECTOR_H */
