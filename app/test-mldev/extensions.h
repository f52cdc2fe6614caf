/* SPDX-License-Identifier: BSD-3-Clause */

/* What ml_qdev tells of a model beyond the rte_ml_* API. Other devices do without. */

#ifndef TEST_MLDEV_EXTENSIONS_H
#define TEST_MLDEV_EXTENSIONS_H

#include <jansson.h>

#include <rte_pmd_qdev.h>

/* A new object with each key of the model's metadata. Lists are parsed, and the rest is text. */
json_t *extensions_metadata(int16_t dev_id, uint16_t model_id);

/* As rte_pmd_qdev_model_steps(). */
int extensions_steps(int16_t dev_id, uint16_t model_id, struct rte_pmd_qdev_step *steps,
		     unsigned int size);

/* Loads the driver that was installed with this program, if there is one. Call it before EAL. */
void extensions_load_installed_driver(void);

#endif /* TEST_MLDEV_EXTENSIONS_H */
