/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * A chain of small layers as one step with a sample in each lane. A tile that would leave too many
 * lanes idle runs the layers' ordinary products, which give the same bits.
 */

#include "ops/layers/chain.h"
#include "ops/layers/frame.h"
#include "ops/layers/layers.h"
#include "ops/math/math.h"

#define QUAD_SIZE 16
/* The step needs whole teams in a tile, which suits only a model whose other tensors are small. */
#define MAX_OTHER_SIZE 4096
#define MAX_NODES 512
/* Samples' worth of time that the ordinary products lose in any tile, to calls and spare rows. */
#define PRODUCTS_OVERHEAD 0.7
/* A team that lacks the second one that it expects takes this much longer. */
#define LONE_TEAM_SHARE 0.25

struct choice_step {
	struct qnn_step step;
	uint64_t fills_lanes; /* Bit n - 1 is set if n samples go across the lanes. */
	const struct qnn_step *by_lanes, *by_rows;
};

struct network_step {
	struct qnn_step step;
	const struct qnn_network_kernels *kernels;
	struct qnn_buffer *in, *out, *work; /* Without an input, it reads the port. */
	int port;
	struct qnn_network network;
};

static void
run_choice(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct choice_step *self = (const void *)step;

	qnn_steps_run(self->fills_lanes >> (tile->nb_samples - 1) & 1 ? self->by_lanes :
									self->by_rows,
		      tile);
}

static void
run_network(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct network_step *self = (const void *)step;
	const void *rows[QNN_MAX_BATCH];

	for (uint32_t i = 0; self->in != NULL && i < tile->nb_samples; i++)
		rows[i] = qnn_tile_at(tile, self->in) + i * self->in->sample_size;
	self->kernels->run(&self->network,
			   self->in != NULL ? rows : &tile->batch->inputs[self->port][tile->first],
			   tile->nb_samples, qnn_tile_at(tile, self->work),
			   qnn_tile_at(tile, self->out));
}

static const struct qnn_node *
input_of(const struct qnn_chain *chain)
{
	return chain->links[0].layer.node->inputs[0];
}

static bool
is_in_match(const struct qnn_match *match, const struct qnn_node *node)
{
	for (uint32_t i = 0; i < match->nb_absorbed; i++)
		if (match->absorbed[i] == node)
			return true;
	return node == match->node;
}

static bool
others_are_small(const struct qnn_graph *graph, const struct qnn_match *match)
{
	for (uint32_t id = 0; id < graph->nb_nodes; id++) {
		const struct qnn_node *node = graph->nodes[id];
		/* An input that is too large for the chain is too large to be read with it. */
		const size_t most = node->op == QNN_OP_INPUT ? 8 * MAX_OTHER_SIZE : MAX_OTHER_SIZE;

		if (qnn_node_shapes_loop(node) ||
		    (!qnn_node_is_constant(node) && node->op != QNN_OP_RESHAPE &&
		     qnn_node_size(node) > most && !is_in_match(match, node)))
			return false;
	}
	return true;
}

bool
qnn_network_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	if (builder->graph->nb_nodes > MAX_NODES)
		return false;

	const struct qnn_chain chain = qnn_chain_find(builder, match->node);

	if (chain.nb_links == 0)
		return false;
	for (const struct qnn_node *node = match->node->inputs[0]; node != input_of(&chain);
	     node = node->inputs[0])
		qnn_match_absorb(match, node);
	qnn_frame_wish(&chain.links[0].layer, match);
	match->can_read_port = input_of(&chain);
	match->can_bias_result = qnn_node_is_quantized(match->node) && qnn_is_layer(match->node);
	return others_are_small(builder->graph, match);
}

static double
cost_by_lanes(const struct qnn_builder *builder, const struct qnn_chain *chain)
{
	const struct qnn_layer *first = &chain->links[0].layer;

	return qnn_chain_cost(builder, chain) + QNN_STEP_COST +
	       (qnn_layer_is_padded(first) ? qnn_frame_cost(first) : 0);
}

double
qnn_network_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_chain chain = qnn_chain_find(builder, match->node);

	return cost_by_lanes(builder, &chain);
}

static double
cost_by_rows(const struct qnn_builder *builder, const struct qnn_chain *chain)
{
	double cost = 0;

	for (const struct qnn_link *link = chain->links; link < chain->links + chain->nb_links;
	     link++)
		cost += qnn_product_cost(&link->layer, &link->rows) +
			(link->result != link->layer.node ?
				 qnn_cost_of_traffic(builder, link->result) :
				 0);
	return cost;
}

/* A forced network that is the dearer way still takes the tiles that fill all its lanes. */
static uint64_t
choose_tiles(const struct qnn_builder *builder, const struct qnn_chain *chain)
{
	const double by_lanes = cost_by_lanes(builder, chain);
	const double by_rows = QNN_MAX(cost_by_rows(builder, chain), by_lanes);
	uint64_t fills_lanes = 0;

	for (uint32_t count = 1; count <= QNN_MAX_BATCH; count++) {
		const uint32_t nb_teams = QNN_DIV_UP(count, builder->kernels->lanes);
		const double teams = nb_teams + nb_teams % qnn_chain_teams(chain) * LONE_TEAM_SHARE;

		if (teams * builder->kernels->lanes * by_lanes <=
		    (count + PRODUCTS_OVERHEAD) * by_rows)
			fills_lanes |= UINT64_C(1) << (count - 1);
	}
	return fills_lanes;
}

