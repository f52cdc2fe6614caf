/* SPDX-License-Identifier: BSD-3-Clause */

/* Builds one trip of a file's loop on placeholders, and copies what is needed of it into a scan. */

#include "graph/while.h"

#include "graph/check.h"
#include "graph/compose.h"
#include "graph/compose_math.h"
#include "graph/counters.h"
#include "graph/scan.h"

/* What becomes of one node of the trip. */
struct fate {
	bool varies; /* From trip to trip. Other nodes stay where they are, before the loop. */
	bool is_needed;
	struct qnn_node *copy;
};

/* What becomes of one carried value. */
struct carried {
	const struct qnn_list_write *write; /* If it is a list that the body only writes. */
	struct qnn_node *carry;
	uint32_t twin;	/* See find_twin(). */
	uint32_t index; /* Among the scan's carries or its collections. */
};

struct converter {
	struct qnn_graph *graph;
	const struct qnn_while *loop;
	struct qnn_trip trip;
	struct qnn_counters counters;
	struct fate *fates; /* By id less counters.first_id. */
	struct carried *carried;
	struct qnn_scan *scan;
	struct qnn_node *is_running; /* A carry, if the data can end the loop. */
};

static struct qnn_node **
new_nodes(struct qnn_graph *graph, size_t count)
{
	return qnn_graph_alloc(graph, count, sizeof(struct qnn_node *));
}

/* Gives an open list the type and shape of one that holds items. */
static struct qnn_node *
widen_list(struct qnn_graph *graph, struct qnn_node *list, const struct qnn_node *full)
{
	if (graph->status != 0 || list->shape.rank != 1 || full->shape.rank == 0)
		return list;

	struct qnn_shape shape = full->shape;

	shape.dim[0] = list->shape.dim[0];
	list = qnn_build_convert(graph, list, full->type, &full->quant);
	return qnn_build_expand(graph, qnn_build_add_axes(graph, list, 0, shape.rank - 1), &shape);
}

struct qnn_node *
qnn_list_write(struct qnn_graph *graph, struct qnn_trip *trip, struct qnn_node *list,
	       struct qnn_node *index, struct qnn_node *item)
{
	struct qnn_node *row = qnn_build_add_axes(graph, item, 1, 0), *positions, *result;

	list = widen_list(graph, list, row);
	index = qnn_build_reshape(graph, index, &(struct qnn_shape){0});
	if (graph->status != 0)
		return NULL;

	struct qnn_shape shape = row->shape;

	shape.dim[0] = list->shape.dim[0];
	if (!QNN_VALID(graph, qnn_shape_equal(&shape, &list->shape) && qnn_node_is_integer(index),
		       "an item of shape %s cannot go at a %s index of a list of shape %s",
		       qnn_shape_text(&item->shape).text, qdev_io_type_name(index->type),
		       qnn_shape_text(&list->shape).text))
		return NULL;
	positions = qnn_build_convert(
		graph, qnn_build_positions(graph, shape.dim[0], shape.rank - 1), index->type, NULL);
	result = qnn_build_where(graph, qnn_build_binary(graph, QNN_BINARY_EQUAL, positions, index),
				 row, list);
	if (trip == NULL)
		return result;
	trip->writes = qnn_graph_grow(graph, trip->writes, trip->nb_writes, sizeof(*trip->writes));
	if (graph->status == 0)
		trip->writes[trip->nb_writes++] =
			(struct qnn_list_write){result, list, index, item};
	return result;
}

/* Returns the id of the trip's first node. */
static uint32_t
build_on_placeholders(struct converter *c)
{
	const struct qnn_while *loop = c->loop;
	struct qnn_graph *graph = c->graph;
	const char *context = graph->context;
	uint32_t first_id = graph->nb_nodes;

	c->trip = (struct qnn_trip){
		.values = new_nodes(graph, loop->nb_carried),
		.results = new_nodes(graph, (size_t)loop->nb_carried + loop->nb_collected)};
	for (uint32_t i = 0; i < loop->nb_carried && graph->status == 0; i++) {
		struct qnn_node *x = loop->initial[i];
		struct qnn_node placeholder = {
			.op = QNN_OP_INPUT, .type = x->type, .quant = x->quant, .shape = x->shape};

		c->trip.values[i] = loop->roles[i] == QNN_WHILE_INVARIANT ?
					    x :
					    qnn_graph_add(graph, &placeholder);
	}
	if (graph->status == 0)
		loop->build_trip(loop->context, &c->trip);
	graph->context = context;
	return first_id;
}

