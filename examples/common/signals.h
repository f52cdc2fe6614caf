/* SPDX-License-Identifier: BSD-3-Clause */

/* A thread that takes the signals, so that the polling core never reads a file or loads a model. */

#ifndef EXAMPLES_SIGNALS_H
#define EXAMPLES_SIGNALS_H

#include <stdbool.h>
#include <stdint.h>

/* Call it before rte_eal_init(), so that EAL's threads leave the signals alone too. */
void signals_block(void);

/* From now on SIGHUP replaces the model with its file, or ends the run if the path is NULL. */
void signals_start(const char *model_path, uint16_t model_id);

/* Whether SIGINT or SIGTERM has come. */
bool signals_want_end(void);

void signals_stop(void);

#endif /* EXAMPLES_SIGNALS_H */
