/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The distances from one row of features to constant points, without the tensor of all differences
 * that the graph spells out:
 *
 *     x [F] - points [N, F] --> square, or size --> sum over F [--> times a factor --> exp]
 */

#include "kernels/trees/distances.h"

#include <math.h>

#include "ops/trees/algorithms.h"
#include "passes/rewrite.h"

/* Cycles for a vector: of one feature's subtraction and multiply-add, and of an exponential. */
#define FEATURE_COST 0.7
#define EXP_COST 1.5

struct distances_step {
	struct qnn_step step;
	const struct qnn_distance_kernels *kernels;
	const struct qnn_buffer *in, *out;
	struct qnn_distances distances;
};

struct pattern {
	const struct qnn_node *x, *points;
	struct qnn_distances distances;
};

static bool
is_plain(const struct qnn_node *node, enum qnn_op op)
{
	return node->op == op && qnn_is_float32(node) && qnn_is_float32(node->inputs[0]) &&
	       !node->range.is_set;
}

static bool
is_binary(const struct qnn_node *node, enum qnn_binary kind)
{
	return is_plain(node, QNN_OP_BINARY) && node->binary == kind;
}

/* Absorbs an operand and any reshapes on the way to it. */
static const struct qnn_node *
absorb_operand(struct qnn_match *match, const struct qnn_node *node)
{
	while (qnn_match_absorb(match, node) && qnn_is_plain_reshape(node))
		node = node->inputs[0];
	return node;
}

static uint32_t
row_length(const struct qnn_node *node)
{
	return node->shape.rank > 0 ? node->shape.dim[node->shape.rank - 1] : 1;
}

static bool
find_distances(struct qnn_match *match, const struct qnn_node *sum, struct pattern *pattern)
{
	if (!is_plain(sum, QNN_OP_REDUCE) || sum->reduce.kind != QNN_REDUCE_SUM ||
	    qnn_shape_span(&sum->shape, sum->reduce.axis, sum->shape.rank) != 1)
		return false;

	const size_t nb_features = sum->inputs[0]->shape.dim[sum->reduce.axis];
	const struct qnn_node *gaps = absorb_operand(match, sum->inputs[0]);
	bool is_absolute = is_plain(gaps, QNN_OP_UNARY) && gaps->unary.kind == QNN_UNARY_ABS;

	if (is_absolute ||
	    (is_binary(gaps, QNN_BINARY_MUL) && gaps->inputs[0] == gaps->inputs[1])) {
		gaps = absorb_operand(match, gaps->inputs[0]);
		if (!is_binary(gaps, QNN_BINARY_SUB))
			return false;
	} else if (!is_binary(gaps, QNN_BINARY_SQUARED_DIFFERENCE)) {
		return false;
	}
	pattern->x = gaps->inputs[qnn_node_is_constant(gaps->inputs[0])];
	pattern->points = gaps->inputs[!qnn_node_is_constant(gaps->inputs[0])];
	pattern->distances = (struct qnn_distances){
		.nb_points = qnn_node_elements(sum),
		.nb_features = nb_features,
		.metric = is_absolute ? QNN_METRIC_ABSOLUTE : QNN_METRIC_SQUARED,
	};
	return qnn_node_is_constant(pattern->points) &&
	       qnn_node_elements(pattern->points) == qnn_node_elements(gaps) &&
	       qnn_node_elements(pattern->x) == nb_features &&
	       row_length(pattern->x) == nb_features && row_length(gaps) == nb_features;
}

static bool
find_gaussians(struct qnn_match *match, const struct qnn_node *power, struct pattern *pattern)
{
	if (!is_plain(power, QNN_OP_UNARY) || power->unary.kind != QNN_UNARY_EXP)
		return false;

	const struct qnn_node *product = absorb_operand(match, power->inputs[0]);

	if (!(is_binary(product, QNN_BINARY_MUL) ||
	      (is_plain(product, QNN_OP_SCALE) && product->nb_inputs == 2)) ||
	    !qnn_node_is_constant(product->inputs[1]) ||
	    qnn_node_elements(product->inputs[1]) != 1 ||
	    !find_distances(match, absorb_operand(match, product->inputs[0]), pattern) ||
	    pattern->distances.metric != QNN_METRIC_SQUARED)
		return false;
	pattern->distances.metric = QNN_METRIC_GAUSSIAN;
	pattern->distances.factor = (float)qnn_constant_real(product->inputs[1], 0);
	return pattern->distances.factor < 0;
}

static bool
find_pattern(struct qnn_match *match, struct pattern *pattern)
{
	return (match->node->op == QNN_OP_REDUCE ? find_distances(match, match->node, pattern) :
						   find_gaussians(match, match->node, pattern)) &&
	       match->nb_absorbed < QNN_MAX_ABSORBED;
}

static struct pattern
pattern_of(const struct qnn_node *node)
{
	struct pattern pattern = {0};

	find_pattern(&(struct qnn_match){.node = node}, &pattern);
	return pattern;
}

static bool
applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_tensor *result = qnn_builder_tensor(builder, match->node);

	/* The kernel's lowest Gaussian is as good as 0 only in a weighted sum. */
	if (match->node->op == QNN_OP_UNARY && (result->nb_readers != 1 || result->reader == NULL ||
						result->reader->op != QNN_OP_DENSE))
		return false;
	return find_pattern(match, &(struct pattern){0});
}

static double
cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_distances distances = pattern_of(match->node).distances;
	size_t nb_vectors = QNN_DIV_UP(distances.nb_points, builder->kernels->lanes);

	return (double)nb_vectors * (FEATURE_COST * (double)distances.nb_features +
				     (distances.metric == QNN_METRIC_GAUSSIAN ? EXP_COST : 0));
}

static void
run_distances(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct distances_step *self = (const void *)step;

	self->kernels->measure(&self->distances, (const float *)qnn_tile_at(tile, self->in),
			       (float *)qnn_tile_at(tile, self->out), tile->nb_samples);
}

static void
pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct pattern pattern = pattern_of(node);
	const size_t width = (size_t)QNN_POINT_PANEL_VECTORS * builder->kernels->lanes;
	const size_t nb_points = pattern.distances.nb_points,
		     length = pattern.distances.nb_features;
	float *panels = qnn_builder_alloc(builder, QNN_ROUND_UP(nb_points, width) * length,
					  sizeof(*panels));
	struct distances_step step = {
		.step.run = run_distances,
		.kernels = SIMD_TABLE(qnn_distance_kernels, builder->isa),
		.in = qnn_builder_read(builder, pattern.x),
		.distances = pattern.distances,
	};

	for (size_t point = 0; point < nb_points && panels != NULL; point++)
		for (size_t i = 0; i < length; i++)
			panels[(point / width * length + i) * width + point % width] =
				((const float *)pattern.points->data)[point * length + i];
	step.distances.panels = panels;
	step.out = qnn_builder_write(builder, node);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

const struct qnn_algorithm qnn_distances_algorithm = {
	"distances", QNN_OP_REDUCE, .applies = applies, .cost = cost, .pack = pack};
const struct qnn_algorithm qnn_gaussians_algorithm = {
	"gaussians of distances", QNN_OP_UNARY, .applies = applies, .cost = cost, .pack = pack};
