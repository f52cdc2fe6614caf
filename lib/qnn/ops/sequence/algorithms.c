/* SPDX-License-Identifier: BSD-3-Clause */

/* The list of the algorithms for sequence models. */

#include "ops/sequence/sequence.h"

const struct qnn_algorithm *const qnn_sequence_algorithms[] = {
	&qnn_cell_algorithm,
	&qnn_cell_with_input_algorithm,
	&qnn_symbol_conv_algorithm,
	&qnn_symbol_conv_max_algorithm,
	NULL,
};
