/* SPDX-License-Identifier: BSD-3-Clause */

/* Lays a cell's weights, biases and table out as its kernel reads them. */

#include <string.h>

#include "ops/quantized.h"
#include "ops/sequence/cell.h"
#include "ops/sequence/cell_trace.h"

struct packer {
	struct qnn_builder *builder;
	const struct qnn_cell_form *form;
	uint32_t width, lanes;
};

static double
sum_of_biases(const struct qnn_gate_share *share, size_t unit)
{
	double sum = 0;

	for (uint32_t i = 0; i < share->nb_biases; i++)
		sum += qnn_span_constant(share->biases[i], unit);
	return sum;
}

/* The reset must not reach the input's bias, so that one is added later. */
static bool
has_late_bias(const struct qnn_cell_form *form, uint32_t gate)
{
	return (form->kind == QNN_CELL_GRU || form->kind == QNN_CELL_GRU_RESET_FIRST) &&
	       gate == QNN_GATE_RESET + 1;
}

/* The panels that hold some vectors of gates with the fewest to spare, not yet filled. */
static struct qnn_cell_product
product_for(uint32_t depth, uint32_t nb_vectors)
{
	const uint32_t width = QNN_ROUND_UP(nb_vectors, 3) < QNN_ROUND_UP(nb_vectors, 4) ? 3 : 4;

	return (struct qnn_cell_product){NULL, depth, QNN_DIV_UP(nb_vectors, width), width};
}

/* The product for a run of gates. All biases go with the state's product. */
static struct qnn_cell_product
pack_product(const struct packer *packer, uint32_t first_gate, uint32_t nb_gates, bool is_recurrent)
{
	const struct qnn_cell_form *form = packer->form;
	const size_t depth =
		is_recurrent ? form->nb_units : qnn_span_row_length(form, form->source);
	struct qnn_cell_product product =
		product_for(depth, nb_gates * packer->width / packer->lanes);
	const size_t panel_width = (size_t)product.panel_vectors * packer->lanes;
	float *panels = qnn_builder_alloc(packer->builder, product.nb_panels * (depth + 1),
					  panel_width * sizeof(float));

	for (size_t i = 0; panels != NULL && i < (size_t)nb_gates * form->nb_units; i++) {
		const size_t unit = i % form->nb_units,
			     column = i / form->nb_units * packer->width + unit;
		const uint32_t index = first_gate + i / form->nb_units;
		const struct qnn_gate *gate = &form->gates[index];
		const struct qnn_span rows = is_recurrent ? gate->recurrent.term : gate->input.term;
		const float *weights = (const float *)rows.node->data + (rows.first + unit) * depth;
		float *to = panels + column / panel_width * (depth + 1) * panel_width +
			    column % panel_width;

		if (is_recurrent)
			to[0] = (float)(sum_of_biases(&gate->recurrent, unit) +
					(has_late_bias(form, index) ?
						 0 :
						 sum_of_biases(&gate->input, unit)));
		for (size_t k = 0; k < depth; k++)
			to[(k + 1) * panel_width] = weights[k];
	}
	product.panels = panels;
	return product;
}

static void
pack_table(const struct packer *packer, struct qnn_cell_step *step)
{
	const struct qnn_cell_form *form = packer->form;

	step->symbols = qnn_symbols_of(form->gather);
	step->table_pitch = (size_t)form->nb_gates * packer->width;

	float *to = qnn_builder_alloc(packer->builder, step->symbols.count,
				      step->table_pitch * sizeof(*to));

	step->table = to;
	for (size_t symbol = 0; to != NULL && symbol < step->symbols.count; symbol++) {
		for (uint32_t gate = 0; gate < form->nb_gates; gate++, to += packer->width) {
			const struct qnn_span columns = form->gates[gate].input.term;
			const size_t pitch = qnn_node_elements(columns.node) / step->symbols.count;

			memcpy(to,
			       (const float *)columns.node->data + symbol * pitch + columns.first,
			       step->unit_size);
		}
	}
}

static const float *
pack_late_bias(const struct packer *packer, const struct qnn_gate *candidate)
{
	float *bias = qnn_builder_alloc(packer->builder, packer->width, sizeof(*bias));

	for (size_t unit = 0; bias != NULL && unit < packer->form->nb_units; unit++)
		bias[unit] = (float)sum_of_biases(&candidate->input, unit);
	return bias;
}

void
qnn_cell_pack_weights(struct qnn_builder *builder, const struct qnn_cell_form *form,
		      struct qnn_cell_step *step)
{
	const uint32_t lanes = builder->kernels->lanes, candidate = form->nb_gates - 1;
	const struct packer packer = {builder, form, QNN_ROUND_UP(form->nb_units, lanes), lanes};
	const bool resets_first = form->kind == QNN_CELL_GRU_RESET_FIRST;
	struct qnn_cell *cell = &step->cell;

	cell->kind = form->kind;
	cell->width = packer.width;
	cell->recurrent = pack_product(&packer, 0, form->nb_gates - resets_first, true);
	if (form->kind == QNN_CELL_LSTM) {
		cell->memory_min = qnn_range_min(form->new_c);
		cell->memory_max = qnn_range_max(form->new_c);
	}
	if (resets_first)
		cell->candidate = pack_product(&packer, candidate, 1, true);
	if (has_late_bias(form, candidate))
		cell->candidate_bias = pack_late_bias(&packer, &form->gates[candidate]);
	if (form->input == QNN_CELL_INPUT_PRODUCT)
		cell->input = pack_product(&packer, 0, form->nb_gates, false);
	else if (form->input == QNN_CELL_INPUT_LOOKUP)
		pack_table(&packer, step);
	for (uint32_t gate = 0; gate < form->nb_gates; gate++)
		cell->gate_start[gate] = form->input == QNN_CELL_INPUT_GIVEN ?
						 form->gates[gate].input.term.first :
						 gate * packer.width;
}