/* The planner does not see the tensors between links, so this does its work for them. */
static void
pack_by_rows(struct qnn_builder *builder, const struct qnn_chain *chain)
{
	for (uint32_t i = 0; i < chain->nb_links && !qnn_builder_failed(builder); i++) {
		const struct qnn_link *link = &chain->links[i];
		const struct qnn_node *x = link->layer.node->inputs[0];

		if (i + 1 < chain->nb_links && link->result == link->layer.node) {
			struct qnn_match next = {.wants_biased = NULL};

			qnn_frame_wish(&link[1].layer, &next);
			qnn_builder_tensor(builder, link->result)->is_biased =
				next.wants_biased != NULL;
		}
		if (i > 0) {
			qnn_builder_alias(
				builder, x,
				qnn_view_whole(qnn_builder_read(builder, link[-1].result), x));
			qnn_builder_tensor(builder, x)->is_biased =
				qnn_builder_tensor(builder, link[-1].result)->is_biased;
		}
		if (qnn_short_sums_pay(builder, &link->layer, &link->rows))
			qnn_short_sums_pack(builder, link->layer.node);
		else if (qnn_sparse_row_pays(builder, link->layer.node))
			qnn_sparse_row_pack(builder, link->layer.node);
		else
			qnn_product_pack(builder, &link->layer, &link->rows);
		builder->scratch.now++;
		if (link->result != link->layer.node)
			qnn_pack_pool(builder, link->result);
	}
}

/* A padded input comes from its frame. Any other is read as it is, if possible in its port. */
static void
plan_input(struct qnn_builder *builder, const struct qnn_layer *layer, struct network_step *step)
{
	const struct qnn_node *x = layer->node->inputs[0];
	const bool is_framed = qnn_layer_is_padded(layer);
	const size_t size = is_framed ? qnn_layer_operand_size(layer) : qdev_io_type_size(x->type);
	const size_t distance =
		layer->out_width > 1 ? (size_t)layer->x.stride * layer->channels : 0;
	struct qnn_network *network = &step->network;

	network->in_size = qnn_padded_length(&layer->x, layer->width) * layer->channels * size;
	network->widens = !is_framed && layer->group == 2;
	network->nb_phases = 1;
	while (network->nb_phases * distance % layer->group != 0)
		network->nb_phases *= 2;
	network->phase_bytes = layer->group / network->nb_phases * size;
	network->phase_size = QNN_ROUND_UP(network->in_size, QUAD_SIZE) * builder->kernels->lanes
			      << network->widens;
	step->port = qnn_builder_input_port(builder, x);
	network->reads_exactly = step->port >= 0 && !is_framed && network->nb_phases == 1 &&
				 network->in_size >= QUAD_SIZE &&
				 network->in_size % layer->group == 0;
	if (is_framed)
		step->in = qnn_frame_read(builder, layer);
	else if (!network->reads_exactly)
		step->in = qnn_read_anywhere(builder, x, 0);
	if (!is_framed && !layer->is_float)
		network->in_flip = builder->kernels->dot_bias ^ qnn_builder_bias(builder, x);
}

static void
pack_by_lanes(struct qnn_builder *builder, const struct qnn_chain *chain)
{
	const struct qnn_link *last = &chain->links[chain->nb_links - 1];
	struct network_step step = {
		.step.run = run_network,
		.kernels = SIMD_TABLE(qnn_network_kernels, builder->isa),
		.network.out_pixel_bytes =
			last->layer.out_channels * qdev_io_type_size(last->result->type),
	};

	if (!last->layer.is_float)
		step.network.out_flip =
			builder->kernels->dot_bias ^ qnn_builder_bias(builder, last->result);
	plan_input(builder, &chain->links[0].layer, &step);
	qnn_chain_pack(builder, chain, &step.network);
	step.work =
		qnn_builder_temporary(builder, 0, step.network.max_teams * step.network.work_size);
	step.out = qnn_builder_write(builder, last->result);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}

void
qnn_network_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_chain chain = qnn_chain_find(builder, node);
	const struct choice_step draft = {{.run = run_choice},
					  .fills_lanes = choose_tiles(builder, &chain)};

	/* A copy of a view is made once and then shared, so it cannot be inside either way. */
	if (qnn_builder_input_port(builder, input_of(&chain)) < 0)
		qnn_builder_read(builder, input_of(&chain));

	struct choice_step *step = qnn_builder_add_step(builder, &draft.step, sizeof(draft));

	if (step == NULL)
		return;
	builder->next_step = &step->by_rows;
	pack_by_rows(builder, &chain);
	builder->next_step = &step->by_lanes;
	pack_by_lanes(builder, &chain);
	builder->next_step = &step->step.next;
	/* The kernel also writes the results of a team's idle lanes, for which this makes room. */
	builder->tile_multiple =
		QNN_MAX(builder->tile_multiple, qnn_chain_teams(&chain) * builder->kernels->lanes);
}
