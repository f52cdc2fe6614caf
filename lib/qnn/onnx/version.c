/* SPDX-License-Identifier: BSD-3-Clause */

/* Refuses what is newer than the reader, and so might run with a meaning that it no longer has. */

#include "onnx/version.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Those of ONNX 1.22 and ONNX Runtime 1.32. */
static const struct {
	const char *domain;
	int64_t version;
} known_sets[] = {{ONNX_DEFAULT_DOMAIN, 27}, {"ai.onnx.ml", 5}, {"com.microsoft", 1}};

/*
 * The attributes that the supported operators have in any of those sets, between spaces. Operators
 * that are not listed have none. com.microsoft adds attributes without a new set.
 */
static const struct {
	const char *operator_name;
	const char *attributes;
} known_attributes[] = {
	{"Add", "axis broadcast"},
	{"And", "axis broadcast"},
	{"ArgMax", "axis keepdims select_last_index"},
	{"ArgMin", "axis keepdims select_last_index"},
	{"Attention", "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap "
		      "softmax_precision"},
	{"AveragePool", "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
	{"BatchNormalization", "epsilon is_test momentum spatial training_mode"},
	{"Cast", "round_mode saturate to"},
	{"CastLike", "round_mode saturate"},
	{"Celu", "alpha"},
	{"Clip", "max min"},
	{"Concat", "axis"},
	{"Constant",
	 "sparse_value value value_float value_floats value_int value_ints value_string "
	 "value_strings"},
	{"ConstantOfShape", "value"},
	{"Conv", "auto_pad dilations group kernel_shape pads strides"},
	{"ConvInteger", "auto_pad dilations group kernel_shape pads strides"},
	{"CumSum", "exclusive reverse"},
	{"DequantizeLinear", "axis block_size output_dtype"},
	{"Div", "axis broadcast"},
	{"Dropout", "is_test ratio seed"},
	{"Einsum", "equation"},
	{"Elu", "alpha"},
	{"Equal", "axis broadcast"},
	{"Flatten", "axis"},
	{"GRU", "activation_alpha activation_beta activations clip direction hidden_size layout "
		"linear_before_reset output_sequence"},
	{"Gather", "axis"},
	{"GatherElements", "axis"},
	{"GatherND", "batch_dims"},
	{"Gelu", "approximate"},
	{"Gemm", "alpha beta broadcast transA transB"},
	{"Greater", "axis broadcast"},
	{"GroupNormalization", "epsilon num_groups stash_type"},
	{"HardSigmoid", "alpha beta"},
	{"Hardmax", "axis"},
	{"If", "else_branch then_branch"},
	{"InstanceNormalization", "epsilon"},
	{"IsInf", "detect_negative detect_positive"},
	{"LSTM",
	 "activation_alpha activation_beta activations clip direction hidden_size input_forget "
	 "layout output_sequence"},
	{"LayerNormalization", "axis epsilon stash_type"},
	{"LeakyRelu", "alpha"},
	{"Less", "axis broadcast"},
	{"LogSoftmax", "axis"},
	{"Loop", "body"},
	{"LpNormalization", "axis p"},
	{"MaxPool", "auto_pad ceil_mode dilations kernel_shape pads storage_order strides"},
	{"Mod", "fmod"},
	{"Mul", "axis broadcast"},
	{"OneHot", "axis"},
	{"Or", "axis broadcast"},
	{"Pad", "mode paddings pads value"},
	{"Pow", "axis broadcast"},
	{"QLinearConv", "auto_pad dilations group kernel_shape pads strides"},
	{"QuantizeLinear", "axis block_size output_dtype precision saturate"},
	{"RMSNormalization", "axis epsilon stash_type"},
	{"RNN", "activation_alpha activation_beta activations clip direction hidden_size layout "
		"output_sequence"},
	{"Range", "stash_type"},
	{"ReduceL1", "axes keepdims noop_with_empty_axes"},
	{"ReduceL2", "axes keepdims noop_with_empty_axes"},
	{"ReduceLogSum", "axes keepdims noop_with_empty_axes"},
	{"ReduceLogSumExp", "axes keepdims noop_with_empty_axes"},
	{"ReduceMax", "axes keepdims noop_with_empty_axes"},
	{"ReduceMean", "axes keepdims noop_with_empty_axes"},
	{"ReduceMin", "axes keepdims noop_with_empty_axes"},
	{"ReduceProd", "axes keepdims noop_with_empty_axes"},
	{"ReduceSum", "axes keepdims noop_with_empty_axes"},
	{"ReduceSumSquare", "axes keepdims noop_with_empty_axes"},
	{"Reshape", "allowzero shape"},
	{"ReverseSequence", "batch_axis time_axis"},
	{"Scan", "body directions num_scan_inputs scan_input_axes scan_input_directions "
		 "scan_output_axes scan_output_directions"},
	{"ScatterElements", "axis reduction"},
	{"Selu", "alpha gamma"},
	{"Shape", "end start"},
	{"Shrink", "bias lambd"},
	{"Slice", "axes ends starts"},
	{"Softmax", "axis"},
	{"Split", "axis num_outputs split"},
	{"Squeeze", "axes"},
	{"Sub", "axis broadcast"},
	{"Swish", "alpha"},
	{"ThresholdedRelu", "alpha"},
	{"TopK", "axis k largest sorted"},
	{"Transpose", "perm"},
	{"Trilu", "upper"},
	{"Unsqueeze", "axes"},
	{"Xor", "axis broadcast"},
	{"ai.onnx.ml.Binarizer", "threshold"},
	{"ai.onnx.ml.Imputer",
	 "imputed_value_floats imputed_value_int64s replaced_value_float replaced_value_int64"},
	{"ai.onnx.ml.LabelEncoder",
	 "classes_strings default_float default_int64 default_string default_tensor "
	 "keys_floats keys_int64s keys_strings keys_tensor values_floats values_int64s "
	 "values_strings values_tensor"},
	{"ai.onnx.ml.LinearClassifier",
	 "classlabels_ints classlabels_strings coefficients intercepts multi_class "
	 "post_transform"},
	{"ai.onnx.ml.LinearRegressor", "coefficients intercepts post_transform targets"},
	{"ai.onnx.ml.Normalizer", "norm"},
	{"ai.onnx.ml.OneHotEncoder", "cats_int64s cats_strings zeros"},
	{"ai.onnx.ml.SVMClassifier",
	 "classlabels_ints classlabels_strings coefficients kernel_params kernel_type "
	 "post_transform prob_a prob_b rho support_vectors vectors_per_class"},
	{"ai.onnx.ml.SVMRegressor",
	 "coefficients kernel_params kernel_type n_supports one_class post_transform rho "
	 "support_vectors"},
	{"ai.onnx.ml.Scaler", "offset scale"},
	{"ai.onnx.ml.TreeEnsemble",
	 "aggregate_function leaf_targetids leaf_weights membership_values n_targets "
	 "nodes_falseleafs nodes_falsenodeids nodes_featureids nodes_hitrates "
	 "nodes_missing_value_tracks_true nodes_modes nodes_splits nodes_trueleafs "
	 "nodes_truenodeids post_transform tree_roots"},
	{"ai.onnx.ml.TreeEnsembleClassifier",
	 "base_values base_values_as_tensor class_ids class_nodeids class_treeids "
	 "class_weights class_weights_as_tensor classlabels_int64s classlabels_strings "
	 "nodes_falsenodeids nodes_featureids nodes_hitrates nodes_hitrates_as_tensor "
	 "nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids "
	 "nodes_truenodeids nodes_values nodes_values_as_tensor post_transform"},
	{"ai.onnx.ml.TreeEnsembleRegressor",
	 "aggregate_function base_values base_values_as_tensor n_targets nodes_falsenodeids "
	 "nodes_featureids nodes_hitrates nodes_hitrates_as_tensor "
	 "nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_treeids "
	 "nodes_truenodeids nodes_values nodes_values_as_tensor post_transform target_ids "
	 "target_nodeids target_treeids target_weights target_weights_as_tensor"},
	{"ai.onnx.ml.ZipMap", "classlabels_int64s classlabels_strings"},
	{"com.microsoft.DequantizeLinear", "axis"},
	{"com.microsoft.DynamicQuantizeLSTM",
	 "activation_alpha activation_beta activations clip direction hidden_size input_forget"},
	{"com.microsoft.QGemm", "alpha transA transB"},
	{"com.microsoft.QLinearAveragePool",
	 "auto_pad ceil_mode channels_last count_include_pad kernel_shape pads strides"},
	{"com.microsoft.QLinearConcat", "axis"},
	{"com.microsoft.QLinearGlobalAveragePool", "channels_last"},
	{"com.microsoft.QLinearLeakyRelu", "alpha"},
	{"com.microsoft.QLinearSoftmax", "axis opset"},
	{"com.microsoft.QuantizeLinear", "axis"},
};

bool
qnn_onnx_is_domain(const char *field, const char *domain)
{
	return strcmp(onnx_text(field)[0] != '\0' ? field : ONNX_DEFAULT_DOMAIN, domain) == 0;
}

static bool
uses_domain(const Onnx__GraphProto *proto, const char *domain)
{
	for (size_t i = 0; proto != NULL && i < proto->n_node; i++) {
		const Onnx__NodeProto *node = proto->node[i];

		if (qnn_onnx_is_domain(node->domain, domain))
			return true;
		for (size_t k = 0; k < node->n_attribute; k++)
			if (uses_domain(node->attribute[k]->g, domain))
				return true;
	}
	return false;
}

void
qnn_onnx_check_operator_sets(struct qnn_graph *graph, const Onnx__ModelProto *model)
{
	for (size_t i = 0; i < QNN_DIM(known_sets); i++) {
		const char *domain = known_sets[i].domain;
		int64_t version = qnn_onnx_imported_version(model, domain);

		if (version > known_sets[i].version && uses_domain(model->graph, domain))
			qnn_graph_fail(graph, -ENOTSUP,
				       "operator set %" PRId64 " of %s is newer than %" PRId64
				       ", the last that is supported; export with an earlier one",
				       version, domain, known_sets[i].version);
	}
}

int64_t
qnn_onnx_imported_version(const Onnx__ModelProto *model, const char *domain)
{
	int64_t version = 0;

	for (size_t i = 0; i < model->n_opset_import; i++)
		if (qnn_onnx_is_domain(model->opset_import[i]->domain, domain))
			version = QNN_MAX(version, model->opset_import[i]->version);
	return version;
}

static bool
has_word(const char *list, const char *word)
{
	for (size_t length; *list != '\0'; list += length + (list[length] == ' ')) {
		length = strcspn(list, " ");
		if (strncmp(list, word, length) == 0 && word[length] == '\0')
			return true;
	}
	return false;
}

void
qnn_onnx_check_attributes(struct qnn_graph *graph, const char *operator_name,
			  const Onnx__NodeProto *node)
{
	const char *known = "";

	for (size_t i = 0; i < QNN_DIM(known_attributes) && node->n_attribute > 0; i++)
		if (strcmp(known_attributes[i].operator_name, operator_name) == 0)
			known = known_attributes[i].attributes;
	for (size_t i = 0; i < node->n_attribute && graph->status == 0; i++) {
		const char *name = onnx_text(node->attribute[i]->name);

		/*
		 * Two kinds of attribute change no result: the notes that tools leave under names
		 * that start with an underscore, and "consumed_inputs" of the first operator sets.
		 */
		if (name[0] != '_' && strcmp(name, "consumed_inputs") != 0 &&
		    !has_word(known, name))
			qnn_graph_fail(graph, -ENOTSUP,
				       "attribute '%.64s' is not known, and may be newer than "
				       "those that are supported",
				       name);
	}
}
