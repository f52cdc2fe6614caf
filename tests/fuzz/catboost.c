/* SPDX-License-Identifier: BSD-3-Clause */

/* Fuzzes the reader of CatBoost's files. */

#include "boosters/boosters.h"
#include "model.h"

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (qnn_catboost_matches(data, size))
		fuzz_model(data, size);
	return 0;
}
