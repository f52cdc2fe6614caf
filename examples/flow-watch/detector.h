/* SPDX-License-Identifier: BSD-3-Clause */

#ifndef FLOW_WATCH_DETECTOR_H
#define FLOW_WATCH_DETECTOR_H

/* A model on the first ML device that turns a flow's features into a score. */

#include <rte_mldev.h>

#include "flow_features.h"

#define DETECTOR_BURST 32

struct detector {
	uint16_t model_id;
	struct rte_mempool *pool;
	struct rte_ml_op *ops[DETECTOR_BURST];
};

void detector_open(struct detector *detector, const char *model_path);
void detector_close(struct detector *detector);

/* Scores up to DETECTOR_BURST flows in one burst, and waits for them. */
void detector_score(struct detector *detector, float features[][NB_FEATURES], float *scores,
		    uint16_t count);

#endif /* FLOW_WATCH_DETECTOR_H */