static bool
keeps_form(const struct converter *c, uint32_t carried)
{
	const struct qnn_node *value = c->trip.values[carried], *next = c->trip.results[carried];

	return qnn_node_same_format(value, next) && qnn_shape_equal(&value->shape, &next->shape);
}

/* The first try shows what open lists hold. If there are any, the trip is built again. */
static uint32_t
build_trip(struct converter *c)
{
	const struct qnn_while *loop = c->loop;
	uint32_t first_id = build_on_placeholders(c);
	bool has_widened = false;

	for (uint32_t i = 0; i < loop->nb_carried && c->graph->status == 0; i++) {
		if (loop->roles[i] == QNN_WHILE_OPEN_LIST && !keeps_form(c, i)) {
			loop->initial[i] =
				widen_list(c->graph, loop->initial[i], c->trip.results[i]);
			has_widened = true;
		}
	}
	if (has_widened)
		first_id = build_on_placeholders(c);
	for (uint32_t i = 0; i < loop->nb_carried && c->graph->status == 0; i++)
		if (!keeps_form(c, i))
			qnn_graph_fail(c->graph, -ENOTSUP,
				       "a trip changes the type or shape of a carried value, from "
				       "%s to %s",
				       qnn_shape_text(&c->trip.values[i]->shape).text,
				       qnn_shape_text(&c->trip.results[i]->shape).text);
	return first_id;
}

/* NULL for a node that is the same on every trip. */
static struct fate *
fate_of(const struct converter *c, const struct qnn_node *node)
{
	if (node->id < c->counters.first_id || node->id >= c->counters.end_id)
		return NULL;

	struct fate *fate = &c->fates[node->id - c->counters.first_id];

	return fate->varies ? fate : NULL;
}

/*
 * Marks the nodes that change from trip to trip. All nodes of an inner loop count as such, since
 * they point to that loop and must be copied with it.
 */
static void
find_varying(struct converter *c)
{
	for (uint32_t id = c->counters.first_id; id < c->counters.end_id; id++) {
		const struct qnn_node *node = c->graph->nodes[id];
		struct fate *fate = &c->fates[id - c->counters.first_id];

		fate->varies = qnn_node_shapes_loop(node);
		for (uint32_t i = 0; i < node->nb_inputs; i++)
			fate->varies |= fate_of(c, node->inputs[i]) != NULL;
		for (uint32_t i = 0; node->op == QNN_OP_INPUT && i < c->loop->nb_carried &&
				     qnn_graph_spend(c->graph, 1);
		     i++)
			fate->varies |= c->trip.values[i] == node;
	}
}

static bool
is_counted(const struct converter *c, const struct qnn_node *node)
{
	return qnn_counters_values(&c->counters, node) != NULL;
}

/* Whether the node picks from a tensor outside the loop, by an index that counters decide. */
static bool
reads_sequence(const struct converter *c, const struct qnn_node *node)
{
	return node->op == QNN_OP_GATHER && fate_of(c, node->inputs[0]) == NULL &&
	       is_counted(c, node->inputs[1]);
}

static void
need(const struct converter *c, const struct qnn_node *node)
{
	struct fate *fate = fate_of(c, node);

	if (fate != NULL)
		fate->is_needed = true;
}

/*
 * Whether the last value of a carried one is known at load, so that the result needs no carry. The
 * body may still read it.
 */
static bool
ends_known(const struct converter *c, uint32_t carried)
{
	return c->loop->roles[carried] == QNN_WHILE_INVARIANT ||
	       (is_counted(c, c->trip.values[carried]) && !c->counters.may_end_early);
}

