/* SPDX-License-Identifier: BSD-3-Clause */

/* MATMUL: a nest over the leading axes, whose elements are whole matrices. */

#include "kernels/layers/matmul.h"
#include "ops/layers/layers.h"
#include "ops/nest.h"
#include "ops/quantized.h"

/* Cycles: for a term, for each vector of b that is packed, and for each pair of matrices. */
#define TERM_COST 0.6
#define PACK_COST 2
#define MATRIX_COST 100
#define WIDE_TERM_COST 1.5

static struct qnn_matmul
describe(const struct qnn_node *node)
{
	const uint32_t rank = node->shape.rank;

	return (struct qnn_matmul){node->shape.dim[rank - 2], node->inputs[0]->shape.dim[rank - 1],
				   .columns = node->shape.dim[rank - 1]};
}

static uint32_t
group_of(const struct qnn_builder *builder, const struct qnn_node *node)
{
	return qnn_node_is_quantized(node->inputs[0]) ? builder->kernels->dot_group : 1;
}

bool
qnn_matmul_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	(void)builder;
	return match->node->type == QDEV_IO_TYPE_FLOAT32 ||
	       qnn_node_is_quantized(match->node->inputs[0]);
}

double
qnn_matmul_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	const struct qnn_node *node = match->node;
	const struct qnn_matmul how = describe(node);
	const size_t nb_vectors = QNN_DIV_UP(how.columns, builder->kernels->lanes) *
				  QNN_DIV_UP(how.depth, group_of(builder, node));

	return (double)qnn_shape_span(&node->shape, 0, node->shape.rank - 2) *
		       ((double)nb_vectors * ((double)how.rows * TERM_COST + PACK_COST) +
			MATRIX_COST) +
	       qnn_cost_of_traffic(builder, node);
}

/* An operand as it lies, if the elements are neighbours along one of its last few axes. */
static struct qnn_view
read_matrices(struct qnn_builder *builder, const struct qnn_node *x, uint32_t nb_axes)
{
	const ptrdiff_t size = (ptrdiff_t)qdev_io_type_size(x->type);
	struct qnn_view view = qnn_builder_view(builder, x);

	for (uint32_t axis = x->shape.rank; axis-- > x->shape.rank - nb_axes;) {
		if (x->shape.dim[axis] == 1 || view.stride[axis] == size) {
			view.stride[axis] = size;
			return view;
		}
	}
	view = qnn_view_whole(qnn_builder_read(builder, x), x);
	view.stride[x->shape.rank - 1] = size;
	return view;
}

/* Lays out the operands and sums of int8 behind the panels. Returns the size of the work area. */
static size_t
plan_int8(const struct qnn_builder *builder, const struct qnn_node *node, size_t panels_size,
	  struct qnn_matmul *how)
{
	const size_t vector_size = qnn_builder_vector_size(builder);
	const size_t max_rows = SIMD_TABLE(qnn_product_kernels, builder->isa)->max_rows;

	how->product.finish.kind = QNN_FINISH_S32;
	how->zero_points[0] = (int8_t)qnn_zero_point(node->inputs[0]);
	how->zero_points[1] = (int8_t)qnn_zero_point(node->inputs[1]);
	how->gives_sums = qnn_node_is_integer(node);
	if (!how->gives_sums) {
		how->multiplier = node->arithmetic.fixed->multipliers[0];
		how->range = qnn_s8_range(node);
	}
	how->operands = panels_size;
	how->operand_row_size = QNN_ROUND_UP(how->product.nb_terms * QNN_WORD_SIZE, vector_size);
	how->sums = how->operands + (how->rows + 1) * how->operand_row_size + QNN_SLACK;
	return how->sums + (how->rows + max_rows) * how->product.out_row_size;
}

static void
list_rows_and_terms(struct qnn_builder *builder, ptrdiff_t row_stride, size_t nb_rows,
		    struct qnn_matmul *how)
{
	uint32_t *rows = qnn_builder_alloc(builder, nb_rows, sizeof(*rows));
	uint32_t *terms = qnn_builder_alloc(builder, how->product.nb_terms, sizeof(*terms));

