/* SPDX-License-Identifier: BSD-3-Clause */

/* Fuzzes the reader of ONNX files. */

#include "onnx/onnx.h"
#include "model.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (qnn_onnx_matches(data, size))
		fuzz_model(data, size);
	return 0;
}
