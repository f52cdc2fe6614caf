/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The axes of a model's inputs whose length the file leaves free.
 *
 * A sample has length 1 along such an axis, unless the configuration fixes it. That is right for a
 * batch, and silently wrong for an axis that the model works along, such as time. An axis of length
 * 1 cannot be followed through a reshape, so qnn_read() first reads the file with longer free axes,
 * and looks for a node that mixes their positions.
 */

#ifndef QNN_FREE_AXES_H
#define QNN_FREE_AXES_H

#include "graph/graph.h"

struct qnn_free_axis {
	const struct qnn_node *input;
	uint32_t axis;
	uint32_t order;	  /* 0 for the input's first free axis, and so on. */
	const char *name; /* Printable; empty if the file gives none. */
};

/* Collected during one reading of a file. The lists live in the graph's arena. */
struct qnn_free_axes {
	uint32_t length; /* That they all have in this reading. */
	uint32_t count;
	struct qnn_free_axis *axes;
	uint32_t nb_excused;
	const struct qnn_node **excused; /* See qnn_free_axes_excuse(). */
};

/* The length that the configuration gives the dimensions of this name, or 0. */
uint32_t qnn_free_axes_fixed_length(const struct qnn_graph *graph, const char *name);

/*
 * Adds an INPUT node. Each axis has an entry in names: NULL if its length is the one in the node,
 * and else the name of the free dimension, which may be empty.
 */
struct qnn_node *qnn_free_axes_add_input(struct qnn_graph *graph, const struct qnn_node *input,
					 const char *const *names);

/*
 * Says that the reductions among the nodes from this id on are meant to see one sample, although
 * the file has them span the batch. Dynamic quantization finds its range in that way.
 */
void qnn_free_axes_excuse(struct qnn_graph *graph, uint32_t first_id);

/* A free axis that is not a batch, and the node that shows it. */
struct qnn_mixing {
	const struct qnn_free_axis *axis; /* NULL if there is none. */
	const struct qnn_node *node;
};

/*
 * For a graph that was read with free axes longer than 1. Of a graph whose reading failed, all the
 * nodes that it got count. Returns 0 or -ENOMEM.
 */
int qnn_free_axes_find_mixing(const struct qnn_graph *graph, struct qnn_mixing *mixing);

#endif /* QNN_FREE_AXES_H */
