/* SPDX-License-Identifier: BSD-3-Clause */

/* Lists the arrangements of a layer, and estimates their cost by a rough model of the kernel. */

#include "ops/layers/arrange.h"

#include <math.h>

#include "ops/layers/constants.h"

#define MAX_ROW_PIXELS 16
#define MAX_JOINED_PANELS 4

/* These count the time of one term of one vector. */
#define LONE_PANEL_TERM 1.25 /* It loads a word for every multiplication, */
#define DEPTHWISE_TERM 1.5   /* and this a whole vector. */
#define BLOCK_SHARE 1.2	     /* For each vector: its share of starting a block. */
#define LEAST_ROW 6	     /* A block's latency, which little work cannot hide. */
#define TRIM_LINE 4	     /* For each line of a result that is copied into place, */
#define TRIM_SAMPLE 30	     /* and for each sample that has any. */
/* Split and joined products run this much slower than their counts say. */
#define UNUSUAL_FACTOR 1.11

/* A split vector is added up in about the time of a term, and then shares a finish with others. */
static double
cost_of(const struct qnn_layer *layer, const struct qnn_arrangement *how)
{
	const double unit = qnn_term_cost(layer);
	const double term = layer->is_depthwise ? DEPTHWISE_TERM :
			    how->nb_panels == 1 ? LONE_PANEL_TERM :
						  1;
	const double finish = qnn_finish_cost(layer) / unit / how->split + (how->split > 1);
	const double row =
		how->nb_panels * (term * how->nb_runs * how->run_terms + finish + BLOCK_SHARE);
	const double nb_lines = (double)layer->nb_images * layer->out_height;
	double total = nb_lines * how->line_rows * QNN_MAX(row, LEAST_ROW);

	if (layer->out_width % how->row_pixels != 0)
		total += nb_lines * (how->line_rows / 2.0 * how->nb_panels + TRIM_LINE) +
			 TRIM_SAMPLE;
	return total * unit * (how->split * how->row_pixels > 1 ? UNUSUAL_FACTOR : 1);
}

static void
consider(const struct qnn_layer *layer, uint32_t row_pixels, uint32_t split,
	 struct qnn_arrangement *best)
{
	const bool is_dilated = layer->x.dilation > 1;
	const size_t run_pixels =
		is_dilated ? 1 : (size_t)(row_pixels - 1) * layer->x.stride + layer->x.size;
	struct qnn_arrangement how = {
		.split = split,
		.row_pixels = row_pixels,
		.nb_panels =
			QNN_DIV_UP(layer->out_channels * row_pixels * split, layer->kernels->lanes),
		.line_rows = QNN_DIV_UP(layer->out_width, row_pixels),
		.nb_runs = layer->y.size * (is_dilated ? layer->x.size : 1),
		.run_words = QNN_DIV_UP(run_pixels * layer->channels, layer->group),
	};

	if (layer->is_depthwise) {
		how.nb_runs = QNN_DIV_UP(layer->y.size, layer->group) * layer->x.size;
		how.run_words = 1;
	}
	how.run_terms = QNN_DIV_UP(how.run_words, split);
	how.cost = cost_of(layer, &how);
	if ((split <= how.run_words || !layer->is_float) && how.cost < best->cost)
		*best = how;
}

/* The kernel has every split on one panel, and the smallest on two. */
static bool
can_split(const struct qnn_layer *layer, uint32_t split)
{
	return !layer->is_depthwise && (size_t)split * layer->out_channels <=
					       (split == 2 ? 2 : 1) * (size_t)layer->kernels->lanes;
}

/* Joined windows are filled up with zero weights, which would turn a float's infinity into NaN. */
static bool
can_join(const struct qnn_layer *layer, uint32_t row_pixels)
{
	if (row_pixels > MAX_ROW_PIXELS ||
	    (size_t)row_pixels * layer->out_channels >
		    (size_t)MAX_JOINED_PANELS * layer->kernels->lanes)
		return false;
	if (layer->is_depthwise)
		return layer->x.stride == 1;
	return !layer->is_float && layer->x.dilation == 1 && layer->x.stride <= layer->x.size;
}

struct qnn_arrangement
qnn_arrange(const struct qnn_layer *layer, enum qnn_arrangement_kind kind)
{
	struct qnn_arrangement best = {.cost = INFINITY};

	if (kind == QNN_ARRANGE_PLAIN)
		consider(layer, 1, 1, &best);
	for (uint32_t split = 2; kind == QNN_ARRANGE_SPLIT && can_split(layer, split); split *= 2)
		consider(layer, 1, split, &best);
	for (uint32_t pixels = 2; kind == QNN_ARRANGE_JOINED && can_join(layer, pixels); pixels++)
		consider(layer, pixels, 1, &best);
	return best;
}

struct qnn_arrangement
qnn_arrange_cheapest(const struct qnn_layer *layer)
{
	const struct qnn_arrangement others[] = {qnn_arrange(layer, QNN_ARRANGE_SPLIT),
						 qnn_arrange(layer, QNN_ARRANGE_JOINED)};
	struct qnn_arrangement best = qnn_arrange(layer, QNN_ARRANGE_PLAIN);

	for (size_t i = 0; i < QNN_DIM(others); i++)
		if (others[i].cost < best.cost)
			best = others[i];
	return best;
}

/*
 * Floats must not be read past their run, since a zero weight would not cancel a NaN there. So the
 * last term of a split run ends with the run, and takes some words that the term before has taken.
 */
uint32_t
qnn_term_start(const struct qnn_layer *layer, const struct qnn_arrangement *arrangement,
	       uint32_t term)
{
	const uint32_t start = term * arrangement->split;

	return layer->is_float ? QNN_MIN(start, arrangement->run_words - arrangement->split) :
				 start;
}

/* Each of two terms that take the same word gets half of its weight. */
uint32_t
qnn_term_pick(const struct qnn_layer *layer, const struct qnn_arrangement *arrangement,
	      uint32_t term, uint32_t lane)
{
	const uint32_t last = arrangement->run_terms - 1;
	const uint32_t word = qnn_term_start(layer, arrangement, term) + lane;
	const bool is_taken_twice = word >= qnn_term_start(layer, arrangement, last) &&
				    word < last * arrangement->split;

	return word + (is_taken_twice ? QNN_PICK_HALF : 0);
}