static void
find_needed(struct converter *c)
{
	const struct qnn_while *loop = c->loop;

	for (uint32_t i = 0; i < loop->nb_carried + loop->nb_collected; i++) {
		if (i < loop->nb_carried && c->carried[i].write != NULL)
			need(c, c->carried[i].write->item);
		else if (i >= loop->nb_carried || !ends_known(c, i))
			need(c, c->trip.results[i]);
	}
	if (c->counters.may_end_early)
		need(c, c->trip.goes_on);
	for (uint32_t id = c->counters.end_id; id-- > c->counters.first_id;) {
		const struct qnn_node *node = c->graph->nodes[id];
		const struct fate *fate = fate_of(c, node);

		/*
		 * Copying any node of an inner loop begins that loop, so its SCAN is needed to end
		 * it.
		 */
		if (node->op == QNN_OP_SCAN)
			need(c, node);
		if (fate == NULL || !fate->is_needed || is_counted(c, node) ||
		    reads_sequence(c, node))
			continue;
		for (uint32_t i = 0; i < node->nb_inputs; i++)
			need(c, node->inputs[i]);
	}
}

/* Once the data has ended a loop, a later trip must not undo the write of an earlier one. */
static bool
can_be_collected(const struct converter *c, const struct qnn_node *index)
{
	const union qnn_value *rows = qnn_counters_values(&c->counters, index);
	bool can = rows != NULL;

	for (uint32_t trip = 1; can && c->counters.may_end_early && trip < c->counters.nb_trips;
	     trip++)
		can = rows[trip].integer > rows[trip - 1].integer;
	return can;
}

static const struct qnn_list_write *
find_write(const struct converter *c, uint32_t carried)
{
	for (uint32_t i = 0; i < c->trip.nb_writes && qnn_graph_spend(c->graph, 1); i++) {
		const struct qnn_list_write *write = &c->trip.writes[i];

		if (write->result == c->trip.results[carried] &&
		    write->list == c->trip.values[carried])
			return can_be_collected(c, write->index) ? write : NULL;
	}
	return NULL;
}

/*
 * Finds the lists that can be collected. It starts with all that the body writes, and drops those
 * that the body turns out to read as well.
 */
static void
find_lists(struct converter *c)
{
	bool has_changed = true;

	for (uint32_t i = 0; i < c->loop->nb_carried; i++)
		if (!ends_known(c, i))
			c->carried[i].write = find_write(c, i);
	while (has_changed &&
	       qnn_graph_spend(c->graph, c->counters.end_id - c->counters.first_id)) {
		has_changed = false;
		find_needed(c);
		for (uint32_t i = 0; i < c->loop->nb_carried; i++) {
			if (c->carried[i].write != NULL &&
			    fate_of(c, c->trip.values[i])->is_needed) {
				c->carried[i].write = NULL;
				has_changed = true;
			}
		}
	}
}

/* The values of a counted node on all trips, as a constant. */
static struct qnn_node *
counted_sequence(const struct converter *c, const struct qnn_node *node)
{
	uint32_t count = c->counters.nb_trips;
	void *data = qnn_graph_alloc(c->graph, count, qdev_io_type_size(node->type));

	if (data == NULL)
		return NULL;
	qnn_values_store(node, qnn_counters_values(&c->counters, node), 0, count, data);
	return qnn_graph_add(c->graph, &(struct qnn_node){.op = QNN_OP_CONSTANT,
							  .type = node->type,
							  .quant = node->quant,
							  .shape = {1, {count}},
							  .data = data});
}

static struct qnn_node *
item_in_shape_of(const struct converter *c, struct qnn_node *sequence, const struct qnn_node *node)
{
	return qnn_build_reshape(c->graph, qnn_scan_item(c->graph, c->scan, sequence),
				 &node->shape);
}

/* The node inside the scan that stands for one of the trip. */
static struct qnn_node *
copy_of(const struct converter *c, struct qnn_node *node)
{
	struct fate *fate = fate_of(c, node);

	return fate != NULL ? fate->copy : node;
}

