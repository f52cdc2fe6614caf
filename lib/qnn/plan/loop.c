/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A loop as one step that holds the steps of its body. All samples of a tile make each trip
 * together. A carried value stays in one buffer, which is also its result.
 */

#include "plan/loop.h"

#include "graph/scan.h"
#include "ops/nest.h"
#include "plan/subnormals.h"

/* The steps of a body are short and wait for one another, which their own costs leave out. */
#define BODY_STEP_COST 8

struct loop_step {
	struct qnn_step step;
	struct qnn_scan scan;
	const struct qnn_step *body;
};

static void
run_loop(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct loop_step *self = (const void *)step;
	const uint32_t outer_position = tile->position;

	for (uint32_t trip = 0; trip < self->scan.nb_trips; trip++) {
		tile->position = qnn_scan_position(&self->scan, trip);
		qnn_steps_run(self->body, tile);
	}
	tile->position = outer_position;
}

static void
copy_tensor(struct qnn_builder *builder, const struct qnn_node *like, struct qnn_view to,
	    struct qnn_view from)
{
	qnn_builder_copy(builder, &like->shape, qdev_io_type_size(like->type), to, from);
}

static void
pack_item(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_view sequence = qnn_builder_view(builder, node->inputs[0]);
	struct qnn_view item = {sequence.buffer, sequence.start, .trip_stride = sequence.stride[0]};

	for (uint32_t axis = 0; axis < node->shape.rank; axis++)
		item.stride[axis] = sequence.stride[axis + 1];
	copy_tensor(builder, node, qnn_builder_write_view(builder, node, 1), item);
}

/* The loop has placed its carries before its first trip. */
static void
pack_carry(struct qnn_builder *builder, const struct qnn_node *node)
{
	(void)builder;
	(void)node;
}

static void
pack_result(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_view *result =
		&qnn_builder_tensor(builder, node->inputs[0])->results[node->result];
	struct qnn_view view = qnn_view_whole(result->buffer, node);

	view.start = result->start;
	qnn_builder_alias(builder, node, view);
}

static void
add_results(struct qnn_builder *builder, const struct qnn_node *loop, struct qnn_view *results)
{
	const uint32_t nb_carried = loop->loop.nb_carried;

	for (uint32_t i = 0; i < nb_carried; i++) {
		const struct qnn_node *carry = loop->inputs[i];

		results[i].buffer = qnn_builder_write(builder, carry);
		copy_tensor(builder, carry, qnn_view_whole(results[i].buffer, carry),
			    qnn_builder_view(builder, carry->inputs[0]));
	}
	for (uint32_t i = nb_carried; i < qnn_scan_nb_results(loop); i++)
		results[i].buffer = qnn_builder_temporary(
			builder,
			loop->loop.body->nb_trips * qnn_node_size(loop->inputs[nb_carried + i]), 0);
}

static void
add_collecting(struct qnn_builder *builder, const struct qnn_node *x, struct qnn_buffer *collection)
{
	struct qnn_view place = qnn_view_whole(collection, x);

	place.trip_stride = (ptrdiff_t)qnn_node_size(x);
	qnn_scratch_use(&builder->scratch, collection);
	copy_tensor(builder, x, place, qnn_builder_view(builder, x));
}

/* A next value may be a view of a carry. Then it is set aside before any carry changes. */
static void
add_carrying(struct qnn_builder *builder, const struct qnn_node *loop,
	     struct qnn_scratch_mark start)
{
	const uint32_t nb_carried = loop->loop.nb_carried;
	struct qnn_view *nexts = qnn_graph_alloc(builder->graph, nb_carried, sizeof(*nexts));

	for (uint32_t i = 0; i < nb_carried && !qnn_builder_failed(builder); i++) {
		const struct qnn_node *next = qnn_scan_next(loop, i);
		const struct qnn_view view = nexts[i] = qnn_builder_view(builder, next);

		if (qnn_builder_failed(builder) || view.buffer->first_use != start.time - 1)
			continue;
		nexts[i] = qnn_view_whole(qnn_builder_temporary(builder, qnn_node_size(next), 0),
					  next);
		copy_tensor(builder, next, nexts[i], view);
	}
	for (uint32_t i = 0; i < nb_carried && !qnn_builder_failed(builder); i++)
		copy_tensor(builder, loop->inputs[i], qnn_builder_view(builder, loop->inputs[i]),
			    nexts[i]);
}

static void
pack_loop(struct qnn_builder *builder, const struct qnn_node *loop)
{
	struct qnn_planner *planner = (struct qnn_planner *)builder;
	const uint32_t nb_carried = loop->loop.nb_carried, nb_results = qnn_scan_nb_results(loop);
	struct qnn_view *results = qnn_graph_alloc(builder->graph, nb_results, sizeof(*results));
	const struct loop_step draft = {{.run = run_loop}, .scan = *loop->loop.body};
	const enum qnn_fp_mode mode = planner->choices[loop->id].flushes ?
					      QNN_FP_FLUSHES_SUBNORMALS :
					      QNN_FP_KEEPS_SUBNORMALS;

	if (results == NULL)
		return;
	qnn_builder_tensor(builder, loop)->results = results;
	add_results(builder, loop, results);
	/* Every trip must start in the same mode. */
	qnn_subnormals_switch(planner, mode);

	struct loop_step *step = qnn_builder_add_step(builder, &draft.step, sizeof(draft));

	if (step == NULL)
		return;

	const struct qnn_scratch_mark start = qnn_scratch_begin_loop(&builder->scratch);

	builder->next_step = &step->body;
	planner->pack_body(planner, loop->loop.body->first);
	builder->scratch.now++;
	for (uint32_t i = nb_carried; i < nb_results; i++)
		add_collecting(builder, loop->inputs[nb_carried + i], results[i].buffer);
	add_carrying(builder, loop, start);
	qnn_subnormals_switch(planner, mode);
	builder->next_step = &step->step.next;
	qnn_scratch_end_loop(&builder->scratch, start);
}

static double
cost_of_loop(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_scan *body = match->node->loop.body;
	double trip = qnn_cost_of_traffic(builder, match->node);

	for (const struct qnn_node *node = body->first; node != NULL; node = node->next_in_body)
		trip += BODY_STEP_COST;
	return body->nb_trips * trip;
}

static double
cost_of_item(const struct qnn_builder *builder, const struct qnn_match *match)
{
	return 1 +
	       2.0 * (double)qnn_node_size(match->node) / (double)qnn_builder_vector_size(builder);
}

const struct qnn_algorithm *const qnn_loop_algorithms[] = {
	QNN_ALGORITHM("loop", QNN_OP_SCAN, .cost = cost_of_loop, .pack = pack_loop),
	QNN_ALGORITHM("loop item", QNN_OP_ITEM, .cost = cost_of_item, .pack = pack_item),
	QNN_ALGORITHM("loop carry", QNN_OP_CARRY, .cost = qnn_cost_of_nothing, .pack = pack_carry),
	QNN_ALGORITHM("loop result", QNN_OP_RESULT, .cost = qnn_cost_of_nothing,
		      .pack = pack_result),
	NULL,
};
