/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds a chain of small layers, estimates its cost with a sample in each lane, and packs it. */

#include "ops/layers/chain.h"

#include <math.h>

#include "ops/layers/constants.h"

/* A team's input and result of one link, and all weights, share a second-level cache. */
#define MAX_LINK_WORDS ((size_t)12 * 1024)
#define MAX_WEIGHTS_SIZE ((size_t)768 * 1024)
#define MAX_POOLED 64
#define FIRST_CACHE_SIZE ((size_t)32 * 1024)
#define BAND_SIZE (FIRST_CACHE_SIZE / 3)
/* A layer counts as pruned if this share is zero, of so many of its weights. */
#define LEAST_ZERO_SHARE 0.5
#define JUDGED_WEIGHTS 256

/* Cycles: until a multiply-add can be repeated, and for the parts of the work around it. */
#define LATENCY 4
#define LEAST_TERM 3	 /* Of a block whose additions are quicker than that. */
#define PAIR_FACTOR 0.96 /* Of a term's cost, since no block has spare rows. */
#define LONE_VECTOR_FACTOR 1.2
#define PASS_COST 9
#define BLOCK_COST 8
#define INT8_LINK_COST 50
#define TURN_COST 3	      /* For each vector of the input. */
#define SECOND_CACHE_COST 1.0 /* For each vector of a result that leaves the first-level cache. */

static uint32_t
pixel_words(const struct qnn_layer *layer)
{
	return QNN_DIV_UP(layer->out_channels, layer->group);
}

static size_t
count_input_words(const struct qnn_layer *layer)
{
	return qnn_padded_length(&layer->x, layer->width) * layer->channels / layer->group + 1;
}

/* A float's zero weight must still turn an infinity into NaN, as it does in the product kernel. */
static double
guess_zero_share(const struct qnn_layer *layer)
{
	size_t count = 0;

	for (uint32_t i = 0; !layer->is_float && i < JUDGED_WEIGHTS; i++)
		count += qnn_layer_weight(layer, (size_t)i * layer->out_channels / JUDGED_WEIGHTS,
					  i % layer->nb_weights) == 0;
	return (double)count / JUDGED_WEIGHTS;
}

static bool
find_link(const struct qnn_builder *builder, const struct qnn_node *result, struct qnn_link *link)
{
	const bool is_pool = result->op == QNN_OP_POOL;
	const struct qnn_node *node = is_pool ? qnn_pooled_convolution(result) : result;

	if (node == NULL || !qnn_is_layer(node) || qnn_node_is_integer(node) || node->scan != NULL)
		return false;
	if (is_pool &&
	    (result->pool.y.size > 1 || result->shape.dim[1] > 1 ||
	     result->pool.x.size > MAX_POOLED || qnn_builder_tensor(builder, node)->nb_readers > 1))
		return false;

	const struct qnn_layer layer = qnn_layer_describe_image(builder, node);

	*link = (struct qnn_link){layer, result, is_pool ? result->shape.dim[2] : layer.out_width,
				  .nb_pooled = is_pool ? result->pool.x.size : 1};
	if (layer.is_depthwise || layer.nb_images > 1 || layer.x.dilation > 1 ||
	    qnn_padded_length(&layer.y, layer.height) > 1 ||
	    count_input_words(&layer) + (size_t)link->nb_pixels * pixel_words(&layer) >
		    MAX_LINK_WORDS)
		return false;
	link->rows = qnn_arrange_cheapest(&layer);
	link->zero_share = guess_zero_share(&layer);
	return true;
}

/* The result that a layer reads, if only reshapes lie between and nothing else reads any of it. */
static const struct qnn_node *
find_source(const struct qnn_builder *builder, const struct qnn_layer *layer)
{
	const struct qnn_node *x = layer->node->inputs[0];

	for (int depth = 0; qnn_builder_tensor(builder, x)->nb_readers == 1; depth++) {
		if (x->op != QNN_OP_RESHAPE)
			return x;
		if (depth == 2 || !qnn_node_same_format(x, x->inputs[0]))
			break;
		x = x->inputs[0];
	}
	return NULL;
}

/* A layer reads the pixels of the one before, or else all of them as its one row. */
static bool
can_follow(const struct qnn_layer *layer, const struct qnn_link *before)
{
	return layer->channels == before->layer.out_channels ||
	       (layer->width == 1 && !qnn_layer_is_padded(layer));
}

