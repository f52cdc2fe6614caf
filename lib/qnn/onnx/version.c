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
