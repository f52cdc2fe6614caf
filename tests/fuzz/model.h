/* SPDX-License-Identifier: BSD-3-Clause */

/* What the targets for model files share. */

#ifndef FUZZ_MODEL_H
#define FUZZ_MODEL_H

#include "fuzz.h"

/* Reads the signature, loads the model and runs it, and aborts if qnn.h breaks a promise. */
void fuzz_model(const uint8_t *data, size_t size);

#endif /* FUZZ_MODEL_H */
