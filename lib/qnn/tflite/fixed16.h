/* SPDX-License-Identifier: BSD-3-Clause */

/* The sigmoid and tanh of TFLite's integer LSTM, from 16-bit fixed point to Q0.15. */

#ifndef QNN_TFLITE_FIXED16_H
#define QNN_TFLITE_FIXED16_H

#include <stdint.h>

/* Of the 15 bits beside its sign, x has integer_bits before the point: 0 to 6. */
int32_t qnn_fixed16_sigmoid(int32_t x, int integer_bits);
int32_t qnn_fixed16_tanh(int32_t x, int integer_bits);

#endif /* QNN_TFLITE_FIXED16_H */