/* The copy of an inner loop, which is one level deeper than it. Begins that copy if need be. */
static struct qnn_scan *
copy_of_inner_loop(struct qnn_graph *graph, const struct qnn_scan *inner)
{
	struct qnn_scan *copy = graph->open_scan;

	if (copy->depth <= inner->depth) {
		if (copy->depth < inner->depth)
			copy_of_inner_loop(graph, inner->parent);
		return qnn_scan_begin(graph, inner->nb_trips, inner->is_reversed);
	}
	while (copy->depth > inner->depth + 1)
		copy = copy->parent;
	return copy;
}

static struct qnn_node *
add_to_inner_loop(struct qnn_graph *graph, struct qnn_node *draft)
{
	if (draft->op == QNN_OP_SCAN)
		draft->loop.body = copy_of_inner_loop(graph, draft->loop.body);
	else if (draft->op != QNN_OP_RESULT)
		draft->scan = copy_of_inner_loop(graph, draft->scan);

	struct qnn_node *node = qnn_graph_add(graph, draft);

	if (node != NULL && node->op == QNN_OP_SCAN)
		graph->open_scan = node->loop.body->parent;
	return node;
}

static struct qnn_node *
copy_node(const struct converter *c, const struct qnn_node *node)
{
	struct qnn_graph *graph = c->graph;
	struct qnn_node draft = *node;

	if (is_counted(c, node))
		return item_in_shape_of(c, counted_sequence(c, node), node);
	if (reads_sequence(c, node)) {
		struct qnn_node *items = qnn_build_move_axis(graph, node->inputs[0], node->axis, 0);

		return item_in_shape_of(
			c, qnn_build_pick_rows(graph, items, counted_sequence(c, node->inputs[1])),
			node);
	}
	draft.inputs = new_nodes(graph, node->nb_inputs);
	if (draft.inputs == NULL)
		return NULL;
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		draft.inputs[i] = copy_of(c, node->inputs[i]);
	return qnn_node_shapes_loop(node) ? add_to_inner_loop(graph, &draft) :
					    qnn_graph_add(graph, &draft);
}

static void
copy_body(struct converter *c)
{
	struct qnn_graph *graph = c->graph;
	struct qnn_arithmetic saved = graph->arithmetic;

	for (uint32_t id = c->counters.first_id; id < c->counters.end_id && graph->status == 0;
	     id++) {
		const struct qnn_node *node = graph->nodes[id];
		struct fate *fate = fate_of(c, node);

		graph->arithmetic = node->arithmetic;
		if (fate != NULL && fate->is_needed && fate->copy == NULL)
			fate->copy = copy_node(c, node);
	}
	graph->arithmetic = saved;
}

/* Whether the next value is a SELECT between a new value and the one that the trip began with. */
static bool
is_masked(const struct converter *c, uint32_t carried)
{
	const struct qnn_node *next = c->trip.results[carried];

	return next->op == QNN_OP_SELECT && next->inputs[2] == c->trip.values[carried];
}

static bool
is_always_equal(const struct converter *c, uint32_t a, uint32_t b)
{
	struct qnn_node *const *nexts = c->trip.results;

	return c->loop->initial[a] == c->loop->initial[b] && is_masked(c, a) && is_masked(c, b) &&
	       nexts[a]->inputs[0] == nexts[b]->inputs[0] &&
	       nexts[a]->inputs[1] == nexts[b]->inputs[1];
}

static bool
is_read(const struct converter *c, uint32_t carried)
{
	return !ends_known(c, carried) && fate_of(c, c->trip.values[carried])->is_needed;
}

/*
 * Keras carries a layer's output beside the state that it equals, and once more in another shape.
 * Returns the first value whose carry can stand for this one too, which may be this one itself.
 */
static uint32_t
find_twin(const struct converter *c, uint32_t carried)
{
	const struct qnn_node *next = qnn_before_reshape(c->trip.results[carried]);

	for (uint32_t i = 0;
	     i < c->loop->nb_carried && !c->counters.may_end_early && qnn_graph_spend(c->graph, 1);
	     i++) {
		if (!is_read(c, i))
			continue;
		if (is_read(c, carried) ? is_always_equal(c, i, carried) :
					  qnn_before_reshape(c->trip.results[i]) == next)
			return is_read(c, carried) ? i : find_twin(c, i);
	}
	return carried;
}

