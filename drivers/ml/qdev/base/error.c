/* SPDX-License-Identifier: BSD-3-Clause */

/* The message and the xstat of each cause for which an op fails. */

#include "base/error.h"

#define ERROR_ROW(code, xstat, text) [RTE_PMD_QDEV_ERROR_##code] = {"errors_" xstat, text}

static const struct {
	const char *xstat;
	const char *text;
} errors[QDEV_NB_ERRORS] = {
	ERROR_ROW(NONE, "none", "no error"),
	ERROR_ROW(BAD_MODEL, "bad_model", "no model is loaded with this id"),
	ERROR_ROW(MODEL_STOPPED, "model_stopped", "the model is not started"),
	ERROR_ROW(BAD_BATCHES, "bad_batches",
		  "the batch count is 0, or above max_batches under a profile"),
	ERROR_ROW(NULL_BUFFER, "null_buffer", "a buffer, its segment or its address is NULL"),
	ERROR_ROW(SHORT_INPUT, "short_input", "the input buffer is too short"),
	ERROR_ROW(SHORT_OUTPUT, "short_output", "the output buffer is too short"),
	ERROR_ROW(SEGMENTS, "segments", "a buffer has more segments than max_segments"),
	ERROR_ROW(MISALIGNED, "misaligned", "a buffer is not aligned to align_size"),
	ERROR_ROW(NOT_DMA, "not_dma", "a buffer is outside DPDK's memory"),
	ERROR_ROW(INFERENCE, "inference",
		  "the model rejects the input, as for an index out of range"),
	ERROR_ROW(INJECTED, "injected", "injected fault"),
	ERROR_ROW(TIMEOUT, "timeout", "injected timeout"),
	ERROR_ROW(BAD_IOVA, "bad_iova", "a segment's iova_addr is not the IOVA of its addr"),
};

const char *
qdev_error_xstat(enum rte_pmd_qdev_error error)
{
	return errors[error].xstat;
}

const char *
qdev_error_text(enum rte_pmd_qdev_error error)
{
	return errors[error].text;
}