struct qnn_chain
qnn_chain_find(const struct qnn_builder *builder, const struct qnn_node *last)
{
	struct qnn_link backwards[QNN_MAX_LINKS];
	struct qnn_chain chain;
	size_t weights_size = 0;
	uint32_t count = 0;

	for (; last != NULL && count < QNN_MAX_LINKS && find_link(builder, last, &backwards[count]);
	     count++) {
		const struct qnn_layer *layer = &backwards[count].layer;

		weights_size +=
			layer->out_channels * layer->nb_weights * qnn_layer_operand_size(layer);
		if (weights_size > MAX_WEIGHTS_SIZE || qnn_layer_count_pieces(layer) > 1 ||
		    (count > 0 && !can_follow(&backwards[count - 1].layer, &backwards[count])))
			break;
		last = find_source(builder, layer);
	}
	chain.nb_links = count;
	for (uint32_t i = 0; i < count; i++)
		chain.links[i] = backwards[count - 1 - i];
	return chain;
}

/* A block needs two vectors. If no layer has two pixels, they are two teams. */
uint32_t
qnn_chain_teams(const struct qnn_chain *chain)
{
	for (uint32_t i = 0; i < chain->nb_links; i++)
		if (chain->links[i].nb_pixels > 1)
			return 1;
	return 2;
}

/*
 * Where in a window the operand is that meets a weight. The first link's input is one run of
 * operands, but a later one's pixels are filled up to whole words.
 */
static size_t
operand_position(const struct qnn_chain *chain, uint32_t link, size_t weight)
{
	if (link == 0)
		return weight;

	const struct qnn_layer *before = &chain->links[link - 1].layer;

	return weight / before->out_channels * pixel_words(before) * before->group +
	       weight % before->out_channels;
}

static uint32_t
split_of(const struct qnn_link *link)
{
	return link->layer.is_float ? link->rows.split : 1;
}

/* Of one part of a split sum. */
static uint32_t
count_terms(const struct qnn_chain *chain, uint32_t link)
{
	const struct qnn_layer *layer = &chain->links[link].layer;

	if (layer->is_float)
		return chain->links[link].rows.run_terms;
	return operand_position(chain, link, layer->nb_weights - 1) / layer->group + 1;
}

/* Of sums, for each channel of a block. */
static uint32_t
count_vectors(const struct qnn_chain *chain, uint32_t link)
{
	return chain->links[link].nb_pixels > 1 ? 2 : qnn_chain_teams(chain);
}

static uint32_t
count_fewest_blocks(const struct qnn_builder *builder, const struct qnn_chain *chain, uint32_t link)
{
	const struct qnn_network_kernels *kernels = SIMD_TABLE(qnn_network_kernels, builder->isa);
	const struct qnn_layer *layer = &chain->links[link].layer;

	if (count_vectors(chain, link) == 1)
		return QNN_DIV_UP(layer->out_channels, QNN_MAX_LONE_CHANNELS);
	return QNN_DIV_UP(pixel_words(layer),
			  layer->is_float ? kernels->max_channels : kernels->max_words);
}

/* The blocks share the words of a pixel evenly, and the first ones take any that are left. */
static uint32_t
block_start(const struct qnn_layer *layer, uint32_t block, uint32_t nb_blocks)
{
	const uint32_t word = block * (pixel_words(layer) / nb_blocks) +
			      QNN_MIN(block, pixel_words(layer) % nb_blocks);

	return QNN_MIN(word * layer->group, layer->out_channels);
}

/* For a team. It takes a pruned layer's zeros to be scattered, which is the worst case. */
static double
cost_of_link(const struct qnn_builder *builder, const struct qnn_chain *chain, uint32_t index,
	     uint32_t nb_blocks)
{
	const struct qnn_link *link = &chain->links[index];
	const struct qnn_layer *layer = &link->layer;
	const double vectors = count_vectors(chain, index);
	const double term =
		qnn_term_cost(layer) * (vectors == 1 ? LONE_VECTOR_FACTOR : PAIR_FACTOR);
	const double latency = layer->group == 2 ? LEAST_TERM : LATENCY;
	const double nb_passes = link->nb_pooled * split_of(link);
	const size_t nb_words = (size_t)link->nb_pixels * pixel_words(layer);
	double cost = layer->is_float ? 0 : INT8_LINK_COST;

	for (uint32_t block = 0; block < nb_blocks; block++) {
		const double channels = block_start(layer, block + 1, nb_blocks) -
					block_start(layer, block, nb_blocks);
		const double nb_terms = count_terms(chain, index) *
					(1 - pow(link->zero_share, channels * layer->group));
		const double pass = nb_terms * QNN_MAX(channels * term, latency / vectors) +
				    PASS_COST / vectors;

		cost += link->nb_pixels * (nb_passes * pass + channels * qnn_finish_cost(layer)) +
			BLOCK_COST / vectors;
	}
	if (nb_words * qnn_builder_vector_size(builder) > FIRST_CACHE_SIZE)
		cost += (double)nb_words * SECOND_CACHE_COST;
	return cost;
}