static void
begin_scan(struct converter *c)
{
	const struct qnn_while *loop = c->loop;

	c->scan = qnn_scan_begin(c->graph, c->counters.nb_trips, false);
	if (c->counters.may_end_early)
		c->is_running = qnn_scan_carry(
			c->graph, c->scan,
			qnn_build_reshape(c->graph, loop->starts, &(struct qnn_shape){0}));
	for (uint32_t i = 0; i < loop->nb_carried; i++) {
		if (ends_known(c, i) || c->carried[i].write != NULL)
			continue;

		uint32_t twin = c->carried[i].twin = find_twin(c, i);

		if (twin == i)
			c->carried[i].carry = qnn_scan_carry(c->graph, c->scan, loop->initial[i]);
		if (!is_counted(c, c->trip.values[i]))
			fate_of(c, c->trip.values[i])->copy = c->carried[twin].carry;
	}
}

/* On the trips after the loop has ended, the old value stays. */
static struct qnn_node *
while_running(const struct converter *c, struct qnn_node *next, struct qnn_node *old)
{
	return c->is_running != NULL ? qnn_build_where(c->graph, c->is_running, next, old) : next;
}

static struct qnn_node *
collected_item(const struct converter *c, uint32_t carried)
{
	const struct qnn_list_write *write = c->carried[carried].write;
	struct qnn_node *item = copy_of(c, write->item), *rows;

	if (c->is_running == NULL)
		return item;
	rows = qnn_build_pick_rows(c->graph, c->loop->initial[carried],
				   counted_sequence(c, write->index));
	return while_running(c, item, qnn_scan_item(c->graph, c->scan, rows));
}

/* Returns the scan's results, and through the pointer the index of its first collection. */
static struct qnn_node **
end_scan(struct converter *c, uint32_t *first_collection)
{
	const struct qnn_while *loop = c->loop;
	struct qnn_graph *graph = c->graph;
	size_t room = (size_t)loop->nb_carried + loop->nb_collected + 1;
	struct qnn_node **carries = new_nodes(graph, room), **nexts = new_nodes(graph, room);
	struct qnn_node **collected = new_nodes(graph, room), **results = new_nodes(graph, room);
	struct qnn_scan_ends ends = {.carries = carries, .nexts = nexts, .collected = collected};

	if (graph->status != 0)
		return NULL;
	for (uint32_t i = 0; i < loop->nb_collected; i++)
		collected[ends.nb_collected++] = copy_of(c, c->trip.results[loop->nb_carried + i]);
	for (uint32_t i = 0; i < loop->nb_carried; i++) {
		struct carried *value = &c->carried[i];

		if (value->write != NULL) {
			value->index = ends.nb_collected++;
			collected[value->index] = collected_item(c, i);
		} else if (value->carry != NULL) {
			value->index = ends.nb_carried++;
			carries[value->index] = value->carry;
			nexts[value->index] =
				while_running(c, copy_of(c, c->trip.results[i]), value->carry);
		}
	}
	if (c->is_running != NULL) {
		struct qnn_node *goes_on = qnn_build_reshape(graph, copy_of(c, c->trip.goes_on),
							     &(struct qnn_shape){0});

		carries[ends.nb_carried] = c->is_running;
		nexts[ends.nb_carried++] =
			qnn_build_binary(graph, QNN_BINARY_MIN, c->is_running, goes_on);
	}
	qnn_scan_end(graph, c->scan, &ends, results);
	*first_collection = ends.nb_carried;
	return results;
}

