/* SPDX-License-Identifier: BSD-3-Clause */

/* The algorithms for a loop that is a recurrent cell: their cost, their buffers and their step. */

#include "ops/sequence/cell.h"

#include <string.h>

#include "graph/scan.h"
#include "ops/nest.h"
#include "ops/sequence/cell_trace.h"

#define GATE_COST 5 /* Cycles for the activation of one vector. */
#define ROW_COST 6  /* For finding a sample's input. */

/* The states after padding: their memory, and the products that they take at load. */
#define MAX_PADDED_SIZE ((size_t)256 * 1024)
#define MAX_PADDED_WORK ((size_t)1 << 26)

static double
cost_of_cell(const struct qnn_builder *builder, const struct qnn_node *loop, bool takes_input_layer)
{
	struct qnn_match match = {.node = loop};
	struct qnn_cell_form form;

	qnn_cell_form_find(&form, &match, takes_input_layer);

	const uint32_t nb_vectors =
		form.nb_gates * QNN_DIV_UP(form.nb_units, builder->kernels->lanes);
	const size_t depth = form.nb_units + (form.input == QNN_CELL_INPUT_PRODUCT ?
						      qnn_span_row_length(&form, form.source) :
						      0);
	/* Masks and padding commonly take half of the trips. */
	const double share =
		form.mask.node != NULL || form.input == QNN_CELL_INPUT_LOOKUP ? 0.5 : 1;

	return loop->loop.body->nb_trips *
	       (ROW_COST + share * nb_vectors * (GATE_COST + (double)depth / 2));
}

static struct qnn_cell_rows
read_rows(struct qnn_builder *builder, const struct qnn_cell_form *form, struct qnn_span span)
{
	const size_t length = qnn_span_row_length(form, span);
	const struct qnn_shape rows = {2, {qnn_node_elements(span.node) / length, length}};
	const size_t size = qdev_io_type_size(span.node->type);
	struct qnn_view view = qnn_builder_view(builder, span.node);

	if (!qnn_view_reshape(&view, span.node, &rows) ||
	    (length > 1 && view.stride[1] != (ptrdiff_t)size))
		view = qnn_view_broadcast(qnn_builder_read(builder, span.node), &rows, size, 2);
	return (struct qnn_cell_rows){view.buffer, view.start, view.stride[0]};
}

/* Where h or c lies in the states. */
static struct qnn_view
view_of_state(const struct qnn_cell_step *step, struct qnn_buffer *states,
	      const struct qnn_node *like, bool is_c)
{
	struct qnn_view view = qnn_view_whole(states, like);

	view.start = is_c ? step->cell.width * sizeof(float) : 0;
	return view;
}

/* With constant starts, all samples copy one state. Its spare lanes are zero, and so stay tame. */
static struct qnn_buffer *
make_start(struct qnn_builder *builder, const struct qnn_cell_form *form,
	   const struct qnn_cell_step *step, size_t state_size)
{
	const struct qnn_node *carries[] = {form->h, form->c};
	struct qnn_buffer *start = qnn_builder_alloc(builder, 1, sizeof(*start));
	char *state = qnn_builder_alloc(builder, 1, state_size);

	if (state == NULL)
		return NULL;
	for (size_t i = 0; i < QNN_DIM(carries) && carries[i] != NULL; i++)
		if (qnn_node_is_constant(carries[i]->inputs[0]))
			memcpy(state + i * step->cell.width * sizeof(float),
			       carries[i]->inputs[0]->data, step->unit_size);
	start->constant = state;
	return start;
}

/* Runs the kernel itself, so that skipping the padding changes no bit of a result. */
static void
precompute_padding(struct qnn_builder *builder, const struct qnn_buffer *start, size_t state_size,
		   struct qnn_cell_step *step)
{
	const size_t work_size = qnn_cell_work(&step->cell, builder->kernels->lanes);
	const size_t trip_work = work_size * step->cell.width;
	const size_t most = QNN_MIN(MAX_PADDED_SIZE / state_size, MAX_PADDED_WORK / trip_work);
	const uint32_t count = QNN_MIN(step->scan.nb_trips, most);
	float *work = qnn_graph_alloc(builder->graph, work_size, sizeof(*work));
	char *states = qnn_builder_alloc(builder, count + 1, state_size);

