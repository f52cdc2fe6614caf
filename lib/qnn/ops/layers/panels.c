/* SPDX-License-Identifier: BSD-3-Clause */

/* Packs a layer's constants into the panels of a product, and lists the product's terms. */

#include "ops/layers/arrange.h"
#include "ops/layers/constants.h"

struct packer {
	const struct qnn_layer *layer;
	const struct qnn_arrangement *how;
	struct qnn_product *product;
	uint32_t nb_pieces;
	size_t piece_terms; /* The product goes over a row's words once for each piece. */
	size_t nb_picks;    /* Operands that meet one piece of one column. */
	uint32_t *picks;    /* That many for each pixel of a row. */
	uint32_t *words;    /* Room for them. */
};

/* A word holds the same tap of as many lines of the window as it has operands. */
static void
pick_depthwise(const struct qnn_layer *layer, uint32_t *picks)
{
	for (uint32_t y = 0; y < layer->y.size; y++)
		for (uint32_t x = 0; x < layer->x.size; x++)
			picks[(y / layer->group * layer->x.size + x) * layer->group +
			      y % layer->group] = y * layer->x.size + x;
}

/* The weights of a later pixel of a row start further into each run. */
static void
pick_runs(const struct packer *packer, uint32_t pixel, uint32_t *picks)
{
	const struct qnn_layer *layer = packer->layer;
	const struct qnn_arrangement *how = packer->how;
	const uint32_t run_weights = layer->nb_weights / how->nb_runs;
	const size_t run_picks = packer->nb_picks / how->nb_runs;

	picks += (size_t)pixel * layer->x.stride * layer->channels;
	for (uint32_t run = 0; run < how->nb_runs; run++, picks += run_picks)
		for (uint32_t i = 0; i < (layer->is_float ? run_picks : run_weights); i++)
			picks[i] = run * run_weights +
				   (layer->is_float ? qnn_term_pick(layer, how, i / how->split,
								    i % how->split) :
						      i);
}

/* A split product finishes all its results by the first panel, in vectors that hold whole rows. */
static void
write_rescaling(const struct packer *packer, char *panels, size_t column, const uint32_t *header)
{
	const size_t lanes = packer->layer->kernels->lanes;
	const size_t period = packer->how->split > 1 ? packer->layer->out_channels : lanes;
	uint32_t *panel = (uint32_t *)(panels + column / lanes * packer->product->panel_size);

	for (size_t lane = column % lanes; lane < lanes; lane += period)
		qnn_deal_words(panel + QNN_HEADER_SCALE * lanes + lane, lanes,
			       &header[QNN_HEADER_SCALE],
			       qnn_header_slots(packer->product->finish.kind) - QNN_HEADER_SCALE);
}

/* Spare lanes repeat real columns, which keeps their estimates out of doubt. */
static void
write_column(const struct packer *packer, char *panels, size_t column)
{
	const struct qnn_layer *layer = packer->layer;
	const struct qnn_product *product = packer->product;
	const size_t lanes = layer->kernels->lanes, split = product->split;
	const uint32_t channel = column % layer->out_channels;
	const uint32_t pixel = column / layer->out_channels % packer->how->row_pixels;
	uint32_t *to = (uint32_t *)(panels + column * split / lanes * product->panel_size) +
		       column * split % lanes;
	uint32_t header[QNN_HEADER_SLOTS];

	qnn_layer_header(layer, &product->finish, channel, (int32_t)layer->kernels->dot_bias,
			 header);
	*to = header[QNN_HEADER_BIAS];
	write_rescaling(packer, panels, column, header);
	to += qnn_header_slots(product->finish.kind) * lanes;
	for (uint32_t piece = 0; piece < packer->nb_pieces; piece++) {
		qnn_layer_pick(layer, channel, piece, packer->picks + pixel * packer->nb_picks,
			       packer->nb_picks, packer->words);
		for (size_t lane = 0; lane < split; lane++)
			for (size_t term = 0; term < packer->piece_terms; term++)
				memcpy(to + term * lanes + lane,
				       packer->words + term * split + lane, QNN_WORD_SIZE);
		to += packer->piece_terms * lanes;
	}
}

static void
list_terms(const struct packer *packer, size_t pixel_size, size_t line_distance, uint32_t *offsets)
{
	const struct qnn_layer *layer = packer->layer;
	const struct qnn_arrangement *how = packer->how;
	const uint32_t line_runs = layer->is_depthwise || layer->x.dilation > 1 ? layer->x.size : 1;

	for (uint32_t i = 0; i < packer->nb_pieces * how->nb_runs; i++) {
		const uint32_t run = i % how->nb_runs;
		const size_t start = run / line_runs * line_distance +
				     (size_t)(run % line_runs) * layer->x.dilation * pixel_size;

		for (uint32_t term = 0; term < how->run_terms; term++)
			*offsets++ = start + qnn_term_start(layer, how, term) * QNN_WORD_SIZE;
	}
}

static void
list_used_lanes(const struct qnn_layer *layer, struct qnn_product *product)
{
	const uint32_t lanes = layer->kernels->lanes;
	const uint32_t row_lanes = lanes * product->nb_panels / product->split;

	for (uint32_t i = 0; product->split > 1 && i < lanes; i++)
		product->used_lanes[i] =
			(int32_t)(i / layer->out_channels * row_lanes + i % layer->out_channels);
}

void
qnn_pack_panels(struct qnn_builder *builder, const struct qnn_layer *layer,
		const struct qnn_arrangement *arrangement, size_t pixel_size, size_t line_distance,
		struct qnn_product *product)
{
	struct packer packer = {layer, arrangement, product, qnn_layer_count_pieces(layer),
				.piece_terms =
					(size_t)arrangement->nb_runs * arrangement->run_terms};

	packer.nb_picks = packer.piece_terms * arrangement->split * layer->group;
	packer.picks = qnn_picks_create(builder, packer.nb_picks * arrangement->row_pixels);
	packer.words =
		qnn_graph_alloc(builder->graph, packer.nb_picks / layer->group, QNN_WORD_SIZE);
	product->kind = layer->is_depthwise    ? QNN_PRODUCT_DEPTHWISE :
			arrangement->split > 1 ? QNN_PRODUCT_SPLIT :
						 QNN_PRODUCT_PLAIN;
	product->nb_pooled = 1;
	product->split = arrangement->split;
	product->nb_panels = arrangement->nb_panels;
	product->nb_terms = packer.nb_pieces * packer.piece_terms;
	product->panel_size = (qnn_header_slots(product->finish.kind) + product->nb_terms) *
			      qnn_builder_vector_size(builder);
	product->out_row_size = (size_t)arrangement->row_pixels * layer->out_channels *
				qdev_io_type_size(layer->node->type);
	list_used_lanes(layer, product);

	char *panels = qnn_builder_alloc(builder, product->nb_panels, product->panel_size);
	uint32_t *offsets = qnn_builder_alloc(builder, product->nb_terms, sizeof(*offsets));

	if (qnn_builder_failed(builder))
		return;
	for (uint32_t pixel = 0; pixel < arrangement->row_pixels; pixel++) {
		if (layer->is_depthwise)
			pick_depthwise(layer, packer.picks + pixel * packer.nb_picks);
		else
			pick_runs(&packer, pixel, packer.picks + pixel * packer.nb_picks);
	}
	for (size_t column = 0;
	     column < (size_t)product->nb_panels * layer->kernels->lanes / product->split; column++)
		write_column(&packer, panels, column);
	list_terms(&packer, pixel_size, line_distance, offsets);
	product->panels = panels;
	product->term_offsets = offsets;
}
