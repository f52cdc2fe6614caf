/* SPDX-License-Identifier: BSD-3-Clause */

/* A thread that ends the process when a call into the driver never returns. */

#ifndef TEST_MLDEV_WATCHDOG_H
#define TEST_MLDEV_WATCHDOG_H

#include <stdbool.h>

/* Calls on_hang(), which must not return, after this many seconds without a sign of life. */
int watchdog_start(double seconds, void (*on_hang)(void));
void watchdog_stop(void);

/* Names the driver's call or calls now under way, with a string constant; NULL when they end. */
void watchdog_watch(const char *activity);

/* A sign of life, cheap enough for a polling loop. True for one caller, a few times a second. */
bool watchdog_feed(void);

#endif /* TEST_MLDEV_WATCHDOG_H */