/* The list after all trips: each row has the last item written to it, or else its initial one. */
static struct qnn_node *
finish_list(const struct converter *c, uint32_t carried, struct qnn_node *items)
{
	const union qnn_value *indices =
		qnn_counters_values(&c->counters, c->carried[carried].write->index);
	struct qnn_node *initial = c->loop->initial[carried];
	uint32_t nb_trips = c->counters.nb_trips, nb_rows = initial->shape.dim[0];
	int64_t *sources = qnn_graph_alloc(c->graph, nb_rows, sizeof(*sources));
	uint32_t nb_written = 0;

	if (sources == NULL)
		return NULL;
	for (uint32_t row = 0; row < nb_rows; row++)
		sources[row] = (int64_t)nb_trips + row;
	for (uint32_t trip = 0; trip < nb_trips; trip++) {
		int64_t row = indices[trip].integer;

		if (!QNN_VALID(c->graph, row >= 0 && row < nb_rows,
			       "trip %u writes outside a list of %u items", trip, nb_rows))
			return NULL;
		nb_written += sources[row] >= nb_trips;
		sources[row] = trip;
	}
	if (nb_written < nb_rows)
		items = qnn_build_concat(c->graph, (struct qnn_node *[]){items, initial}, 2, 0);
	return qnn_build_pick_rows(c->graph, items,
				   qnn_build_constant(c->graph, QDEV_IO_TYPE_INT64,
						      &(struct qnn_shape){1, {nb_rows}}, sources));
}

static struct qnn_node *
last_known_value(const struct converter *c, uint32_t carried)
{
	struct qnn_node *next = c->trip.results[carried];

	if (c->loop->roles[carried] == QNN_WHILE_INVARIANT)
		return c->loop->initial[carried];
	if (!is_counted(c, next))
		return next;
	return qnn_build_reshape(c->graph,
				 qnn_build_slice(c->graph, counted_sequence(c, next), 0,
						 c->counters.nb_trips - 1, 1),
				 &next->shape);
}

static void
convert(struct converter *c, struct qnn_node **results)
{
	const struct qnn_while *loop = c->loop;
	struct qnn_graph *graph = c->graph;
	uint32_t first_collection = 0;
	struct qnn_node **scanned;

	find_varying(c);
	if (graph->status != 0)
		return;
	find_lists(c);
	begin_scan(c);
	copy_body(c);
	scanned = end_scan(c, &first_collection);
	for (uint32_t i = 0; i < loop->nb_carried && graph->status == 0; i++) {
		if (ends_known(c, i))
			results[i] = last_known_value(c, i);
		else if (c->carried[i].write != NULL)
			results[i] =
				finish_list(c, i, scanned[first_collection + c->carried[i].index]);
		else
			results[i] = qnn_build_reshape(
				graph, scanned[c->carried[c->carried[i].twin].index],
				&loop->initial[i]->shape);
	}
	for (uint32_t i = 0; i < loop->nb_collected && graph->status == 0; i++)
		results[loop->nb_carried + i] = scanned[first_collection + i];
}

static bool
check_condition(struct qnn_graph *graph, const struct qnn_node *condition)
{
	return graph->status == 0 &&
	       QNN_VALID(graph,
			 qnn_node_elements(condition) == 1 && qnn_node_is_integer(condition) &&
				 condition->type == QDEV_IO_TYPE_UINT8,
			 "the loop's condition is not one boolean");
}

void
qnn_build_while(struct qnn_graph *graph, const struct qnn_while *loop, struct qnn_node **results)
{
	struct converter c = {.graph = graph, .loop = loop};

	if (!check_condition(graph, loop->starts))
		return;
	if (qnn_node_is_constant(loop->starts) && qnn_constant_integer(loop->starts, 0) == 0) {
		if (QNN_SUPPORTED(graph, loop->nb_collected == 0,
				  "the loop makes no trip, so what it collects is empty"))
			for (uint32_t i = 0; i < loop->nb_carried; i++)
				results[i] = loop->initial[i];
		return;
	}

	uint32_t first_id = build_trip(&c);

	if (!check_condition(graph, c.trip.goes_on) ||
	    !qnn_counters_run(graph, loop, &c.trip, first_id, &c.counters) ||
	    !QNN_SUPPORTED(graph, loop->nb_collected == 0 || !c.counters.may_end_early,
			   "the data decides how much the loop collects, but shapes must be known "
			   "at load"))
		return;
	c.fates = qnn_graph_alloc(graph, c.counters.end_id - first_id, sizeof(*c.fates));
	c.carried = qnn_graph_alloc(graph, loop->nb_carried, sizeof(*c.carried));
	if (graph->status == 0)
		convert(&c, results);
}
