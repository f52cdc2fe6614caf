/* SPDX-License-Identifier: BSD-3-Clause */

/* Fuzzes the reader of LightGBM's files. */

#include "boosters/boosters.h"
#include "model.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (qnn_lightgbm_matches(data, size))
		fuzz_model(data, size);
	return 0;
}
