/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The tests. Each gets a device that is found but not configured, and leaves closing it to the
 * caller. It adds its findings to the report, and returns 0, or -1 after reporting the error.
 */

#ifndef TEST_MLDEV_TESTS_H
#define TEST_MLDEV_TESTS_H

#include "device.h"

int test_device_ops(struct device *device, json_t *report);
int test_model_ops(struct device *device, json_t *report);
int test_inference_ordered(struct device *device, json_t *report);
int test_inference_interleave(struct device *device, json_t *report);
int test_info(struct device *device, json_t *report);
int test_perf(struct device *device, json_t *report);
int test_profile(struct device *device, json_t *report);
int test_compare(struct device *device, json_t *report);

#endif /* TEST_MLDEV_TESTS_H */
