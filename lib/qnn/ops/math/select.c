/* SPDX-License-Identifier: BSD-3-Clause */

/* SELECT: by itself, together with the comparison that steers it, and as a one-hot encoding. */

#include <string.h>

#include "graph/one_hot.h"
#include "graph/value.h"
#include "ops/math/math.h"

void
qnn_pack_select(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_select_kernels *kernels = SIMD_TABLE(qnn_select_kernels, builder->isa);
	const struct qnn_elementwise how = {0};

	qnn_pack_map(builder, node,
		     &(struct qnn_map){kernels->by_size[qdev_io_type_size(node->type)],
				       &how,
				       sizeof(how),
				       {node->inputs[0], node->inputs[1], node->inputs[2]}});
}

/* A SELECT that keeps one of the floats that it compares or else replaces it, as an imputer does.
 */
struct replacement {
	uint32_t compared; /* Which operand of the comparison is kept, */
	uint32_t chosen;   /* and which operand of the SELECT that is. */
};

static bool
find_replacement(const struct qnn_node *node, struct replacement *found)
{
	const struct qnn_node *test = node->inputs[0];

	if (node->type != QDEV_IO_TYPE_FLOAT32 || !qnn_node_is_comparison(test))
		return false;
	for (found->compared = 0; found->compared < 2; found->compared++)
		for (found->chosen = 1; found->chosen < 3; found->chosen++)
			if (test->inputs[found->compared] == node->inputs[found->chosen])
				return true;
	return false;
}

bool
qnn_replace_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	struct replacement found;

	(void)builder;
	return find_replacement(match->node, &found) &&
	       match->node->inputs[0]->scan == match->node->scan &&
	       qnn_match_absorb(match, match->node->inputs[0]);
}

void
qnn_pack_replace(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_select_kernels *kernels = SIMD_TABLE(qnn_select_kernels, builder->isa);
	const struct qnn_node *test = node->inputs[0];
	struct replacement found;

	if (!find_replacement(node, &found))
		return;

	const struct qnn_elementwise how = {.keeps_if_true = found.chosen == 1};

	qnn_pack_map(builder, node,
		     &(struct qnn_map){
			     kernels->replace_f32[test->binary][found.compared],
			     &how,
			     sizeof(how),
			     {test->inputs[0], test->inputs[1], node->inputs[3 - found.chosen]}});
}

struct one_hot_step {
	struct qnn_step step;
	const struct qnn_select_kernels *kernels;
	const struct qnn_buffer *indices, *out;
	size_t nb_rows; /* Of one sample. */
	struct qnn_one_hot how;
};

static void
run_one_hot(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct one_hot_step *self = (const void *)step;

	self->kernels->one_hot(&self->how, qnn_tile_exact(tile, self->indices),
			       qnn_tile_exact(tile, self->out), self->nb_rows * tile->nb_samples);
}

bool
qnn_one_hot_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	struct qnn_one_hot_form form;

	(void)builder;
	return qnn_one_hot_find(match->node, &form) && form.comparison->scan == match->node->scan &&
	       qnn_match_absorb(match, form.comparison);
}

/* The bits of a constant or, if there is none, those of a boolean in the node's format. */
static int64_t
bits_of(const struct qnn_node *node, const struct qnn_node *constant, bool truth)
{
	union qnn_value value = {.integer = truth};
	int64_t bits = 0;

	if (constant != NULL) {
		memcpy(&bits, constant->data, qdev_io_type_size(node->type));
		return bits;
	}
	qnn_values_cast(node->inputs[0], node, 1, &value);
	qnn_values_store(node, &value, 0, 1, &bits);
	return bits;
}

void
qnn_pack_one_hot(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_one_hot_form form;

	if (!qnn_one_hot_find(node, &form))
		return;

	const struct one_hot_step step = {
		.step.run = run_one_hot,
		.kernels = SIMD_TABLE(qnn_select_kernels, builder->isa),
		.indices = qnn_builder_read(builder, form.indices),
		.out = qnn_builder_write(builder, node),
		.nb_rows = qnn_node_elements(form.indices),
		.how.on = bits_of(node, form.on, true),
		.how.off = bits_of(node, form.off, false),
		.how.size = qdev_io_type_size(node->type),
		.how.depth = form.depth,
		.how.first_class = form.first_class,
		.how.has_wide_indices = form.indices->type == QDEV_IO_TYPE_INT64,
	};

	qnn_builder_add_exact_step(builder, &step.step, sizeof(step));
}