/* Blocks of one word have more terms without any weight. */
static uint32_t
choose_blocks(const struct qnn_builder *builder, const struct qnn_chain *chain, uint32_t index)
{
	const uint32_t fewest = count_fewest_blocks(builder, chain, index);
	const uint32_t most = pixel_words(&chain->links[index].layer);

	if (chain->links[index].zero_share < LEAST_ZERO_SHARE)
		return fewest;
	return cost_of_link(builder, chain, index, most) <
			       cost_of_link(builder, chain, index, fewest) ?
		       most :
		       fewest;
}

double
qnn_chain_cost(const struct qnn_builder *builder, const struct qnn_chain *chain)
{
	const struct qnn_link *last = &chain->links[chain->nb_links - 1];
	const size_t pixel_size = last->layer.out_channels * qdev_io_type_size(last->result->type);
	/* Each sample's result is stored 16 bytes at a time. */
	const size_t nb_stores = last->nb_pixels * QNN_DIV_UP(pixel_size, 16);
	double cost = (double)count_input_words(&chain->links[0].layer) * TURN_COST;

	for (uint32_t i = 0; i < chain->nb_links; i++)
		cost += cost_of_link(builder, chain, i, choose_blocks(builder, chain, i));
	return cost / builder->kernels->lanes + 1.5 * (double)nb_stores;
}

/* The list of a link's terms, and the picks that go with them. Both live as long as the graph. */
struct term_list {
	uint32_t *terms, *picks;
	size_t nb_words; /* In all parts. */
};

static struct term_list
list_terms(struct qnn_builder *builder, const struct qnn_chain *chain, uint32_t index)
{
	const struct qnn_link *link = &chain->links[index];
	const struct qnn_layer *layer = &link->layer;
	const uint32_t nb_terms = count_terms(chain, index), count = split_of(link) * nb_terms;
	const struct term_list list = {qnn_graph_alloc(builder->graph, 1 + count, sizeof(uint32_t)),
				       qnn_picks_create(builder, (size_t)count * layer->group),
				       count};

	if (qnn_builder_failed(builder))
		return list;
	list.terms[0] = nb_terms;
	for (uint32_t i = 0; i < count; i++) {
		const uint32_t part = i / nb_terms, term = i % nb_terms;
		const uint32_t word =
			layer->is_float ? qnn_term_start(layer, &link->rows, term) + part : term;

		list.terms[1 + i] = word * qnn_builder_vector_size(builder);
		if (layer->is_float)
			list.picks[i] = qnn_term_pick(layer, &link->rows, term, part);
	}
	for (size_t i = 0; !layer->is_float && i < layer->nb_weights; i++)
		list.picks[operand_position(chain, index, i)] = i;
	return list;
}

/*
 * Closes up a block's weights over the terms that are zero for all its channels, and lists the
 * others. One always stays. Returns how many do.
 */
static size_t
drop_zero_terms(uint32_t *weights, size_t nb_channels, const struct term_list *all, uint32_t *terms)
{
	size_t count = 0;

	for (size_t term = 0; term < all->nb_words; term++) {
		const uint32_t *words = weights + term * nb_channels;
		bool stays = count == 0 && term + 1 == all->nb_words;

		for (size_t i = 0; i < nb_channels; i++)
			stays |= words[i] != 0;
		if (!stays)
			continue;
		memmove(weights + count * nb_channels, words, nb_channels * QNN_WORD_SIZE);
		terms[++count] = all->terms[1 + term];
	}
	return terms[0] = count;
}

static void
pack_blocks(struct qnn_builder *builder, const struct qnn_layer *layer, uint32_t nb_blocks,
	    struct term_list all, struct qnn_network_layer *packed)
{
	const size_t nb_slots = layer->is_float ? 1 : QNN_HEADER_SLOTS;
	uint32_t *to = qnn_builder_alloc(builder, layer->out_channels * (nb_slots + all.nb_words),
					 QNN_WORD_SIZE);
	uint32_t *terms = qnn_builder_alloc(
		builder, (packed->is_pruned ? nb_blocks : 1) * (1 + all.nb_words), sizeof(*terms));
	struct qnn_network_blocks *blocks = packed->blocks;
	void *words = qnn_graph_alloc(builder->graph, all.nb_words, QNN_WORD_SIZE);
	uint32_t header[QNN_HEADER_SLOTS];