	if (states == NULL)
		return;
	memcpy(states, start->constant, state_size);
	for (size_t trip = 0; trip < count; trip++) {
		float *state = memcpy(states + (trip + 1) * state_size, states + trip * state_size,
				      state_size);

		step->kernels->advance(&step->cell, &step->table, &state, 1, work);
	}
	step->padded_states = states;
	step->max_padding = count;
}

static struct qnn_buffer *
add_states(struct qnn_builder *builder, const struct qnn_cell_form *form,
	   struct qnn_cell_step *step)
{
	const struct qnn_node *carries[] = {form->h, form->c};
	const size_t state_size = (form->c != NULL ? 2 : 1) * sizeof(float) * step->cell.width;
	struct qnn_buffer *start = make_start(builder, form, step, state_size);
	struct qnn_buffer *states = qnn_builder_temporary(builder, state_size, 0);
	bool is_constant = true;

	qnn_builder_copy(builder, &(struct qnn_shape){1, {state_size}}, 1,
			 (struct qnn_view){states, .stride = {1}},
			 (struct qnn_view){start, .stride = {1}});
	for (size_t i = 0; i < QNN_DIM(carries) && carries[i] != NULL; i++) {
		const struct qnn_node *initial = carries[i]->inputs[0];

		if (qnn_node_is_constant(initial))
			continue;
		is_constant = false;
		qnn_builder_copy(builder, &initial->shape, sizeof(float),
				 view_of_state(step, states, initial, i > 0),
				 qnn_builder_view(builder, initial));
	}
	if (is_constant && step->table != NULL && form->mask.node == NULL &&
	    !qnn_builder_failed(builder))
		precompute_padding(builder, start, state_size, step);
	return states;
}

static void
pack_cell(struct qnn_builder *builder, const struct qnn_node *loop, bool takes_input_layer)
{
	const uint32_t nb_carried = loop->loop.nb_carried, nb_results = qnn_scan_nb_results(loop);
	struct qnn_view *results = qnn_graph_alloc(builder->graph, nb_results, sizeof(*results));
	struct qnn_match match = {.node = loop};
	struct qnn_cell_form form;

	qnn_cell_form_find(&form, &match, takes_input_layer);

	struct qnn_cell_step step = {
		.step.run = qnn_cell_run,
		.kernels = SIMD_TABLE(qnn_cell_kernels, builder->isa),
		.copies = builder->kernels,
		.scan = *loop->loop.body,
		.unit_size = form.nb_units * sizeof(float),
		.source = read_rows(builder, &form, form.source),
		.active_truth = form.active_truth,
	};

	if (form.mask.node != NULL)
		step.mask = read_rows(builder, &form, form.mask);
	qnn_cell_pack_weights(builder, &form, &step);

	struct qnn_buffer *states = add_states(builder, &form, &step);

	step.states = states;
	step.work = qnn_builder_temporary(
		builder, 0,
		QNN_CELL_ROWS * qnn_cell_work(&step.cell, builder->kernels->lanes) * sizeof(float));
	for (uint32_t i = 0; results != NULL && i < nb_results; i++) {
		if (i < nb_carried) {
			results[i] = view_of_state(&step, states, loop->inputs[i],
						   form.results[i] == QNN_CELL_RESULT_C);
			continue;
		}
		results[i].buffer =
			qnn_builder_temporary(builder, step.scan.nb_trips * step.unit_size, 0);
		step.collections[step.nb_collections++] =
			(struct qnn_cell_output){results[i].buffer, form.results[i]};
	}
	qnn_builder_tensor(builder, loop)->results = results;
	builder->least_tile_samples = QNN_CELL_ROWS / 2;
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

#define DEFINE_ALGORITHM(stem, name, takes_input_layer) \
	static bool match_##stem(const struct qnn_builder *builder, struct qnn_match *match) \
	{ \
		(void)builder; \
		return qnn_cell_form_find(&(struct qnn_cell_form){0}, match, takes_input_layer); \
	} \
	static double cost_##stem(const struct qnn_builder *builder, \
				  const struct qnn_match *match) \
	{ \
		return cost_of_cell(builder, match->node, takes_input_layer); \
	} \
	static void pack_##stem##_step(struct qnn_builder *builder, const struct qnn_node *loop) \
	{ \
		pack_cell(builder, loop, takes_input_layer); \
	} \
	const struct qnn_algorithm qnn_##stem##_algorithm = {name, QNN_OP_SCAN, match_##stem, \
							     cost_##stem, pack_##stem##_step}

DEFINE_ALGORITHM(cell, "cell", false);
DEFINE_ALGORITHM(cell_with_input, "cell with input layer", true);
