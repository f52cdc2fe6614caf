/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Finds a use for the lanes that a layer's output channels would leave idle. Each arrangement
 * gives the same sums, so a rough model of the matrix kernel is enough to choose among them.
 */

#include "ops/layers/layer.h"

#define MAX_FOLD 16

/* Costs are in steps: the time of one vector multiply-add. */
#define FINISH_COST_F32 2
#define FINISH_COST_S8 4
#define LONE_PANEL_STEP_COST \
	1.25		   /* It loads a word for every product, and waits for the cache. \
			    */
#define LEAST_ROW_COST 6   /* A tile's latency, which little work cannot hide. */
#define COPY_COST 4	   /* For each line of a result that is moved into place, */
#define COPY_START_COST 30 /* and for each sample that has any. */
#define WORTHWHILE 0.9	   /* Of the cost of a simpler arrangement. */

static void
arrange(struct qnn_layer *layer, uint32_t fold, uint32_t span)
{
	const bool is_dilated = layer->x.dilation > 1;
	const size_t run_pixels =
		is_dilated ? 1 : (size_t)(fold - 1) * layer->x.stride + layer->x.size;

	layer->fold = fold;
	layer->span = span;
	if (layer->is_depthwise) {
		layer->nb_runs = QNN_DIV_UP(layer->y.size, layer->group) * layer->x.size;
		layer->run_words = 1;
	} else {
		layer->nb_runs = layer->y.size * (is_dilated ? layer->x.size : 1);
		layer->run_words = QNN_DIV_UP(run_pixels * layer->channels, layer->group);
	}
	layer->run_steps = QNN_DIV_UP(layer->run_words, span);
}

/* For one sample. With a span, a vector is merged in about a step, and then shares a finish. */
static double
cost(const struct qnn_layer *layer, uint32_t lanes)
{
	const uint32_t nb_panels = qnn_layer_panels(layer, lanes);
	const double nb_lines = (double)layer->nb_images * layer->out_height;
	const double step = nb_panels == 1 ? LONE_PANEL_STEP_COST : 1;
	const double finish =
		(double)(layer->is_float ? FINISH_COST_F32 : FINISH_COST_S8) / layer->span +
		(layer->span > 1);
	const double row = nb_panels * (step * layer->nb_runs * layer->run_steps + finish);
	const double line = qnn_layer_rows(layer) * QNN_MAX(row, LEAST_ROW_COST);

	if (!qnn_layer_writes_in_place(layer))
		return nb_lines * (line + qnn_layer_rows(layer) * nb_panels / 2.0 + COPY_COST) +
		       COPY_START_COST;
	return nb_lines * line;
}

static void
try_arrangement(struct qnn_layer *layer, uint32_t fold, uint32_t span, uint32_t lanes)
{
	struct qnn_layer trial = *layer;

	arrange(&trial, fold, span);
	if ((span <= trial.run_words || !layer->is_float) &&
	    cost(&trial, lanes) < WORTHWHILE * cost(layer, lanes))
		*layer = trial;
}

/* The kernel has every span on one panel, and the smallest on two. */
static void
try_spans(struct qnn_layer *layer, uint32_t lanes)
{
	for (uint32_t span = 2; span * layer->out_channels <= (span == 2 ? 2 * lanes : lanes);
	     span *= 2)
		if (!layer->is_depthwise)
			try_arrangement(layer, 1, span, lanes);
}

static void
try_folds(struct qnn_layer *layer, uint32_t lanes)
{
	/* An ordinary fold pads with zero weights, which would turn a float's infinity into NaN. */
	const bool can_fold = layer->is_depthwise ? layer->x.stride == 1 :
						    !layer->is_float && layer->x.dilation == 1 &&
							    layer->x.stride <= layer->x.size;

	for (uint32_t fold = 2;
	     can_fold && fold <= MAX_FOLD && fold * layer->out_channels <= 4 * lanes; fold++)
		try_arrangement(layer, fold, 1, lanes);
}

void
qnn_layer_arrange(struct qnn_layer *layer, uint32_t lanes)
{
	arrange(layer, 1, 1);
	try_spans(layer, lanes);
	try_folds(layer, lanes);
}