	if (qnn_builder_failed(builder))
		return;
	packed->constants = (const char *)to;
	packed->terms = memcpy(terms, all.terms, (1 + all.nb_words) * sizeof(*terms));
	for (uint32_t block = 0; block < nb_blocks; block++) {
		const uint32_t first = block_start(layer, block, nb_blocks);
		const size_t count = block_start(layer, block + 1, nb_blocks) - first;
		size_t nb_kept = all.nb_words;

		for (size_t i = 0; i < count; i++) {
			qnn_layer_header(layer, &packed->finish, first + i,
					 (int32_t)builder->kernels->dot_bias, header);
			qnn_layer_pick(layer, first + i, 0, all.picks, all.nb_words * layer->group,
				       words);
			qnn_deal_words(to + i * nb_slots, 1, header, nb_slots);
			qnn_deal_words(to + count * nb_slots + i, count, words, all.nb_words);
		}
		if (packed->is_pruned) {
			nb_kept = drop_zero_terms(to + count * nb_slots, count, &all, terms);
			terms += 1 + nb_kept;
		}
		blocks += block > 0 && blocks->nb_channels != count;
		blocks->nb_channels = count;
		blocks->count++;
		to += count * (nb_slots + nb_kept);
	}
}

/* The link's padded input starts at the given offset. */
static void
list_windows(struct qnn_builder *builder, const struct qnn_chain *chain, uint32_t index,
	     const struct qnn_network *network, size_t start, struct qnn_network_layer *packed)
{
	const struct qnn_link *link = &chain->links[index];
	const struct qnn_layer *layer = &link->layer;
	const size_t vector_size = qnn_builder_vector_size(builder);
	const size_t step =
		operand_position(chain, index, (size_t)layer->x.stride * layer->channels);
	const size_t count = (size_t)link->nb_pixels * link->nb_pooled;
	uint32_t *windows = qnn_builder_alloc(builder, count, sizeof(*windows));

	for (size_t i = 0; windows != NULL && i < count; i++) {
		const size_t pixel =
			link->result == layer->node ?
				i :
				qnn_pooled_position(&link->result->pool.x, i / link->nb_pooled,
						    i % link->nb_pooled, layer->out_width);
		const size_t phase =
			pixel * step % layer->group * network->nb_phases / layer->group;

		windows[i] = start + phase * network->phase_size +
			     pixel * step / layer->group * vector_size;
	}
	packed->windows = windows;
	/* An even number, since pixels go in pairs. */
	packed->band_pixels =
		BAND_SIZE * layer->group / (step * link->nb_pooled * vector_size) / 2 * 2 + 2;
}

/* Each result goes to the half of the work area that does not hold its input. */
static void
lay_out(const struct qnn_builder *builder, const struct qnn_chain *chain,
	struct qnn_network *network, struct qnn_network_layer *layers)
{
	const size_t vector_size = qnn_builder_vector_size(builder);
	size_t halves[2] = {network->nb_phases * network->phase_size};

	for (uint32_t i = 0; i < chain->nb_links; i++) {
		const size_t pixel_size = pixel_words(&chain->links[i].layer) * vector_size;
		struct qnn_network_layer *layer = &layers[i];

		if (i + 1 < chain->nb_links) {
			layer->before = chain->links[i + 1].layer.x.pad_before * pixel_size;
			layer->after = chain->links[i + 1].layer.x.pad_after * pixel_size;
		}
		layer->out_pixel_size = pixel_size;
		halves[(i + 1) % 2] = QNN_MAX(
			halves[(i + 1) % 2],
			layer->before + chain->links[i].nb_pixels * pixel_size + layer->after);
	}
	for (uint32_t i = 0; i < chain->nb_links; i++)
		layers[i].out = (i % 2 == 0 ? halves[0] : 0) + layers[i].before;
	/* Turning the result back reads 16 bytes of each sample at a time. */
	network->work_size = halves[0] + halves[1] + 8 * vector_size;
}

void
qnn_chain_pack(struct qnn_builder *builder, const struct qnn_chain *chain,
	       struct qnn_network *network)
{
	struct qnn_network_layer *layers =
		qnn_builder_alloc(builder, chain->nb_links, sizeof(*layers));

	if (layers == NULL)
		return;
	network->layers = layers;
	network->nb_layers = chain->nb_links;
	network->max_teams = qnn_chain_teams(chain);
	lay_out(builder, chain, network, layers);
	for (uint32_t i = 0; i < chain->nb_links; i++) {
		const struct qnn_link *link = &chain->links[i];
		struct qnn_network_layer *packed = &layers[i];

		packed->split = split_of(link);
		packed->is_pruned = link->zero_share >= LEAST_ZERO_SHARE;
		packed->nb_pixels = link->nb_pixels;
		packed->nb_pooled = link->nb_pooled;
		packed->finish = qnn_layer_finish(builder, &link->layer, link->result);
		pack_blocks(builder, &link->layer, choose_blocks(builder, chain, i),
			    list_terms(builder, chain, i), packed);
		list_windows(builder, chain, i, network,
			     i == 0 ? 0 : layers[i - 1].out - layers[i - 1].before, packed);
	}
}