	if (qnn_builder_failed(builder))
		return;
	how->lowest_row = QNN_MIN(row_stride, 0) * (ptrdiff_t)(nb_rows - 1);
	qnn_list_offsets(&(struct qnn_shape){1, {nb_rows}},
			 &(struct qnn_view){.start = -how->lowest_row, .stride = {row_stride}},
			 rows);
	qnn_list_offsets(&(struct qnn_shape){1, {how->product.nb_terms}},
			 &(struct qnn_view){.stride = {QNN_WORD_SIZE}}, terms);
	how->row_offsets = rows;
	how->product.term_offsets = terms;
	how->product.pair_distance = qnn_find_pair_distance(rows, nb_rows, 1);
}

void
qnn_matmul_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_matmul_kernels *kernels = SIMD_TABLE(qnn_matmul_kernels, builder->isa);
	const size_t max_rows = SIMD_TABLE(qnn_product_kernels, builder->isa)->max_rows;
	const uint32_t rank = node->shape.rank;
	const bool is_float = !qnn_node_is_quantized(node->inputs[0]);
	struct qnn_matmul how = describe(node);
	struct qnn_nest nest = {node->shape, .kernel = is_float ? kernels->f32 : kernels->s8,
				.params = &how, .params_size = sizeof(how)};

	nest.shape.rank -= 2;
	nest.views[1] = read_matrices(builder, node->inputs[0], 1);
	nest.views[2] = read_matrices(builder, node->inputs[1], 2);
	how.a_row_stride = nest.views[1].stride[rank - 2];
	how.b_row_stride = nest.views[2].stride[rank - 2];
	how.b_column_stride = nest.views[2].stride[rank - 1];
	how.product = (struct qnn_product){
		.nb_panels = QNN_DIV_UP(how.columns, builder->kernels->lanes),
		.nb_terms = QNN_DIV_UP(how.depth, group_of(builder, node)),
		.nb_pooled = 1,
		.split = 1,
		.out_row_size = how.columns * QNN_WORD_SIZE,
		.finish = {QNN_FINISH_F32, .min = -INFINITY, .max = INFINITY},
	};
	/* Columns are packed up to 8 terms at a time. */
	how.product.panel_size = (1 + QNN_ROUND_UP((size_t)how.product.nb_terms, 8)) *
				 qnn_builder_vector_size(builder);

	size_t work_size = how.product.nb_panels * how.product.panel_size;

	if (is_float) {
		list_rows_and_terms(builder, how.a_row_stride, how.rows, &how);
	} else {
		work_size = plan_int8(builder, node, work_size, &how);
		list_rows_and_terms(builder, (ptrdiff_t)how.operand_row_size, how.rows + 1, &how);
	}
	nest.views[3].buffer = qnn_builder_temporary(builder, 0, work_size);
	nest.views[0] = qnn_view_whole(qnn_builder_write(builder, node), node);
	if (is_float && !qnn_builder_failed(builder))
		nest.views[0].buffer->extra_size += (max_rows - 1) * how.product.out_row_size;
	qnn_nest_add(builder, &nest);
}

bool
qnn_wide_matmul_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	return !qnn_matmul_applies(builder, match);
}

double
qnn_wide_matmul_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	return (double)qnn_node_size(match->node) / (double)qnn_builder_vector_size(builder) *
		       (double)describe(match->node).depth * WIDE_TERM_COST +
	       qnn_cost_of_traffic(builder, match->node);
}

void
qnn_wide_matmul_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_matmul_kernels *kernels = SIMD_TABLE(qnn_matmul_kernels, builder->isa);
	const struct qnn_matmul how = describe(node);
	struct qnn_nest nest = {node->shape,
				.kernel = node->type == QDEV_IO_TYPE_FLOAT64 ? kernels->f64 :
					  node->type == QDEV_IO_TYPE_INT64   ? kernels->i64 :
									       kernels->i32,
				.params = &how, .params_size = sizeof(how)};

	nest.shape.rank -= 2;
	for (uint32_t i = 0; i < 2; i++)
		nest.views[1 + i] =
			qnn_view_whole(qnn_builder_read(builder, node->inputs[i]), node->inputs[i]);
	nest.views[0] = qnn_view_whole(qnn_builder_write(builder, node), node);
	qnn_nest_add(builder, &nest);
}
