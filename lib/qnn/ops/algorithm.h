/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * An algorithm is one way to compute a node of a lowered graph (see passes/passes.h), perhaps
 * together with nodes before it. The planner asks every algorithm of a node's operator whether it
 * applies and what it would cost, and has the cheapest ones pack their steps.
 *
 * All algorithms of an operator give the same integers, and floats within rounding.
 */

#ifndef QNN_OPS_ALGORITHM_H
#define QNN_OPS_ALGORITHM_H

#include "ops/builder.h"

#define QNN_MAX_ABSORBED 256

/* An algorithm's offer to compute a node. */
struct qnn_match {
	const struct qnn_node *node;
	/*
	 * The earlier nodes that it computes as well, each listed once and none a constant. The
	 * planner drops the offer if any other node reads one of them.
	 */
	uint32_t nb_absorbed;
	const struct qnn_node *absorbed[QNN_MAX_ABSORBED];
	/*
	 * Some dot products take int8 activations as unsigned bytes; see dot_bias. If a writer can
	 * add that bias and its one reader wants it, the planner has the tensor stored that way,
	 * which saves a pass over it. Both then ask qnn_builder_bias() when they pack.
	 */
	bool can_bias_result;
	const struct qnn_node *wants_biased;
	/*
	 * It can read this operand from the caller's buffers, and write its result to them, exactly
	 * and at any alignment. If it does both, it reads all of a sample before it writes any of
	 * that. qnn_builder_input_port() and qnn_builder_output_port() say whether it has to.
	 */
	const struct qnn_node *can_read_port;
	bool can_write_port;
};

struct qnn_algorithm {
	const char *name; /* Unique, and shown in a profile. */
	enum qnn_op op;	  /* Of the last node that it computes. */

	/* Fills in the rest of a match whose node is set. Without it, every node is taken alone. */
	bool (*applies)(const struct qnn_builder *builder, struct qnn_match *match);

	/* Cycles for one sample of a full burst. Without it, qnn_cost_of_traffic() is the cost. */
	double (*cost)(const struct qnn_builder *builder, const struct qnn_match *match);

	/* Packs constants and adds steps, whose run functions do the work. */
	void (*pack)(struct qnn_builder *builder, const struct qnn_node *node);
};

/* An entry of a list, in place. */
#define QNN_ALGORITHM(...) (&(const struct qnn_algorithm){__VA_ARGS__})

/* Each family lists its algorithms, and ends the list with NULL. Of equal costs, the first wins. */
extern const struct qnn_algorithm *const qnn_layer_algorithms[];
extern const struct qnn_algorithm *const qnn_math_algorithms[];
extern const struct qnn_algorithm *const qnn_move_algorithms[];
extern const struct qnn_algorithm *const qnn_sequence_algorithms[];
extern const struct qnn_algorithm *const qnn_tree_algorithms[];

/* False if the match is full. */
static inline bool
qnn_match_absorb(struct qnn_match *match, const struct qnn_node *node)
{
	if (match->nb_absorbed == QNN_MAX_ABSORBED)
		return false;
	match->absorbed[match->nb_absorbed++] = node;
	return true;
}

/* A cycle for each vector that a node reads or writes, which suits a step with little arithmetic.
 */
double qnn_cost_of_traffic(const struct qnn_builder *builder, const struct qnn_node *node);

/* For an algorithm that adds no step. */
double qnn_cost_of_nothing(const struct qnn_builder *builder, const struct qnn_match *match);

#endif /* QNN_OPS_ALGORITHM_H */
