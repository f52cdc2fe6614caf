/* SPDX-License-Identifier: BSD-3-Clause */

/* What the files of the planner share while a plan is made. */

#ifndef QNN_PLAN_PLANNER_H
#define QNN_PLAN_PLANNER_H

#include "ops/algorithm.h"

/* The decision about one node. */
struct qnn_choice {
	/* NULL for an input, a constant, and a node that another's algorithm absorbs. */
	const struct qnn_algorithm *algorithm;
	double added_cost; /* Beyond what the absorbed nodes would cost by themselves. */
	uint32_t nb_absorbed;
	const struct qnn_node **absorbed;
	bool can_bias_result;
	const struct qnn_node *wants_biased;
	const struct qnn_node *can_read_port;
	bool can_write_port;
	bool flushes; /* See plan/subnormals.h. */
};

enum qnn_fp_mode {
	QNN_FP_UNKNOWN,
	QNN_FP_KEEPS_SUBNORMALS,
	QNN_FP_FLUSHES_SUBNORMALS,
};

struct qnn_planner {
	struct qnn_builder builder; /* First, so that an algorithm's builder leads back here. */
	struct qnn_choice *choices; /* By node id. */
	enum qnn_fp_mode
		first_mode;    /* The one that a tile starts in, once a step has needed one. */
	enum qnn_fp_mode mode; /* After the steps so far. */
	/* Packs the nodes of a body, from its first. The generic loop calls it. */
	void (*pack_body)(struct qnn_planner *planner, const struct qnn_node *first);
};

/* The node behind any reshapes, if nothing else reads it or them. Otherwise NULL. */
static inline const struct qnn_node *
qnn_sole_source(const struct qnn_builder *builder, const struct qnn_node *x)
{
	while (qnn_builder_tensor(builder, x)->nb_readers == 1 && x->op == QNN_OP_RESHAPE)
		x = x->inputs[0];
	return qnn_builder_tensor(builder, x)->nb_readers == 1 ? x : NULL;
}

#endif /* QNN_PLAN_PLANNER_H */
